//! What a group with rules expands to.
//!
//! Beside the user's functions go each rule's standard form, and hidden functions that describe
//! the group, make one rule ready for one call, and serve `check_rule!`. The primal's twin picks
//! a rule by what is active. The runtime's `rules` module has the other half.

mod bridge;
mod describe;
mod linearise;
mod operands;
mod standard;
mod twin;

pub use bridge::Bridges;
pub use linearise::direct;
pub use twin::{marked_items, probe, twin};

use crate::expand;
use crate::lift::Lifter;
use crate::model::{Function, RuleGroup};
use operands::Operands;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;

/// All that stands in the user's own module or `impl`.
pub fn functions(lifter: &Lifter, group: &RuleGroup) -> TokenStream {
    let context = lifter.context(&group.primal.place);
    let operands = Operands::new(&context, group);
    let (primal, augmented) = (expand::primal(&group.primal), &group.augmented);
    let rules = group
        .rules
        .iter()
        .map(|rule| standard::functions(lifter, &operands, rule));
    let hidden = quietly(
        group,
        [describe::function(&operands), linearise::plain(&operands)],
    );
    let errors = operands.errors.iter().map(syn::Error::to_compile_error);
    quote!(#(#errors)* #primal #augmented #(#rules)* #hidden)
}

/// The functions under the primal's `cfg`, out of the docs and free of lints.
fn quietly(group: &RuleGroup, functions: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    let cfgs: Vec<_> = group.primal.cfgs().collect();
    let quiet = |function| quote!(#(#cfgs)* #[doc(hidden)] #[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery)] #function);
    functions.into_iter().map(quiet).collect()
}

/// The name of one of the hidden functions that go with `function`.
pub fn hidden(function: &Function, job: &str) -> Ident {
    format_ident!("__{}_{job}", function.sig.ident)
}
