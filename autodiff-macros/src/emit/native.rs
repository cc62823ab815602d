//! The way to a native memory, as Rust.

use crate::ir::{Mem, Step, Symbols, replace_idents};
use crate::syntax::{lex, local};
use proc_macro2::TokenStream;
use quote::quote;

/// The first `steps` steps to a native memory, as far as the indices go.
pub fn native_path(
    symbols: &Symbols,
    mem: Mem,
    steps: usize,
    mut indices: impl Iterator<Item = TokenStream>,
) -> TokenStream {
    let Some(native) = symbols[mem].native() else {
        return TokenStream::new();
    };
    let (mut route, mut end) = (Vec::new(), End::Scalar);
    for step in native.path.iter().take(steps) {
        let index = (*step == Step::Index).then(|| indices.next());
        if let Some(None) = index {
            end = End::Row;
            break;
        }
        route.push((step, index.flatten()));
    }
    let walk = Walk {
        is_written: native.is_written && !matches!(route.last(), Some((Step::Tag(_), _))),
        end: if steps == usize::MAX { end } else { End::Part },
    };
    walk.along(symbols.roots[native.root].clone(), &route)
}

struct Walk {
    is_written: bool,
    end: End,
}

/// What a path leads to, which decides what stands in for it where an enum has another variant.
#[derive(Clone, Copy)]
enum End {
    Scalar,
    Row,
    /// Something that foreign code is shown, and only under the right variant.
    Part,
}

type Route<'a> = [(&'a Step, Option<TokenStream>)];

impl Walk {
    fn along(&self, mut place: TokenStream, route: &Route) -> TokenStream {
        let mut derefs = 0;
        for (position, (step, index)) in route.iter().enumerate() {
            place = match step {
                Step::Deref | Step::Unbox => {
                    derefs += 1;
                    continue;
                }
                // Fields and indexing see through references by themselves.
                Step::Field(member) => quote!(#place.#member),
                Step::Index => quote!(#place[#index]),
                Step::Via(accessor) => {
                    let text = match self.is_written {
                        true => &accessor.unique,
                        false => &accessor.shared,
                    };
                    let this = dereferenced(place, derefs);
                    let template = lex(text).unwrap_or_default();
                    replace_idents(template, &|it| (it == "this").then(|| this.clone()))
                }
                Step::Tag(variants) => tag(dereferenced(place, derefs), variants),
                Step::Payload(variant, member) => {
                    let field = local("field");
                    let rest = self.along(quote!((*#field)), &route[position + 1..]);
                    let pattern = quote!(#variant { #member: #field, .. });

                    return self.in_variant(dereferenced(place, derefs), pattern, rest);
                }
            };
            derefs = 0;
        }
        dereferenced(place, derefs)
    }

    /// A load may be moved out of the branch that tests the variant, so it must not panic.
    fn in_variant(
        &self,
        owner: TokenStream,
        pattern: TokenStream,
        rest: TokenStream,
    ) -> TokenStream {
        let borrow = if self.is_written {
            quote!(&mut)
        } else {
            quote!(&)
        };
        let (spare, nothing) = (local("spare"), quote!(::core::default::Default::default()));
        match self.end {
            End::Scalar if !self.is_written => {
                quote!((match &#owner { #pattern => #rest, _ => #nothing }))
            }
            End::Scalar => quote! {
                (*match (&mut #owner, &mut #nothing) { (#pattern, _) => &mut #rest, (_, #spare) => #spare })
            },
            End::Row => {
                quote!((*match #borrow #owner { #pattern => #borrow #rest[..], _ => #borrow [] }))
            }
            End::Part => {
                quote!((*match #borrow #owner { #pattern => #borrow #rest, _ => ::core::unreachable!() }))
            }
        }
    }
}

fn tag(owner: TokenStream, variants: &[syn::Path]) -> TokenStream {
    if let [_, second] = variants {
        return quote!(::core::matches!(&#owner, #second { .. }));
    }
    let numbers = 0..variants.len() as u32;
    quote!((match &#owner { #(#variants { .. } => #numbers,)* }))
}

fn dereferenced(place: TokenStream, times: usize) -> TokenStream {
    (0..times).fold(place, |place, _| quote!((*#place)))
}
