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
use crate::syntax::report::Report;
use proc_macro2::TokenStream;
use quote::quote;

/// Expands marked items: one under an attribute, or the contents of a block.
pub fn items(items: TokenStream) -> TokenStream {
    let mut report = Report::default();
    let unit = check::unit(items, &mut report);
    let expansion = expand::unit(&unit);
    quote!(#report #expansion)
}
