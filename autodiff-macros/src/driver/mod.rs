//! Expands each macro. It is the only folder that knows both engines.

mod bridge;
pub mod call_site;
mod compile;
pub mod expand;
#[cfg(test)]
mod fuzz;
pub mod rules;
#[cfg(test)]
mod snapshots;

use crate::front::check;
use crate::names::{self, MacroCall};
use crate::syntax::cfg::{self, Cfg};
use crate::syntax::compiler::Compiler;
use crate::syntax::report::Report;
use proc_macro2::TokenStream;
use quote::quote;

/// Expands marked items: one under an attribute, or the contents of a block.
pub fn items(items: TokenStream) -> TokenStream {
    let (_call, mut report) = (MacroCall::start(), Report::default());
    if Compiler::wants_only_signatures() {
        let expansion = expand::outline(&check::unit(items, &mut report).items);
        return quote!(#report #expansion);
    }
    let compiled = report
        .accept(Cfg::Own.apply(items.clone()))
        .unwrap_or_else(|| items.clone());
    let unit = check::unit(compiled, &mut report);
    let expansion = expand::unit(&unit, names::place(items, &unit));
    let confirmations = cfg::confirmations();
    quote!(#report #expansion #confirmations)
}
