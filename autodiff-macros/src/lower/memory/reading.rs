//! Finds what storage holds, and moves or copies it out.

use super::{Access, Late, Nature, Record, Seq, Value};
use crate::ir::{Atom, Mem, Ty};
use crate::lower::types::{Kind, RecordKind, Shape};
use crate::lower::{Lowered, Lowerer, refuse};
use std::rc::Rc;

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
