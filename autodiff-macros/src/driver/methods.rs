//! An attribute on a method whose `impl` has none.
//!
//! The expansion can hold only more members, and so no twin. Each derivative follows the method as unmarked code.

use super::expand;
use crate::front::check;
use crate::names;
use crate::syntax::cfg::{self, Cfg};
use crate::syntax::compiler::Compiler;
use crate::syntax::report::Report;
use crate::syntax::{self, is_punct};
use proc_macro2::TokenStream;
use quote::quote;

/// Absent for any other item, and where the `impl` cannot be found.
pub fn in_unmarked_impl(item: &TokenStream) -> Option<TokenStream> {
    let trees = Vec::from_iter(item.clone());
    let keyword = trees.iter().position(|it| {
        it.to_string() == "fn" || it.to_string() == "impl" || it.to_string() == "mod"
    });
    let signature = &trees[keyword
        .filter(|it| is_punct(&trees[0], '#') && trees[*it].to_string() == "fn")?
        ..trees.len() - 1];
    let mut report = Report::default();
    // An editor shows a macro no other code, and needs nothing of the `impl`.
    if Compiler::wants_only_signatures() {
        syntax::mentions(quote!(#(#signature)*), |it| it == "self" || it == "Self").then_some(())?;
        let unit = check::unit(quote!(impl Self { #item }), &mut report);
        let members = expand::outline(unit.items.first()?.children());
        return Some(quote!(#report #members));
    }
    let block = names::impl_around()?;
    let Some(syn::Item::Impl(mut header)) = block.data().item.item()?.syntax().cloned() else {
        return None;
    };
    let item = report.accept(Cfg::Own.apply(item.clone()))?;
    (header.attrs, header.items) = (Vec::new(), vec![syn::ImplItem::Verbatim(item)]);
    let unit = check::unit(quote!(#header), &mut report);
    let members = expand::methods(&unit, block);
    // Only functions can stand here, so the assumptions are those of the other macro calls in the crate.
    cfg::confirmations();
    Some(quote!(#report #members))
}
