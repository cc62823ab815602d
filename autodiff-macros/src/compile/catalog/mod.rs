//! What the names in marked code refer to.
//!
//! An answer is given only where it is certain. A name with two definitions, one under a `cfg`,
//! or one that a macro might shadow is [`Meaning::Unknown`], and is left to rustc.

mod files;
mod imports;
mod members;
mod outline;
mod source;

pub use members::Member;

use crate::lift::File;
use crate::model::{Item, Other, Unit};
use outline::{Kind, Piece};
use proc_macro2::TokenStream;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use syn::{Attribute, Ident, Visibility};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(usize);

pub struct Catalog {
    scopes: Vec<Scope>,
    has_read_file: bool,
}

#[derive(Default)]
struct Scope {
    parent: Option<ScopeId>,
    /// Absent for a block.
    module: Option<String>,
    /// The file that this module is.
    file: Option<Rc<File>>,
    items: Vec<Item>,
    unparsed: Vec<Piece>,
    children: HashMap<String, ScopeId>,
    variables: HashSet<String>,
    /// Whether a macro here may define names that we cannot see.
    has_macros: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Namespace {
    Values,
    Types,
}

#[derive(Clone)]
pub enum Meaning {
    Item(Item, ScopeId),
    Module(ScopeId),
    /// A path that leaves the file, with its imports spelt out: `std::f64::consts::PI`.
    Outside(Vec<String>),
    Unknown,
}

impl Catalog {
    /// The scope of the unit's own items.
    pub const UNIT: ScopeId = ScopeId(0);

    pub fn new(unit: &Unit) -> Catalog {
        let mut catalog = Catalog {
            scopes: Vec::new(),
            has_read_file: false,
        };
        catalog.add_scope(None, None, unit.items.clone());
        catalog
    }

    fn add_scope(
        &mut self,
        parent: Option<ScopeId>,
        module: Option<String>,
        items: Vec<Item>,
    ) -> ScopeId {
        let is_macro = |item: &Item| match item {
            Item::Other(other) => {
                matches!(&other.syntax, syn::Item::Macro(it) if it.ident.is_none())
            }
            _ => false,
        };
        self.scopes.push(Scope {
            parent,
            module,
            has_macros: items.iter().any(is_macro),
            items,
            ..Scope::default()
        });
        ScopeId(self.scopes.len() - 1)
    }

    /// The scope of a block that has these items.
    pub fn block(&mut self, parent: ScopeId, items: &[&syn::Item]) -> ScopeId {
        let tokens = quote::quote!(#(#items)*);
        let unit = crate::check::unit(tokens, &mut Default::default());
        self.add_scope(Some(parent), None, unit.items)
    }

    fn add_pieces(&mut self, scope: ScopeId, pieces: Vec<Piece>) {
        let may_define = |piece: &Piece| match &piece.kind {
            Kind::Macro(name) => {
                name != "thread_local" && !source::TRANSPARENT_MACROS.contains(&name.as_str())
            }
            _ => false,
        };
        let scope = &mut self.scopes[scope.0];
        scope.has_macros |= pieces.iter().any(may_define);
        scope.unparsed.extend(pieces);
    }

    fn read_file(&mut self) {
        if std::mem::replace(&mut self.has_read_file, true) || !proc_macro::is_available() {
            return;
        }
        let levels = source::surroundings().unwrap_or_default();
        let (count, mut parent) = (levels.len(), None::<ScopeId>);
        for (depth, level) in levels.into_iter().enumerate() {
            let id = if depth + 1 == count {
                Catalog::UNIT
            } else {
                self.add_scope(None, None, Vec::new())
            };
            if let (Some(parent), Some(name)) = (parent, &level.module) {
                self.scopes[parent.0].children.insert(name.clone(), id);
            }
            let scope = &mut self.scopes[id.0];
            (scope.parent, scope.module, scope.variables) = (parent, level.module, level.variables);
            scope.file = (depth == 0).then(File::current).flatten();
            self.add_pieces(id, level.pieces);
            parent = Some(id);
        }
    }

    /// Parses the pieces of the scope that may define the name.
    fn parse(&mut self, scope: ScopeId, name: &str) {
        let wanted = |piece: &mut Piece| piece.names.contains(name);
        let pieces: Vec<Piece> = self.scopes[scope.0]
            .unparsed
            .extract_if(.., wanted)
            .collect();
        pieces
            .into_iter()
            .for_each(|piece| self.parse_piece(scope, piece));
    }

    fn parse_piece(&mut self, scope: ScopeId, piece: Piece) {
        if self.open_file(scope, &piece).is_some() {
            return;
        }
        if let (Kind::Module(name), false, Some(contents)) =
            (&piece.kind, piece.marked, piece.contents())
        {
            let child = self.add_scope(Some(scope), Some(name.clone()), Vec::new());
            self.add_pieces(child, outline::cut(contents.stream()));
            let is_twice = self.scopes[scope.0]
                .children
                .insert(name.clone(), child)
                .is_some();
            self.scopes[child.0].unparsed.retain(|_| !is_twice);
            return;
        }
        let scope = &mut self.scopes[scope.0];
        match syn::parse2::<syn::Item>(TokenStream::from_iter(piece.tokens)) {
            Ok(syntax) => match crate::check::source(&syntax) {
                Some(unit) => scope.items.extend(unit.items),
                None => scope.items.push(Item::Other(Rc::new(Other {
                    syntax,
                    marked: false,
                    passive_fields: Vec::new(),
                }))),
            },
            Err(_) => scope.has_macros = true,
        }
    }

    /// The scope inside a marked module.
    pub fn child(&mut self, scope: ScopeId, name: &str) -> Option<ScopeId> {
        if let Some(&known) = self.scopes[scope.0].children.get(name) {
            return Some(known);
        }
        let mut modules = self.scopes[scope.0]
            .items
            .iter()
            .filter_map(|item| match item {
                Item::Module(module) if module.ident == name => Some(module.items.clone()),
                _ => None,
            });
        let items = modules.next().filter(|_| modules.next().is_none())?;
        let child = self.add_scope(Some(scope), Some(name.to_owned()), items);
        self.scopes[scope.0].children.insert(name.to_owned(), child);
        Some(child)
    }

    /// The module that the scope is, or is in.
    pub fn module(&self, mut scope: ScopeId) -> ScopeId {
        while let Scope {
            module: None,
            parent: Some(parent),
            ..
        } = self.scopes[scope.0]
        {
            scope = parent;
        }
        scope
    }

    fn parent_module(&mut self, scope: ScopeId) -> Option<ScopeId> {
        if self.module(scope) == Catalog::UNIT {
            self.read_file();
        }
        let module = self.module(scope);
        let parent = self.scopes[module.0]
            .parent
            .or_else(|| self.open_parent(module))?;
        Some(self.module(parent))
    }

    fn ancestors(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |it| self.scopes[it.0].parent)
    }

    /// Whether code in `from` may name something that has this visibility in `home`.
    pub fn is_visible(&self, visibility: &Visibility, home: ScopeId, from: ScopeId) -> bool {
        let home = self.module(home);
        let reach = match visibility {
            Visibility::Public(_) => return true,
            Visibility::Restricted(it) if it.path.is_ident("crate") => return true,
            Visibility::Restricted(it) if it.path.is_ident("super") => self.scopes[home.0]
                .parent
                .map_or(home, |it| self.module(it)),
            _ => home,
        };
        self.ancestors(from).any(|it| it == reach)
    }

    /// A path by which code in `from` can name an item of `home`.
    pub fn path_to(
        &mut self,
        name: &Ident,
        visibility: &Visibility,
        home: ScopeId,
        from: ScopeId,
    ) -> Option<TokenStream> {
        let found = self.resolve(from, &[name.to_string()], Namespace::Types);
        if matches!(found, Meaning::Item(_, scope) if scope == home) {
            return Some(quote::quote!(#name));
        }
        let (mut path, mut from) = (quote::quote!(self), self.module(from));
        self.is_visible(visibility, home, from).then_some(())?;
        while from != home && self.scopes[home.0].parent != Some(from) {
            (path, from) = (quote::quote!(#path::super), self.parent_module(from)?);
        }
        let module = (from != home).then(|| self.scopes[home.0].module.as_ref());
        let module = module
            .map_or(Some(None), |it| syn::parse_str::<Ident>(it?).ok().map(Some))?
            .into_iter();
        Some(quote::quote!(#path #(::#module)* ::#name))
    }

    /// The `macro_rules!` of this name that stand in the scope or around it.
    pub fn macros(&mut self, scope: ScopeId, name: &str) -> Vec<syn::ItemMacro> {
        self.read_file();
        let of_item = |item: &Item| match item {
            Item::Other(it) => match &it.syntax {
                syn::Item::Macro(it) if it.ident.as_ref()? == name => Some(it.clone()),
                _ => None,
            },
            _ => None,
        };
        let of_piece = |piece: &Piece| {
            let is_named = piece.tokens.iter().any(|it| outline::is(it, name));
            let tokens =
                (piece.kind == Kind::MacroDefinition && is_named).then(|| piece.tokens.clone())?;
            syn::parse2(TokenStream::from_iter(tokens)).ok()
        };
        let scopes = self.ancestors(scope).map(|it| &self.scopes[it.0]);
        let found = scopes.flat_map(|it| {
            it.items
                .iter()
                .filter_map(of_item)
                .chain(it.unparsed.iter().filter_map(of_piece))
        });
        found.collect()
    }

    /// Whether a trait may be in scope in `inner` and not in `outer`.
    pub fn has_other_traits(&self, inner: ScopeId, outer: ScopeId) -> bool {
        let seen = |scope| {
            let module = self.module(scope);
            self.ancestors(scope)
                .take_while(move |&it| it != module)
                .chain([module])
        };
        let brings_trait = |item: &Item| match item {
            Item::Other(it) => matches!(it.syntax, syn::Item::Use(_) | syn::Item::Trait(_)),
            _ => matches!(item, Item::Trait(_)),
        };
        let may_bring_trait = |piece: &Piece| {
            piece.kind == Kind::Import || piece.tokens.iter().any(|it| outline::is(it, "trait"))
        };
        let is_shared = |scope: &ScopeId| match self.ancestors(outer).any(|it| it == *scope) {
            true => {
                seen(outer).any(|it| it == *scope)
                    || self.imports_all_of_parent(self.module(outer), *scope)
            }
            false => false,
        };
        let mut own = seen(inner)
            .filter(|it| !is_shared(it))
            .map(|it| &self.scopes[it.0]);
        own.any(|it| it.items.iter().any(brings_trait) || it.unparsed.iter().any(may_bring_trait))
    }

    /// Whether the module is a child of `parent` and has `use super::*`.
    fn imports_all_of_parent(&self, module: ScopeId, parent: ScopeId) -> bool {
        let is_glob = |tokens: TokenStream| {
            tokens
                .to_string()
                .replace(' ', "")
                .ends_with("usesuper::*;")
        };
        let scope = &self.scopes[module.0];
        let in_items = scope.items.iter().any(|it| matches!(it, Item::Other(it) if matches!(&it.syntax, syn::Item::Use(it) if is_glob(quote::quote!(#it)))));
        let imports = scope.unparsed.iter().filter(|it| it.kind == Kind::Import);
        scope.parent == Some(parent)
            && (in_items
                || imports
                    .map(|it| it.tokens.iter().cloned().collect())
                    .any(is_glob))
    }
}

/// The name of an item, if it has one in the namespace, with its visibility and attributes.
fn declared(item: &Item, namespace: Namespace) -> Option<(&Ident, &Visibility, &[Attribute])> {
    use syn::Item::*;
    let (values, types) = (
        namespace == Namespace::Values,
        namespace == Namespace::Types,
    );
    Some(match item {
        Item::Function(it) if values => (&it.sig.ident, &it.vis, &it.attrs),
        Item::Derivative(it) if values => (it.name(), &it.vis, &it.attrs),
        Item::Rules(it) if values => (&it.primal.sig.ident, &it.primal.vis, &it.primal.attrs),
        Item::Trait(it) if types => (&it.syntax.ident, &it.syntax.vis, &it.syntax.attrs),
        Item::Other(other) => match &other.syntax {
            Fn(it) if values => (&it.sig.ident, &it.vis, &it.attrs),
            Const(it) if values => (&it.ident, &it.vis, &it.attrs),
            Static(it) if values => (&it.ident, &it.vis, &it.attrs),
            Struct(it) if types || it.semi_token.is_some() => (&it.ident, &it.vis, &it.attrs),
            Enum(it) if types => (&it.ident, &it.vis, &it.attrs),
            Union(it) if types => (&it.ident, &it.vis, &it.attrs),
            Trait(it) if types => (&it.ident, &it.vis, &it.attrs),
            Type(it) if types => (&it.ident, &it.vis, &it.attrs),
            Mod(it) if types => (&it.ident, &it.vis, &it.attrs),
            _ => return None,
        },
        _ => return None,
    })
}

fn is_conditional(attrs: &[Attribute]) -> bool {
    attrs.iter().any(|attr| attr.path().is_ident("cfg"))
}

/// Whether no attribute can be a macro that rewrites the function.
pub fn is_as_written(attrs: &[Attribute]) -> bool {
    const INERT: [&str; 13] = [
        "allow",
        "cfg",
        "clippy",
        "cold",
        "deny",
        "deprecated",
        "doc",
        "expect",
        "inline",
        "must_use",
        "rustfmt",
        "track_caller",
        "warn",
    ];
    let first = |attr: &Attribute| attr.path().segments.first().map(|it| it.ident.to_string());
    attrs
        .iter()
        .all(|attr| first(attr).is_some_and(|name| INERT.contains(&name.as_str())))
}
