//! The methods of arrays, slices and vectors.

use crate::builtins::Property;
use crate::ir::{Atom, Comparison, Op, Primitive, Step, Stmt, Ty};
use crate::lower::calls::Call;
use crate::lower::memory::{Access, Extent, Foreign, Layout, Nature, Record, Seq, Value};
use crate::lower::opaque::Code;
use crate::lower::types::{Kind, Pointer, RecordKind, Shape};
use crate::lower::{Failure, Lowered, Lowerer, Modelled, ONE, ZERO, refuse};
use quote::quote;
use std::iter::{repeat, zip};
use syn::Expr;

impl Lowerer {
    pub fn subscript(&mut self, seq: &Seq, index: &Expr) -> Lowered<Value> {
        let index = self.expr(index, &Shape::Unknown)?;
        let Value::Record(range) = self.peeled(index.clone()) else {
            let index = self.scalar_of(index, Ty::USIZE)?;
            return self.checked_element(seq, index);
        };
        let (from, to, fits) = self.ends(seq, &range)?;
        let message = "a range is out of bounds for its slice";
        self.push(Stmt::Require(fits, message.into()));
        Ok(Value::Seq(self.checked_part(seq, from, to)))
    }

    /// The start of a range of indices, the index after its last if it has one, and whether an inclusive end is in
    /// bounds. If it is not, the index after it may have wrapped round to zero.
    fn ends(&mut self, seq: &Seq, range: &Record) -> Lowered<(Atom, Option<Atom>, Atom)> {
        let (RecordKind::Range { inclusive }, [from, to]) = (&range.kind, &range.fields[..]) else {
            return refuse("this kind of index is outside the numeric core");
        };
        let mut end = |end: &Value| match end {
            Value::Record(_) => Ok(None),
            _ => self.scalar_of(end.clone(), Ty::USIZE).map(Some),
        };
        let (from, to) = (end(from)?.unwrap_or(ZERO), end(to)?);
        let Some(last) = to.filter(|_| *inclusive) else {
            return Ok((from, to, Atom::TRUE));
        };
        let len = self.len(seq);
        let fits = self.out().compare(Comparison::Lt, last, len);
        Ok((from, Some(self.out().next(last)), fits))
    }

    pub fn slice_method(
        &mut self,
        receiver: &Value,
        seq: &Seq,
        name: &str,
        call: &Call,
    ) -> Modelled {
        let element = self.layout_shape(&seq.element);
        let hints: &[Shape] = match name {
            "push" | "fill" => &[element],
            "remove" | "swap_remove" | "rotate_left" | "rotate_right" => &[Shape::USIZE],
            "insert" | "resize" => &[Shape::USIZE, element],
            "resize_with" | "repeat" | "split_off" => &[Shape::USIZE],
            "swap" | "truncate" | "split_at" | "split_at_mut" | "reserve" | "windows" => {
                &[Shape::USIZE, Shape::USIZE]
            }
            _ if name.starts_with("chunks") => &[Shape::USIZE],
            _ => &[],
        };
        let hints = hints.iter().chain(repeat(&Shape::Unknown));
        let args = self.each(zip(&call.args, hints), |this, it| this.arg(it.0, it.1))?;
        match Property::ChangesList.holds_for(name) {
            true => self.change(seq, name, &args),
            false if name.contains("_chunk") || name.starts_with("as_flattened") => {
                self.regrouped(seq, name, call)
            }
            false => self.view(receiver, seq, name, &args, call.hint),
        }
    }

    /// `first_chunk`, `as_flattened` and their like, which see the same elements in another shape.
    fn regrouped(&mut self, seq: &Seq, name: &str, call: &Call) -> Modelled {
        let (len, borrowed) = (self.len(seq), |it| {
            Value::reference(name.contains("_mut"), Value::Seq(it))
        });
        if let (true, Shape::Seq(Kind::Array(width), _)) = (
            name.starts_with("as_flattened"),
            self.layout_shape(&seq.element),
        ) {
            let rows = self.slice_of(seq);
            let (element, start) = match rows.element.settled() {
                Some(Layout::Array(_, element)) => {
                    ((**element).clone(), self.out().mul(rows.start, width))
                }
                _ => (Layout::Flattened(rows.clone().into(), width), ZERO),
            };
            let len = Extent::Known(self.out().mul(len, width));
            return Ok(Some(borrowed(Seq {
                element,
                start,
                len,
                ..rows
            })));
        }
        let expected = call.hint.field(1);
        let size = match (
            call.generics.first(),
            expected.referent(),
            expected.field(0).referent(),
        ) {
            (Some(&Shape::Constant(size)), ..)
            | (_, &Shape::Seq(Kind::Array(size), _), _)
            | (.., &Shape::Seq(Kind::Array(size), _)) => size,
            _ => self.open_length(),
        };
        let (fits, rest) = (
            self.out().compare(Comparison::Le, size, len),
            self.out().sub(len, size),
        );
        let [head, tail] = [ZERO, rest].map(|start| borrowed(self.array_at(seq, start, size)));
        let payload = match &*name.replace("_mut", "") {
            "first_chunk" => head,
            "last_chunk" => tail,
            "split_first_chunk" => Value::tuple(vec![head, borrowed(self.part(seq, size, rest))]),
            "split_last_chunk" => Value::tuple(vec![borrowed(self.part(seq, ZERO, rest)), tail]),
            _ => return Ok(None),
        };
        Ok(Some(Value::option(fits, payload)))
    }

    fn array_at(&mut self, seq: &Seq, start: Atom, len: Atom) -> Seq {
        Seq {
            kind: Kind::Array(len),
            ..self.part(seq, start, len)
        }
    }

    /// `try_into` of a slice or a vector, to an array or a reference to one.
    fn as_array(&mut self, receiver: &Value, seq: &Seq, wanted: &Shape) -> Modelled {
        let (&Shape::Seq(kind @ Kind::Array(size), _), len) =
            (wanted.referent().unless_unknown(wanted), self.len(seq))
        else {
            return match wanted {
                Shape::Unknown => Err(Failure::Untyped(
                    "the type that this converts to is not written near it",
                )),
                _ => Ok(None),
            };
        };
        let (fits, array) = (
            self.out().compare(Comparison::Eq, len, size),
            self.array_at(seq, ZERO, size),
        );
        let error = match receiver {
            Value::Seq(it) if it.kind == Kind::Vec => receiver.clone(),
            _ => {
                let code = Code::plain(quote!(<[u8; 1]>::try_from(&[0u8; 0][..]).unwrap_err()));
                Value::Foreign(
                    Foreign::new(code, Nature::Invariant).of_shape(&Shape::spelt(
                        syn::parse_quote!(::core::array::TryFromSliceError),
                    )),
                )
            }
        };
        let shape = Shape::result(Shape::Unknown, Shape::Unknown);
        let Value::Record(mut result) = Value::of_shape(
            &shape,
            vec![Value::Scalar(fits), Value::Seq(array.clone()), error],
        ) else {
            return Ok(None);
        };
        result.fields[1] = match wanted {
            Shape::Ref(mutable, _) => Value::reference(*mutable, Value::Seq(array)),
            _ => self.payload_with(&result, 1, |this, _| this.owned(&array, kind))?,
        };
        Ok(Some(Value::Record(result)))
    }

    /// `contains` and its like.
    pub fn range_method(&mut self, range: &Record, name: &str, call: &Call) -> Modelled {
        let (RecordKind::Range { inclusive }, [start, end]) = (&range.kind, &range.fields[..])
        else {
            return Ok(None);
        };
        let below = if *inclusive {
            Comparison::Le
        } else {
            Comparison::Lt
        };
        let tests = match (name, self.args(&call.args, &Shape::Unknown)?.pop()) {
            ("start", None) => return Ok(Some(start.clone().shared())),
            ("end", None) => return Ok(Some(end.clone().shared())),
            ("contains", Some(item)) => vec![
                (Comparison::Le, start.clone(), item.clone()),
                (below, item, end.clone()),
            ],
            _ => vec![(below, start.clone(), end.clone())],
        };
        let mut all = Atom::TRUE;
        for (sense, a, b) in tests
            .into_iter()
            .filter(|it| !matches!(it.1, Value::Record(_)) && !matches!(it.2, Value::Record(_)))
        {
            let (a, b) = (self.scalar(a)?, self.scalar(b)?);
            let holds = self.scalar_operation(Op::Compare(sense), a, b)?;
            all = self.out().op(Op::And, &[all, holds]);
        }
        Ok(Some(Value::Scalar(if name == "is_empty" {
            self.out().not(all)
        } else {
            all
        })))
    }

    fn view(
        &mut self,
        receiver: &Value,
        seq: &Seq,
        name: &str,
        args: &[Value],
        hint: &Shape,
    ) -> Modelled {
        let (mutable, len) = (name.contains("_mut"), self.len(seq));
        let borrowed = |value| Value::reference(mutable, value);
        let pair = |a, b| Value::tuple(vec![borrowed(a), borrowed(b)]);
        let any = self.out().compare(Comparison::Ne, len, ZERO);
        let last = self.out().sub(len, ONE);
        Ok(Some(match (name.replace("_mut", "").as_str(), args) {
            ("len", []) => Value::Scalar(len),
            ("is_empty", []) => Value::Scalar(self.out().not(any)),
            ("reserve", [_]) => Value::unit(),
            ("as_slice" | "as_ref" | "as", []) => borrowed(Value::Seq(self.slice_of(seq))),
            ("iter", []) => Value::Iter(self.iterator_over(borrowed(Value::Seq(seq.clone())))?),
            ("into_iter", []) if matches!(receiver, Value::Seq(it) if it.kind == Kind::Slice) => {
                return self.view(receiver, seq, "iter", args, hint);
            }
            ("into_iter", []) => {
                let source = self.read(receiver.clone())?;
                Value::Iter(self.iterator_over(source)?)
            }
            (name @ ("chunks" | "chunks_exact" | "windows"), &[Value::Scalar(size)]) => {
                Value::Iter(self.pieces(seq, name, size, mutable))
            }
            ("first", []) => Value::option(any, borrowed(self.element(seq, ZERO)?)),
            ("last", []) => Value::option(any, borrowed(self.element(seq, last)?)),
            ("get", [index]) if !matches!(index, Value::Record(_) | Value::Foreign(_)) => {
                let index = self.scalar_of(index.clone(), Ty::USIZE)?;
                let present = self.out().compare(Comparison::Lt, index, len);
                Value::option(present, borrowed(self.element(seq, index)?))
            }
            ("get", [Value::Record(range)]) if range.kind.is_range() => {
                let (from, to, fits) = self.ends(seq, range)?;
                let to = to.unwrap_or(len);
                let mut out = self.out();
                let bounds =
                    [(from, to), (to, len)].map(|(a, b)| out.compare(Comparison::Le, a, b));
                let within = out.op(Op::And, &bounds);
                let (present, count) = (out.op(Op::And, &[within, fits]), out.sub(to, from));
                Value::option(present, borrowed(Value::Seq(self.part(seq, from, count))))
            }
            ("concat", []) => {
                let rows = self.iterator_over(borrowed(Value::Seq(seq.clone())))?;
                let all = self.new_vec(hint.element());
                self.drive(&rows, &mut |this, row| match this.peeled(row.clone()) {
                    Value::Seq(_) => this.change(&all, "extend", &[row]).map(drop),
                    _ => refuse("the elements of this collection are outside the numeric core"),
                })?;
                Value::Seq(all)
            }
            ("split_first", []) => {
                let (first, rest) = (self.element(seq, ZERO)?, self.part(seq, ONE, last));
                Value::option(any, pair(first, Value::Seq(rest)))
            }
            ("split_last", []) => {
                let (end, rest) = (self.element(seq, last)?, self.part(seq, ZERO, last));
                Value::option(any, pair(end, Value::Seq(rest)))
            }
            ("split_at", &[Value::Scalar(middle)]) => {
                let front = Value::Seq(self.checked_part(seq, ZERO, Some(middle)));
                let back = Value::Seq(self.checked_part(seq, middle, None));
                pair(front, back)
            }
            ("to_vec", []) => self.owned(seq, Kind::Vec)?,
            ("to_owned", []) if seq.kind == Kind::Slice => self.owned(seq, Kind::Vec)?,
            // Cloning a slice clones the reference to it.
            ("clone", []) if seq.kind == Kind::Slice => borrowed(Value::Seq(seq.clone())),
            ("clone" | "to_owned", []) => self.owned(seq, seq.kind)?,
            ("try_into", []) => return self.as_array(receiver, seq, hint.field(1)),
            ("into_boxed_slice", []) if self.uses_models() => {
                let kind = RecordKind::Pointer {
                    kind: Pointer::Box,
                    is_slice: true,
                };
                Value::record(kind, vec![self.read(Value::Seq(seq.clone()))?])
            }
            ("each_ref" | "each", []) => {
                self.tabulate(seq.kind, len, &Shape::Unknown, |this, index| {
                    this.element(seq, index).map(borrowed)
                })?
            }
            ("map", [f]) if seq.is_array() => {
                let Value::Seq(source) = self.read(Value::Seq(seq.clone()))? else {
                    return Ok(None);
                };
                self.tabulate(seq.kind, len, hint.element(), |this, index| {
                    let element = this.element(&source, index)?;
                    this.apply(f, vec![element], hint.element())
                })?
            }
            _ => return self.list_method_in_rust(seq, name, args, mutable),
        }))
    }

    /// A clone. One of something that never changes can share its storage.
    pub(super) fn owned(&mut self, seq: &Seq, kind: Kind) -> Lowered<Value> {
        if self
            .ensure_plain_clone(&self.shape_of(&Value::Seq(seq.clone())))
            .is_err()
        {
            return self.cloned_elements(seq, kind);
        }
        // Foreign code may yet move or change a value of its own, but not what an argument borrows.
        let lasts = match &seq.element {
            Layout::Native(path, _) => {
                self.memory.is_in_argument(path) && path.steps.contains(&Step::Deref)
            }
            _ => true,
        };
        if seq.access == Access::Frozen && lasts {
            let shared = self.slice_of(seq);
            return Ok(Value::Seq(Seq { kind, ..shared }));
        }
        self.copied(seq, kind).map(Value::Seq)
    }

    fn change(&mut self, seq: &Seq, name: &str, args: &[Value]) -> Modelled {
        let len = self.len(seq);
        match (name, args) {
            ("push", [value]) => self.append(seq, value.clone())?,
            ("clear", []) => self.empty(seq)?,
            ("fill", [value]) => self.counted(len, |this, index| {
                let element = this.element(seq, index)?;
                let value = this.cloned_for_all(value.clone())?;
                this.assign(&element, value)
            })?,
            ("copy_from_slice" | "clone_from_slice", [source]) => {
                let slice = self.layout_shape(&seq.element).slice().shared();
                let source = self.conform(source.clone(), &slice)?;
                let Value::Seq(source) = self.peeled(source) else {
                    return Ok(None);
                };
                let (target, given) = (self.slice_of(seq), self.len(&source));
                let message = "source slice length does not match destination slice length";
                self.require(Comparison::Eq, len, given, message);
                self.ensure_plain_clone(&self.shape_of(&Value::Seq(target.clone())))?;
                let source = self.part(&source, ZERO, len);
                self.assign_seq(&target, &source)?;
            }
            ("extend" | "extend_from_slice", [source]) => {
                let items = self.iterator_over(source.clone())?;
                let element = self.layout_shape(&seq.element);
                self.drive_expecting(&items, &element, &mut |this, item| {
                    // A vector of `Copy` elements takes references to them too, so its own type must tell.
                    let item = match (this.settled(item.clone()), this.layout_shape(&seq.element)) {
                        (Value::Ref { to, .. }, element)
                            if name != "extend" || !matches!(element, Shape::Ref(..)) =>
                        {
                            match this.settled(*to) {
                                foreign @ Value::Foreign(_) => foreign,
                                ours => this.cloned(ours)?,
                            }
                        }
                        _ => item,
                    };
                    this.append(seq, item)
                })?;
            }
            ("swap", &[Value::Scalar(a), Value::Scalar(b)]) => {
                let is_apart = self.out().compare(Comparison::Ne, a, b);
                let (a, b) = (self.checked_element(seq, a)?, self.checked_element(seq, b)?);
                self.swap_if_apart(is_apart, &a, &b)?;
            }
            ("insert", [Value::Scalar(index), value]) => {
                let message = "an insertion is beyond the vector's end";
                self.require(Comparison::Le, *index, len, message);
                self.append(seq, value.clone())?;
                let moved = self.out().sub(len, *index);
                self.counted(moved, |this, step| {
                    let at = this.out().sub(len, step);
                    this.swap_with_previous(seq, at)
                })?;
            }
            ("remove" | "swap_remove", &[Value::Scalar(index)]) => {
                let last = self.out().sub(len, ONE);
                let (removed, end) = (self.checked_element(seq, index)?, self.element(seq, last)?);
                if name == "swap_remove" {
                    let is_apart = self.out().compare(Comparison::Ne, index, last);
                    self.swap_if_apart(is_apart, &removed, &end)?;
                } else {
                    let (moved, first) = (self.out().sub(last, index), self.out().next(index));
                    self.counted(moved, |this, step| {
                        let at = this.out().add(first, step);
                        this.swap_with_previous(seq, at)
                    })?;
                }
                self.set_len(seq, last)?;
                return self.read(end).map(Some);
            }
            ("reverse", []) => {
                let half = self.out().op(Op::Div, &[len, Atom::usize(2)]);
                let last = self.out().sub(len, ONE);
                self.counted(half, |this, index| {
                    let mirror = this.out().sub(last, index);
                    this.swap_elements((seq, index), (seq, mirror))
                })?;
            }
            ("truncate" | "resize", [Value::Scalar(wanted), value @ ..]) => {
                let kept = self.out().min(len, *wanted);
                self.set_len(seq, kept)?;
                if let [value] = value {
                    let missing = self.out().distance(len, *wanted);
                    let value = self.cloned_for_all(value.clone())?;
                    self.counted(missing, |this, _| this.append(seq, value.clone()))?;
                }
            }
            ("pop", []) => {
                let any = self.out().compare(Comparison::Ne, len, ZERO);
                let some = |this: &mut Self| {
                    let last = this.out().sub(len, ONE);
                    this.set_len(seq, last)?;
                    let element = this.element(seq, last)?;
                    this.read(element).map(Value::some)
                };
                let none = |_: &mut Self| Ok(Value::none());
                return self.branch(any, &Shape::Unknown, some, none).map(Some);
            }
            _ => return self.list_method_in_rust(seq, name, args, true),
        }
        Ok(Some(Value::unit()))
    }

    /// A foreign value cannot be taken out of one place twice.
    fn swap_if_apart(&mut self, is_apart: Atom, a: &Value, b: &Value) -> Lowered<()> {
        match a.is_foreign() || a.has_foreign_field() || matches!(a, Value::Pending(..)) {
            true => self.when(is_apart, |this| this.swap(a, b)),
            false => self.swap(a, b),
        }
    }

    fn swap_with_previous(&mut self, seq: &Seq, index: Atom) -> Lowered<()> {
        let previous = self.out().sub(index, ONE);
        self.swap_elements((seq, previous), (seq, index))
    }

    fn swap_elements(&mut self, a: (&Seq, Atom), b: (&Seq, Atom)) -> Lowered<()> {
        let (a, b) = (self.element(a.0, a.1)?, self.element(b.0, b.1)?);
        self.swap(&a, &b)
    }

    pub fn swap(&mut self, a: &Value, b: &Value) -> Lowered<()> {
        if let (Value::Seq(a), Value::Seq(b)) = (self.settled(a.clone()), self.settled(b.clone())) {
            // Two rows of one vector change places, and their elements stay.
            if let (
                Extent::Nested {
                    start,
                    len,
                    room,
                    top,
                },
                Extent::Nested {
                    start: other_start,
                    len: other_len,
                    room: other_room,
                    top: other_top,
                },
            ) = (&a.len, &b.len)
                && top == other_top
            {
                let pairs = [(start, other_start), (len, other_len), (room, other_room)];
                return pairs.into_iter().try_for_each(|(a, b)| {
                    self.swap(&Value::Slot(a.clone()), &Value::Slot(b.clone()))
                });
            }
            let count = match (&a.len, &b.len, a.element.settled(), b.element.settled()) {
                _ if a.is_array() => Some(self.len(&a)),
                (
                    &Extent::Stored(first),
                    &Extent::Stored(second),
                    Some(&Layout::Scalar(x)),
                    Some(&Layout::Scalar(y)),
                ) => {
                    let lens = [first, second].map(|cell| self.out().get(cell));
                    let longer = self.out().op(Op::Method(Primitive::MAX), &lens);
                    (self.block).extend([x, y].map(|mem| Stmt::Reserve(mem, longer)));
                    self.out().set(first, lens[1]);
                    self.out().set(second, lens[0]);
                    Some(longer)
                }
                _ => None,
            };
            if let Some(count) = count {
                return self.counted(count, |this, at| this.swap_elements((&a, at), (&b, at)));
            }
        }
        let (first, second) = (self.read(a.clone())?, self.read(b.clone())?);
        self.assign(a, second)?;
        self.assign(b, first)
    }
}
