//! A value meets the type that is expected of it.

use super::{Extent, Record, Value};
use crate::lower::types::{Kind, RecordKind, Shape};
use crate::lower::{Lowered, Lowerer, refuse};
use std::iter::zip;

impl Lowerer {
    /// The value as one of the expected type: literals learn their types, references are coerced,
    /// and foreign values become ours.
    pub fn conform(&mut self, value: Value, shape: &Shape) -> Lowered<Value> {
        match (&value, shape) {
            (_, Shape::Unknown | Shape::Discarded | Shape::Constant(_)) => return Ok(value),
            (Value::Open(site), _) => return site.learn(shape),
            (Value::Foreign(foreign), _)
                if matches!(shape, Shape::Foreign(_)) || shape.foreign_type().is_some() =>
            {
                return Ok(Value::Foreign(foreign.clone().of_shape(shape)));
            }
            (Value::Closure(closure), Shape::Function(signature)) => {
                self.agree_with(&closure.inputs, signature.0.clone());
                self.agree_with(&closure.output, signature.1.clone());
                return Ok(value);
            }
            (_, Shape::Foreign(_) | Shape::Function(_)) => {
                self.agree(&self.shape_of(&value), shape);
                return Ok(value);
            }
            _ => {}
        }
        let value = self.resolved(value);
        if let Shape::Record(kind @ RecordKind::Dyn(_), _) = shape {
            return Ok(match value {
                Value::Record(it) if it.kind.is(kind) => Value::record(kind.clone(), it.fields),
                Value::Foreign(_) | Value::Never => value,
                concrete => Value::record(kind.clone(), vec![concrete]),
            });
        }
        if value.is_in_arena() {
            self.agree(&self.shape_of(&value), shape);
            return Ok(value);
        }
        Ok(match (self.settled(value), shape) {
            (Value::Never, _) => Value::Never,
            (place @ (Value::Slot(_) | Value::OneOf(..)), Shape::Scalar(ty)) => {
                if let Shape::Scalar(own) = self.shape_of(&place) {
                    self.unify(own, *ty)?;
                }
                place
            }
            (value, Shape::Scalar(ty)) => Value::Scalar(self.scalar_of(value, *ty)?),
            (Value::Foreign(foreign), _) => self.adopt(foreign, shape)?,
            (Value::Ref { to, .. }, &Shape::Ref(mutable, ref expected)) => {
                self.conform_reference(mutable, *to, expected)?
            }
            (Value::Record(record), Shape::Record(kind, _)) if kind.is(&record.kind) => {
                self.conform_record(record, shape)?
            }
            (Value::Seq(mut seq), Shape::Seq(kind, element)) => {
                if let (Kind::Array(len), Kind::Array(expected)) = (seq.kind, kind) {
                    self.unify_lengths(len, *expected);
                    let len = self.length(len);
                    (seq.kind, seq.len) = (Kind::Array(len), Extent::Known(len));
                }
                self.conform_layout(&seq.element, element)?;
                let unsizes = *kind == Kind::Slice && seq.kind != Kind::Slice;
                Value::Seq(if unsizes { self.slice_of(&seq) } else { seq })
            }
            _ => return refuse("this value does not have the type that was expected"),
        })
    }

    fn conform_reference(
        &mut self,
        mutable: bool,
        given: Value,
        expected: &Shape,
    ) -> Lowered<Value> {
        let mut to = match expected {
            Shape::Scalar(_) | Shape::Record(..) | Shape::Seq(..) => self.peeled(given.clone()),
            _ => given.clone(),
        };
        let mut is_coerced =
            matches!(self.shape_of(&given), Shape::Ref(..)) && !matches!(expected, Shape::Ref(..));
        while self.needs_deref(&to, expected)
            && let Some(target) = self.deref_target(&to, mutable)?
        {
            (to, is_coerced) = (self.peeled(target), true);
        }
        let Value::Foreign(foreign) = &to else {
            let to = self.conform(to, expected)?;
            // A `&mut` must still lead to the storage, in which all of the value can be replaced.
            let is_storage = matches!(given, Value::Union(..))
                && !is_coerced
                && !matches!(expected.kind(), Some(RecordKind::Dyn(_)));
            return Ok(Value::reference(
                mutable,
                if mutable && is_storage { given } else { to },
            ));
        };
        let to = match expected {
            // What unmarked code may change stays with rustc.
            Shape::Record(kind, _)
                if mutable
                    && kind.nominal().is_none_or(|it| !it.item.marked)
                    && !matches!(kind, RecordKind::Tuple) =>
            {
                to
            }
            Shape::Record(..) | Shape::Seq(..) => {
                return self.adopt(
                    foreign.borrowed(mutable),
                    &Shape::Ref(mutable, expected.clone().into()),
                );
            }
            Shape::Scalar(_) if mutable => {
                return refuse("this writes into data of an unmarked type");
            }
            // A `&Box<T>` is coerced to a `&T`, so a foreign target keeps what type it has.
            Shape::Foreign(_) => to,
            _ => self.conform(to, expected)?,
        };
        Ok(Value::reference(mutable, to))
    }

    /// Whether a reference to the value must go through `Deref` to be one to the expected type.
    fn needs_deref(&self, value: &Value, expected: &Shape) -> bool {
        let Value::Record(record) = value else {
            return false;
        };
        match expected {
            Shape::Record(RecordKind::Dyn(_), _) | Shape::Function(_) => {
                record.kind.pointer().is_some()
            }
            Shape::Record(kind, _) => !kind.is(&record.kind),
            _ => matches!(expected, Shape::Scalar(_) | Shape::Seq(..)),
        }
    }

    fn conform_record(&mut self, mut record: Record, shape: &Shape) -> Lowered<Value> {
        let Shape::Record(kind, shapes) = shape else {
            return Ok(Value::Record(record));
        };
        let is_known = kind.as_enum().is_none() || record.fields[0].constant().is_some();
        for (position, shape) in zip(0..record.fields.len(), shapes) {
            let field = record.fields[position].clone();
            record.fields[position] = match field {
                // Without a payload, `None::<f32>.unwrap_or(0.1)` would lose its type.
                Value::Never if kind.is_option() && shape.is_numbers() => {
                    self.default_value(shape)?
                }
                Value::Late(_) | Value::Pending(..) | Value::Union(..) => {
                    self.conform_in_place(field, shape)?
                }
                _ if is_known || position == 0 => self.conform(field, shape)?,
                _ => self.conform_payload(&record, position, shape)?,
            };
        }
        record.kind = kind.or(&record.kind);
        Ok(Value::Record(record))
    }

    /// Storage learns its type, and stays the place that it is.
    fn conform_in_place(&mut self, place: Value, shape: &Shape) -> Lowered<Value> {
        match &place {
            Value::Late(late) if late.settled.get().is_none() => {
                let known = late.shape.borrow().clone();
                late.shape.replace(shape.or(&known));
            }
            Value::Pending(layout, ..) => self.conform_layout(layout, shape)?,
            _ => self.agree(&self.shape_of(&place), shape),
        }
        Ok(place)
    }

    /// A payload is not there to be read unless it is present, yet it must learn its type.
    fn conform_payload(
        &mut self,
        record: &Record,
        position: usize,
        shape: &Shape,
    ) -> Lowered<Value> {
        let payload = record.fields[position].clone();
        if matches!(payload, Value::Ref { .. } | Value::OneOf(..)) {
            return self.conform_in_place(payload, shape);
        }
        let (code, conformed) = self.nested(|this| this.conform(payload, shape))?;
        match code.is_empty() {
            true => Ok(conformed),
            false => self.payload_with(record, position, |this, payload| {
                this.conform(payload, shape)
            }),
        }
    }
}
