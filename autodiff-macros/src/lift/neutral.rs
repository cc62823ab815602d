//! Neutral traits: marked ones that need no twin, since twins can implement them as they do `Add`.
//!
//! That lets an integer or a blanket `impl` meet a bound. With a twin it could not: its methods
//! would be ambiguous between the two traits.

use crate::front::model::{Item, Trait};
use crate::syntax::word_set;
use crate::{builtins, syntax};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{ItemTrait, TraitItem, TypeParamBound};

/// Whether the trait names no floats and nothing marked, and has no objects, which need a twin's hooks.
pub fn is_neutral(declared: &Trait) -> bool {
    let mut whole = declared.syntax.clone();
    for member in &declared.members {
        match member {
            Item::Function(it) if it.marked && !it.passive_params.contains(&true) => {
                let (sig, body) = (&it.sig, it.body.as_ref());
                let body = body.map_or(quote!(;), ToTokens::to_token_stream);
                whole.items.push(syn::parse_quote!(#sig #body));
            }
            _ => return false,
        }
    }
    let (generics, supertraits, items) = (&whole.generics, &whole.supertraits, &whole.items);
    let bounds = &generics.where_clause;
    let has_only_types =
        !items.is_empty() && items.iter().all(|it| matches!(it, TraitItem::Type(_)));
    let may_be_object = !has_only_types
        && items.iter().all(is_dispatchable)
        && supertraits.iter().all(allows_objects);
    names_only_standard_items(&whole)
        && !may_be_object
        && !names_floats(quote!(#generics #bounds #supertraits #(#items)*))
}

fn names_only_standard_items(declared: &ItemTrait) -> bool {
    struct Paths(Vec<String>, bool);
    impl Visit<'_> for Paths {
        fn visit_type_param(&mut self, param: &syn::TypeParam) {
            self.0.push(param.ident.to_string());
            visit::visit_type_param(self, param);
        }
        fn visit_path(&mut self, path: &syn::Path) {
            let first = &syntax::names(path)[0];
            self.1 &= self.0.contains(first)
                || builtins::is_primitive(first)
                || crate::names::is_prelude(first)
                || builtins::FOREIGN_TRAITS.contains(first)
                || word_set!("Self self std core ops fmt").contains(first);
            visit::visit_path(self, path);
        }
        fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
            self.0.push(binding.ident.to_string());
        }
        fn visit_attribute(&mut self, _: &syn::Attribute) {}
        fn visit_visibility(&mut self, _: &syn::Visibility) {}
    }
    let mut paths = Paths(Vec::new(), true);
    paths.visit_item_trait(declared);
    paths.1
}

fn is_dispatchable(item: &TraitItem) -> bool {
    match item {
        TraitItem::Fn(method) => crate::lift::definitions::is_dispatchable(&method.sig),
        _ => matches!(item, TraitItem::Type(_)),
    }
}

fn allows_objects(bound: &TypeParamBound) -> bool {
    !syntax::mentions(bound, |word| {
        matches!(word, "Clone" | "Copy" | "Default" | "Self" | "Sized")
    })
}

/// An attribute of ours counts too, since it may declare a derivative.
fn names_floats(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => names_floats(group.stream()),
        TokenTree::Ident(name) => {
            builtins::is_float(&name.to_string()) || name.to_string().starts_with("autodiff")
        }
        TokenTree::Literal(literal) => super::body::is_float_lit(&syn::Lit::new(literal)),
        TokenTree::Punct(_) => false,
    })
}
