//! From the parsed tree to the model. Mistakes are reported, and as much as possible is kept.

mod activities;
mod declare;
mod declared;
mod group;
mod items;
mod rules;
mod same;

pub use declare::pullback;
pub use same::mentions;

use super::model::Unit;
use super::parse::ATTRIBUTES;
use crate::syntax::report::Report;
use proc_macro2::TokenStream;
use quote::ToTokens;

/// The unit that a list of items makes when all of it is marked.
pub fn unit(tokens: TokenStream, report: &mut Report) -> Unit {
    let items = items::block(tokens, &Default::default(), report);
    Unit { items }
}

/// The unit that an item read from a source file makes when rustc expands it. `None` unless it
/// carries one of the attributes or is an `autodiff!` block, and has no mistakes.
pub fn source(item: &syn::Item) -> Option<Unit> {
    let tokens = item.to_token_stream();
    let attributes = |input: syn::parse::ParseStream| {
        let attrs = input.call(syn::Attribute::parse_outer)?;
        input.parse::<TokenStream>()?;
        Ok(attrs)
    };
    let attrs = syn::parse::Parser::parse2(attributes, tokens.clone()).ok()?;
    let mut names = attrs.iter().filter_map(|attr| attr.path().segments.last());
    let marked = names.any(|last| ATTRIBUTES.iter().any(|name| last.ident == name));
    if !marked && !matches!(item, syn::Item::Macro(call) if items::is_block(call)) {
        return None;
    }
    let mut report = Report::default();
    let unit = unit(tokens, &mut report);
    report.is_empty().then_some(unit)
}
