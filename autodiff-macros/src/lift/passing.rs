//! The three ways in which a function takes an argument or its receiver.

use crate::front::model::types;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Value,
    Shared,
    Unique,
}

impl Passing {
    /// What a reference refers to, or else the type itself, and how that is passed.
    pub fn of(ty: &Type) -> (&Type, Passing) {
        match types::reference(ty) {
            Some(it) if it.mutability.is_some() => (&it.elem, Passing::Unique),
            Some(it) => (&it.elem, Passing::Shared),
            None => (ty, Passing::Value),
        }
    }

    /// A shared reference to the value of an `argument` that is passed in this way.
    pub fn borrow(self, argument: impl ToTokens) -> TokenStream {
        match self {
            Passing::Value => quote!(&#argument),
            Passing::Shared | Passing::Unique => quote!(&*#argument),
        }
    }
}
