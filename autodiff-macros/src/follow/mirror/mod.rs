//! The copies, in a tree of modules like the real one, so that their names and their privacy stay as they are.
//!
//! ```text
//! mod __followed {
//!     pub mod own_crate {
//!         pub mod orbit {
//!             use super::super::own_crate::vector::Vector;    // another copy
//!             use super::super::super::orbit::GM;             // the real item
//!             pub struct Body { .. }
//! ```

mod imports;
mod items;

use super::node::{Holder, Node};
use super::obstacles::Obstacle;
use super::plan::Plan;
use super::rewrite;
use crate::front::check;
use crate::front::model::{self, Derivative, Item, Unit};
use crate::names::{DefId, Path, ScopeId};
use crate::syntax::excerpt::Excerpt;
use crate::syntax::{self, identifier};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

const ROOT: &str = "__followed";

pub struct Mirror {
    /// The module, and for a call-site macro the imports that follow it.
    pub unit: Unit,
    /// The copy of the derivative.
    pub entry: Option<Rc<Derivative>>,
}

#[derive(Default)]
struct Module {
    imports: Vec<String>,
    items: TokenStream,
}

struct Builder<'a> {
    plan: &'a Plan,
    /// A token of the user's, at the derivative.
    span: Span,
    marked: BTreeSet<Node>,
    modules: BTreeMap<ScopeId, Module>,
    /// The items that have no syntax of their own, each of which replaces a numbered placeholder.
    models: Vec<(Node, Item)>,
    /// The source of the functions that were read from files. Each copy has its index as its only doc.
    excerpts: Vec<Excerpt>,
}

impl Mirror {
    pub fn of(plan: &Plan, span: Span) -> Mirror {
        let mut builder = Builder {
            plan,
            span,
            marked: plan.copies.marked(&plan.code),
            modules: BTreeMap::new(),
            models: Vec::new(),
            excerpts: Vec::new(),
        };
        plan.copies.causes.keys().for_each(|node| builder.add(node));
        let imports = builder.imports_of_closure();
        let (root, tree) = (identifier(ROOT, Span::call_site()), builder.children(None));
        let has_unsafe = plan.copies.causes.keys().any(|it| {
            plan.code.uses(it).words.contains("unsafe")
                || plan.code.obstacle(it) == Some(Obstacle::Foreign)
        });
        let (quiet, tolerance) = (
            syntax::quiet(),
            has_unsafe.then(|| quote!(#[allow(unsafe_code)])),
        );
        let mut unit = check::unit(
            quote!(#quiet #tolerance mod #root { #tree } #imports),
            &mut Default::default(),
        );
        let mut entry = None;
        builder.attach_excerpts(&mut unit.items);
        builder.replace_placeholders(&mut unit.items, &mut entry);
        Mirror { unit, entry }
    }

    /// The closure of a call-site macro, with its longer paths leading to the copies.
    pub fn closure(plan: &Plan, closure: &syn::ExprClosure) -> syn::Result<syn::ExprClosure> {
        let home = plan.root.home;
        let copy_at = |path: &Path, length: usize| {
            let prefix = Path {
                is_global: path.is_global,
                names: path.names[..length].to_vec(),
            };
            let defs = [home.type_at(prefix.clone()), home.value_at(prefix)].map(|it| it.def());
            let def = defs
                .into_iter()
                .flatten()
                .find(|it| plan.copies.has(&Node::Item(*it)))?;
            Some((length, path_of_copy(def).into_token_stream()))
        };
        let replace = |path: &Path| {
            (2..=path.names.len())
                .rev()
                .find_map(|it| copy_at(path, it))
        };
        syn::parse2(rewrite::paths(closure.to_token_stream(), home, &replace))
    }

    /// How the derivative names its copy.
    pub fn path_of_entry(plan: &Plan) -> Option<TokenStream> {
        match plan.root.entry()? {
            Node::Item(def) => Some(path_of_copy(*def).into_token_stream()),
            Node::Member(Holder::Impl(block), name) if block.data().trait_.is_none() => {
                let (owner, name) = (
                    path_of_copy(super::node::Header::of(*block).subject?),
                    identifier(name, Span::call_site()),
                );
                Some(quote!(#owner::#name))
            }
            _ => None,
        }
    }
}

/// From inside the derivative.
pub(super) fn path_of_copy(def: DefId) -> syn::Path {
    let names = [
        vec![ROOT.to_owned()],
        names_of(def.data().scope),
        vec![def.data().name.clone()],
    ]
    .concat();
    syntax::path_from(&names, Span::call_site())
}

/// The names of the scope's mirror, from the outermost on. That of a block is a module inside that of its module.
fn names_of(scope: ScopeId) -> Vec<String> {
    let modules = std::iter::successors(Some(scope.module()), |it| it.parent_module());
    let krate = || {
        format!(
            "{}_crate",
            scope.krate().data().name.as_deref().unwrap_or("own")
        )
    };
    let mut names = Vec::from_iter(modules.map(|it| it.module_name().unwrap_or_else(krate)));
    names.reverse();
    names.extend(
        scope
            .is_in_block()
            .then(|| format!("__block_{}", scope.holder().number())),
    );
    names
}

fn parent_of(scope: ScopeId) -> Option<ScopeId> {
    match scope.is_in_block() {
        true => Some(scope.module()),
        false => scope.parent_module(),
    }
}

fn supers(count: usize) -> Vec<String> {
    vec!["super".to_owned(); count]
}

fn spelt(names: &[String]) -> syn::Path {
    syntax::path_from(names, Span::call_site())
}

/// That of every copy: the derivative's module sees it, as it sees each real item that a mirror imports.
fn visibility(scope: ScopeId) -> syn::Visibility {
    let home = spelt(&supers(names_of(scope).len() + 1));
    syn::parse_quote!(pub(in #home))
}

impl Builder<'_> {
    fn module(&mut self, scope: ScopeId) -> &mut Module {
        parent_of(scope)
            .into_iter()
            .for_each(|it| _ = self.module(it));
        self.modules.entry(scope.holder()).or_default()
    }

    fn is_copied(&self, def: DefId) -> bool {
        self.plan.copies.has(&Node::Item(def))
    }

    fn children(&self, parent: Option<ScopeId>) -> TokenStream {
        let own = self.modules.iter().filter(|it| parent_of(*it.0) == parent);
        let each = own.map(|(scope, Module { imports, items })| {
            let name = identifier(
                &names_of(*scope).pop().unwrap_or_default(),
                Span::call_site(),
            );
            let (imports, children) = (syntax::lex(&imports.concat()), self.children(Some(*scope)));
            quote!(pub mod #name { #imports #items #children })
        });
        each.collect()
    }

    fn add(&mut self, node: &Node) {
        let scope = node.scope();
        let uses = self.plan.exclusions.uses(node, &self.plan.code);
        uses.bindings.iter().for_each(|it| self.bind(it));
        self.bring_traits(node);
        if node.holder().is_none() {
            let item = self.item(node);
            self.module(scope).items.extend(item);
        }
    }

    fn attach_excerpts(&self, items: &mut [Item]) {
        for item in items {
            if let Some(inner) = contents(item) {
                self.attach_excerpts(inner);
            } else if let Item::Function(it) = item {
                let function = Rc::make_mut(it);
                let doc = model::named(&function.attrs, "doc")
                    .next()
                    .map(syntax::text);
                let index = doc.and_then(|it| it.split('"').nth(1)?.parse::<usize>().ok());
                function.excerpt = index.and_then(|it| self.excerpts.get(it).cloned());
            }
        }
    }

    fn replace_placeholders(&self, items: &mut [Item], entry: &mut Option<Rc<Derivative>>) {
        for at in 0..items.len() {
            if let Some(inner) = contents(&mut items[at]) {
                self.replace_placeholders(inner, entry);
            }
            let Item::Function(placeholder) = &items[at] else {
                continue;
            };
            let (name, place) = (placeholder.sig.ident.to_string(), placeholder.place.clone());
            let index = name
                .strip_prefix("__model_")
                .and_then(|it| it.parse::<usize>().ok());
            let Some((node, mut model)) = index.and_then(|it| self.models.get(it).cloned()) else {
                continue;
            };
            if let Item::Derivative(shared) = &mut model {
                let derivative = Rc::make_mut(shared);
                let name = derivative.function().map(|it| it.sig.ident.clone());
                let sibling = items.iter().find_map(|item| match item {
                    Item::Function(it) if Some(&it.sig.ident) == name.as_ref() => Some(it.clone()),
                    _ => None,
                });
                derivative.place = place;
                sibling
                    .into_iter()
                    .for_each(|it| derivative.primal.source = model::Source::Function(it));
                if Some(&node) == self.plan.root.entry() {
                    *entry = Some(shared.clone());
                }
            }
            items[at] = model;
        }
    }
}

fn contents(item: &mut Item) -> Option<&mut [Item]> {
    match item {
        Item::Module(it) => Some(&mut Rc::make_mut(it).items),
        Item::Impl(it) => Some(&mut Rc::make_mut(it).members),
        Item::Trait(it) => Some(&mut Rc::make_mut(it).members),
        _ => None,
    }
}
