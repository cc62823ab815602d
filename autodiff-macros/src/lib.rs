//! The compiler behind `autodiff-runtime`. Depend on that crate instead.

mod check;
mod compile;
mod expand;
#[cfg(test)]
mod fuzz;
mod lift;
mod model;
mod parse;
mod pretty;
mod report;
mod rules;
mod runtime;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use report::Report;

/// Marks code so that derivatives flow through it, or declares a derivative.
#[proc_macro_attribute]
pub fn autodiff(
    arguments: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    attribute("autodiff", arguments.into(), item.into()).into()
}

/// Declares a forward-mode derivative, as nightly's `std::autodiff::autodiff_forward` does.
#[proc_macro_attribute]
pub fn autodiff_forward(
    arguments: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    attribute("autodiff_forward", arguments.into(), item.into()).into()
}

/// Declares a reverse-mode derivative, as nightly's `std::autodiff::autodiff_reverse` does.
#[proc_macro_attribute]
pub fn autodiff_reverse(
    arguments: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    attribute("autodiff_reverse", arguments.into(), item.into()).into()
}

/// Gives a group a tape that its primal fills and its rules read.
#[proc_macro_attribute]
pub fn autodiff_custom_tape(
    arguments: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    attribute("autodiff_custom_tape", arguments.into(), item.into()).into()
}

/// Marks all the items inside, and admits groups and declarations.
#[proc_macro]
pub fn block(items: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let (expansion, mention) = (differentiate(items.into()), expand::mention_prelude());
    quote!(#expansion #mention).into()
}

/// An attribute is a block of one item. Putting it back lets it be read with those stacked under it.
fn attribute(name: &str, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let name = Ident::new(name, Span::call_site());
    differentiate(quote!(#[#name(#arguments)] #item))
}

fn differentiate(items: TokenStream) -> TokenStream {
    let mut report = Report::default();
    let unit = check::unit(items, &mut report);
    let expansion = expand::unit(&unit);
    quote!(#report #expansion)
}
