//! Reading, copying and assigning values, and making room for them.

use super::{Access, Extent, Foreign, Late, Nature, Record, Seq, Value};
use crate::ir::{Atom, Mem, Place, Role, Stmt, Storage, Ty};
use crate::lower::types::{Class, Kind, RecordKind, Shape};
use crate::lower::{Lower, Lowered, Lowerer, ensure, refuse};
use quote::quote;
use std::rc::Rc;

impl Lowerer {
    /// Resolves what stands between a variable and its contents.
    pub fn settled(&mut self, value: Value) -> Value {
        match value {
            Value::Late(late) => match late.settled.get() {
                Some(settled) => self.settled(settled.clone()),
                None => {
                    self.memory.unset.push(late);
                    Value::Never
                }
            },
            Value::Indirect(template, places) => {
                let atoms: Vec<Atom> = places.into_iter().map(|it| self.out().load(it)).collect();
                template.with_atoms(atoms)
            }
            _ => value,
        }
    }

    /// Whether no code so far has given this a value.
    pub fn is_unset(&mut self, value: &Value) -> bool {
        match value {
            Value::Late(late) if late.settled.get().is_some() => false,
            Value::Late(_) | Value::Never => self.settled(value.clone()).is_never(),
            _ => false,
        }
    }

    pub fn unset_mark(&self) -> (usize, Mem) {
        (self.memory.unset.len(), Mem(self.symbols.mems.len() as u32))
    }

    /// Whether a variable from before the mark was read as unset after it, and is set by now.
    pub fn was_set_since(&self, (reads, older): (usize, Mem)) -> bool {
        let mut read = self.memory.unset[reads..].iter();
        read.any(|late| late.anchor < older && late.settled.get().is_some())
    }

    /// What is behind all the references.
    pub fn peeled(&mut self, value: Value) -> Value {
        match self.settled(value) {
            Value::Ref { to, .. } => self.peeled(*to),
            other => other,
        }
    }

    /// Whether it is a foreign value, or a reference to one.
    pub fn is_outside(&mut self, value: &Value) -> bool {
        self.peeled(value.clone()).is_foreign()
    }

    pub fn scalar(&mut self, value: Value) -> Lowered<Atom> {
        let atom = match self.peeled(value) {
            Value::Scalar(atom) => atom,
            Value::Slot(place) => self.out().load(place),
            Value::Foreign(foreign) => self.foreign_scalar(&foreign),
            _ => return refuse("a number was expected here"),
        };
        Ok(self.refreshed(atom))
    }

    pub fn scalar_of(&mut self, value: Value, ty: Ty) -> Lowered<Atom> {
        let atom = self.scalar(value)?;
        self.typed(atom, ty)
    }

    /// Moves or copies the value out of wherever it is.
    pub fn read(&mut self, value: Value) -> Lowered<Value> {
        Ok(match self.settled(value) {
            slot @ Value::Slot(_) => Value::Scalar(self.scalar(slot)?),
            Value::Record(Record { kind, fields, .. }) => {
                Value::record(kind, self.each(fields, Self::read)?)
            }
            Value::Seq(seq) if seq.access == Access::Mutable || self.is_on_loan(&seq) => {
                Value::Seq(self.copied(&seq, seq.kind)?)
            }
            Value::Foreign(it) if matches!(it.nature, Nature::Variable | Nature::Shared) => {
                self.moved(&it)
            }
            Value::Iter(iter) => Value::Iter(self.remaining(iter)),
            Value::Closure(it) if !it.state.is_empty() => self.copied_closure(&it)?,
            other => other,
        })
    }

    /// Gives a value that was just read storage of its own, which can be written.
    pub fn mutable(&mut self, name: &str, value: Value) -> Lowered<Value> {
        Ok(match value {
            Value::Scalar(atom) => Value::Slot(Place::cell(self.out().cell(name, atom))),
            Value::Record(Record { kind, fields, .. }) => Value::Record(Record {
                kind,
                fields: self.each(fields, |this, field| this.mutable(name, field))?,
                origin: None,
                is_mutable: true,
            }),
            Value::Seq(mut seq) if seq.access != Access::Mutable => {
                if seq.access != Access::Temporary || !seq.whole {
                    seq = self.copied(&seq, seq.kind)?;
                }
                self.name_elements(&seq, name);
                Value::Seq(seq.into_mutable())
            }
            Value::Foreign(foreign) => {
                let (name, code) = (self.fresh_name(name), self.usable(&foreign)?);
                let code = code.map(|code| quote!(let mut #name = #code;));
                self.run(code, Role::Opaque);
                let mut variable = Foreign::named(&name, Nature::Variable);
                variable.ty = foreign.ty;
                Value::Foreign(variable)
            }
            Value::Never => self.unsettled(),
            Value::Iter(iter) => Value::Iter(self.cursor(iter)?),
            other => other,
        })
    }

    pub fn mutable_copy(&mut self, name: &str, value: Value) -> Lowered<Value> {
        let copy = self.read(value)?;
        self.mutable(name, copy)
    }

    pub fn name_elements(&mut self, seq: &Seq, name: &str) {
        (seq.element.mems().into_iter()).for_each(|mem| self.symbols[mem].name = name.into());
    }

    /// A variable that will be declared here, once it is known what it holds.
    pub fn late<T>(&mut self, shape: Shape) -> Rc<Late<T>> {
        Rc::new(Late {
            anchor: self.declared("anchor", Ty::Bool, Storage::Cell),
            shape: shape.into(),
            settled: Default::default(),
        })
    }

    /// A variable that takes the form of the first value that is assigned to it.
    pub fn unsettled(&mut self) -> Value {
        Value::Late(self.late(Shape::Unknown))
    }

    /// Runs `declare` as if at the anchor.
    pub fn at_anchor<T>(&mut self, anchor: Mem, declare: impl Lower<T>) -> Lowered<T> {
        let (block, result) = self.nested(declare)?;
        let declarations = self.memory.anchored.entry(anchor).or_default();
        declarations.extend(block);
        Ok(result)
    }

    pub fn declared(&mut self, name: &str, ty: Ty, storage: Storage) -> Mem {
        let mem = self.symbols.mem(name, ty, storage);
        self.push(Stmt::Declare(mem));
        mem
    }

    /// A memory for each atom of a reference.
    pub fn declared_for_atoms(&mut self, reference: &Value, storage: Storage) -> Vec<Mem> {
        let declare = |atom| self.declared("part", self.ty(atom), storage.clone());
        reference.atoms().into_iter().map(declare).collect()
    }

    /// Declares empty storage for values like this one.
    fn home_for(&mut self, value: &Value) -> Lowered<Value> {
        Ok(match value {
            Value::Scalar(_) | Value::Slot(_) | Value::Foreign(_) => {
                let ty = match self.shape_of(value) {
                    Shape::Scalar(ty) => ty,
                    _ => self.types.fresh(Class::Any),
                };
                Value::Slot(Place::cell(self.declared("value", ty, Storage::Cell)))
            }
            // A reference gets its form when it is read, which waits until it is known to be there.
            Value::Record(record) if record.kind.is_option() => {
                let present = self.home_for(&record.fields[0])?;
                Value::record(RecordKind::Option, vec![present, self.unsettled()])
            }
            Value::Record(record) => {
                let shapes = Vec::from_iter(record.fields.iter().map(|it| self.shape_of(it)));
                let shapes = self.with_tags(&record.kind, &shapes);
                let fields = record.fields.iter().zip(&shapes).map(|(field, shape)| {
                    match self.tag_template(shape) {
                        Some(template) => {
                            let tag = self.declared("tag", Ty::USIZE, Storage::Cell);
                            Ok(Value::Indirect(template, vec![Place::cell(tag)]))
                        }
                        None => self.home_for(field),
                    }
                });
                Value::record(record.kind.clone(), fields.collect::<Lowered<_>>()?)
            }
            Value::Seq(seq) => {
                let len = match seq.kind {
                    Kind::Array(len) => Some(len),
                    _ => None,
                };
                let home = self.new_seq(seq.kind, len, self.layout_shape(&seq.element));
                Value::Seq(home.into_mutable())
            }
            Value::Ref { .. } => self.home_for_reference(Rc::new(value.clone())),
            Value::Indirect(template, _) => self.home_for_reference(template.clone()),
            Value::Late(late) if late.settled.get().is_some() => {
                self.home_for(&value.clone().with_access(|it| it))?
            }
            Value::Never | Value::Late(_) => self.unsettled(),
            _ => return refuse("closures and iterators cannot be chosen or changed at run time"),
        })
    }

    fn home_for_reference(&mut self, template: Rc<Value>) -> Value {
        let cells = self.declared_for_atoms(&template, Storage::Cell);
        Value::Indirect(template, cells.into_iter().map(Place::cell).collect())
    }

    pub fn assign(&mut self, target: &Value, value: Value) -> Lowered<()> {
        match (target, self.settled(value)) {
            (_, Value::Never) => {}
            (Value::Late(late), value) => {
                let expected = late.shape.borrow().clone();
                let value = self.conform(value, &expected)?;
                let value = self.comparable(value)?;
                if late.settled.get().is_none() {
                    let home = self.at_anchor(late.anchor, |this| this.home_for(&value))?;
                    late.settled.get_or_init(|| home);
                }
                self.assign(late.settled.get().unwrap_or(&Value::Never), value)?;
            }
            (Value::Slot(place), value) => {
                let atom = self.scalar_of(value, self.symbols[place.mem].ty)?;
                self.push(Stmt::Store(place.clone(), atom));
            }
            (Value::Record(home), Value::Record(record))
                if home.kind.is_option() && record.kind.is_option() =>
            {
                // The payload of an absent element lies out of bounds.
                let (present, payload) = self.option(Value::Record(record))?;
                self.assign(&home.fields[0], Value::Scalar(present))?;
                self.when_possible(present, |this| this.assign(&home.fields[1], payload))?;
            }
            (Value::Record(home), Value::Record(record)) if home.kind.is(&record.kind) => {
                for (field, value) in home.fields.iter().zip(record.fields) {
                    self.assign(field, value)?;
                }
            }
            (Value::Seq(home), Value::Seq(seq)) => self.assign_seq(home, &seq)?,
            (Value::Indirect(template, places), value) => {
                if let Value::Foreign(template) = &**template {
                    let tag = self.tag_of(template, value)?;
                    return self.assign(&Value::Slot(places[0].clone()), Value::Scalar(tag));
                }
                let value = self.comparable(value)?;
                let reason = "this reference points into different variables on different paths";
                ensure(value.has_form_of(template), reason)?;
                for (place, atom) in places.iter().zip(value.atoms()) {
                    self.assign(&Value::Slot(place.clone()), Value::Scalar(atom))?;
                }
            }
            (Value::Record(_) | Value::Seq(_), foreign @ Value::Foreign(_)) => {
                let adopted = self.conform(foreign, &self.shape_of(target))?;
                if adopted.is_foreign() {
                    return refuse("the type of this value is outside the numeric core");
                }
                self.assign(target, adopted)?;
            }
            _ => return refuse("this cannot be assigned to"),
        }
        Ok(())
    }

    /// Brings a reference to the form that it shares with most others of its type: what cannot
    /// change behind a shared one is read now.
    pub fn comparable(&mut self, value: Value) -> Lowered<Value> {
        let (mutable, to) = match value {
            Value::Ref { mutable, to } => (mutable, to),
            Value::Record(it) if matches!(it.kind, RecordKind::Tuple) => {
                return self.each(it.fields, Self::comparable).map(Value::tuple);
            }
            _ => return Ok(value),
        };
        let to = match self.settled(*to) {
            Value::Seq(seq) if seq.kind == Kind::Slice => Value::Seq(self.slice_of(&seq)),
            slot @ Value::Slot(_) if !mutable => self.read(slot)?,
            Value::Record(record) if !mutable => {
                let fields = record.fields.into_iter().map(|field| match field {
                    Value::Slot(_) => self.read(field),
                    _ => Ok(field),
                });
                Value::record(record.kind, fields.collect::<Lowered<_>>()?)
            }
            other => other,
        };
        Ok(Value::reference(mutable, to))
    }

    /// The value as one of the expected type: literals learn their types, vectors become slices,
    /// and foreign values become ours.
    pub fn conform(&mut self, value: Value, shape: &Shape) -> Lowered<Value> {
        match (&value, shape) {
            (Value::Foreign(foreign), Shape::Foreign(_)) => {
                return Ok(Value::Foreign(foreign.clone().of_shape(shape)));
            }
            (_, Shape::Foreign(_)) => {
                self.agree(&self.shape_of(&value), shape);
                return Ok(value);
            }
            (_, Shape::Unknown | Shape::Discarded | Shape::Constant(_)) => return Ok(value),
            _ => {}
        }
        Ok(match (self.settled(value), shape) {
            (Value::Slot(place), Shape::Scalar(ty)) => {
                self.unify(self.symbols[place.mem].ty, *ty)?;
                Value::Slot(place)
            }
            (Value::Never, _) => Value::Never,
            (value, Shape::Scalar(ty)) => Value::Scalar(self.scalar_of(value, *ty)?),
            (Value::Foreign(foreign), _) => self.adopt(foreign, shape)?,
            (Value::Ref { to, .. }, Shape::Ref(mutable, expected)) => {
                let to = match **expected {
                    Shape::Scalar(_) | Shape::Record(..) | Shape::Seq(..) => self.peeled(*to),
                    _ => *to,
                };
                let Value::Foreign(foreign) = &to else {
                    return Ok(Value::reference(*mutable, self.conform(to, expected)?));
                };
                let to = match &**expected {
                    // What unmarked code may change stays with rustc.
                    Shape::Record(RecordKind::Struct(it), _) if *mutable && !it.item.marked => to,
                    Shape::Record(..) | Shape::Seq(..) => {
                        return self.adopt(foreign.borrowed(*mutable), shape);
                    }
                    Shape::Scalar(_) if *mutable => {
                        return refuse("this writes into data of an unmarked type");
                    }
                    // A `&Box<T>` is coerced to a `&T`, so a foreign target keeps what type it has.
                    Shape::Foreign(_) => to,
                    _ => self.conform(to, expected)?,
                };
                Value::reference(*mutable, to)
            }
            (Value::Record(mut record), Shape::Record(kind, fields)) if kind.is(&record.kind) => {
                for (field, shape) in record.fields.iter_mut().zip(fields) {
                    *field = match kind {
                        RecordKind::Option => self.conform_payload(field.clone(), shape)?,
                        _ => self.conform(field.clone(), shape)?,
                    };
                }
                if (shape.as_struct()).is_some_and(|it| !it.arguments.iter().all(Shape::is_unknown))
                {
                    record.kind = kind.clone();
                }
                Value::Record(record)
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

    /// A payload is not there to be read unless it is present, yet it must learn its type.
    fn conform_payload(&mut self, payload: Value, shape: &Shape) -> Lowered<Value> {
        match &payload {
            Value::Never if shape.is_numbers() => return self.default_value(shape),
            Value::Late(late) if late.settled.get().is_none() && shape.is_numbers() => {
                late.shape.replace(shape.clone());
            }
            Value::Late(_) | Value::Ref { .. } => self.agree(&self.shape_of(&payload), shape),
            _ => return self.conform(payload, shape),
        }
        Ok(payload)
    }

    /// Whether a local vector's length may be changed, which a borrowed or nested one's may not.
    pub fn length_cell(&self, seq: &Seq) -> Lowered<Mem> {
        match seq.len {
            Extent::Stored(cell) => Ok(cell),
            _ => refuse("this changes the length of a vector that is an argument or an element"),
        }
    }
}
