//! The copy of one item, with its marks and its privacy.

use super::{Builder, parent_of, spelt, supers, visibility};
use crate::follow::node::{Holder, Node};
use crate::follow::plan::Kind;
use crate::follow::rewrite::{self, rerooted};
use crate::follow::source::{Declared, Source};
use crate::follow::uses::Uses;
use crate::front::model::{Derivative, Function, Item, Other, named};
use crate::names::ScopeId;
use crate::syntax::{self, identifier, word_set};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::Attribute;
use syn::ext::IdentExt;

impl Builder<'_> {
    /// Tokens of the real item, as its copy has them.
    fn copied(&self, node: &Node, tokens: TokenStream) -> TokenStream {
        let tokens = match node.scope().krate().is_own() {
            _ if node.item_id().is_own() => tokens,
            true => rewrite::spanned(tokens, self.span),
            false => rewrite::spanned(tokens, syntax::generated_at(self.span)),
        };
        rerooted(tokens, node.scope())
    }

    pub(super) fn item(&mut self, node: &Node) -> Option<TokenStream> {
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
            // A second declaration names the same symbol.
            Source::Foreign(declared) => {
                let Declared { abi, function } = &**declared.as_ref()?;
                let (attrs, signature) = (named(&function.attrs, "link_name"), &function.sig);
                let signature = self.copied(node, quote!(#signature));
                return Some(
                    quote!(#[autodiff(passive)] unsafe #abi { #(#attrs)* #vis #signature; }),
                );
            }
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
        let written = source.visibility().unwrap_or(syn::Visibility::Inherited);
        let may_widen = Some(node) == self.plan.root.entry()
            || !self.plan.copies.has_rival(node, &self.plan.code)
            || !self.is_used_unseen(&written, scope, |it| it.members.contains(name));
        match written {
            _ if !matches!(holder, Holder::Impl(block) if block.data().trait_.is_none()) => {
                syn::Visibility::Inherited
            }
            _ if may_widen && self.plan.root.home.may_name(&written, scope) => {
                syn::parse_quote!(pub)
            }
            other => mirrored(other, scope),
        }
    }

    /// Whether some code that cannot see what has this visibility in `scope` passes the test.
    fn is_used_unseen(
        &self,
        vis: &syn::Visibility,
        scope: ScopeId,
        test: impl Fn(&Uses) -> bool,
    ) -> bool {
        let (home, code) = (self.plan.root.home, &self.plan.code);
        let mut copies = self.plan.copies.causes.keys();
        copies.any(|it| test(&code.uses(it)) && !it.scope().may_name(vis, scope))
            || matches!(&self.plan.root.kind, Kind::Closure(it, _)
                if !home.may_name(vis, scope) && test(&Uses::of(it.to_token_stream(), home)))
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
                let (scope, members) = (node.scope(), Vec::from_iter(it.fields.members()));
                for (field, member) in it.fields.iter_mut().zip(members) {
                    let name = match member {
                        syn::Member::Named(name) => name.unraw().to_string(),
                        syn::Member::Unnamed(_) => "0".to_owned(),
                    };
                    // Code that cannot see it means the field of the target.
                    let must_hide = self.plan.code.implements(*def, "Deref")
                        && self.is_used_unseen(&field.vis, scope, |it| it.fields.contains(&name));
                    field.vis = match must_hide {
                        true => mirrored(field.vis.clone(), scope),
                        false => syn::parse_quote!(pub),
                    };
                }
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
}

/// A visibility that is written in `scope`, as the mirror of that must write it.
fn mirrored(written: syn::Visibility, scope: ScopeId) -> syn::Visibility {
    if let syn::Visibility::Public(_) = written {
        return written;
    }
    let around = std::iter::successors(parent_of(scope), |it| it.parent_module());
    let count = around.filter(|it| it.may_name(&written, scope)).count();
    let path = spelt(&[vec!["self".to_owned()], supers(count)].concat());
    syn::parse_quote!(pub(in #path))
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
