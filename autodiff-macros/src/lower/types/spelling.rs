//! Types as the derivative's own code writes them.

use super::{Kind, Pointer, RecordKind, Shape};
use crate::front::model::Item;
use crate::ir::Ty;
use crate::lower::calls::twins::outside;
use crate::lower::lookup::{Meaning, meaning};
use crate::lower::opaque::identifiers;
use crate::lower::{Lowered, Lowerer};
use crate::names::{Namespace, ScopeId};
use crate::syntax::{runtime, word_set};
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
            Shape::Seq(kind, element) => match (kind, self.part_form(element)?) {
                (Kind::Array(len), element) => {
                    let len = self.form(&Shape::Constant(*len))?;
                    quote!([#element; #len])
                }
                (Kind::Vec, element) => quote!(::std::vec::Vec<#element>),
                (Kind::Slice, element) => quote!([#element]),
            },
            Shape::Record(RecordKind::Tuple, fields) => {
                let fields = self.each(fields, Self::part_form)?;
                quote!((#(#fields,)*))
            }
            Shape::Record(RecordKind::Struct(it), _) if it.is_model() => {
                let arguments = self.each(&it.arguments, Self::form)?;
                self.library_type(it, &arguments).map_or_else(outside, Ok)?
            }
            Shape::Record(kind @ RecordKind::Struct(it), fields) if it.item.marked => {
                if self.field_steps(kind, fields).is_some() {
                    let is_data =
                        |it: &&Shape| !matches!(it, Shape::Record(RecordKind::Phantom, _));
                    self.each(fields.iter().filter(is_data), Self::part_form)?;
                }
                self.named_form(it.path(self.home), shape)?
            }
            Shape::Record(RecordKind::Enum(it), fields) => {
                let is_carried = it
                    .nominal()
                    .is_none_or(|it| it.item.marked || fields.len() == 1);
                self.each(fields, Self::part_form)?;
                self.named_form(it.path(self.home).filter(|_| is_carried), shape)?
            }
            &Shape::Record(RecordKind::Pointer { kind, is_slice }, ref fields) => {
                let to = match is_slice {
                    true => self.form(&fields[0].element().clone().slice())?,
                    false => self.form(&fields[0])?,
                };
                kind.path()
                    .map_or_else(outside, |path| Ok(quote!(#path<#to>)))?
            }
            _ => return outside(),
        })
    }

    /// The same for a type that need not cross to a twin, and so may be unmarked.
    pub fn plain_form(&mut self, shape: &Shape) -> Lowered<TokenStream> {
        let whole = shape.nominal().filter(|it| it.generics().params.is_empty());
        match (
            shape,
            shape.foreign_type(),
            whole.and_then(|it| it.path(self.home)),
        ) {
            (_, Some(ty), _) => Ok(quote!(#ty)),
            (.., Some(path)) => Ok(quote!(#path)),
            (Shape::Ref(mutable, to), ..) => {
                let (mutability, to) = (mutable.then(|| quote!(mut)), self.plain_form(to)?);
                Ok(quote!(&#mutability #to))
            }
            _ => self.form(shape),
        }
    }

    /// A part of a type may be foreign if it has no floats, since only floats cross to a twin by themselves.
    fn part_form(&mut self, shape: &Shape) -> Lowered<TokenStream> {
        match shape.foreign_type() {
            Some(ty) if holds_no_float(self.home, &ty) => Ok(ty.to_token_stream()),
            _ => self.form(shape),
        }
    }

    fn named_form(&mut self, path: Option<syn::Path>, shape: &Shape) -> Lowered<TokenStream> {
        let arguments = self.each(shape.arguments(), Self::part_form)?;
        path.map_or_else(outside, |path| Ok(quote!(#path<#(#arguments),*>)))
    }

    /// A record as a type that is known only by its spelling.
    pub fn spelt(&mut self, shape: &Shape) -> Option<Shape> {
        shape.kind().filter(|it| !matches!(it, RecordKind::Tuple))?;
        syn::parse2(self.form(shape).ok()?).ok().map(Shape::spelt)
    }

    pub fn owner_form(&mut self, owner: &Shape) -> Lowered<TokenStream> {
        match owner {
            Shape::Foreign(Some(ty)) => Ok(ty.to_token_stream()),
            _ => self.form(owner),
        }
    }
}

impl Pointer {
    pub fn path(self) -> Option<TokenStream> {
        match self {
            Pointer::Box => Some(quote!(::std::boxed::Box)),
            Pointer::Rc => Some(quote!(::std::rc::Rc)),
            Pointer::Arc => Some(quote!(::std::sync::Arc)),
            Pointer::Cell => None,
        }
    }
}

pub fn holds_no_float(scope: ScopeId, ty: &syn::Type) -> bool {
    // The runtime's error has floats only to show them.
    let is_our_error = matches!(ty, syn::Type::Path(it)
        if matches!(meaning(scope, &it.path, Namespace::Types), Meaning::Outside(path) if path == [runtime::name(), "Error".into()]));
    is_our_error || lacks_floats(scope, ty, 0)
}

fn lacks_floats(scope: ScopeId, ty: &syn::Type, depth: usize) -> bool {
    const DEEPEST: usize = 4;
    identifiers(ty.to_token_stream()).iter().all(|name| {
        let name = name.to_string();
        match meaning(scope, std::slice::from_ref(&name), Namespace::Types) {
            Meaning::Item(Item::Other(it), home) if depth < DEEPEST => match &it.syntax {
                syn::Item::Enum(it) if it.generics.params.is_empty() => {
                    let mut fields = it.variants.iter().flat_map(|it| &it.fields);
                    fields.all(|field| lacks_floats(home, &field.ty, depth + 1))
                }
                _ => false,
            },
            Meaning::Outside(path) if path == [name.as_str()] => {
                word_set!("Box Option String Vec char i128 static str u128").contains(&name)
                    || Ty::named(&name).is_some_and(|ty| !ty.is_float())
            }
            Meaning::Outside(path) => word_set!("BTreeMap BTreeSet HashMap HashSet VecDeque")
                .contains(crate::lower::standard(&path).unwrap_or_default()),
            _ => false,
        }
    })
}
