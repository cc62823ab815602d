//! From the parsed tree to the model. Mistakes are reported, and as much as possible is kept.

mod activities;
mod declare;
mod declared;
mod group;
mod items;
mod rules;
mod same;
mod trait_rules;

pub use declare::{bound_name, pullback};
pub use items::{NESTING, call_site_macro, unmarked};
pub use same::mentions;
pub use trait_rules::hidden_method;

use super::model::Unit;
use crate::syntax::report::Report;
use proc_macro2::TokenStream;

/// The unit that a list of items makes when all of it is marked.
pub fn unit(tokens: TokenStream, report: &mut Report) -> Unit {
    let tokens = report.accept(super::parse::prepared(tokens));
    let items = items::block(tokens.unwrap_or_default(), report);
    Unit { items }
}
