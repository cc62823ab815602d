//! Companions: hidden plain functions that go with a marked one, each named for its job.
//!
//! That of a free function is in its carrier, which imports bring along. That of a method is a sibling.

use super::Context;
use crate::front::model::Place;
use crate::syntax;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

pub fn method_companion(method: &Ident, job: &str) -> Ident {
    format_ident!("__{}_{job}", method, span = method.span())
}

impl Context {
    /// The path of a companion of the free function at `path`.
    pub fn companion(&self, path: &syn::Path, job: &str) -> TokenStream {
        let (private, mut bare) = (&self.private, path.clone());
        // It is a plain function, so its generic arguments are not lifted.
        let last = bare.segments.last_mut();
        let arguments = last.map(|it| std::mem::take(&mut it.arguments));
        let companion = self
            .with_engine(quote!(#private::Plain))
            .carried(&bare, job);
        quote!(#companion #arguments)
    }

    /// Defines `function` as a companion of its namesake.
    pub fn define_companion(
        &self,
        place: &Place,
        job: &str,
        mut function: syn::ItemFn,
    ) -> TokenStream {
        let (private, name) = (&self.private, function.sig.ident.clone());
        let quiet = syntax::quiet();
        let definition = if place.owner.is_some() {
            function.sig.ident = method_companion(&name, job);
            quote!(#[inline] #function)
        } else {
            function.sig.ident = format_ident!("{job}");
            let carrier = super::item::carrier_name(&self.scope, &name);
            quote!(impl #carrier<#private::Plain> { #[inline] #function })
        };
        quote!(#private::with_std! { #[doc(hidden)] #quiet #definition })
    }
}
