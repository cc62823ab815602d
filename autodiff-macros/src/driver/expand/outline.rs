//! The expansion for an editor or for rustdoc: the user's items, and the signatures of their derivatives.
//!
//! Neither runs the code, and an editor does not show a macro the rest of the crate.

use super::{docs, imports};
use crate::front::model::{Derivative, Impl, Item, Module, Trait, by_style};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

pub fn outline(items: &[Item]) -> TokenStream {
    items.iter().map(item).collect()
}

fn item(item: &Item) -> TokenStream {
    match item {
        Item::Function(function) => function.to_token_stream(),
        Item::Derivative(derivative) => stub(derivative),
        Item::Rules(group) => {
            let (primal, augmented) = (&group.primal, &group.augmented);
            let rules = group.rules.iter().map(|rule| {
                let (body, standard) = (
                    &rule.body,
                    (rule.body.sig.ident != *rule.declared.name()).then(|| stub(&rule.declared)),
                );
                quote!(#body #standard)
            });
            quote!(#primal #augmented #(#rules)*)
        }
        Item::Impl(block) => {
            let Impl {
                mut syntax,
                members,
            } = (**block).clone();
            syntax
                .items
                .push(syn::ImplItem::Verbatim(outline(&members)));
            syntax.into_token_stream()
        }
        Item::Trait(declared) => {
            let Trait {
                mut syntax,
                members,
            } = (**declared).clone();
            syntax
                .items
                .push(syn::TraitItem::Verbatim(outline(&members)));
            syntax.into_token_stream()
        }
        Item::Module(module) => {
            let Module {
                attrs,
                vis,
                ident,
                items,
            } = &**module;
            let ((outer, inner), items) = (by_style(attrs), outline(items));
            quote!(#(#outer)* #vis mod #ident { #(#inner)* #items })
        }
        Item::Other(other) => imports::tolerate_unused(&other.syntax),
    }
}

fn stub(derivative: &Derivative) -> TokenStream {
    let (
        Derivative {
            attrs,
            vis,
            signature,
            ..
        },
        docs,
    ) = (derivative, docs::of(derivative));
    let (attrs, _) = by_style(attrs);
    quote!(#(#attrs)* #docs #[allow(warnings)] #vis #signature { ::core::unreachable!() })
}
