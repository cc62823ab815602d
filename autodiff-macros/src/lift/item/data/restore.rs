//! Copies a struct that borrows back to the `&mut` that it was made from.
//!
//! The copy's references lead into an arena, and could not be stored in the original. So only the
//! other fields are, after a check that the references are still the ones that the copy began with.

use super::{Data, Field};
use crate::front::model::types;
use crate::lift::definitions::borrows_directly;
use proc_macro2::TokenStream;
use quote::quote;

impl Data<'_> {
    pub(super) fn restoring(&self) -> Option<TokenStream> {
        let fields = &self.variants.first()?.fields;
        if self.is_enum || !borrows_directly(self.generics, fields.iter().map(|it| it.syntax)) {
            return None;
        }
        let (private, name, twin) = (&self.context.private, self.name, &self.twin);
        let elided = Vec::from_iter(self.generics.lifetimes().map(|_| quote!('_)));
        let addresses = fields.iter().filter(|field| types::reference(&field.syntax.ty).is_some()).map(|Field { member, .. }| {
            quote!((::core::ptr::from_ref(self.#member).addr(), ::core::mem::size_of_val(self.#member)))
        });
        let addresses = Vec::from_iter(addresses);
        let count = addresses.len();
        let restore = |generics, world: TokenStream, to| {
            let convert = quote!(#private::Convert<#private::At<__E>, #world>);
            let statements = fields.iter().filter_map(|field| {
                let member = &field.member;
                Some(match types::reference(&field.syntax.ty) {
                    Some(_) if field.passive || self.context.is_unchanged(&field.syntax.ty) => quote!(),
                    Some(reference) => {
                        let form = self.context.form(&reference.elem)?;
                        quote!(if #private::Map::whole(map) { <#form as #convert>::merge_cells(self.#member, to.#member, map); })
                    }
                    None => {
                        let form = self.form(field)?;
                        quote!(<#form as #convert>::merge(&self.#member, &mut to.#member, map);)
                    }
                })
            });
            quote! {
                #[doc(hidden)]
                impl<#generics __E: #private::Engine> #private::Restore<#private::At<__E>, #world, #to> for #twin<#(#elided,)* __E> {
                    fn restore(&self, to: &mut #to, map: &impl #private::Map<#private::At<__E>, #world, ()>) { #(#statements)* }
                }
            }
        };
        let lifetimes = self.lifetimes();
        let (generics, plain) = (quote!(#(#lifetimes,)*), quote!(#name<#(#lifetimes),*>));
        let to_plain = restore(generics.clone(), quote!(#private::Bare), plain);
        let to_twin = restore(
            quote!(#generics __F: #private::Engine,),
            quote!(#private::At<__F>),
            quote!(#twin<#generics __F>),
        );
        Some(quote! {
            #to_plain #to_twin
            impl<__E: #private::Engine> #twin<#(#elided,)* __E> {
                #[doc(hidden)]
                pub fn __references(&self) -> [(usize, usize); #count] { [#(#addresses),*] }
            }
        })
    }
}
