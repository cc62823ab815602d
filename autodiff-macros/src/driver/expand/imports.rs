//! Keeps the import of an attribute from looking unused.
//!
//! A block or a marked module consumes the attributes inside it, so rustc never resolves them.

use crate::front::parse::ATTRIBUTES;
use crate::syntax::runtime;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::UseTree;

/// The item, allowed to be unused if it may be the import of an attribute.
pub fn tolerate_unused(item: &syn::Item) -> TokenStream {
    match item {
        syn::Item::Use(import) if may_bring_attribute(&import.tree) => {
            quote!(#[allow(unused_imports)] #item)
        }
        _ => item.to_token_stream(),
    }
}

fn may_bring_attribute(tree: &UseTree) -> bool {
    match tree {
        UseTree::Path(path) if path.ident == runtime::name() => true,
        UseTree::Path(path) if path.ident == "super" || path.ident == "crate" => {
            matches!(*path.tree, UseTree::Glob(_)) || may_bring_attribute(&path.tree)
        }
        UseTree::Name(name) => ATTRIBUTES.iter().any(|attribute| name.ident == attribute),
        UseTree::Group(group) => group.items.iter().any(may_bring_attribute),
        _ => false,
    }
}

/// Uses the import of the prelude around the macro call, if there is one.
///
/// `use` binds every namespace that a name has. The outer block supplies a type of that name, so
/// that the inner one compiles whether or not the attribute is in scope. `autodiff` itself would be
/// ambiguous beside `#[macro_use]`.
pub fn mention_prelude() -> TokenStream {
    quote! {
        #[allow(unused_imports, dead_code, non_camel_case_types)]
        const _: () = {
            enum autodiff_custom_tape {}
            {
                use autodiff_custom_tape as _;
            }
        };
    }
}
