//! The description of a group from which the runtime chooses a rule.

use super::hidden;
use super::operands::Operands;
use crate::front::model::{Rule, RuleGroup, TapeUse};
use crate::lift::passing::Passing;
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
        let style = match has_twin(group, rule) {
            true => "Marked",
            false => "Opaque",
        };
        let (name, mode) = (rule.declared.name(), rule.declared.mode);
        let covers = mask(rule.covered());
        describe(name.to_string(), format!("{mode:?}"), covers, style)
    });
    let passing = || operands.params.iter().map(|param| param.passing);
    let by_trait = trait_tape(group).into_iter().map(|tape| {
        let all = mask(passing().map(|_| true).chain([operands.result.is_some()]));
        describe(pretty::ty(tape), "Reverse".to_owned(), all, "Trait")
    });
    let params = group.written().sig.inputs.iter().map(|param| match param {
        FnArg::Receiver(_) => "self".to_owned(),
        FnArg::Typed(typed) => match &*typed.pat {
            syn::Pat::Ident(binding) => binding.ident.to_string(),
            pattern => quote!(#pattern).to_string(),
        },
    });
    let function = hidden(&group.primal, "group");
    let name = group.name.to_string();
    let shared = mask(passing().map(|it| it == Passing::Shared));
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
    rule.body.marked && (group.written().marked || rule.tape == TapeUse::None)
}

/// The type of the tape, if its `ReverseRule` serves as a rule.
pub fn trait_tape(group: &RuleGroup) -> Option<&syn::Type> {
    group.tape.as_ref().filter(|_| group.reverse_rule)
}

fn mask(bits: impl IntoIterator<Item = bool>) -> u64 {
    let numbered = bits.into_iter().zip(0..u64::BITS);
    numbered.map(|(bit, index)| u64::from(bit) << index).sum()
}
