//! Hidden methods that let a derivative in another module reach a marked struct's private fields.

use super::Other;
use crate::syntax::{mentions, text};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Member, Visibility};

/// The names of the shared and the unique accessor.
pub fn of_field(member: &Member) -> [Ident; 2] {
    let name = text(member).replace("r#", "");
    [
        format_ident!("__field_{name}"),
        format_ident!("__field_mut_{name}"),
    ]
}

pub fn constructor() -> Ident {
    format_ident!("__from_fields")
}

/// A private struct is seen only where its fields are. Those of a packed or unsized one cannot be passed around.
pub fn are_made_for(item: &Other) -> bool {
    let syn::Item::Struct(it) = &item.syntax else {
        return false;
    };
    let is_unsized = |field: &syn::Field| match &field.ty {
        syn::Type::Slice(_) | syn::Type::TraitObject(_) => true,
        other => text(other) == "str",
    };
    let is_rewritten = it.attrs.iter().any(|it| {
        let name = crate::syntax::last_name(it.path());
        name == "repr" && mentions(it, |word| word == "packed")
            || name != "cfg_attr" && !crate::syntax::is_inert_attribute(&name)
    });
    item.marked
        && !matches!(it.vis, Visibility::Inherited)
        && it
            .fields
            .iter()
            .any(|it| !matches!(it.vis, Visibility::Public(_)))
        && !it.fields.iter().any(is_unsized)
        && !mentions(&it.generics, |word| word == "Sized")
        && !mentions(&it.generics.where_clause, |word| word == "Sized")
        && !is_rewritten
}

pub fn of(item: &Other) -> Option<TokenStream> {
    let (syn::Item::Struct(it), true) = (&item.syntax, are_made_for(item)) else {
        return None;
    };
    let (name, (generics, arguments, bounds)) = (&it.ident, it.generics.split_for_impl());
    let (members, types) = (
        Vec::from_iter(it.fields.members()),
        Vec::from_iter(it.fields.iter().map(|it| &it.ty)),
    );
    let (shared, unique): (Vec<_>, Vec<_>) = members
        .iter()
        .map(|it| <(_, _)>::from(of_field(it)))
        .unzip();
    let (constructor, cfgs) = (constructor(), super::named(&it.attrs, "cfg"));
    Some(quote! {
        #(#cfgs)*
        #[doc(hidden)]
        #[allow(warnings, private_interfaces, clippy::all, clippy::pedantic, clippy::nursery)]
        impl #generics #name #arguments #bounds {
            #(
                #[inline(always)] pub fn #shared(&self) -> &#types { &self.#members }
                #[inline(always)] pub fn #unique(&mut self) -> &mut #types { &mut self.#members }
            )*
            #[inline(always)]
            pub fn #constructor(#(#shared: #types),*) -> Self { Self { #(#members: #shared),* } }
        }
    })
}
