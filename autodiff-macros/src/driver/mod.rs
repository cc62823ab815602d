//! Expands each macro. It is the only folder that knows both engines.

mod bridge;
pub mod call_site;
mod compile;
pub mod expand;
mod followed;
#[cfg(test)]
mod fuzz;
mod messages;
mod methods;
#[cfg(test)]
#[allow(dead_code)]
#[path = "../../../ui-tests/src/generator/program/mod.rs"]
mod program;
pub mod rules;
#[cfg(test)]
mod snapshots;
mod timing;

use crate::front::check;
use crate::names::{self, MacroCall};
use crate::syntax::cfg::{self, Cfg};
use crate::syntax::compiler::Compiler;
use crate::syntax::report::Report;
use proc_macro2::TokenStream;
use quote::quote;
use timing::stage;

/// Expands marked items: one under an attribute, or the contents of a block.
pub fn items(items: TokenStream) -> TokenStream {
    macro_call(|| marked_items(items))
}

/// Runs one whole call of a macro.
pub fn macro_call<T>(expand: impl FnOnce() -> T) -> T {
    let _call = MacroCall::start();
    stage("expand", expand)
}

fn marked_items(items: TokenStream) -> TokenStream {
    if let Some(expansion) = methods::in_unmarked_impl(&items) {
        return expansion;
    }
    let mut report = Report::default();
    if Compiler::wants_only_signatures() {
        let expansion = expand::outline(&check::unit(items, &mut report).items);
        return quote!(#report #expansion);
    }
    let compiled = report.accept(Cfg::Own.apply(items.clone()));
    let compiled = compiled.unwrap_or_else(|| items.clone());
    let unit = stage("parse and check", || check::unit(compiled, &mut report));
    let scope = stage("read the crate", || names::place(items, &unit));
    let expansion = expand::unit(&unit, scope);
    let confirmations = cfg::confirmations();
    quote!(#report #expansion #confirmations)
}
