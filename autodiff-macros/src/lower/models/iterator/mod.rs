//! Iterators and their adaptors. A chain becomes one counted loop wherever its items can be
//! found by position, which is why it is as fast as indexing.

pub mod consume;
mod links;
mod parallel;
mod sources;
mod stream;
mod zip;

use crate::ir::{Atom, Comparison, Effects, Mem, Op, Primitive, Role, Ty};
use crate::lower::calls::Call;
use crate::lower::env::Target;
use crate::lower::memory::{Access, Seq, Value};
use crate::lower::types::{Common, RecordKind, Shape};
use crate::lower::{Lower, Lowered, Lowerer, Modelled, ONE, ZERO, refuse};
use proc_macro2::Ident;
use quote::quote;
use sources::Source;
use std::rc::Rc;
use zip::Zip;

#[derive(Clone)]
pub struct Iter {
    node: Rc<Node>,
    pub count: Count,
    /// The type of its items.
    pub items: Common,
}

#[derive(Clone, Copy, PartialEq)]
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
    Cloned {
        inner: Iter,
        is_copy: bool,
    },
    Enumerate(Iter),
    Zip(Zip),
    /// `Pick(inner, first, stride)` is every `stride`th item from `first` on.
    Pick(Iter, Atom, Atom),
    Rev(Iter, Atom),
    Sifted(Iter, Sieve),
    Flatten(Iter),
    Chain(Iter, Iter),
    Take(Iter, Atom),
    /// What a foreign method such as `values` gave. It may be a slice, which can be run again and again.
    Unopened {
        source: Value,
        is_view: bool,
    },
    Foreign {
        name: Ident,
        /// Whether it only goes over a collection that is not the user's own, and is not used again.
        is_view: bool,
    },
    /// A variable that may be used in parts. The cell counts the items that have been taken.
    Cursor(Iter, Mem),
    /// A `&mut` to a cursor, which each item moves on.
    Lent(Iter, Mem),
    /// Each item is asked for from the user's code, whose state lies in storage of its own.
    Asked(Source),
    /// The items of the inner one, of which there are this many, again and again.
    Cycle(Iter, Atom),
    /// One of rayon's. It is always the outermost link.
    Parallel(Iter),
    /// The items from this position on. Those before it are another loop's.
    Portion(Iter, Atom),
    /// Clones of the elements of a foreign `Vec`.
    Listed(Ident),
    Only(Value),
}

/// An adaptor whose closure decides how many items there are.
#[expect(clippy::large_enum_variant, reason = "each is alone in an `Rc`")]
enum Sieve {
    Filter(Value),
    /// The payloads of the items that are `Some`.
    Present,
    TakeWhile(Value),
    SkipWhile(Value),
    /// The payloads of the items, up to the first that is `None`.
    WhilePresent,
    Scan(Value, Value),
    /// The payloads of the items. The first failure leaves for the target.
    Successes(Rc<Target>, Common),
}

pub type Consumer<'a> = dyn FnMut(&mut Lowerer, Value) -> Lowered<()> + 'a;

impl Node {
    fn of(self, count: Count) -> Iter {
        let (node, items) = (Rc::new(self), Common::default());
        Iter { node, count, items }
    }
}

impl Iter {
    pub fn unopened(source: Value, is_view: bool) -> Iter {
        Node::Unopened { source, is_view }.of(Count::Unknown)
    }

    fn sifted(self, sieve: Sieve) -> Iter {
        Node::Sifted(self, sieve).of(Count::Unknown)
    }

    /// The same items, from another node.
    fn with_node(&self, node: Node) -> Iter {
        let (node, count, items) = (Rc::new(node), self.count, self.items.clone());
        Iter { node, count, items }
    }

    pub fn is_pulled(&self) -> bool {
        match &*self.node {
            Node::Map(inner, _) | Node::Cloned { inner, .. } => inner.is_pulled(),
            node => matches!(node, Node::Lent(..) | Node::Foreign { .. } | Node::Asked(_)),
        }
    }

    pub fn is_cursor(&self) -> bool {
        matches!(*self.node, Node::Cursor(..))
    }
}

impl Lowerer {
    /// The iterator in a mutable variable.
    pub fn cursor(&mut self, iter: Iter) -> Lowered<Iter> {
        match iter.count {
            _ if matches!(*iter.node, Node::Parallel(_)) => Ok(iter),
            Count::Unknown => self.opened(iter),
            _ => Ok(Node::Cursor(iter, self.out().cell("taken", ZERO)).of(Count::Unknown)),
        }
    }

    /// The iterator as it is when it is about to be used by value.
    pub fn opened(&mut self, iter: Iter) -> Lowered<Iter> {
        match &*iter.node {
            Node::Unopened { source, is_view } => self.foreign_iterator(source.clone(), *is_view),
            _ => Ok(self.remaining(iter)),
        }
    }

    /// The iterator as it is when it is moved.
    pub fn remaining(&mut self, iter: Iter) -> Iter {
        let Node::Cursor(inner, taken) = &*iter.node else {
            return iter;
        };
        let first = self.out().get(*taken);
        self.skipping(inner, first)
    }

    /// The iterator behind a `&mut`.
    pub fn lent(&mut self, iter: &Iter) -> Lowered<Iter> {
        match &*iter.node {
            Node::Cursor(inner, taken) => Ok(Node::Lent(inner.clone(), *taken).of(Count::Unknown)),
            Node::Lent(..) | Node::Asked(_) => Ok(iter.clone()),
            Node::Map(..) | Node::Cloned { .. } if iter.is_pulled() => Ok(iter.clone()),
            Node::Foreign { name, .. } => {
                let (name, is_view) = (name.clone(), false);
                Ok(iter.with_node(Node::Foreign { name, is_view }))
            }
            _ => refuse("using this iterator in parts is outside the numeric core"),
        }
    }

    pub fn skipping(&mut self, iter: &Iter, first: Atom) -> Iter {
        let count = match iter.count {
            Count::Exactly(all) => Count::Exactly(self.out().distance(first, all)),
            other => other,
        };
        Node::Pick(iter.clone(), first, ONE).of(count)
    }

    /// `distance + 1`. A range over all of `usize` loses its last item, which no loop reaches.
    fn inclusive_count(&mut self, distance: Atom) -> Atom {
        let (ty, mut out) = (self.symbols.ty(distance), self.out());
        match distance.as_usize() {
            None | Some(usize::MAX) => out.method(ty, "saturating_add", &[distance, ONE]),
            Some(_) => out.next(distance),
        }
    }

    pub fn iterator_over(&mut self, source: Value) -> Lowered<Iter> {
        let source = self.settled(source);
        let borrow = match source {
            Value::Ref { mutable, .. } => Some(mutable),
            _ => None,
        };
        match self.peeled(source.clone()) {
            Value::Iter(iter) if borrow.is_none() => self.opened(iter.serial()),
            Value::Iter(iter) => self.lent(&iter),
            Value::Record(option) if option.kind.is_fallible() => {
                let (present, payload) = self.option(source)?;
                let count = self.out().select(present, ONE, ZERO);
                Ok(Node::Repeat(payload.borrowed(borrow)).of(Count::Exactly(count)))
            }
            Value::Seq(seq) => {
                let count = Count::Exactly(self.len(&seq));
                Ok(Node::Elements(self.slice_of(&seq), borrow).of(count))
            }
            Value::Record(range) if borrow.is_none() && range.kind.is_range() => {
                let start = self.scalar(range.fields[0].clone())?;
                let Ok(end) = self.scalar(range.fields[1].clone()) else {
                    return Ok(Node::From(start).of(Count::Endless));
                };
                let mut count = self.out().distance(start, end);
                if matches!(range.kind, RecordKind::Range { inclusive: true }) {
                    let any = self.out().compare(Comparison::Le, start, end);
                    let more = self.inclusive_count(count);
                    count = self.out().select(any, more, ZERO);
                }
                Ok(Node::From(start).of(Count::Exactly(count)))
            }
            Value::Foreign(_) => self.foreign_iterator(source, false),
            record @ Value::Record(_) => self.own_iterator(record, borrow),
            _ => refuse("this iterator is outside the numeric core"),
        }
    }

    fn foreign_iterator(&mut self, source: Value, is_view: bool) -> Lowered<Iter> {
        let (name, code) = (self.fresh_name("items"), self.built(source, Role::Opaque)?);
        let open = |code| quote!(let mut #name = ::core::iter::IntoIterator::into_iter(#code););
        self.run(code.map(open), Role::Opaque);
        Ok(Node::Foreign { name, is_view }.of(Count::Unknown))
    }

    pub fn pieces(&mut self, seq: &Seq, method: &str, size: Atom, mutable: bool) -> Iter {
        let message = "the size of a chunk or window must not be zero";
        self.require(Comparison::Ne, size, ZERO, message);
        let (len, seq) = (self.len(seq), self.slice_of(seq));
        let mut out = self.out();
        let (count, stride) = match method {
            "chunks" => (out.op(Op::Method(Primitive::DIV_CEIL), &[len, size]), size),
            "chunks_exact" => (out.op(Op::Div, &[len, size]), size),
            _ => {
                let reach = out.sub(size, ONE);
                (out.distance(reach, len), ONE)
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

    pub fn iterator_function(&mut self, name: &str, args: &[Value]) -> Lowered<Value> {
        Ok(Value::Iter(match (name, args) {
            ("zip", [first, second]) => {
                let first = self.iterator_over(first.clone())?;
                self.zip(&first, second)?
            }
            ("once", [value]) => Node::Repeat(value.clone()).of(Count::Exactly(ONE)),
            ("repeat", [value]) => {
                Node::Repeat(self.cloned_for_all(value.clone())?).of(Count::Endless)
            }
            ("repeat_n", [value, count]) => {
                let count = Count::Exactly(self.scalar_of(count.clone(), Ty::USIZE)?);
                Node::Repeat(self.cloned_for_all(value.clone())?).of(count)
            }
            _ => self.generator(name, args)?,
        }))
    }

    pub fn iterator_method(&mut self, iter: &Iter, name: &str, call: &Call) -> Modelled {
        if let Node::Parallel(inner) = &*iter.node {
            return self.parallel_method(inner, name, call);
        }
        let hint = |position| match (name, position) {
            ("skip" | "take" | "step_by" | "nth", _) => Shape::USIZE,
            ("fold", 0) if !matches!(call.hint, Shape::Discarded) => call.hint.clone(),
            ("try_fold", 0) => call.hint.field(1).clone(),
            _ => Shape::Unknown,
        };
        let args = self.each(call.args.iter().enumerate(), |this, (at, it)| {
            this.arg(it, &hint(at))
        })?;
        let (inner, count) = (iter.clone(), iter.count);
        let mapped = |f: &Value| Node::Map(iter.clone(), f.clone()).of(count);
        let adapted = match (name, &args[..], count) {
            ("into_iter", [], _) => inner,
            // A temporary that is borrowed can be used in parts too.
            ("by_ref", [], _) => self.cursor(inner).and_then(|it| self.lent(&it))?,
            ("clone", [], _) if !iter.has(Node::has_state) => inner,
            ("map", [f], _) => mapped(f),
            ("fuse", [], Count::Exactly(_)) => inner,
            ("cycle", [], Count::Exactly(all)) if !iter.has(Node::has_state) => {
                let (is_empty, endless) = (
                    self.out().compare(Comparison::Eq, all, ZERO),
                    self.invariant(quote!(usize::MAX), Ty::USIZE),
                );
                Node::Cycle(inner, all)
                    .of(Count::Exactly(self.out().select(is_empty, ZERO, endless)))
            }
            ("copied" | "cloned", [], _) => {
                let is_copy = name == "copied";
                Node::Cloned { inner, is_copy }.of(count)
            }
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
            ("take", &[Value::Scalar(most)], _) => Node::Take(inner, most).of(Count::Unknown),
            ("skip", [_], _) if iter.may_skip_closures() => {
                return refuse("std may or may not run a closure on the items that this skips");
            }
            ("skip", &[Value::Scalar(first)], _) => self.skipping(iter, first),
            ("step_by", &[Value::Scalar(stride)], _) => {
                self.require(Comparison::Ne, stride, ZERO, "the step must not be zero");
                let div_ceil = Op::Method(Primitive::DIV_CEIL);
                Node::Pick(inner, ZERO, stride).of(match count {
                    Count::Exactly(all) => Count::Exactly(self.out().op(div_ceil, &[all, stride])),
                    other => other,
                })
            }
            ("filter", [f], _) => inner.sifted(Sieve::Filter(f.clone())),
            ("filter_map", [f], _) => mapped(f).sifted(Sieve::Present),
            ("take_while", [f], _) => inner.sifted(Sieve::TakeWhile(f.clone())),
            ("skip_while", [f], _) => inner.sifted(Sieve::SkipWhile(f.clone())),
            ("map_while", [f], _) => mapped(f).sifted(Sieve::WhilePresent),
            ("scan", [state, f], _) => inner.sifted(Sieve::Scan(state.clone(), f.clone())),
            ("flatten", [], _) => Node::Flatten(inner).of(Count::Unknown),
            ("flat_map", [f], _) => Node::Flatten(mapped(f)).of(Count::Unknown),
            ("chain", [other], _) => {
                Node::Chain(inner, self.iterator_over(other.clone())?).of(Count::Unknown)
            }
            _ => return self.consume(iter, name, &args, call),
        };
        Ok(Some(Value::Iter(adapted)))
    }

    /// The item at a position of an iterator whose count is not unknown.
    pub fn item(&mut self, iter: &Iter, index: Atom, hint: &Shape) -> Lowered<Value> {
        let item = self.item_of_node(&iter.node, index, hint)?;
        self.agree_with(&iter.items, self.shape_of(&item));
        Ok(item)
    }

    fn item_of_node(&mut self, node: &Node, index: Atom, hint: &Shape) -> Lowered<Value> {
        let any = &Shape::Unknown;
        match node {
            Node::From(start) => {
                let start = self.refreshed(*start);
                let ty = self.ty(start);
                let step = self.out().typed(ty, Op::Cast, &[index]);
                Ok(Value::Scalar(self.out().add(start, step)))
            }
            Node::Repeat(value) => Ok(value.clone().with_access(|_| Access::Frozen)),
            Node::Elements(seq, borrow) => {
                let element = self.element(seq, index)?;
                match borrow {
                    Some(mutable) => Ok(Value::reference(*mutable, element)),
                    None => self.read(element),
                }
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
                let piece = self.part(seq, start, size);
                Ok(Value::reference(mutable, Value::Seq(piece)))
            }
            Node::Map(inner, f) => {
                let item = self.item(inner, index, any)?;
                self.apply(f, vec![item], hint)
            }
            Node::Cloned { inner, .. } => {
                let item = self.item(inner, index, any)?;
                self.dereferenced(item)
            }
            Node::Enumerate(inner) => Ok(Value::tuple(vec![
                Value::Scalar(index),
                self.item(inner, index, any)?,
            ])),
            Node::Zip(Zip { first, second, .. }) => Ok(Value::tuple(vec![
                self.skippable(first, index)?,
                self.item(second, index, any)?,
            ])),
            Node::Pick(inner, first, stride) => {
                let offset = self.out().mul(index, *stride);
                let index = self.out().add(*first, offset);
                self.skippable(inner, index)
            }
            Node::Portion(inner, first) => {
                let index = self.out().add(*first, index);
                self.item(inner, index, hint)
            }
            Node::Listed(list) => Ok(self.listed_item(list, index)),
            Node::Only(value) => Ok(value.clone()),
            Node::Cycle(inner, count) => {
                let index = self.out().op(Op::Rem, &[index, *count]);
                self.item(inner, index, hint)
            }
            Node::Rev(inner, count) => {
                let last = self.out().sub(*count, ONE);
                // From the back, Rust runs closures on what a `take` or a `zip` has cut off.
                let is_plain = matches!(&*inner.node, Node::Map(source, _) if source.count == inner.count
                    && matches!(*source.node, Node::From(_) | Node::Elements(..) | Node::Pieces { .. }));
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
        self.repeatably(|this| this.item(iter, index, &Shape::Unknown))
    }

    /// Lowers code that will not run as often as in Rust, if that cannot be noticed.
    pub fn repeatably<T>(&mut self, lower: impl Lower<T>) -> Lowered<T> {
        let (start, older) = (self.block.len(), Mem(self.symbols.mems.len() as u32));
        // The functions that it calls are then defined in it, and their effects are seen.
        let value = self.with_own_functions(lower)?;
        let effects = Effects::of(&self.symbols, &self.block[start..]);
        let is_seen = |&mem: &Mem| mem < older || self.symbols[mem].native().is_some();
        if effects.foreign || effects.calls_out() || effects.writes.iter().any(is_seen) {
            return refuse("a closure with side effects is zipped, skipped or used as a key");
        }
        Ok(value)
    }

    fn dereferenced(&mut self, item: Value) -> Lowered<Value> {
        match self.settled(item) {
            Value::Ref { to, .. } if !matches!(&*to, Value::Foreign(it) if !it.is_copy()) => {
                self.cloned(*to)
            }
            other => {
                let code = self.built(other, Role::Opaque)?;
                let code = code.map(|it| quote!(::core::clone::Clone::clone(#it)));
                Ok(self.kept(code))
            }
        }
    }
}
