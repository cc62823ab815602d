//! Makes room for values, and assigns to it.

use super::{Access, Foreign, Late, Nature, Record, Seq, Value};
use crate::ir::{Mem, Place, Role, Stmt, Storage, Ty};
use crate::lower::types::{Class, RecordKind, Shape};
use crate::lower::{Lower, Lowered, Lowerer, refuse};
use quote::quote;
use std::iter::zip;
use std::rc::Rc;

/// How each part of a record is assigned.
type Assign = fn(&mut Lowerer, &Value, Value) -> Lowered<()>;

impl Lowerer {
    /// Gives a value that was just read storage of its own, which can be written.
    pub fn mutable(&mut self, name: &str, value: Value) -> Lowered<Value> {
        Ok(match value {
            Value::Scalar(atom) => Value::Slot(Place::cell(self.out().cell(name, atom))),
            Value::Record(Record { kind, fields, .. })
                if !kind.is_indirect() && !kind.is_recursive() && kind.as_enum().is_none() =>
            {
                let fields = self.each(fields, |this, field| this.mutable(name, field))?;
                Value::Record(Record {
                    kind,
                    fields,
                    origin: None,
                    is_mutable: true,
                })
            }
            Value::Seq(mut seq) if seq.access != Access::Mutable => {
                if seq.access != Access::Temporary || !seq.whole {
                    seq = self.copied(&seq, seq.kind)?;
                }
                self.name_elements(&seq, name);
                Value::Seq(seq.into_mutable())
            }
            Value::Foreign(foreign) => {
                self.usable(&foreign)?;
                let (name, code) = (self.fresh_name(name), self.taking(&foreign));
                self.run(
                    code.map(|code| quote!(let mut #name = #code;)),
                    Role::Opaque,
                );
                let mut variable = Foreign::named(&name, Nature::Variable);
                variable.ty = foreign.ty;
                Value::Foreign(variable)
            }
            Value::Never => self.unsettled(),
            Value::Iter(iter) => Value::Iter(self.cursor(iter)?),
            Value::Record(_) | Value::Stored(..) | Value::OneOf(..) => self.in_new_home(value)?,
            // One that refers to a foreign variable cannot be stored, and then cannot be assigned to.
            Value::Ref { .. } if value.has_form_of(&value) => self.in_new_home(value)?,
            other => other,
        })
    }

    pub fn in_new_home(&mut self, value: Value) -> Lowered<Value> {
        let home = self.unsettled();
        self.assign(&home, value)?;
        Ok(home.with_access(|it| it))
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
            anchor: self.anchor(),
            shape: shape.into(),
            settled: Default::default(),
        })
    }

    /// Marks the place for declarations that are not known yet.
    pub fn anchor(&mut self) -> Mem {
        let anchor = self.declared("anchor", Ty::Bool, Storage::Cell);
        (self.memory.outer_anchors).extend(self.memory.current_anchor.map(|outer| (anchor, outer)));
        anchor
    }

    /// A variable that takes the form of the first value that is assigned to it.
    pub fn unsettled(&mut self) -> Value {
        Value::Late(self.late(Shape::Unknown))
    }

    /// Runs `declare` as if at the anchor.
    pub fn at_anchor<T>(&mut self, anchor: Mem, declare: impl Lower<T>) -> Lowered<T> {
        let outer = self.memory.current_anchor.replace(anchor);
        let declared = self.nested(declare);
        self.memory.current_anchor = outer;
        let (block, result) = declared?;
        self.memory
            .anchored
            .entry(anchor)
            .or_default()
            .extend(block);
        Ok(result)
    }

    pub fn declared(&mut self, name: &str, ty: Ty, storage: Storage) -> Mem {
        let mem = self.symbols.mem(name, ty, storage);
        self.push(Stmt::Declare(mem));
        mem
    }

    /// Declares empty storage for values like this one.
    fn home_for(&mut self, value: &Value, declared: &Shape) -> Lowered<Value> {
        let shape = self.stored_shape(value);
        if let Some(ty) = declared.foreign_type().or(shape.foreign_type())
            && (value.is_foreign()
                || matches!(value, Value::Ref { to, .. } if to.is_foreign() && !value.has_form_of(value)))
        {
            return Ok(self.held_variable(ty));
        }
        let union = |this: &mut Self, shape: &Shape| {
            Value::Union(this.new_union(shape.clone(), Storage::Cell), None)
        };
        Ok(match &shape {
            _ if value.is_in_arena() => union(self, &shape),
            Shape::Scalar(ty) => {
                Value::Slot(Place::cell(self.declared("value", *ty, Storage::Cell)))
            }
            Shape::Ref(..) | Shape::Function(_) => union(self, &shape),
            Shape::Record(kind, _) if kind.is_recursive() => union(self, &shape),
            Shape::Record(kind, shapes) => {
                let fields = self.each(shapes.iter().enumerate(), |this, (at, shape)| {
                    match (kind, shape) {
                        _ if kind.is_indirect() => Ok(union(this, shape)),
                        // A payload gets its form when one is stored.
                        (RecordKind::Enum(_), _) if at > 0 => {
                            Ok(Value::Late(this.late(shape.or(declared.field(at)))))
                        }
                        _ => match value {
                            Value::Record(record) => {
                                let field = record.fields[at].clone().with_access(|it| it);
                                this.home_for(&field, declared.field(at))
                            }
                            _ => Ok(this.unsettled()),
                        },
                    }
                })?;
                Value::Record(Record {
                    kind: kind.clone(),
                    fields,
                    origin: None,
                    is_mutable: true,
                })
            }
            Shape::Seq(kind, element) => Value::Seq(self.unfilled(*kind, element).into_mutable()),
            _ => match value {
                Value::Foreign(_) => {
                    let ty = self.types.fresh(Class::Any);
                    Value::Slot(Place::cell(self.declared("value", ty, Storage::Cell)))
                }
                Value::Iter(_) | Value::Open(_) => {
                    return refuse("an iterator cannot be chosen or changed at run time");
                }
                _ => self.unsettled(),
            },
        })
    }

    pub fn assign(&mut self, target: &Value, value: Value) -> Lowered<()> {
        self.assign_parts(target, value, Self::assign)
    }

    pub fn assign_parts(&mut self, target: &Value, value: Value, assign: Assign) -> Lowered<()> {
        match (target, self.resolved(value)) {
            (_, Value::Never) => Ok(()),
            (Value::Late(late), value) => {
                let expected = late.shape.borrow().clone();
                let value = self.conform(value, &expected)?;
                if late.settled.get().is_none() {
                    let home =
                        self.at_anchor(late.anchor, |this| this.home_for(&value, &expected))?;
                    late.settled.get_or_init(|| home);
                }
                assign(self, late.settled.get().unwrap_or(&Value::Never), value)
            }
            (Value::Pending(layout, index, _), value) => {
                let value = self.conform(value, &self.layout_shape(layout))?;
                self.settle(layout, &value)?;
                let home = layout
                    .settled()
                    .map(|it| self.local_element(it, *index, Access::Mutable));
                assign(self, &home.unwrap_or(Value::Never), value)
            }
            (_, Value::Open(site)) => site.learn(&self.shape_of(target)),
            (Value::Union(union, index), value) => self.store_in(union, *index, value),
            // Each case stays the place that it is, even if it holds nothing yet.
            (Value::OneOf(tag, cases), value) => {
                let mut store = |this: &mut Self, case| {
                    assign(this, &target.in_case(*tag, case), value.clone()).map(|()| Value::unit())
                };
                let numbers = Vec::from_iter(cases.iter().map(|it| it.0));
                self.by_case(*tag, &numbers, &Shape::Discarded, &mut store)
                    .map(drop)
            }
            (Value::Stored(arena, index), value) => {
                let element = self.arena_element(arena, *index);
                assign(self, &element, value)
            }
            (Value::Slot(place), value) => {
                let atom = self.scalar_of(value, self.symbols[place.mem].ty)?;
                self.push(Stmt::Store(place.clone(), atom));
                Ok(())
            }
            (Value::Foreign(home), value) if matches!(home.nature, Nature::Held(_)) => {
                self.put(home, value)
            }
            (_, value) => match (target, self.settled(value)) {
                (Value::Record(home), Value::Record(record)) if home.kind.is(&record.kind) => {
                    self.assign_record(home, record, assign)
                }
                (Value::Seq(home), Value::Seq(seq)) => self.assign_seq(home, &seq),
                (Value::Record(_) | Value::Seq(_), foreign @ Value::Foreign(_)) => {
                    match self.conform(foreign, &self.shape_of(target))? {
                        Value::Foreign(_) => {
                            refuse("the type of this value is outside the numeric core")
                        }
                        adopted => assign(self, target, adopted),
                    }
                }
                _ => refuse("this cannot be assigned to"),
            },
        }
    }

    fn assign_record(&mut self, home: &Record, record: Record, assign: Assign) -> Lowered<()> {
        let RecordKind::Enum(it) = &record.kind else {
            return zip(&home.fields, record.fields).try_for_each(|(field, value)| match field {
                Value::Foreign(field)
                    if field.nature == Nature::Variable && field.code.holes.is_empty() =>
                {
                    self.put(field, value)
                }
                _ => assign(self, field, value),
            });
        };
        if home.origin.is_some() {
            return refuse("an enum in an argument cannot be changed");
        }
        let tests = self.each(0..it.variants.len(), |this, at| {
            this.is_variant(&record, at)
        })?;
        self.assign(&home.fields[0], record.fields[0].clone())?;
        for (variant, is_it) in zip(&*it.variants, tests).filter(|it| !it.0.fields.is_empty()) {
            // The variant may have been another, so its vectors have no room to reuse.
            let fill = |this: &mut Self, at: usize| {
                this.fill_in(&home.fields[at], record.fields[at].clone())
            };
            self.when_possible(is_it, |this| {
                this.each(variant.fields.clone(), fill).map(drop)
            })?;
        }
        Ok(())
    }
}
