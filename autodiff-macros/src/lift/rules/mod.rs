//! What a group with rules expands to.
//!
//! Beside the user's functions go each rule's standard form, and hidden functions that describe
//! the group, make one rule ready for one call, and serve `check_rule!`. The primal's twin picks
//! a rule by what is active. The runtime's `rules` module has the other half.

pub mod describe;
pub mod generic;
pub mod linearise;
pub mod operands;
pub mod standard;
pub mod twin;

pub use linearise::direct;
pub use twin::{marked_items, probe, twin};

use crate::front::model::Function;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;

/// Keeps the functions out of the docs and free of lints.
pub fn quietly(functions: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    let quiet = |function| quote!(#[doc(hidden)] #[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery)] #function);
    functions.into_iter().map(quiet).collect()
}

/// The name of one of the hidden functions that go with `function`.
pub fn hidden(function: &Function, job: &str) -> Ident {
    format_ident!("__{}_{job}", function.sig.ident)
}
