//! An enum that stays the same throughout a call, such as the choice of a loss or a kernel.
//!
//! Its variant and its numbers are read once, so that a `match` on it leaves no foreign code in loops.

use super::pattern::{binds_nothing, is_rest, resets_binding_mode};
use crate::ir::{Atom, Ty};
use crate::lower::Lowerer;
use crate::lower::env::Instance;
use crate::lower::lookup::{declaration, plain_path};
use crate::lower::memory::Value;
use crate::lower::opaque::identifiers;
use crate::lower::types::Shape;
use crate::names::{Namespace, ScopeId};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::iter::zip;
use std::rc::Rc;
use syn::{ItemEnum, Member, Pat, Type};

/// An enum's definition, and the scope that it is in.
pub struct Enum {
    pub syntax: ItemEnum,
    scope: ScopeId,
}

impl Enum {
    /// Whether one of its attributes has this word, as a derive does.
    pub fn mentions(&self, word: &str) -> bool {
        let attrs = self.syntax.attrs.iter();
        let attrs = attrs.filter(|it| !it.path().is_ident("doc"));
        let words = identifiers(attrs.map(ToTokens::to_token_stream).collect());
        words.iter().any(|it| it == word)
    }
}

impl Lowerer {
    pub fn enum_named(&self, ty: &Type) -> Option<Enum> {
        let (item, scope) = declaration(self.home, plain_path(ty)?, Namespace::Types)?;
        let syn::Item::Enum(syntax) = item.syntax.clone() else {
            return None;
        };
        Some(Enum { syntax, scope })
    }

    pub fn is_copied_enum(&mut self, shape: &Shape) -> bool {
        matches!(shape, Shape::Foreign(Some(ty)) if self.enum_named(ty).is_some_and(|it| it.mentions("Copy")))
    }

    /// The place and the type of such an enum, which may be behind references.
    pub fn setting(&mut self, value: &Value) -> Option<(TokenStream, Enum)> {
        let (tokens, ty) = self.fixed_value(value)?;
        Some((tokens, self.enum_named(&*ty?)?))
    }

    /// Whether a setting matches a pattern that binds nothing.
    pub fn test_setting(&mut self, pattern: &Pat, value: &Value) -> Option<Atom> {
        let mut place = self.setting(value)?.0;
        let mut value = value.clone();
        while let Value::Ref { to, .. } = self.settled(value) {
            (place, value) = (quote!((&#place)), *to);
        }
        Some(self.invariant(quote!(::core::matches!(#place, #pattern)), Ty::Bool))
    }

    /// The patterns inside a variant's that bind variables, each with its value, if all are numbers.
    pub fn setting_parts<'a>(
        &mut self,
        pattern: &'a Pat,
        value: &Value,
    ) -> Option<Vec<(&'a Pat, Value)>> {
        let ((place, definition), path) = (self.setting(value)?, variant_path(pattern)?);
        let name = &path.segments.last()?.ident;
        let variant = (definition.syntax.variants.iter()).find(|it| it.ident == *name)?;
        let context = Rc::new(Instance::new(definition.scope));
        let is_borrowed = matches!(self.settled(value.clone()), Value::Ref { .. });
        let part = |(member, part): (Member, &'a Pat)| {
            let mut fields = variant.fields.members().zip(&variant.fields);
            let field = fields.find(|it| it.0 == member)?.1;
            let Shape::Scalar(ty) = self.shape_in(&context, &field.ty) else {
                return None;
            };
            // It is read whatever the variant is.
            let read = quote!((match #place { #path { #member: __field, .. } => __field, _ => ::core::default::Default::default() }));
            let number = Value::Scalar(self.invariant(read, ty));
            let borrow = (is_borrowed && !resets_binding_mode(part)).then_some(false);
            Some((part, number.borrowed(borrow)))
        };
        let fields = field_patterns(pattern)?.into_iter();
        fields.filter(|it| !binds_nothing(it.1)).map(part).collect()
    }
}

fn variant_path(pattern: &Pat) -> Option<&syn::Path> {
    match pattern {
        Pat::TupleStruct(it) if it.qself.is_none() => Some(&it.path),
        Pat::Struct(it) if it.qself.is_none() => Some(&it.path),
        _ => None,
    }
}

fn field_patterns(pattern: &Pat) -> Option<Vec<(Member, &Pat)>> {
    match pattern {
        Pat::TupleStruct(it) if !it.elems.iter().rev().skip(1).any(is_rest) => {
            Some(zip((0..).map(Member::from), &it.elems).collect())
        }
        Pat::Struct(it) => {
            let fields = it.fields.iter();
            Some(fields.map(|it| (it.member.clone(), &*it.pat)).collect())
        }
        _ => None,
    }
}
