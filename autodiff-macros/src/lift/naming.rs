//! The names that twins use.

use proc_macro2::{Ident, Span};
use quote::format_ident;
use syn::ext::IdentExt;

/// The parameter over which every twin is generic.
pub fn engine() -> Ident {
    Ident::new("__E", Span::call_site())
}

/// The name of a type's or a trait's twin. It shows in error messages.
pub fn twin_name(name: &Ident) -> Ident {
    format_ident!("__Marked{}", name.unraw(), span = name.span())
}

/// The name of a function's carrier where the function's own would clash with a module's.
pub fn renamed_carrier(name: &Ident) -> Ident {
    format_ident!("__{}", name.unraw(), span = name.span())
}
