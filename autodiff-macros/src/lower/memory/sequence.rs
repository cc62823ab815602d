//! Arrays, vectors and slices.

use super::{Access, Extent, Layout, Seq, Value};
use crate::ir::Comparison::Le;
use crate::ir::{Atom, Comparison, Expr, For, Place, Stmt, Storage, Ty};
use crate::lower::types::{Class, Kind, Shape};
use crate::lower::{Lowered, Lowerer, ONE, ZERO, refuse};
use std::rc::Rc;

/// Longer arrays are kept in pooled buffers, to spare the stack.
const LONGEST_ON_STACK: usize = 1024;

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
        if let Layout::Chosen(condition, slices) = &seq.element {
            return self.chosen_element(*condition, slices, index);
        }
        // In a loop, an element can be read above the statement that stores the first.
        self.settle(&seq.element, &Value::Never)?;
        Ok(self.local_element(&seq.element, index, access))
    }

    fn local_element(&mut self, layout: &Layout, index: Atom, access: Access) -> Value {
        let inner = |kind, element: &Layout, start, len| {
            let (element, outer) = (element.clone(), Vec::new());
            Value::Seq(Seq {
                kind,
                element,
                outer,
                start,
                len,
                access,
                whole: false,
            })
        };
        match layout.settled() {
            Some(Layout::Scalar(mem)) => Value::Slot(Place::at(*mem, index)),
            Some(Layout::Record(kind, fields)) => {
                let field = |it| self.local_element(it, index, access);
                Value::record(kind.clone(), fields.iter().map(field).collect())
            }
            Some(Layout::Array(len, element)) => {
                let start = self.out().mul(index, *len);
                inner(Kind::Array(*len), element, start, Extent::Known(*len))
            }
            Some(&Layout::Vec {
                start,
                len,
                top,
                ref element,
            }) => {
                let (start, len) = (Place::at(start, index), Place::at(len, index));
                inner(Kind::Vec, element, ZERO, Extent::Nested { start, len, top })
            }
            Some(Layout::Indirect(template, mems)) => Value::Indirect(
                template.clone(),
                mems.iter().map(|&it| Place::at(it, index)).collect(),
            ),
            _ => Value::Never,
        }
    }

    /// Fixes the layout of a new sequence from one of its elements.
    fn settle(&mut self, layout: &Layout, sample: &Value) -> Lowered<()> {
        let Layout::Late(late, room) = layout else {
            return Ok(());
        };
        if late.settled.get().is_none() {
            let shape = self.shape_of(sample).or(&late.shape.borrow());
            let settled = self.at_anchor(late.anchor, |this| {
                let settled = match sample {
                    Value::Ref { .. } => {
                        let mems = this.declared_for_atoms(sample, Storage::Buffer);
                        Layout::Indirect(Rc::new(sample.clone()), mems)
                    }
                    _ => this.layout_for(&shape, room.and_then(Atom::as_usize))?,
                };
                room.iter().for_each(|&room| this.reserve(&settled, room));
                Ok(settled)
            })?;
            self.conform_layout(&settled, &late.shape.borrow().clone())?;
            late.settled.get_or_init(|| settled);
        }
        Ok(())
    }

    fn layout_for(&mut self, shape: &Shape, count: Option<usize>) -> Lowered<Layout> {
        let on_stack = count.filter(|&it| it <= LONGEST_ON_STACK);
        let storage = on_stack.map_or(Storage::Buffer, Storage::Array);
        Ok(match shape {
            Shape::Scalar(ty) => Layout::Scalar(self.declared("items", *ty, storage)),
            Shape::Unknown => {
                let ty = self.types.fresh(Class::Any);
                Layout::Scalar(self.declared("items", ty, storage))
            }
            Shape::Record(kind, fields) => {
                let fields = self.with_tags(kind, fields);
                let fields = fields.iter().map(|field| self.layout_for(field, count));
                Layout::Record(kind.clone(), fields.collect::<Lowered<_>>()?)
            }
            Shape::Seq(Kind::Array(len), element) => {
                let count = (count.zip(len.as_usize())).and_then(|(a, b)| a.checked_mul(b));
                Layout::Array(*len, self.layout_for(element, count)?.into())
            }
            Shape::Seq(Kind::Vec, element) => Layout::Vec {
                start: self.declared("starts", Ty::USIZE, storage.clone()),
                len: self.declared("lens", Ty::USIZE, storage),
                top: self.out().cell("top", ZERO),
                element: self.layout_for(element, None)?.into(),
            },
            _ => match self.tag_template(shape) {
                Some(template) => {
                    Layout::Indirect(template, vec![self.declared("tags", Ty::USIZE, storage)])
                }
                None => {
                    return refuse("the elements of this collection are outside the numeric core");
                }
            },
        })
    }

    pub fn conform_layout(&mut self, layout: &Layout, shape: &Shape) -> Lowered<()> {
        if let (Shape::Seq(Kind::Array(len), _), Shape::Seq(Kind::Array(expected), _)) =
            (self.layout_shape(layout), shape)
        {
            self.unify_lengths(len, *expected);
        }
        match (layout.settled().unwrap_or(layout), shape) {
            (_, Shape::Unknown) => {}
            (Layout::Late(late, _), _) => drop(late.shape.replace(shape.clone())),
            (_, Shape::Foreign(_)) => self.agree(&self.layout_shape(layout), shape),
            (Layout::Scalar(mem), Shape::Scalar(ty)) => self.unify(self.symbols[*mem].ty, *ty)?,
            (Layout::Record(_, fields), Shape::Record(_, shapes)) => {
                for (field, shape) in fields.iter().zip(shapes) {
                    self.conform_layout(field, shape)?;
                }
            }
            (Layout::Array(_, element) | Layout::Vec { element, .. }, Shape::Seq(_, shape)) => {
                self.conform_layout(element, shape)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn reserve(&mut self, layout: &Layout, count: Atom) {
        let mems = match layout.settled() {
            Some(Layout::Record(_, fields)) => {
                return fields.iter().for_each(|it| self.reserve(it, count));
            }
            Some(Layout::Array(len, element)) => {
                let count = self.out().mul(count, *len);
                return self.reserve(element, count);
            }
            Some(Layout::Vec { start, len, .. }) => vec![*start, *len],
            _ => layout.mems(),
        };
        for mem in mems {
            if self.symbols[mem].is_pooled() {
                self.push(Stmt::Reserve(mem, count));
            }
        }
    }

    /// Stores an element where there was none. With `grow`, room is made for it first.
    pub fn initialise(&mut self, seq: &Seq, index: Atom, value: Value, grow: bool) -> Lowered<()> {
        let value = self.conform(value, &self.layout_shape(&seq.element))?;
        let value = self.settled(value);
        let value = self.comparable(value)?;
        self.settle(&seq.element, &value)?;
        if grow {
            let count = self.out().next(index);
            self.reserve(&seq.element, count);
        }
        let home = self.element(&seq.clone().into_mutable(), index)?;
        self.fill_in(&home, value)
    }

    /// Assigns to storage that holds nothing, so that an inner vector gets new room.
    fn fill_in(&mut self, home: &Value, value: Value) -> Lowered<()> {
        match (home, self.settled(value)) {
            (Value::Record(home), Value::Record(record)) => (home.fields.iter().zip(record.fields))
                .try_for_each(|(home, it)| self.fill_in(home, it)),
            (Value::Seq(home), Value::Seq(seq)) => {
                let count = self.len(&seq);
                if let Extent::Nested { len, .. } = &home.len {
                    self.allocate_inner(home, count);
                    self.push(Stmt::Store(len.clone(), count));
                }
                self.copy_elements(home, &seq, count)
            }
            (_, Value::Never) => self.vacate(home),
            (_, value) => self.assign(home, value),
        }
    }

    /// Gives no room to the vectors in the payload of a `None`, since a later `Some` would reuse it.
    fn vacate(&mut self, home: &Value) -> Lowered<()> {
        match home {
            Value::Record(home) => home.fields.iter().try_for_each(|it| self.vacate(it))?,
            Value::Seq(home) => match &home.len {
                Extent::Nested { start, len, .. } => {
                    (self.block).extend([start, len].map(|it| Stmt::Store(it.clone(), ZERO)));
                }
                &Extent::Known(len) if !home.element.tops().is_empty() => {
                    self.counted(len, |this, index| {
                        let element = this.element(home, index)?;
                        this.vacate(&element)
                    })?;
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn allocate_inner(&mut self, home: &Seq, count: Atom) {
        if let Extent::Nested { start, top, .. } = &home.len {
            let (first, end) = self.out().advance(*top, count);
            self.reserve(&home.element, end);
            self.push(Stmt::Store(start.clone(), first));
        }
    }

    fn copy_elements(&mut self, home: &Seq, from: &Seq, count: Atom) -> Lowered<()> {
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
            Extent::Nested { len, .. } => {
                let room = self.len(home);
                let outgrown = self.out().compare(Comparison::Gt, count, room);
                self.when(outgrown, |this| {
                    this.allocate_inner(home, count);
                    Ok(())
                })?;
                self.push(Stmt::Store(len.clone(), count));
                return self.copy_elements(home, from, count);
            }
            _ if home.kind == Kind::Vec => drop(self.length_cell(home)?),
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
        for cell in [seq.element.tops(), vec![self.length_cell(seq)?]].concat() {
            self.out().set(cell, ZERO);
        }
        Ok(())
    }

    pub fn append(&mut self, seq: &Seq, value: Value) -> Lowered<()> {
        let cell = self.length_cell(seq)?;
        let (index, _) = self.out().advance(cell, ONE);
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
