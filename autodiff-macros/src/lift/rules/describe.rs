//! The description of a group from which the runtime chooses a rule.

use super::hidden;
use super::operands::{Operands, Passing};
use crate::front::model::{Rule, RuleGroup};
use crate::syntax::pretty;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::FnArg;

pub fn function(operands: &Operands) -> TokenStream {
    let (group, private) = (operands.group, &operands.context.private);
    let describe = |name: String, mode: String, covers: u64, style: &str| {
        let (mode, style) = (format_ident!("{mode}"), format_ident!("{style}"));
        quote!(#private::rules::Rule {
            name: #name,
            mode: #private::rules::Mode::#mode,
            covers: #covers,
            style: #private::rules::Style::#style,
        })
    };
    let written = group.rules.iter().map(|rule| {
        let style = if has_twin(group, rule) {
            "Marked"
        } else {
            "Opaque"
        };
        describe(
            rule.declared.name().to_string(),
            format!("{:?}", rule.declared.mode),
            mask(rule.covered()),
            style,
        )
    });
    let by_trait = group
        .tape
        .iter()
        .filter(|_| group.reverse_rule)
        .map(|tape| {
            let all = mask(
                operands
                    .params
                    .iter()
                    .map(|_| true)
                    .chain([operands.result.is_some()]),
            );
            describe(pretty::ty(tape), "Reverse".to_owned(), all, "Trait")
        });
    let params = group.written().sig.inputs.iter().map(|param| match param {
        FnArg::Receiver(_) => "self".to_owned(),
        FnArg::Typed(typed) => match &*typed.pat {
            syn::Pat::Ident(binding) => binding.ident.to_string(),
            pattern => quote!(#pattern).to_string(),
        },
    });
    let (function, name) = (
        hidden(&group.primal, "group"),
        group.primal.sig.ident.to_string(),
    );
    let shared = mask(
        operands
            .params
            .iter()
            .map(|param| param.passing == Passing::Shared),
    );
    let (outputs, body) = (mask(group.outputs()), group.written().marked);
    quote! {
        #[inline]
        fn #function() -> &'static #private::rules::Group {
            &#private::rules::Group {
                name: #name,
                params: &[#(#params),*],
                outputs: #outputs,
                shared: #shared,
                rules: &[#(#written,)* #(#by_trait)*],
                body: #body,
            }
        }
    }
}

/// Whether the rule can be differentiated in turn. A tape has derivatives only if the primal is marked too.
pub fn has_twin(group: &RuleGroup, rule: &Rule) -> bool {
    rule.body.marked && (group.written().marked || rule.tape == crate::front::model::TapeUse::None)
}

fn mask(bits: impl IntoIterator<Item = bool>) -> u64 {
    let numbered = bits.into_iter().zip(0..u64::BITS);
    numbered.map(|(bit, index)| u64::from(bit) << index).sum()
}
