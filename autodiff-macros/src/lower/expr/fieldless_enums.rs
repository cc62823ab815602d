//! An enum without fields in storage of ours, such as a layer's activation in a vector of layers.
//!
//! The storage holds the variant's number, and rustc is shown the variant that it stands for.

use crate::ir::{Atom, Role, Ty};
use crate::lower::memory::{Foreign, Nature, Value};
use crate::lower::opaque::Code;
use crate::lower::types::{RecordKind, Shape};
use crate::lower::{Lowered, Lowerer, ZERO, unknown_type};
use proc_macro2::TokenStream;
use quote::quote;
use std::rc::Rc;
use syn::{Fields, Type};

impl Lowerer {
    /// The paths of the variants, if the type is such an enum and is `Copy`.
    fn variants(&mut self, ty: &Type) -> Option<Vec<TokenStream>> {
        let definition = self.enum_named(ty)?;
        let it = &definition.syntax;
        let is_bare = |it: &syn::Variant| matches!(it.fields, Fields::Unit);
        let is_plain = definition.mentions("Copy")
            && definition.mentions("Clone")
            && !definition.mentions("non_exhaustive");
        let names = it.variants.iter().map(|it| &it.ident);
        (is_plain && !it.variants.is_empty() && it.variants.iter().all(is_bare))
            .then(|| names.map(|name| quote!(#ty::#name)).collect())
    }

    /// The template for stored values of this shape, whose one atom is the number.
    pub fn tag_template(&mut self, shape: &Shape) -> Option<Rc<Value>> {
        let Shape::Foreign(Some(ty)) = shape else {
            return None;
        };
        let variants = self.variants(ty)?;
        let code = Code::value(ZERO).map(|tag| quote!(([#(#variants),*][#tag])));
        Some(Value::Foreign(Foreign::new(code, Nature::Tagged).of_shape(shape)).into())
    }

    /// The number to store for a value of the template's type.
    pub fn tag_of(&mut self, template: &Foreign, value: Value) -> Lowered<Atom> {
        if matches!(&value, Value::Foreign(it) if it.nature == Nature::Tagged) {
            return Ok(value.atoms()[0]);
        }
        let Some(variants) = template.ty.as_ref().and_then(|ty| self.variants(ty)) else {
            return unknown_type();
        };
        let (numbers, code) = (0..variants.len(), self.built(value, Role::Opaque)?);
        let code = code.map(|value| quote!(match #value { #(#variants => #numbers,)* }));
        Ok(self.evaluate(code, Ty::USIZE))
    }

    /// The shapes of a record's fields, with the declared type of each that is such an enum.
    pub fn with_tags(&mut self, kind: &RecordKind, fields: &[Shape]) -> Vec<Shape> {
        let declared = match kind {
            RecordKind::Struct(it) if fields.iter().any(Shape::is_unknown) => {
                self.struct_shape(&it.item, it.scope, it.arguments.clone())
            }
            _ => None,
        };
        let declared = declared.unwrap_or(Shape::Unknown);
        let field = |(at, field): (usize, &Shape)| match field {
            Shape::Unknown if self.tag_template(declared.field(at)).is_some() => {
                declared.field(at).clone()
            }
            _ => field.clone(),
        };
        fields.iter().enumerate().map(field).collect()
    }
}
