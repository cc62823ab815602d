//! What the names in marked code refer to.
//!
//! An answer is given only where it is certain. A name with two definitions, one under a `cfg`,
//! or one that a macro might shadow is [`Meaning::Unknown`], and is left to rustc.

mod elsewhere;
mod files;
mod imports;
mod macros;
mod members;
mod pieces;
mod routes;
mod surroundings;
mod traits;

pub use members::Member;

use crate::front::model::{Item, Other, Unit};
use crate::source::{File, Place};
use pieces::{Kind, Piece};
use proc_macro2::TokenStream;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use syn::{Attribute, Ident, Visibility};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(usize);

pub struct Catalog {
    scopes: Vec<Scope>,
    /// Where the derivative stands.
    home: ScopeId,
    has_read_file: bool,
    /// The file that holds the unit.
    file: Option<Rc<File>>,
    /// By the member's name, its owner's, and how many files were in reach.
    rivals: HashMap<(String, Option<String>, usize), elsewhere::Rivals>,
}

#[derive(Default)]
struct Scope {
    parent: Option<ScopeId>,
    /// Absent for a block.
    module: Option<String>,
    /// The file that this module is.
    file: Option<Rc<File>>,
    /// What we call the crate that this is the root of, unless that is our own.
    dependency: Option<String>,
    visibility: Option<Visibility>,
    /// Whether a `cfg` may remove this module, or an attribute macro change it.
    is_doubtful: bool,
    items: Vec<Item>,
    unparsed: Vec<Piece>,
    children: HashMap<String, ScopeId>,
    variables: HashSet<String>,
    generics: HashSet<String>,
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
    /// A path that leaves the source in reach, with its imports spelt out: `std::f64::consts::PI`.
    Outside(Vec<String>),
    Unknown,
}

impl Meaning {
    pub fn is_item(&self, name: &Ident, home: ScopeId) -> bool {
        let Meaning::Item(item, scope) = self else {
            return false;
        };
        *scope == home && name_of(item) == Some(name)
    }
}

impl Catalog {
    /// The scope of the unit's own items.
    pub const UNIT: ScopeId = ScopeId(0);

    /// The catalog for a derivative in these modules of the unit, and the scope of that.
    pub fn new(unit: &Unit, modules: &[Ident]) -> Option<(Catalog, ScopeId)> {
        let mut catalog = Catalog {
            scopes: Vec::new(),
            home: Catalog::UNIT,
            has_read_file: false,
            file: None,
            rivals: HashMap::new(),
        };
        let top = catalog.add_scope(None, None, unit.items.clone());
        let enter = |scope, name: &Ident| catalog.child(scope, &name.to_string());
        let home = modules.iter().try_fold(top, enter)?;
        Some((Catalog { home, ..catalog }, home))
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
        let unit = crate::front::check::unit(tokens, &mut Default::default());
        self.add_scope(Some(parent), None, unit.items)
    }

    /// A scope in which only the prelude has names.
    pub fn empty_module(&mut self) -> ScopeId {
        self.add_scope(None, Some(String::new()), Vec::new())
    }

    fn add_pieces(&mut self, scope: ScopeId, pieces: Vec<Piece>) {
        let may_define = |piece: &Piece| match &piece.kind {
            Kind::Macro(name) => {
                name != "thread_local" && !surroundings::TRANSPARENT_MACROS.contains(&name.as_str())
            }
            _ => false,
        };
        let scope = &mut self.scopes[scope.0];
        scope.has_macros |= pieces.iter().any(may_define);
        scope.is_doubtful |= pieces.iter().any(Piece::is_inner_cfg);
        scope.unparsed.extend(pieces);
    }

    fn describe_module(&mut self, module: ScopeId, attrs: &[Attribute], visibility: Visibility) {
        let module = &mut self.scopes[module.0];
        module.is_doubtful |= !is_certain(attrs);
        module.visibility = Some(visibility);
    }

    /// Whether the scope may not be compiled as it is written. Those around the derivative are.
    fn is_doubtful(&self, scope: ScopeId) -> bool {
        let is_around = |scope| self.ancestors(self.home).any(|it| it == scope);
        (self.ancestors(scope)).any(|it| self.scopes[it.0].is_doubtful && !is_around(it))
    }

    fn read_file(&mut self) {
        if std::mem::replace(&mut self.has_read_file, true) || !File::is_compiled() {
            return;
        }
        self.file = File::current();
        let levels = self.file.as_deref().and_then(surroundings::surroundings);
        let levels = levels.unwrap_or_default();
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
            scope.generics = level.generics;
            if let (0, Some(file)) = (depth, &self.file) {
                // An included file is only a part of its module.
                scope.has_macros |= matches!(file.place, Place::Unknown);
                scope.module = Some(file.module_name().unwrap_or_default().to_owned());
                scope.file = Some(file.clone());
            }
            self.add_pieces(id, level.pieces);
            parent = Some(id);
        }
    }

    /// Parses the pieces of the scope that may define the name.
    fn parse(&mut self, scope: ScopeId, name: &str) {
        self.parse_where(scope, |piece| piece.names.contains(name));
    }

    fn parse_where(&mut self, scope: ScopeId, is_wanted: impl Fn(&Piece) -> bool) {
        let unparsed = &mut self.scopes[scope.0].unparsed;
        for piece in Vec::from_iter(unparsed.extract_if(.., |it| is_wanted(it))) {
            self.parse_piece(scope, piece);
        }
    }

    fn parse_piece(&mut self, scope: ScopeId, piece: Piece) {
        if !piece.marked && self.open_module(scope, &piece).is_some() {
            return;
        }
        let scope = &mut self.scopes[scope.0];
        match syn::parse2::<syn::Item>(TokenStream::from_iter(piece.tokens)) {
            Ok(syntax) => match crate::front::check::source(&syntax) {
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
    fn child(&mut self, scope: ScopeId, name: &str) -> Option<ScopeId> {
        if let Some(&known) = self.scopes[scope.0].children.get(name) {
            return Some(known);
        }
        let mut modules = self.scopes[scope.0]
            .items
            .iter()
            .filter_map(|item| match item {
                Item::Module(module) if module.ident == name => Some(module.clone()),
                _ => None,
            });
        let module = modules.next().filter(|_| modules.next().is_none())?;
        let child = self.add_scope(Some(scope), Some(name.to_owned()), module.items.clone());
        self.describe_module(child, &module.attrs, module.vis.clone());
        self.scopes[scope.0].children.insert(name.to_owned(), child);
        Some(child)
    }

    /// The items of the scope that have been read.
    pub fn items(&self, scope: ScopeId) -> &[Item] {
        &self.scopes[scope.0].items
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
        Item::Module(it) if types => (&it.ident, &it.vis, &it.attrs),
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
            ExternCrate(it) if types => (&it.rename.as_ref()?.1, &it.vis, &it.attrs),
            _ => return None,
        },
        _ => return None,
    })
}

/// Spells the leading `::` of a path into its first name, where a local name could be taken for it.
pub fn mark_global(path: &mut [String], is_global: bool) {
    let is_known =
        |it: &str| ["std", "core", "alloc", &crate::syntax::runtime::name()].contains(&it);
    if let Some(first) = path.first_mut().filter(|it| is_global && !is_known(it)) {
        first.insert_str(0, "::");
    }
}

pub fn name_of(item: &Item) -> Option<&Ident> {
    let declared = declared(item, Namespace::Values).or(declared(item, Namespace::Types));
    declared.map(|it| it.0)
}

/// Whether the item defines a value of this name beside the one that it is known by.
fn also_defines(item: &Item, name: &str) -> bool {
    match item {
        Item::Rules(group) => {
            let rules = group.rules.iter();
            let names = rules.flat_map(|it| [it.declared.name(), &it.body.sig.ident]);
            (names.chain(group.augmented.as_ref().map(|it| &it.sig.ident))).any(|it| it == name)
        }
        Item::Other(other) => match &other.syntax {
            syn::Item::ForeignMod(block) => block.items.iter().any(|item| match item {
                syn::ForeignItem::Fn(it) => it.sig.ident == name,
                syn::ForeignItem::Static(it) => it.ident == name,
                _ => true,
            }),
            _ => false,
        },
        _ => false,
    }
}

/// Whether an item with these attributes is compiled, and as it is written.
fn is_certain(attrs: &[Attribute]) -> bool {
    !is_conditional(attrs) && is_as_written(attrs)
}

fn is_conditional(attrs: &[Attribute]) -> bool {
    attrs.iter().any(|attr| attr.path().is_ident("cfg"))
}

/// Whether no attribute can be a macro that rewrites the item.
pub fn is_as_written(attrs: &[Attribute]) -> bool {
    const INERT: [&str; 18] = [
        "allow",
        "automatically_derived",
        "cfg",
        "clippy",
        "cold",
        "deny",
        "deprecated",
        "doc",
        "expect",
        "forbid",
        "inline",
        "macro_use",
        "must_use",
        "no_mangle",
        "path",
        "rustfmt",
        "track_caller",
        "warn",
    ];
    let first = |attr: &Attribute| attr.path().segments.first().map(|it| it.ident.to_string());
    attrs
        .iter()
        .all(|attr| first(attr).is_some_and(|name| INERT.contains(&name.as_str())))
}
