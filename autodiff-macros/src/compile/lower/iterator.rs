//! Iterators and their adaptors. A chain becomes one counted loop wherever its items can be
//! found by position, which is why it is as fast as indexing.

use super::call::Call;
use super::env::Jump;
use super::foreign::Code;
use super::shape::{RecordKind, Shape};
use super::value::{Foreign, Nature, Seq, Value};
use super::{Lowered, Lowerer, refuse};
use crate::compile::ir::{Atom, Comparison, Effects, Mem, Op, Primitive, Role, Stmt, Ty};
use proc_macro2::Ident;
use quote::quote;
use std::rc::Rc;

/// The methods that make an iterator of a foreign collection.
pub const SOURCES: [&str; 7] = [
    "chunks",
    "chunks_exact",
    "into_iter",
    "iter",
    "keys",
    "values",
    "windows",
];

const ZERO: Atom = Atom::Const(Ty::USIZE, 0);

#[derive(Clone)]
pub struct Iter {
    node: Rc<Node>,
    pub count: Count,
}

#[derive(Clone, Copy)]
pub enum Count {
    Exactly(Atom),
    Endless,
    /// Its items cannot be found by position.
    Unknown,
}

enum Node {
    From(Atom),
    Repeat(Value),
    /// By value, or by reference of this mutability.
    Elements(Seq, Option<bool>),
    Pieces {
        seq: Seq,
        size: Atom,
        stride: Atom,
        exact: bool,
        mutable: bool,
    },
    Map(Iter, Value),
    Cloned(Iter),
    Enumerate(Iter),
    Zip(Iter, Iter),
    /// Every `stride`th item from `first` on.
    Pick {
        inner: Iter,
        first: Atom,
        stride: Atom,
    },
    Rev(Iter, Atom),
    Filter(Iter, Value),
    /// The payloads of the items that are `Some`.
    Present(Iter),
    Flatten(Iter),
    Chain(Iter, Iter),
    TakeWhile(Iter, Value),
    Scan(Iter, Value, Value),
    Foreign(Ident),
}

pub type Consumer<'a> = dyn FnMut(&mut Lowerer, Value) -> Lowered<()> + 'a;

impl Node {
    fn of(self, count: Count) -> Iter {
        let node = Rc::new(self);
        Iter { node, count }
    }
}

impl Lowerer {
    pub(super) fn iterator_over(&mut self, source: Value) -> Lowered<Iter> {
        let source = self.settled(source);
        let borrow = if let Value::Ref { mutable, .. } = source {
            Some(mutable)
        } else {
            None
        };
        match self.peeled(source.clone()) {
            Value::Iter(iter) if borrow.is_none() => Ok(iter),
            Value::Seq(seq) => {
                let count = Count::Exactly(self.len(&seq));
                Ok(Node::Elements(self.slice_of(&seq), borrow).of(count))
            }
            Value::Record(range)
                if borrow.is_none() && matches!(range.kind, RecordKind::Range { .. }) =>
            {
                let start = self.scalar(range.fields[0].clone())?;
                let Ok(end) = self.scalar(range.fields[1].clone()) else {
                    return Ok(Node::From(start).of(Count::Endless));
                };
                let mut count = self.out().distance(start, end);
                if matches!(range.kind, RecordKind::Range { inclusive: true }) {
                    let (any, more) = (
                        self.out().compare(Comparison::Le, start, end),
                        self.out().next(count),
                    );
                    count = self.out().select(any, more, ZERO);
                }
                Ok(Node::From(start).of(Count::Exactly(count)))
            }
            Value::Foreign(_) => {
                let (name, code) = (self.fresh_name("items"), self.built(source, Role::Opaque)?);
                self.run(code.map(|code| quote!(let mut #name = ::core::iter::IntoIterator::into_iter(#code);)), Role::Opaque);
                Ok(Node::Foreign(name).of(Count::Unknown))
            }
            _ => refuse("this iterator is outside the numeric core"),
        }
    }

    pub(super) fn pieces(&mut self, seq: &Seq, method: &str, size: Atom, mutable: bool) -> Iter {
        self.require(
            Comparison::Ne,
            size,
            ZERO,
            "the size of a chunk or window must not be zero",
        );
        let (len, seq) = (self.len(seq), self.slice_of(seq));
        let mut out = self.out();
        let (count, stride) = match method {
            "chunks" => (out.op(Op::Method(Primitive::DIV_CEIL), &[len, size]), size),
            "chunks_exact" => (out.op(Op::Div, &[len, size]), size),
            _ => {
                let reach = out.sub(size, Atom::usize(1));
                (out.distance(reach, len), Atom::usize(1))
            }
        };
        let exact = method != "chunks";
        Node::Pieces {
            seq,
            size,
            stride,
            exact,
            mutable,
        }
        .of(Count::Exactly(count))
    }

    pub(super) fn iterator_function(&mut self, name: &str, args: &[Value]) -> Lowered<Value> {
        Ok(Value::Iter(match (name, args) {
            ("zip", [first, second]) => {
                let first = self.iterator_over(first.clone())?;
                self.zip(&first, second)?
            }
            ("once", [value]) => Node::Repeat(value.clone()).of(Count::Exactly(Atom::usize(1))),
            ("repeat", [value]) => Node::Repeat(self.cloned(value.clone())?).of(Count::Endless),
            ("repeat_n", [value, count]) => {
                let count = Count::Exactly(self.scalar_of(count.clone(), Ty::USIZE)?);
                Node::Repeat(self.cloned(value.clone())?).of(count)
            }
            _ => return refuse("this iterator is outside the numeric core"),
        }))
    }

    fn zip(&mut self, first: &Iter, second: &Value) -> Lowered<Iter> {
        let second = self.iterator_over(second.clone())?;
        let count = match (first.count, second.count) {
            (Count::Exactly(a), Count::Exactly(b)) => Count::Exactly(self.out().min(a, b)),
            (Count::Endless, count) | (count, Count::Endless) => count,
            _ => Count::Unknown,
        };
        Ok(Node::Zip(first.clone(), second).of(count))
    }

    pub(super) fn iterator_method(
        &mut self,
        iter: &Iter,
        name: &str,
        call: &Call,
    ) -> Lowered<Option<Value>> {
        let args = call
            .args
            .iter()
            .enumerate()
            .map(|(position, arg)| match (name, position) {
                ("skip" | "take" | "step_by" | "nth", _) => {
                    self.arg(arg, &Shape::Scalar(Ty::USIZE))
                }
                ("fold", 0) if !matches!(call.hint, Shape::Discarded) => self.arg(arg, call.hint),
                _ => self.arg(arg, &Shape::Unknown),
            });
        let args: Vec<Value> = args.collect::<Lowered<_>>()?;
        let (inner, count, one) = (iter.clone(), iter.count, Atom::usize(1));
        let pick = |first, stride| Node::Pick {
            inner: iter.clone(),
            first,
            stride,
        };
        let mapped = |f: &Value| Node::Map(iter.clone(), f.clone()).of(count);
        let adapted = match (name, &args[..], count) {
            ("into_iter", [], _) => inner,
            ("map", [f], _) => mapped(f),
            ("copied" | "cloned", [], _) => Node::Cloned(inner).of(count),
            ("enumerate", [], _) => Node::Enumerate(inner).of(count),
            ("zip", [other], _) => self.zip(iter, other)?,
            ("rev", [], Count::Exactly(all)) => Node::Rev(inner, all).of(count),
            ("take", &[Value::Scalar(most)], Count::Exactly(all)) => Iter {
                count: Count::Exactly(self.out().min(all, most)),
                ..inner
            },
            ("take", &[Value::Scalar(most)], Count::Endless) => Iter {
                count: Count::Exactly(most),
                ..inner
            },
            ("skip", &[Value::Scalar(first)], Count::Exactly(all)) => {
                pick(first, one).of(Count::Exactly(self.out().distance(first, all)))
            }
            ("skip", &[Value::Scalar(first)], _) => pick(first, one).of(count),
            ("step_by", &[Value::Scalar(stride)], _) => {
                self.require(Comparison::Ne, stride, ZERO, "the step must not be zero");
                pick(ZERO, stride).of(match count {
                    Count::Exactly(all) => Count::Exactly(
                        self.out()
                            .op(Op::Method(Primitive::DIV_CEIL), &[all, stride]),
                    ),
                    other => other,
                })
            }
            ("filter", [f], _) => Node::Filter(inner, f.clone()).of(Count::Unknown),
            ("filter_map", [f], _) => Node::Present(mapped(f)).of(Count::Unknown),
            ("flatten", [], _) => Node::Flatten(inner).of(Count::Unknown),
            ("flat_map", [f], _) => Node::Flatten(mapped(f)).of(Count::Unknown),
            ("take_while", [f], _) => Node::TakeWhile(inner, f.clone()).of(Count::Unknown),
            ("scan", [state, f], _) => {
                Node::Scan(inner, state.clone(), f.clone()).of(Count::Unknown)
            }
            ("chain", [other], _) => {
                Node::Chain(inner, self.iterator_over(other.clone())?).of(Count::Unknown)
            }
            _ => return self.consume(iter, name, &args, call),
        };
        Ok(Some(Value::Iter(adapted)))
    }

    /// The item at a position of an iterator whose count is not unknown.
    pub(super) fn item(&mut self, iter: &Iter, index: Atom, hint: &Shape) -> Lowered<Value> {
        let any = &Shape::Unknown;
        match &*iter.node {
            Node::From(start) => {
                let start = self.refreshed(*start);
                let ty = self.ty(start);
                let step = self.out().typed(ty, Op::Cast, &[index]);
                Ok(Value::Scalar(self.out().add(start, step)))
            }
            Node::Repeat(value) => Ok(value.clone().with_access(|_| super::value::Access::Frozen)),
            Node::Elements(seq, borrow) => {
                let element = self.element(seq, index)?;
                borrow.map_or_else(
                    || self.read(element.clone()),
                    |mutable| Ok(Value::reference(mutable, element.clone())),
                )
            }
            &Node::Pieces {
                ref seq,
                mut size,
                stride,
                exact,
                mutable,
            } => {
                let start = self.out().mul(index, stride);
                if !exact {
                    let len = self.len(seq);
                    let left = self.out().sub(len, start);
                    size = self.out().min(size, left);
                }
                Ok(Value::reference(
                    mutable,
                    Value::Seq(self.part(seq, start, size)),
                ))
            }
            Node::Map(inner, f) => {
                let item = self.item(inner, index, any)?;
                self.apply(f, vec![item], hint)
            }
            Node::Cloned(inner) => {
                let item = self.item(inner, index, any)?;
                self.dereferenced(item)
            }
            Node::Enumerate(inner) => Ok(Value::tuple(vec![
                Value::Scalar(index),
                self.item(inner, index, any)?,
            ])),
            Node::Zip(first, second) => Ok(Value::tuple(vec![
                self.skippable(first, index)?,
                self.item(second, index, any)?,
            ])),
            Node::Pick {
                inner,
                first,
                stride,
            } => {
                let offset = self.out().mul(index, *stride);
                let index = self.out().add(*first, offset);
                self.skippable(inner, index)
            }
            Node::Rev(inner, count) => {
                let (last, is_plain) = (
                    self.out().sub(*count, Atom::usize(1)),
                    matches!(*inner.node, Node::Map(..)),
                );
                let index = self.out().sub(last, index);
                if is_plain {
                    self.item(inner, index, hint)
                } else {
                    self.skippable(inner, index)
                }
            }
            _ => refuse("this iterator is outside the numeric core"),
        }
    }

    /// An item of an iterator that Rust also advances over items that we pass by.
    fn skippable(&mut self, iter: &Iter, index: Atom) -> Lowered<Value> {
        let (start, older) = (self.block.len(), Mem(self.symbols.mems.len() as u32));
        let item = self.item(iter, index, &Shape::Unknown)?;
        let effects = Effects::of(&self.symbols, &self.block[start..]);
        if effects.foreign
            || effects
                .writes
                .iter()
                .any(|&mem| mem < older || self.symbols[mem].native().is_some())
        {
            return refuse("a closure with side effects is zipped or skipped");
        }
        Ok(item)
    }

    fn dereferenced(&mut self, item: Value) -> Lowered<Value> {
        match self.settled(item) {
            Value::Ref { to, .. } if !to.is_foreign() => self.cloned(*to),
            other => {
                let code = self
                    .built(other, Role::Opaque)?
                    .map(|it| quote!(::core::clone::Clone::clone(#it)));
                Ok(self.kept(code, None, Nature::Temporary, Role::Opaque))
            }
        }
    }

    pub(super) fn drive(&mut self, iter: &Iter, consumer: &mut Consumer) -> Lowered<()> {
        self.drive_expecting(iter, &Shape::Unknown, consumer)
    }

    /// Gives each item to the consumer, in order.
    pub(super) fn drive_expecting(
        &mut self,
        iter: &Iter,
        hint: &Shape,
        consumer: &mut Consumer,
    ) -> Lowered<()> {
        let Count::Exactly(count) = iter.count else {
            let body = |this: &mut Self, done: &Rc<super::env::Target>| {
                this.stream(iter, done, hint, consumer)
                    .map(|()| Value::unit())
            };
            return self
                .with_target(Jump::Named, None, &Shape::Discarded, body)
                .map(drop);
        };
        let (source, descending) = match &*iter.node {
            Node::Rev(inner, all)
                if *all == count && matches!(*inner.node, Node::From(_) | Node::Elements(..)) =>
            {
                (inner, true)
            }
            _ => (iter, false),
        };
        self.counted(count, |this, index| {
            let item = this.item(source, index, hint)?;
            consumer(this, item)
        })?;
        if let Some(Stmt::For(it)) = self.block.last_mut() {
            it.descending = descending;
        }
        Ok(())
    }

    fn stream(
        &mut self,
        iter: &Iter,
        done: &super::env::Target,
        hint: &Shape,
        consumer: &mut Consumer,
    ) -> Lowered<()> {
        let (counter, any) = (self.out().cell("position", ZERO), &Shape::Unknown);
        let position = |this: &mut Self| this.out().advance(counter, Atom::usize(1)).0;
        let holds = |this: &mut Self, f: &Value, item: &Value| {
            let verdict = this.apply(
                f,
                vec![Value::reference(false, item.clone())],
                &Shape::Scalar(Ty::Bool),
            )?;
            this.scalar_of(verdict, Ty::Bool)
        };
        match (&*iter.node, iter.count) {
            (Node::Foreign(_), _) | (_, Count::Endless) => self.forever(|this| {
                let index = position(this);
                let item = this.pull(iter, index, done)?;
                consumer(this, item)
            }),
            (Node::Map(inner, f), _) => self.drive(inner, &mut |this, item| {
                let item = this.apply(f, vec![item], hint)?;
                consumer(this, item)
            }),
            (Node::Cloned(inner), _) => self.drive(inner, &mut |this, item| {
                let item = this.dereferenced(item)?;
                consumer(this, item)
            }),
            (Node::Enumerate(inner), _) => self.drive(inner, &mut |this, item| {
                let index = Value::Scalar(position(this));
                consumer(this, Value::tuple(vec![index, item]))
            }),
            (Node::Zip(first, second), _) => self.drive(first, &mut |this, item| {
                let index = position(this);
                let other = this.pull(second, index, done)?;
                consumer(this, Value::tuple(vec![item, other]))
            }),
            (
                &Node::Pick {
                    ref inner,
                    first,
                    stride,
                },
                _,
            ) => self.drive(inner, &mut |this, item| {
                let index = position(this);
                let mut out = this.out();
                let (reached, phase) = (
                    out.compare(Comparison::Le, first, index),
                    out.op(Op::Rem, &[index, stride]),
                );
                let in_phase = out.compare(Comparison::Eq, phase, ZERO);
                let picked = out.op(Op::And, &[reached, in_phase]);
                this.when(picked, |this| consumer(this, item))
            }),
            (Node::Filter(inner, f), _) => self.drive(inner, &mut |this, item| {
                let is_kept = holds(this, f, &item)?;
                this.when(is_kept, |this| consumer(this, item))
            }),
            (Node::Present(inner), _) => self.drive(inner, &mut |this, item| {
                let (present, payload) = this.option(item)?;
                this.when(present, |this| consumer(this, payload))
            }),
            (Node::Flatten(inner), _) => self.drive(inner, &mut |this, item| {
                let items = this.iterator_over(item)?;
                this.drive_expecting(&items, hint, consumer)
            }),
            (Node::Chain(first, second), _) => [first, second]
                .into_iter()
                .try_for_each(|it| self.drive_expecting(it, hint, consumer)),
            (Node::TakeWhile(inner, f), _) => self.drive(inner, &mut |this, item| {
                let goes_on = holds(this, f, &item)?;
                this.leave_unless(goes_on, done)?;
                consumer(this, item)
            }),
            (Node::Scan(inner, state, f), _) => {
                let state = Value::reference(true, self.mutable("state", state.clone())?);
                self.drive(inner, &mut |this, item| {
                    let next = this.apply(f, vec![state.clone(), item], any)?;
                    let (present, payload) = this.option(next)?;
                    if present != Atom::TRUE {
                        this.leave_unless(present, done)?;
                    }
                    consumer(this, payload)
                })
            }
            _ => refuse("this iterator is outside the numeric core"),
        }
    }

    /// The next item, which is at this position; leaves for `done` if there is none.
    fn pull(&mut self, iter: &Iter, index: Atom, done: &super::env::Target) -> Lowered<Value> {
        if let Node::Foreign(items) = &*iter.node {
            let (next, item) = (self.fresh_name("next"), self.fresh_name("item"));
            self.run(
                Code::plain(quote!(let #next = ::core::iter::Iterator::next(&mut #items);)),
                Role::Opaque,
            );
            let present = self.evaluate(Code::plain(quote!(#next.is_some())), Ty::Bool);
            self.leave_unless(present, done)?;
            self.run(
                Code::plain(quote!(let #item = #next.unwrap();)),
                Role::Opaque,
            );
            let mut item = Foreign::named(&item, Nature::Temporary);
            item.scalar = Some(self.foreign_scalar(&item));
            return Ok(Value::Foreign(item));
        }
        match iter.count {
            Count::Exactly(count) => {
                let present = self.out().compare(Comparison::Lt, index, count);
                self.leave_unless(present, done)?;
            }
            Count::Endless => {}
            Count::Unknown => {
                return refuse("zipping with this iterator is outside the numeric core");
            }
        }
        self.item(iter, index, &Shape::Unknown)
    }
}
