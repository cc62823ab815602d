//! Arrays, vectors and slices.

use super::{Access, Extent, Layout, Seq, Value};
use crate::ir::Comparison::Le;
use crate::ir::{Atom, Comparison, Expr, For, Op, Place, Stmt, Ty};
use crate::lower::types::{Kind, Shape};
use crate::lower::{Lowered, Lowerer, ONE, ZERO, ensure, refuse, required};

impl Lowerer {
    /// A local sequence with room for `len` elements, which must all be stored next.
    pub fn new_seq(&mut self, kind: Kind, len: Option<Atom>, element: Shape) -> Seq {
        let extent = match (kind, len) {
            (Kind::Array(len), _) => Extent::Known(len),
            _ => Extent::Stored(self.out().cell("len", len.unwrap_or(ZERO))),
        };
        // A vector may grow, so it is never on the stack: a variable for its length says so.
        let room = match (kind, len) {
            (Kind::Array(_), _) | (_, None) => len,
            (_, Some(len)) => {
                let var = self.symbols.var(Ty::USIZE);
                self.push(Stmt::Let(var, Expr::copy(len)));
                Some(var.into())
            }
        };
        Seq {
            kind: if kind == Kind::Slice { Kind::Vec } else { kind },
            element: Layout::Late(self.late(element), room),
            outer: Vec::new(),
            start: ZERO,
            len: extent,
            access: Access::Temporary,
            whole: true,
        }
    }

    /// An empty local vector.
    pub fn new_vec(&mut self, element: &Shape) -> Seq {
        self.new_seq(Kind::Vec, None, element.clone())
    }

    pub fn len(&mut self, seq: &Seq) -> Atom {
        match &seq.len {
            Extent::Known(len) => *len,
            Extent::Measured(place) => self.out().bind(Ty::USIZE, Expr::Len(place.clone())),
            Extent::Stored(cell) => self.out().get(*cell),
            Extent::Nested { len, .. } => self.out().load(len.clone()),
        }
    }

    fn start(&mut self, seq: &Seq) -> Atom {
        match &seq.len {
            Extent::Nested { start, .. } => self.out().load(start.clone()),
            _ => seq.start,
        }
    }

    pub fn slice_of(&mut self, seq: &Seq) -> Seq {
        let len = self.len(seq);
        self.part(seq, ZERO, len)
    }

    /// A sub-slice that is known to be in bounds.
    pub fn part(&mut self, seq: &Seq, from: Atom, len: Atom) -> Seq {
        let start = self.start(seq);
        Seq {
            kind: Kind::Slice,
            start: self.out().add(start, from),
            len: Extent::Known(len),
            whole: false,
            ..seq.clone()
        }
    }

    pub fn checked_part(&mut self, seq: &Seq, from: Atom, to: Option<Atom>) -> Seq {
        let len = self.len(seq);
        let to = to.unwrap_or(len);
        self.require(Le, from, to, "a slice's range starts after its end");
        self.require(Le, to, len, "a range is out of bounds for its slice");
        let count = self.out().sub(to, from);
        self.part(seq, from, count)
    }

    pub fn require(&mut self, comparison: Comparison, left: Atom, right: Atom, message: &str) {
        let holds = self.out().compare(comparison, left, right);
        self.push(Stmt::Require(holds, message.into()));
    }

    pub fn checked_element(&mut self, seq: &Seq, index: Atom) -> Lowered<Value> {
        // Rust checks this one when it is accessed.
        if !(seq.whole && matches!(seq.element, Layout::Native(..))) {
            let len = self.len(seq);
            self.push(Stmt::Bound(index, len));
        }
        self.element(seq, index)
    }

    pub fn element(&mut self, seq: &Seq, index: Atom) -> Lowered<Value> {
        let start = self.start(seq);
        let index = self.out().add(start, index);
        let access = match seq.access {
            Access::Temporary => Access::Frozen,
            other => other,
        };
        if let Layout::Native(path, shape) = &seq.element {
            return Ok(self.native(path, &[&seq.outer[..], &[index]].concat(), shape, access));
        }
        if let Layout::Chosen(tag, lists) = &seq.element {
            return self.chosen_element(*tag, lists, index);
        }
        if let Layout::Flattened(rows, width) = &seq.element {
            let [row, column] = [Op::Div, Op::Rem].map(|op| self.out().op(op, &[index, *width]));
            let row = self.element(rows, row)?;
            return self.element(
                required(row.as_seq(), "a sequence was expected here")?,
                column,
            );
        }
        // In a loop, an element can be read above the statement that stores the first.
        self.settle(&seq.element, &Value::Never)?;
        Ok(self.local_element(&seq.element, index, access))
    }

    /// Stores an element where there was none. With `grow`, room is made for it first.
    pub fn initialise(&mut self, seq: &Seq, index: Atom, value: Value, grow: bool) -> Lowered<()> {
        let value = self.conform(value, &self.layout_shape(&seq.element))?;
        let value = self.resolved(value);
        // It may be the result of a recursive call whose form is not known yet.
        if value.is_never() {
            return Ok(());
        }
        self.settle(&seq.element, &value)?;
        if grow {
            self.make_room(seq, index)?;
        }
        let home = self.element(&seq.clone().into_mutable(), index)?;
        self.fill_in(&home, value)
    }

    /// Makes room for one element after the `used` ones. A full inner vector moves to the end of its arena.
    fn make_room(&mut self, seq: &Seq, used: Atom) -> Lowered<()> {
        let Extent::Nested { room, .. } = &seq.len else {
            let count = self.out().next(used);
            self.reserve(&seq.element, count);
            return Ok(());
        };
        let room = self.out().load(room.clone());
        let is_full = self.out().compare(Comparison::Eq, used, room);
        self.when(is_full, |this| {
            let (old, twice) = (this.part(seq, ZERO, used), this.out().add(used, used));
            let room = this.out().add(twice, Atom::usize(4));
            this.allocate_inner(seq, room);
            this.copy_elements(seq, &old, used)
        })
    }

    /// Assigns to storage that holds nothing, so that an inner vector gets new room.
    pub fn fill_in(&mut self, home: &Value, value: Value) -> Lowered<()> {
        let Value::Seq(home) = home else {
            return self.assign_parts(home, value, Self::fill_in);
        };
        let Value::Seq(seq) = self.settled(value.clone()) else {
            return self.assign(&Value::Seq(home.clone()), value);
        };
        if !matches!(home.len, Extent::Nested { .. }) && (home.whole || !home.is_array()) {
            return self.assign_seq(home, &seq);
        }
        let count = self.len(&seq);
        if let Extent::Nested { len, .. } = &home.len {
            self.allocate_inner(home, count);
            self.push(Stmt::Store(len.clone(), count));
        }
        self.copy_elements(home, &seq, count)
    }

    fn allocate_inner(&mut self, home: &Seq, count: Atom) {
        if let Extent::Nested {
            start, room, top, ..
        } = &home.len
        {
            let (first, end) = self.out().advance(*top, count);
            self.reserve(&home.element, end);
            self.push(Stmt::Store(start.clone(), first));
            self.push(Stmt::Store(room.clone(), count));
        }
    }

    fn copy_elements(&mut self, home: &Seq, from: &Seq, count: Atom) -> Lowered<()> {
        if let Layout::Native(_, shape) = &from.element {
            let moves = |it: &Shape| matches!(it, Shape::Foreign(ty) if !ty.as_deref().is_some_and(super::is_copy));
            ensure(
                !shape.has_part(&moves),
                "the elements of this collection are outside the numeric core",
            )?;
        }
        if let Layout::Late(late, _) = &from.element
            && self.once_settled(late).is_none()
        {
            return Ok(());
        }
        let [home, from] = [home, from].map(|it| self.slice_of(it));
        self.counted(count, |this, index| {
            let element = this.element(&from, index)?;
            this.initialise(&home, index, element, false)
        })
    }

    pub fn assign_seq(&mut self, home: &Seq, from: &Seq) -> Lowered<()> {
        if let (Kind::Array(len), Kind::Array(other)) = (home.kind, from.kind) {
            self.unify_lengths(len, other);
        }
        let count = self.len(from);
        match &home.len {
            Extent::Stored(cell) => {
                let sample = self.nested(|this| this.element(from, ZERO))?.1;
                self.settle(&home.element, &sample)?;
                self.empty(home)?;
                self.reserve(&home.element, count);
                self.out().set(*cell, count);
                return self.copy_elements(home, from, count);
            }
            Extent::Nested { len, room, .. } => {
                let room = self.out().load(room.clone());
                let outgrown = self.out().compare(Comparison::Gt, count, room);
                self.when(outgrown, |this| {
                    this.allocate_inner(home, count);
                    Ok(())
                })?;
                self.push(Stmt::Store(len.clone(), count));
                return self.copy_elements(home, from, count);
            }
            _ if home.kind == Kind::Vec => return self.set_len(home, count),
            _ => {}
        }
        // A whole array may hold nothing yet, so the vectors in it have no room to reuse.
        let mut tops = home.element.tops();
        tops.retain(|_| home.whole);
        if home.element.settled().is_none() || !tops.is_empty() {
            tops.into_iter().for_each(|top| self.out().set(top, ZERO));
            return self.copy_elements(home, from, count);
        }
        self.assign_elements(home, from, count)
    }

    /// Overwrites elements that are there.
    pub fn assign_elements(&mut self, home: &Seq, from: &Seq, count: Atom) -> Lowered<()> {
        let from = self.slice_of(from);
        self.counted(count, |this, index| {
            let (target, element) = (this.element(home, index)?, this.element(&from, index)?);
            this.assign(&target, element)
        })
    }

    /// Clears a local vector, and frees the room of the vectors in it.
    pub fn empty(&mut self, seq: &Seq) -> Lowered<()> {
        if let Extent::Stored(_) = seq.len {
            seq.element
                .tops()
                .into_iter()
                .for_each(|top| self.out().set(top, ZERO));
        }
        self.set_len(seq, ZERO)
    }

    pub fn set_len(&mut self, seq: &Seq, count: Atom) -> Lowered<()> {
        let place = match &seq.len {
            Extent::Stored(cell) => Place::cell(*cell),
            Extent::Nested { len, .. } => len.clone(),
            _ => {
                return refuse(
                    "this changes the length of a vector that is an argument, or one of several",
                );
            }
        };
        self.push(Stmt::Store(place, count));
        Ok(())
    }

    pub fn append(&mut self, seq: &Seq, value: Value) -> Lowered<()> {
        let index = self.len(seq);
        let count = self.out().add(index, ONE);
        self.set_len(seq, count)?;
        self.initialise(seq, index, value, true)
    }

    pub fn copied(&mut self, seq: &Seq, kind: Kind) -> Lowered<Seq> {
        let count = self.len(seq);
        let copy = self.new_seq(kind, Some(count), self.layout_shape(&seq.element));
        self.copy_elements(&copy, seq, count)?;
        Ok(copy)
    }

    pub fn sequence_of(&mut self, kind: Kind, items: Vec<Value>, hint: Shape) -> Lowered<Value> {
        let seq = self.new_seq(kind, Some(Atom::usize(items.len())), hint);
        for (index, value) in items.into_iter().enumerate() {
            self.initialise(&seq, Atom::usize(index), value, false)?;
        }
        Ok(Value::Seq(seq))
    }

    /// A new sequence whose elements `element` gives.
    pub fn tabulate(
        &mut self,
        kind: Kind,
        count: Atom,
        hint: &Shape,
        mut element: impl FnMut(&mut Self, Atom) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let seq = self.new_seq(kind, Some(count), hint.clone());
        self.counted(count, |this, index| {
            let value = element(this, index)?;
            this.initialise(&seq, index, value, false)
        })?;
        Ok(Value::Seq(seq))
    }

    /// An empty vector, or an array whose elements are yet to be written.
    pub fn unfilled(&mut self, kind: Kind, element: &Shape) -> Seq {
        let len = match kind {
            Kind::Array(len) => Some(len),
            _ => None,
        };
        self.new_seq(kind, len, element.clone())
    }

    pub fn counted(
        &mut self,
        count: Atom,
        mut body: impl FnMut(&mut Self, Atom) -> Lowered<()>,
    ) -> Lowered<()> {
        let mut it = For::new(&mut self.symbols, count);
        let index = it.index.into();
        it.body = self.loop_body(|this| body(this, index))?;
        self.push(Stmt::For(it));
        Ok(())
    }
}
