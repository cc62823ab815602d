//! The lifted engine.

use crate::model::{Derivative, Item, Unit};
use proc_macro2::TokenStream;

pub fn derivative(_: &Unit, _: &Derivative) -> TokenStream {
    quote::quote!(::core::unimplemented!("the lifted engine is not built yet"))
}

pub fn twins(_: &Unit, _: &Item) -> TokenStream {
    TokenStream::new()
}
