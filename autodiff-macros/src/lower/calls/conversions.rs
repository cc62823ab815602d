//! `From`, `Into` and `Clone`.

use super::Call;
use crate::front::model::types;
use crate::ir::{Op, Ty};
use crate::lower::expr::peel;
use crate::lower::memory::{Seq, Value, is_copy};
use crate::lower::types::{Kind, Pointer, RecordKind, Shape, path_arguments};
use crate::lower::{Failure, Lowered, Lowerer, ensure, refuse};
use crate::syntax::last_name;
use syn::{Expr, FnArg, Pat};

impl Lowerer {
    pub fn cloned(&mut self, value: Value) -> Lowered<Value> {
        let shape = self.stored_shape(&value);
        if shape.nominal().is_some_and(|it| !it.derives("Clone")) {
            let mut candidates = self.candidates("clone", &shape);
            candidates.retain(|it| !it.0.is_inherent());
            return self.call_member(candidates, Call::of(vec![value.shared()], &shape));
        }
        if !value.has_foreign_field() && self.ensure_plain_clone(&shape).is_ok() {
            return self.read(value);
        }
        match self.settled(value) {
            Value::Foreign(it) if it.ty.is_some() => Ok(self.moved(&it.cloned())),
            Value::Record(it) if it.kind.is_indirect() || it.kind.is_recursive() => {
                refuse("cloning this type is outside the numeric core")
            }
            Value::Record(it) if it.kind.as_enum().is_some() => {
                let mut fields = vec![self.read(it.fields[0].clone())?];
                for position in 1..it.fields.len() {
                    fields.push(self.payload_with(&it, position, Self::cloned)?);
                }
                Ok(Value::record(it.kind, fields))
            }
            Value::Record(it) => Ok(Value::record(it.kind, self.each(it.fields, Self::cloned)?)),
            Value::Seq(seq) if seq.kind != Kind::Slice => self.cloned_elements(&seq, seq.kind),
            Value::Never => Ok(Value::Never),
            _ => refuse("cloning this type is outside the numeric core"),
        }
    }

    /// One clone that can stand for any number of them, and for the original.
    pub fn cloned_for_all(&mut self, value: Value) -> Lowered<Value> {
        ensure(
            !value.has_foreign_field(),
            "cloning this type is outside the numeric core",
        )?;
        self.ensure_plain_clone(&self.stored_shape(&value))?;
        self.read(value)
    }

    pub fn cloned_elements(&mut self, seq: &Seq, kind: Kind) -> Lowered<Value> {
        let (len, shape) = (self.len(seq), self.layout_shape(&seq.element));
        self.tabulate(kind, len, &shape, |this, index| {
            this.element(seq, index).and_then(|it| this.cloned(it))
        })
    }

    /// Refuses unless cloning a value of this shape only copies it.
    pub fn ensure_plain_clone(&mut self, shape: &Shape) -> Lowered<()> {
        let mut parts = |fields: &[Shape]| {
            let mut known = fields.iter().filter(|it| !it.is_unknown());
            known.try_for_each(|it| self.ensure_plain_clone(it))
        };
        match shape {
            Shape::Scalar(_) | Shape::Ref(..) => Ok(()),
            Shape::Foreign(Some(ty)) if is_copy(ty) => Ok(()),
            Shape::Seq(_, element) => parts(std::slice::from_ref(element)),
            // What they share cannot change, except in cells, of which a copy has only the index.
            Shape::Record(kind, _)
                if matches!(kind.pointer(), Some(Pointer::Rc | Pointer::Arc)) =>
            {
                Ok(())
            }
            Shape::Record(kind, _) if kind.is_indirect() || kind.is_recursive() => {
                refuse("cloning this type is outside the numeric core")
            }
            _ if shape.nominal().is_some_and(|it| !it.derives("Clone")) => {
                refuse("a hand-written `Clone` is outside the numeric core here")
            }
            Shape::Record(RecordKind::Enum(_), fields) => parts(fields),
            Shape::Record(_, fields) => {
                fields.iter().try_for_each(|it| self.ensure_plain_clone(it))
            }
            _ => refuse("cloning this type is outside the numeric core"),
        }
    }

    /// The `T` of a parameter that is declared as `Into<T>`, if the expression names one.
    pub fn declared_conversion(&mut self, expr: &Expr) -> Option<Shape> {
        let (Expr::Path(path), context) = (peel(expr), self.context()) else {
            return None;
        };
        let is_it = |it: &&FnArg| matches!(it, FnArg::Typed(it) if matches!(&*it.pat, Pat::Ident(it) if path.path.is_ident(&it.ident)));
        let ty = types::of_param(context.function()?.sig.inputs.iter().find(is_it)?);
        let mut bounds = context.bounds_of_type(&ty);
        bounds.retain(|it| last_name(it) == "Into");
        let ([bound], declared) = (&bounds[..], self.shape(&ty)) else {
            return None;
        };
        // Another variable may have taken its name.
        self.fits(&declared, &self.shape_of(self.frame.named(&path.path)?))
            .then_some(())?;
        Some(self.argument(&context, path_arguments(bound).next()?))
    }

    pub fn converted(&mut self, given: Value, to: &Shape) -> Lowered<Value> {
        let (value, from) = (self.peeled(given.clone()), self.shape_of(&given));
        let is_borrowed = given.is_reference();
        match (to, &value) {
            (Shape::Unknown, _) => Err(Failure::Untyped(
                "the type that this converts to is not written near it",
            )),
            (Shape::Scalar(ty), _) if matches!(self.shape_of(&value), Shape::Scalar(_)) => {
                let mut atom = self.scalar(value)?;
                if self.ty(atom) == Ty::Bool {
                    atom = self.out().typed(Ty::U32, Op::Cast, &[atom]);
                }
                Ok(Value::Scalar(self.out().typed(*ty, Op::Cast, &[atom])))
            }
            (Shape::Seq(Kind::Vec, _), Value::Seq(seq)) => {
                if is_borrowed {
                    self.ensure_plain_clone(&self.shape_of(&value))?;
                }
                self.copied(seq, Kind::Vec).map(Value::Seq)
            }
            (Shape::Record(..) | Shape::Seq(..), Value::Record(_) | Value::Seq(_))
                if self.fits(&from, to) && !self.has_conversion(&given, to) =>
            {
                self.read(given).and_then(|it| self.conform(it, to))
            }
            (Shape::Seq(kind @ Kind::Array(_), element), Value::Record(it))
                if matches!(it.kind, RecordKind::Tuple) =>
            {
                self.sequence_of(*kind, it.fields.clone(), (**element).clone())
            }
            (Shape::Record(RecordKind::Tuple, fields), Value::Seq(seq)) => {
                let element = |this: &mut Self, at| {
                    this.element(seq, crate::ir::Atom::usize(at))
                        .and_then(|it| this.read(it))
                };
                self.each(0..fields.len(), element).map(Value::tuple)
            }
            (Shape::Record(RecordKind::Pointer { is_slice: true, .. }, fields), Value::Seq(_)) => {
                self.converted(given, &fields[0])
                    .and_then(|it| self.pointer_to(it, to))
            }
            (Shape::Record(RecordKind::Pointer { .. }, fields), _)
                if !is_borrowed
                    && !value.is_foreign()
                    && self.fits(&from, &fields[0])
                    && !self.has_conversion(&given, to) =>
            {
                self.read(given).and_then(|it| self.pointer_to(it, to))
            }
            (Shape::Record(kind, fields), _)
                if kind.is_option()
                    && !value.is_foreign()
                    && self.fits(&from, &fields[1])
                    && !self.has_conversion(&given, to) =>
            {
                self.read(given).map(Value::some)
            }
            _ if to.nominal().is_some() || from.name().is_some() => {
                let mut candidates = self.conversions_to(to);
                // An `impl` that is not marked has no signature here, but says what it converts from.
                candidates.retain_mut(|it| {
                    it.0.signature().is_some()
                        || it.0.is_unread()
                        || self.has_trait_arguments(it, std::slice::from_ref(&from))
                });
                self.call_member(candidates, Call::of(vec![given], to))
            }
            _ => refuse("this conversion is outside the numeric core"),
        }
    }

    fn conversions_to(&mut self, to: &Shape) -> Vec<crate::lower::types::members::Candidate> {
        let mut candidates = self.candidates("from", to);
        candidates.retain(|it| it.0.is_unread() || it.0.implements("From"));
        candidates
    }

    /// Whether an `impl` may take the value. None can for a type without parameters, to itself.
    fn has_conversion(&mut self, value: &Value, to: &Shape) -> bool {
        let is_itself = to.arguments().is_empty() && self.fits(&self.shape_of(value), to);
        !is_itself
            && self
                .conversions_to(to)
                .iter()
                .any(|it| self.accepts(it, std::slice::from_ref(value)))
    }
}
