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

use super::copies::real_path;
use super::node::{Holder, Node};
use super::plan::{Kind, Plan};
use super::rewrite::{self, rerooted};
use super::source::Source;
use super::uses::{Binding, Uses, outside_path};
use crate::front::check;
use crate::front::model::{self, Derivative, Function, Item, Other, Unit};
use crate::names::{DefId, Path, ScopeId, Target};
use crate::syntax::excerpt::Excerpt;
use crate::syntax::{self, identifier, push_if_new, word_set};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use syn::Attribute;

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
        let has_unsafe = plan
            .copies
            .causes
            .keys()
            .any(|it| plan.code.uses(it).words.contains("unsafe"));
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

/// The names of the mirror of the scope's module, from the outermost on.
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
    names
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
        scope
            .parent_module()
            .into_iter()
            .for_each(|it| _ = self.module(it));
        self.modules.entry(scope.module()).or_default()
    }

    fn is_copied(&self, def: DefId) -> bool {
        self.plan.copies.has(&Node::Item(def))
    }

    fn children(&self, parent: Option<ScopeId>) -> TokenStream {
        let own = self
            .modules
            .iter()
            .filter(|it| it.0.parent_module() == parent);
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

    /// The path of an item or its copy, from the mirror of this module.
    fn path(&mut self, def: DefId, from: ScopeId) -> Option<syn::Path> {
        let depth = names_of(from).len();
        if self.is_copied(def) {
            return Some(spelt(
                &[
                    supers(depth),
                    names_of(def.data().scope),
                    vec![def.data().name.clone()],
                ]
                .concat(),
            ));
        }
        let real = real_path(self.plan.root.home, def)?;
        Some(match real.first() {
            "self" => spelt(&[&supers(depth + 1), &real.names[1..]].concat()),
            _ => real.to_syntax(Span::call_site()),
        })
    }

    fn bind(&mut self, binding: &Binding) {
        let (module, name) = (binding.module, identifier(&binding.name, Span::call_site()));
        let source = match &binding.target {
            Target::Module(target) => {
                self.module(*target);
                if target.parent_module() == Some(module)
                    && target.module_name().as_ref() == Some(&binding.name)
                {
                    return;
                }
                let path = spelt(&[supers(names_of(module).len()), names_of(*target)].concat());
                return self.import(module, quote!(#path::{self as #name}));
            }
            Target::Def(def)
                if self.is_copied(*def)
                    && def.data().scope.module() == module
                    && def.data().name == binding.name =>
            {
                return;
            }
            Target::Def(def) => self.path(*def, module).into_token_stream(),
            Target::Variant(def) => self
                .path(*def, module)
                .map(|it| quote!(#it::#name))
                .unwrap_or_default(),
            Target::Outside(path)
                if path.len() == 1
                    && path[0] == binding.name
                    && (module.krate().is_own() || matches!(&*path[0], "std" | "core")) =>
            {
                return;
            }
            Target::Outside(path) => outside_path(path, module.krate())
                .map(|it| it.to_syntax(Span::call_site()))
                .into_token_stream(),
            Target::Local | Target::Unknown => return,
        };
        if !source.is_empty() {
            self.import(module, quote!(#source as #name));
        }
    }

    fn import(&mut self, module: ScopeId, tree: TokenStream) {
        let vis = visibility(module);
        push_if_new(
            &mut self.module(module).imports,
            syntax::text(quote!(#vis use #tree;)),
        );
    }

    /// The traits whose methods the copy may call.
    fn bring_traits(&mut self, node: &Node) {
        let (scope, module) = (node.scope(), node.scope().module());
        for def in self
            .plan
            .copies
            .reach
            .implied_traits
            .get(node)
            .into_iter()
            .flatten()
        {
            if let Some(path) = self
                .path(*def, module)
                .filter(|_| !self.is_copied(*def) || def.data().scope.module() != module)
            {
                self.import(module, quote!(#path as _));
            }
        }
        let sight = self.plan.code.sight(scope);
        let nameable = |path: &Vec<String>| {
            Some(outside_path(path, scope.krate())?.to_syntax(Span::call_site()))
        };
        let may_be_trait = |path: &&Vec<String>| {
            crate::names::is_generic_crate(&path[0]) || path[0] == syntax::runtime::name()
        };
        for path in sight
            .outside
            .iter()
            .filter(may_be_trait)
            .filter_map(nameable)
        {
            self.import(module, quote!(#path as _));
        }
        for path in sight.outside_globs.iter().filter_map(nameable) {
            self.import(module, quote!(#path::*));
        }
    }

    /// For a closure, the imports of the copies that it names by one word, and of their traits.
    fn imports_of_closure(&mut self) -> TokenStream {
        let Kind::Closure(closure, _) = &self.plan.root.kind else {
            return quote!();
        };
        let home = self.plan.root.home;
        let (uses, quiet, mut imports) = (
            Uses::of(closure.to_token_stream(), home),
            syntax::quiet(),
            Vec::new(),
        );
        for binding in uses.bindings.iter().filter(|it| it.module == home.module()) {
            let name = identifier(&binding.name, self.span);
            match binding.target {
                _ if home
                    .resolve(&binding.name.as_str().into(), binding.namespace)
                    .target
                    != binding.target => {}
                Target::Def(def) if self.is_copied(def) => {
                    push_if_new(&mut imports, (path_of_copy(def), name))
                }
                Target::Variant(def) if self.is_copied(def) => {
                    let owner = path_of_copy(def);
                    push_if_new(&mut imports, (syn::parse_quote!(#owner::#name), name));
                }
                _ => {}
            }
        }
        let traits = self
            .plan
            .code
            .sight(home)
            .traits
            .clone()
            .into_iter()
            .filter(|it| self.is_copied(*it));
        imports.extend(traits.map(|it| (path_of_copy(it), identifier("_", self.span))));
        imports
            .iter()
            .map(|(path, name)| quote!(#quiet use #path as #name;))
            .collect()
    }

    /// Tokens of the real item, as its copy has them.
    fn copied(&self, node: &Node, tokens: TokenStream) -> TokenStream {
        let tokens = match node.scope().krate().is_own() {
            _ if node.item_id().is_own() => tokens,
            true => rewrite::spanned(tokens, self.span),
            false => rewrite::spanned(tokens, syntax::generated_at(self.span)),
        };
        rerooted(tokens, node.scope())
    }

    fn item(&mut self, node: &Node) -> Option<TokenStream> {
        let source = self.plan.code.source(node)?;
        let passive = (!self.marked.contains(node)).then(|| quote!(#[autodiff(passive)]));
        let vis = self.visibility(node, &source);
        let item = match &source {
            Source::Function(function) => {
                let index = node.item_id().excerpt_of(function).map(|excerpt| {
                    self.excerpts.push(excerpt);
                    let index = (self.excerpts.len() - 1).to_string();
                    quote!(#[doc = #index])
                });
                let (attrs, function) = (kept(&function.attrs), self.function(node, function));
                // In a passive `impl`, rustc would have to expand the attribute.
                let passive =
                    passive.filter(|_| node.holder().is_none_or(|it| self.marked.contains(&it)));
                return Some(quote!(#passive #index #(#attrs)* #vis #function));
            }
            Source::Constant(it) => {
                let (name, ty, value) = (&it.name, &it.ty, it.value.iter());
                let constant = self.copied(node, quote!(const #name: #ty #(= #value)*;));
                return Some(quote!(#vis #constant));
            }
            Source::Other(other) => self.other(node, other, vis)?,
            Source::Impl(header) => {
                let mut block: syn::ItemImpl =
                    syn::parse2(self.copied(node, without_attributes(header.to_token_stream())))
                        .ok()?;
                block
                    .items
                    .push(syn::ImplItem::Verbatim(self.members(node)));
                quote!(#block)
            }
            Source::Trait(header) => {
                let mut declared: syn::ItemTrait =
                    syn::parse2(self.copied(node, without_attributes(header.to_token_stream())))
                        .ok()?;
                declared
                    .items
                    .push(syn::TraitItem::Verbatim(self.members(node)));
                declared.vis = vis;
                quote!(#declared)
            }
            Source::Derivative(it) => {
                return Some(self.placeholder(
                    node,
                    Item::Derivative(Rc::new(Self::derivative(node, it, vis)?)),
                ));
            }
            Source::Rules(group)
                if self
                    .models
                    .iter()
                    .any(|it| it.1.address() == Rc::as_ptr(group).cast()) =>
            {
                return None;
            }
            Source::Rules(group) => {
                let mut copy = group.clone();
                Rc::make_mut(&mut copy).primal.vis = vis;
                return Some(self.placeholder(node, Item::Rules(copy)));
            }
            Source::Foreign(_) => return None,
        };
        Some(quote!(#passive #item))
    }

    fn members(&mut self, holder: &Node) -> TokenStream {
        let members = self
            .plan
            .copies
            .causes
            .keys()
            .filter(|it| it.holder().as_ref() == Some(holder));
        members.filter_map(|it| self.item(it)).collect()
    }

    /// A member keeps its privacy, since a call that cannot see it may mean a trait's method.
    fn visibility(&self, node: &Node, source: &Source) -> syn::Visibility {
        let (scope, Node::Member(holder, name)) = (node.scope(), node) else {
            return visibility(node.scope());
        };
        let is_in_a_trait =
            |it: &Node| matches!(it, Node::Member(Holder::Trait(_), other) if other == name);
        let written = source.visibility().unwrap_or(syn::Visibility::Inherited);
        let may_widen = Some(node) == self.plan.root.entry()
            || !self.plan.copies.reach.nodes.iter().any(is_in_a_trait);
        match written {
            _ if !matches!(holder, Holder::Impl(block) if block.data().trait_.is_none()) => {
                syn::Visibility::Inherited
            }
            _ if may_widen && self.plan.root.home.may_name(&written, scope) => {
                syn::parse_quote!(pub)
            }
            syn::Visibility::Restricted(_) => {
                let around = std::iter::successors(scope.parent_module(), |it| it.parent_module());
                let path = spelt(
                    &[
                        vec!["self".to_owned()],
                        supers(around.filter(|it| it.may_name(&written, scope)).count()),
                    ]
                    .concat(),
                );
                syn::parse_quote!(pub(in #path))
            }
            other => other,
        }
    }

    fn function(&self, node: &Node, function: &Function) -> TokenStream {
        let mut signature = function.sig.clone();
        let is_read =
            node.holder().is_none_or(|it| self.marked.contains(&it)) && self.marked.contains(node);
        for (param, _) in signature
            .inputs
            .iter_mut()
            .zip(&function.passive_params)
            .filter(|it| *it.1 && is_read)
        {
            let (syn::FnArg::Receiver(syn::Receiver { attrs, .. })
            | syn::FnArg::Typed(syn::PatType { attrs, .. })) = param;
            attrs.push(syn::parse_quote!(#[autodiff(passive)]));
        }
        let body = match (self.plan.exclusions.stubs.get(node), &function.body) {
            (_, None) => quote!(;),
            (Some(message), _) => {
                return {
                    let signature = self.copied(node, quote!(#signature));
                    quote!(#signature { ::core::panic!("{}", #message) })
                };
            }
            (None, Some(body)) => quote!(#body),
        };
        self.copied(node, quote!(#signature #body))
    }

    fn other(&self, node: &Node, other: &Other, vis: syn::Visibility) -> Option<TokenStream> {
        let Node::Item(def) = node else { return None };
        let mut item = other.syntax.clone();
        let variants: Vec<_> = match &mut item {
            syn::Item::Struct(it) => {
                it.fields
                    .iter_mut()
                    .for_each(|it| it.vis = syn::parse_quote!(pub));
                vec![&mut it.fields]
            }
            syn::Item::Enum(it) => it
                .variants
                .iter_mut()
                .map(|it| (it.attrs = kept(&it.attrs), &mut it.fields).1)
                .collect(),
            _ => Vec::new(),
        };
        for (at, fields) in variants.into_iter().enumerate() {
            for (index, field) in fields.iter_mut().enumerate() {
                let is_passive = other.passive_fields.contains(&(at, index));
                field.attrs =
                    Vec::from_iter(is_passive.then(|| syn::parse_quote!(#[autodiff(passive)])));
            }
        }
        macro_rules! bare {
            ($($kind:ident)*) => {
                match &mut item {
                    $(syn::Item::$kind(it) => (it.vis = syn::Visibility::Inherited, kept(&std::mem::take(&mut it.attrs))).1,)*
                    _ => return None,
                }
            };
        }
        let attrs = bare!(Const Enum Static Struct Type Union);
        let derives = def
            .data()
            .derives
            .clone()
            .into_iter()
            .filter(|it| syntax::is_standard_derive(it));
        let derives = Vec::from_iter(derives.map(|it| identifier(&it, Span::call_site())));
        let derives = (!derives.is_empty()).then(|| quote!(#[derive(#(#derives),*)]));
        let item = self.copied(node, quote!(#item));
        Some(quote!(#derives #(#attrs)* #vis #item))
    }

    fn derivative(node: &Node, real: &Derivative, vis: syn::Visibility) -> Option<Derivative> {
        fn reroot<T: ToTokens + syn::parse::Parse>(node: &Node, syntax: &mut T) -> Option<()> {
            *syntax = syn::parse2(rerooted(syntax.to_token_stream(), node.scope())).ok()?;
            Some(())
        }
        let mut copy = Derivative {
            attrs: kept(&real.attrs),
            vis,
            ..real.clone()
        };
        copy.signature.abi = None;
        reroot(node, &mut copy.signature)?;
        reroot(node, &mut copy.primal.path)?;
        let types = copy
            .params
            .iter_mut()
            .map(|it| &mut it.ty)
            .chain(&mut copy.output.ty);
        types.map(|it| reroot(node, it)).collect::<Option<()>>()?;
        Some(copy)
    }

    fn placeholder(&mut self, node: &Node, model: Item) -> TokenStream {
        let name = identifier(&format!("__model_{}", self.models.len()), Span::call_site());
        self.models.push((node.clone(), model));
        quote!(fn #name() {})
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

/// The attributes that change what the code means or how fast it runs.
fn kept(attrs: &[Attribute]) -> Vec<Attribute> {
    let is_kept = |it: &&Attribute| {
        word_set!("cold default inline repr track_caller").contains(&syntax::last_name(it.path()))
    };
    let outer = attrs.iter().filter(|it| it.style == syn::AttrStyle::Outer);
    outer.filter(is_kept).cloned().collect()
}

/// A header and its associated types, without any attribute.
fn without_attributes(tokens: TokenStream) -> TokenStream {
    let (mut rest, mut trees) = (TokenStream::new(), tokens.into_iter());
    while let Some(tree) = trees.next() {
        match &tree {
            _ if syntax::is_punct(&tree, '#') => {
                drop(trees.find(|it| matches!(it, proc_macro2::TokenTree::Group(_))))
            }
            proc_macro2::TokenTree::Group(group) => {
                rest.extend([syntax::regrouped(group, without_attributes(group.stream()))])
            }
            _ => rest.extend([tree]),
        }
    }
    rest
}
