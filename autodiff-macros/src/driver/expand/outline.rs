//! The expansion for an editor or for rustdoc: the user's items, and the signatures of their derivatives.
//!
//! Neither runs the code, and an editor does not show a macro the rest of the crate.

use super::{docs, imports};
use crate::front::model::{Derivative, Item, by_style};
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
                let (body, declared) = (&rule.body, &rule.declared);
                let standard = (body.sig.ident != *declared.name()).then(|| stub(declared));
                quote!(#body #standard)
            });
            quote!(#primal #augmented #(#rules)*)
        }
        Item::Impl(block) => block.enclose(outline(&block.members)),
        Item::Trait(declared) => declared.enclose(outline(&declared.members)),
        Item::Module(module) => module.enclose(outline(&module.items)),
        Item::Other(other) => imports::tolerate_unused(&other.syntax),
    }
}

fn stub(derivative: &Derivative) -> TokenStream {
    let (vis, signature) = (&derivative.vis, &derivative.signature);
    let ((attrs, _), docs) = (by_style(&derivative.attrs), docs::of(derivative));
    quote!(#(#attrs)* #docs #[allow(warnings)] #vis #signature { ::core::unreachable!() })
}
