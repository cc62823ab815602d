//! Building a struct, or a variant of an enum.

use super::own_field;
use crate::lower::calls::Call;
use crate::lower::env::Instance;
use crate::lower::lookup::is_as_written;
use crate::lower::memory::Value;
use crate::lower::types::Nominal;
use crate::lower::types::{RecordKind, Shape, parameters};
use crate::lower::{Lowered, Lowerer, ensure, required, unknown_type};
use crate::names::Namespace;
use crate::syntax::attributes;
use std::iter::zip;

/// A struct or a variant that is about to be built.
pub struct Constructor {
    shape: Shape,
    variant: Option<usize>,
}

impl Constructor {
    /// The shapes of its own fields.
    fn fields(&self) -> &[Shape] {
        match (&self.shape, self.variant) {
            (Shape::Record(RecordKind::Enum(it), fields), Some(at)) => {
                &fields[it.variants[at].fields.clone()]
            }
            (Shape::Record(_, fields), _) => fields,
            _ => &[],
        }
    }

    fn position(&self, member: &syn::Member) -> Option<usize> {
        match (self.shape.kind()?, self.variant) {
            (RecordKind::Enum(it), Some(at)) => {
                it.variants[at].members.iter().position(|it| it == member)
            }
            (kind, _) => kind.position(member),
        }
    }

    pub fn is_unit(&self) -> bool {
        self.fields().is_empty()
    }
}

/// Whether no mark says that it is passive, and no macro may give it a destructor.
fn is_plain_code(ty: &Nominal) -> bool {
    let own = ty.scope.own_name(&ty.name().to_string(), Namespace::Types);
    own.and_then(|it| it.target.def()).is_some_and(|def| {
        !def.data().item.is_in_marked_code() && is_as_written(attributes(&ty.item.syntax))
    })
}

impl Lowerer {
    /// How to build a value of this type, if taking it apart cannot be noticed.
    pub fn constructor(
        &mut self,
        shape: Shape,
        variant: Option<usize>,
        hint: &Shape,
    ) -> Lowered<Constructor> {
        let shape = match hint {
            Shape::Record(..) if self.fits(&shape, hint) => shape.or(hint),
            _ => shape,
        };
        match (shape.nominal(), &shape) {
            (Some(it), Shape::Record(_, fields)) => {
                let is_bare = variant.is_some() && fields.len() == 1;
                let reason = "this type is unmarked, or has a destructor";
                ensure(
                    (it.item.marked || is_bare || is_plain_code(it) && self.uses_models())
                        && (it.is_model() || !self.has_member("drop", &shape)),
                    reason,
                )?;
                // Copies of a value in an arena would be one value.
                let may_be_copy =
                    it.is_recursive && (it.derives("Copy") || self.has_member("clone", &shape));
                ensure(!may_be_copy, "this recursive type may be `Copy`")?;
            }
            _ if variant.is_some() => {}
            _ => return unknown_type(),
        }
        Ok(Constructor { shape, variant })
    }

    /// The struct or the variant that the path names.
    pub fn constructor_at(
        &mut self,
        path: &syn::Path,
        hint: &Shape,
    ) -> Option<Lowered<Constructor>> {
        let (shape, variant) = match self.variant_at(path) {
            Some((shape, position)) => (shape, Some(position)),
            None => (
                self.named_shape(path)
                    .filter(|it| it.as_struct().is_some())?,
                None,
            ),
        };
        Some(self.constructor(shape, variant, hint))
    }

    pub fn struct_literal(&mut self, it: &syn::ExprStruct, hint: &Shape) -> Lowered<Value> {
        let constructor = self
            .constructor_at(&it.path, hint)
            .unwrap_or_else(unknown_type)?;
        let mut fields = vec![None; constructor.fields().len()];
        for field in &it.fields {
            let position = own_field(constructor.position(&field.member))?;
            fields[position] = Some(self.operand(&field.expr, &constructor.fields()[position])?);
        }
        if let Some(rest) = &it.rest {
            let rest = self.expr(rest, &constructor.shape)?;
            let rest = self.conform(rest, &constructor.shape)?;
            let Value::Record(rest) = self.settled(rest) else {
                return unknown_type();
            };
            for (field, value) in zip(&mut fields, rest.fields).filter(|it| it.0.is_none()) {
                *field = Some(self.read(value)?);
            }
        }
        self.construct(&constructor, fields.into_iter().flatten().collect())
    }

    pub fn call_constructor(&mut self, constructor: &Constructor, call: &Call) -> Lowered<Value> {
        let fields = self.each(zip(&call.args, constructor.fields()), |this, it| {
            this.arg(it.0, it.1)
        })?;
        self.construct(constructor, fields)
    }

    pub fn construct(&mut self, constructor: &Constructor, fields: Vec<Value>) -> Lowered<Value> {
        let fields = self.each(zip(fields, constructor.fields()), |this, it| {
            this.conform(it.0, it.1)
        })?;
        for (field, shape) in zip(&fields, constructor.fields()) {
            match field {
                // Its bound may stand on any `impl` of the struct.
                Value::Closure(closure) if shape.is_unknown() => {
                    self.agree_with(&closure.inputs, Shape::Foreign(None))
                }
                Value::Foreign(it) if constructor.variant.is_some() => {
                    ensure(
                        it.ty.is_some(),
                        "the type of this variant's field is outside the numeric core",
                    )?;
                }
                _ => {}
            }
        }
        let shape = self
            .with_arguments_of(constructor, &fields)
            .unwrap_or(constructor.shape.clone());
        let value = match (
            required(shape.kind(), "a type was expected here")?,
            constructor.variant,
        ) {
            (RecordKind::Enum(it), Some(position)) => Value::variant(it, position, fields),
            (kind, _) => Value::record(kind.clone(), fields),
        };
        match shape.kind().is_some_and(RecordKind::is_recursive) {
            true => self.stored(value),
            false => Ok(value),
        }
    }

    /// The type with the generic arguments that its fields tell.
    fn with_arguments_of(&mut self, constructor: &Constructor, fields: &[Value]) -> Option<Shape> {
        let it = constructor
            .shape
            .nominal()
            .filter(|it| !it.arguments.is_empty())?;
        let first = match (constructor.shape.kind()?, constructor.variant) {
            (RecordKind::Enum(it), Some(at)) => it.variants[at].fields.start - 1,
            _ => 0,
        };
        let mut context = Instance::new(it.scope);
        context.declare(it.generics(), &it.arguments);
        for (declared, field) in zip(&it.fields()[first..], fields) {
            context.infer(&declared.ty, &self.stored_shape(field));
        }
        let arguments = parameters(it.generics()).map(|name| context.generics[&name].clone());
        let shape = self.nominal_shape(&it.item, it.scope, arguments.collect())?;
        let inferred = Constructor {
            shape,
            ..*constructor
        };
        for (field, shape) in zip(fields, inferred.fields()) {
            self.agree(&self.shape_of(field), shape);
        }
        Some(inferred.shape)
    }
}
