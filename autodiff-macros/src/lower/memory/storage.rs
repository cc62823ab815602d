//! Reading, copying and assigning values, and making room for them.

use super::{Access, Foreign, Late, Nature, Record, Seq, Value};
use crate::ir::{Atom, Mem, Place, Role, Stmt, Storage, Ty};
use crate::lower::types::{Class, Kind, RecordKind, Shape};
use crate::lower::{Lower, Lowered, Lowerer, refuse};
use quote::quote;
use std::iter::zip;
use std::rc::Rc;

/// How each part of a record is assigned.
type Assign = fn(&mut Lowerer, &Value, Value) -> Lowered<()>;

impl Lowerer {
    /// What the storage holds. It may be a choice, or lie in an arena.
    pub fn resolved(&mut self, value: Value) -> Value {
        let contents = match value {
            Value::Late(late) => self.once_settled(&late),
            Value::Pending(layout, index, access) => match &*layout {
                super::Layout::Lazy { late, .. } => {
                    let settled = self.once_settled(late);
                    settled.map(|it| self.local_element(&it, index, access))
                }
                _ => None,
            },
            Value::Union(union, index) => Some(self.contents(&union, index)),
            _ => return value,
        };
        contents.map_or(Value::Never, |it| self.resolved(it))
    }

    pub fn once_settled<T: Clone + 'static>(&mut self, late: &Rc<Late<T>>) -> Option<T> {
        if late.settled.get().is_none() {
            let late = late.clone();
            self.watch(late.anchor, move || late.settled.get().is_some());
        }
        late.settled.get().cloned()
    }

    /// Resolves all that stands between a variable and its contents.
    pub fn settled(&mut self, value: Value) -> Value {
        match self.resolved(value) {
            Value::Stored(arena, index) => {
                let element = self.arena_element(&arena, index);
                self.settled(element)
            }
            Value::OneOf(tag, cases) => self
                .distributed(tag, &cases)
                .unwrap_or(Value::OneOf(tag, cases)),
            other => other,
        }
    }

    /// Whether no code so far has given this a value.
    pub fn is_unset(&mut self, value: &Value) -> bool {
        let start = self.block.len();
        let is_unset = self.resolved(value.clone()).is_never();
        self.block.truncate(start);
        is_unset
    }

    /// Notes that code is being lowered for what some storage holds so far.
    pub fn watch(&mut self, anchor: Mem, has_changed: impl Fn() -> bool + 'static) {
        self.memory.watched.push((anchor, Box::new(has_changed)));
    }

    pub fn unset_mark(&self) -> (usize, Mem) {
        (
            self.memory.watched.len(),
            Mem(self.symbols.mems.len() as u32),
        )
    }

    /// Whether storage that outlasts the code after the mark was read there, and has taken a new form since.
    pub fn was_set_since(&self, (reads, older): (usize, Mem)) -> bool {
        let mut read = self.memory.watched[reads..].iter();
        read.any(|(anchor, has_changed)| self.memory.is_older(*anchor, older) && has_changed())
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
            choice @ Value::OneOf(..) => {
                let mut load = |this: &mut Self, place| this.scalar(place).map(Value::Scalar);
                let loaded = self.for_each_form(choice, &Shape::Unknown, &mut load)?;
                return self.scalar(loaded);
            }
            _ => return refuse("a number was expected here"),
        };
        Ok(self.refreshed(atom))
    }

    pub fn scalar_of(&mut self, value: Value, ty: Ty) -> Lowered<Atom> {
        if let Value::Open(site) = &value {
            return site.learn(&Shape::Scalar(ty));
        }
        let atom = self.scalar(value)?;
        self.typed(atom, ty)
    }

    /// Moves or copies the value out of wherever it is.
    pub fn read(&mut self, value: Value) -> Lowered<Value> {
        let value = self.resolved(value);
        if value.is_in_arena() {
            return Ok(value);
        }
        // Taking a chosen node apart would never end.
        if matches!(value, Value::OneOf(..))
            && self
                .shape_of(&value)
                .kind()
                .is_some_and(RecordKind::is_recursive)
        {
            return self.for_each_form(value, &Shape::Unknown, &mut Self::read);
        }
        Ok(match self.settled(value) {
            place @ (Value::Slot(_) | Value::OneOf(..))
                if matches!(self.shape_of(&place), Shape::Scalar(_)) =>
            {
                Value::Scalar(self.scalar(place)?)
            }
            Value::Record(record) => self.read_record(record)?,
            Value::Seq(seq) if self.must_be_copied(&seq) => {
                Value::Seq(self.copied(&seq, seq.kind)?)
            }
            Value::Foreign(it)
                if matches!(
                    it.nature,
                    Nature::Variable | Nature::Shared | Nature::Held(_)
                ) =>
            {
                self.moved(&it)
            }
            Value::Iter(iter) => Value::Iter(self.remaining(iter)),
            Value::Closure(it) if !it.state.is_empty() => self.copied_closure(&it)?,
            other => other,
        })
    }

    fn must_be_copied(&self, seq: &Seq) -> bool {
        seq.access == Access::Mutable || self.is_on_loan(seq)
    }

    fn read_record(&mut self, record: Record) -> Lowered<Value> {
        let fields = match &record.kind {
            RecordKind::Enum(_) => {
                let record = Record {
                    origin: None,
                    is_mutable: false,
                    ..record
                };
                let mut fields = vec![self.read(record.fields[0].clone())?];
                for position in 1..record.fields.len() {
                    fields.push(self.read_payload(&record, position)?);
                }
                return Ok(Value::record(record.kind, fields));
            }
            // Its forms may be of different types, so each is read by itself.
            RecordKind::Dyn(_) => match self.resolved(record.fields[0].clone()) {
                choice @ Value::OneOf(..) => vec![choice],
                only => vec![self.read(only)?],
            },
            _ => self.each(record.fields, Self::read)?,
        };
        Ok(Value::record(record.kind, fields))
    }

    /// A field of a variant that may not be the enum's. Its numbers can be loaded anyway, but nothing else.
    fn read_payload(&mut self, record: &Record, position: usize) -> Lowered<Value> {
        let field = record.fields[position].clone();
        if record.fields[0].constant().is_some() {
            return self.read(field);
        }
        let start = self.block.len();
        if let Some(loaded) = self.loaded(field.clone()) {
            return Ok(loaded);
        }
        self.block.truncate(start);
        self.payload_with(record, position, Self::read)
    }

    /// What `change` makes of a variant's field, in storage that is written only under that variant.
    pub fn payload_with(
        &mut self,
        record: &Record,
        position: usize,
        change: impl FnOnce(&mut Self, Value) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let (is_there, home) = (self.has_field(record, position)?, self.unsettled());
        self.when_possible(is_there, |this| {
            let changed = change(this, record.fields[position].clone())?;
            this.assign(&home, changed)
        })?;
        let home = self.resolved(home.with_access(|_| Access::Temporary));
        Ok(self.loaded(home.clone()).unwrap_or(home))
    }

    /// The value with its numbers loaded, if that is all that reading it takes.
    fn loaded(&mut self, value: Value) -> Option<Value> {
        Some(match self.resolved(value) {
            Value::Slot(place) => Value::Scalar(self.out().load(place)),
            Value::Record(Record { kind, fields, .. }) => Value::record(
                kind,
                fields
                    .into_iter()
                    .map(|it| self.loaded(it))
                    .collect::<Option<_>>()?,
            ),
            Value::Seq(seq) if self.must_be_copied(&seq) => return None,
            Value::Foreign(it)
                if matches!(
                    it.nature,
                    Nature::Variable | Nature::Shared | Nature::Held(Access::Mutable)
                ) =>
            {
                return None;
            }
            choice @ Value::OneOf(..) if choice.is_writable() => return None,
            Value::Iter(iter) if iter.is_cursor() => return None,
            closure if closure.has_state() => return None,
            other => other,
        })
    }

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
            Shape::Seq(kind, element) => {
                let len = match kind {
                    Kind::Array(len) => Some(*len),
                    _ => None,
                };
                Value::Seq(self.new_seq(*kind, len, (**element).clone()).into_mutable())
            }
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
        // What a `&mut` points to may be assigned, so it stays the place that it is.
        if mutable && matches!(*to, Value::Union(..) | Value::Pending(..) | Value::Late(_)) {
            return Ok(Value::Ref { mutable, to });
        }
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
}
