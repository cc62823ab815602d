//! Types as the derivative's own code writes them.

use super::{Kind, RecordKind, Shape};
use crate::ir::Ty;
use crate::lower::calls::twins::outside;
use crate::lower::{Lowered, Lowerer};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

impl Lowerer {
    /// The type as the derivative's own code can write it.
    pub fn form(&mut self, shape: &Shape) -> Lowered<TokenStream> {
        Ok(match shape {
            Shape::Ref(mutable, to) if !matches!(**to, Shape::Ref(..)) => {
                let (mutability, to) = (mutable.then(|| quote!(mut)), self.form(to)?);
                quote!(&#mutability #to)
            }
            Shape::Scalar(ty) => match self.types.resolve(*ty) {
                Ty::Unknown(_) => return outside(),
                ty => format_ident!("{}", ty.to_string()).into_token_stream(),
            },
            Shape::Constant(len) => match len.as_usize() {
                Some(len) => quote!(#len),
                None => return outside(),
            },
            Shape::Seq(kind, element) => match (kind, self.form(element)?) {
                (Kind::Array(len), element) => {
                    let len = self.form(&Shape::Constant(*len))?;
                    quote!([#element; #len])
                }
                (Kind::Vec, element) => quote!(::std::vec::Vec<#element>),
                (Kind::Slice, element) => quote!([#element]),
            },
            Shape::Record(RecordKind::Tuple, fields) => {
                let fields = self.each(fields, Self::form)?;
                quote!((#(#fields,)*))
            }
            Shape::Record(kind @ RecordKind::Struct(it), fields) if it.item.marked => {
                if self.reachable_members(kind, fields.len()).is_some() {
                    let is_data =
                        |it: &&Shape| !matches!(it, Shape::Record(RecordKind::Phantom, _));
                    self.each(fields.iter().filter(is_data), Self::form)?;
                }
                let arguments = self.each(&it.arguments, Self::form)?;
                let path = self.struct_path(it);
                path.map_or_else(outside, |path| Ok(quote!(#path<#(#arguments),*>)))?
            }
            _ => return outside(),
        })
    }

    /// A marked struct as a type that is known only by its spelling.
    pub fn spelt(&mut self, shape: &Shape) -> Option<Shape> {
        shape.as_struct()?;
        syn::parse2(self.form(shape).ok()?).ok().map(Shape::spelt)
    }

    pub fn result_form(&mut self, result: &Shape) -> Lowered<TokenStream> {
        match result {
            Shape::Record(RecordKind::Option, parts)
                if parts.len() == 2 && has_default(&parts[1]) =>
            {
                let payload = self.form(&parts[1])?;
                Ok(quote!(::core::option::Option<#payload>))
            }
            _ => self.form(result),
        }
    }

    pub fn owner_form(&mut self, owner: &Shape) -> Lowered<TokenStream> {
        match owner {
            Shape::Foreign(Some(ty)) => Ok(ty.to_token_stream()),
            _ => self.form(owner),
        }
    }
}

fn has_default(shape: &Shape) -> bool {
    match shape {
        Shape::Scalar(_) | Shape::Seq(Kind::Vec, _) => true,
        Shape::Seq(Kind::Array(len), element) => {
            len.as_usize().is_some_and(|it| it <= 32) && has_default(element)
        }
        Shape::Record(RecordKind::Tuple, fields) => {
            fields.len() <= 12 && fields.iter().all(has_default)
        }
        _ => false,
    }
}
