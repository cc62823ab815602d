//! Running an iterator: as a counted loop, or item by item where positions are not known.

use super::{Consumer, Count, Iter, Node, Sieve, ZERO};
use crate::ir::{Atom, Comparison, Op, Role, Stmt, Ty};
use crate::lower::env::Target;
use crate::lower::memory::{Nature, Value};
use crate::lower::opaque::Code;
use crate::lower::types::Shape;
use crate::lower::{Lowered, Lowerer, ONE, refuse};
use quote::quote;
use std::rc::Rc;

impl Lowerer {
    pub fn drive(&mut self, iter: &Iter, consumer: &mut Consumer) -> Lowered<()> {
        self.drive_expecting(iter, &Shape::Unknown, consumer)
    }

    /// Gives each item to the consumer, in order.
    pub fn drive_expecting(
        &mut self,
        iter: &Iter,
        hint: &Shape,
        consumer: &mut Consumer,
    ) -> Lowered<()> {
        let consumer = &mut |this: &mut Self, item| {
            this.agree_with(&iter.items, this.shape_of(&item));
            consumer(this, item)
        };
        let Count::Exactly(count) = iter.count else {
            let body = |this: &mut Self, done: &Rc<Target>| {
                this.stream(iter, done, hint, consumer)?;
                Ok(Value::unit())
            };
            return self.with_exit(&Shape::Discarded, body).map(drop);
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
        done: &Target,
        hint: &Shape,
        consumer: &mut Consumer,
    ) -> Lowered<()> {
        let counter = self.out().cell("position", ZERO);
        let position = |this: &mut Self| this.out().advance(counter, ONE).0;
        match (&*iter.node, iter.count) {
            (Node::Foreign { .. } | Node::Lent(..) | Node::Asked(_), _) | (_, Count::Endless) => {
                self.forever(|this| {
                    let index = position(this);
                    let item = this.pull(iter, index, done)?;
                    consumer(this, item)
                })
            }
            (Node::Map(inner, f), _) => self.drive(inner, &mut |this, item| {
                let item = this.apply(f, vec![item], hint)?;
                consumer(this, item)
            }),
            (Node::Cloned { inner, .. }, _) => self.drive(inner, &mut |this, item| {
                let item = this.dereferenced(item)?;
                consumer(this, item)
            }),
            (Node::Enumerate(inner), _) => self.drive(inner, &mut |this, item| {
                let index = Value::Scalar(position(this));
                consumer(this, Value::tuple(vec![index, item]))
            }),
            (Node::Zip(zip), _) => self.stream_pairs(zip, done, consumer),
            (&Node::Pick(ref inner, first, stride), _) => self.drive(inner, &mut |this, item| {
                let index = position(this);
                let mut out = this.out();
                let reached = out.compare(Comparison::Le, first, index);
                let phase = out.op(Op::Rem, &[index, stride]);
                let in_phase = out.compare(Comparison::Eq, phase, ZERO);
                let picked = out.op(Op::And, &[reached, in_phase]);
                this.when(picked, |this| consumer(this, item))
            }),
            (Node::Sifted(inner, sieve), _) => self.sift(inner, sieve, done, consumer),
            (Node::Flatten(inner), _) => self.drive(inner, &mut |this, item| {
                let items = this.iterator_over(item)?;
                this.drive_expecting(&items, hint, consumer)
            }),
            (Node::Chain(first, second), _) => {
                self.drive_expecting(first, hint, consumer)?;
                self.drive_expecting(second, hint, consumer)
            }
            (&Node::Take(ref inner, most), _) => {
                // The inner iterator is not asked for an item beyond the last.
                let leave_when_full = |this: &mut Self| {
                    let taken = this.out().get(counter);
                    let has_room = this.out().compare(Comparison::Lt, taken, most);
                    this.leave_unless(has_room, done)
                };
                leave_when_full(self)?;
                self.drive_expecting(inner, hint, &mut |this, item| {
                    position(this);
                    consumer(this, item)?;
                    leave_when_full(this)
                })
            }
            _ => refuse("this iterator is outside the numeric core"),
        }
    }

    fn sift(
        &mut self,
        inner: &Iter,
        sieve: &Sieve,
        done: &Target,
        consumer: &mut Consumer,
    ) -> Lowered<()> {
        let holds = |this: &mut Self, f, item: &Value| this.satisfies(f, item.clone().shared());
        match sieve {
            Sieve::Filter(f) => self.drive(inner, &mut |this, item| {
                let is_kept = holds(this, f, &item)?;
                this.when(is_kept, |this| consumer(this, item))
            }),
            Sieve::Present => self.drive(inner, &mut |this, item| {
                let (present, payload) = this.option(item)?;
                this.when_possible(present, |this| {
                    this.read(payload).and_then(|it| consumer(this, it))
                })
            }),
            Sieve::TakeWhile(f) => self.drive(inner, &mut |this, item| {
                let goes_on = holds(this, f, &item)?;
                this.leave_unless(goes_on, done)?;
                consumer(this, item)
            }),
            Sieve::SkipWhile(f) => {
                let skipping = self.out().cell("skipping", Atom::TRUE);
                self.drive(inner, &mut |this, item| {
                    let is_skipping = this.out().get(skipping);
                    this.when(is_skipping, |this| {
                        let still = holds(this, f, &item)?;
                        this.out().set(skipping, still);
                        Ok(())
                    })?;
                    let is_skipping = this.out().get(skipping);
                    this.unless(is_skipping, |this| consumer(this, item))
                })
            }
            Sieve::WhilePresent => self.drive(inner, &mut |this, item| {
                let (present, payload) = this.option(item)?;
                this.leave_unless(present, done)?;
                consumer(this, payload)
            }),
            Sieve::Successes(target, kind) => {
                // The item has the error type of the whole.
                let result = target.home.shape.borrow().clone();
                let hint = match result.kind() {
                    Some(it) if it.is_option() => Shape::option(Shape::Unknown),
                    _ => Shape::result(Shape::Unknown, result.field(2).clone()),
                };
                self.drive_expecting(inner, &hint, &mut |this, item| {
                    this.agree_with(kind, this.shape_of(&item));
                    let payload = this.tried(item, target, false)?;
                    consumer(this, payload)
                })
            }
            Sieve::Scan(state, f) => {
                let state = Value::reference(true, self.mutable("state", state.clone())?);
                self.drive(inner, &mut |this, item| {
                    let next = this.apply(f, vec![state.clone(), item], &Shape::Unknown)?;
                    let (present, payload) = this.option(next)?;
                    if present != Atom::TRUE {
                        this.leave_unless(present, done)?;
                    }
                    consumer(this, payload)
                })
            }
        }
    }

    /// The next item, which is at this position; leaves for `done` if there is none.
    pub fn pull(&mut self, iter: &Iter, index: Atom, done: &Target) -> Lowered<Value> {
        if let Node::Lent(inner, taken) = &*iter.node {
            let index = self.out().get(*taken);
            let item = self.pull(inner, index, done)?;
            self.out().advance(*taken, ONE);
            return Ok(item);
        }
        match &*iter.node {
            Node::Asked(source) => return self.ask(source, done),
            Node::Map(inner, f) if iter.is_pulled() => {
                let item = self.pull(inner, index, done)?;
                return self.apply(f, vec![item], &Shape::Unknown);
            }
            Node::Cloned { inner, .. } if iter.is_pulled() => {
                return self
                    .pull(inner, index, done)
                    .and_then(|it| self.dereferenced(it));
            }
            _ => {}
        }
        if let Node::Foreign { name: items, .. } = &*iter.node {
            let (next, item) = (self.fresh_name("next"), self.fresh_name("item"));
            let step = quote!(let #next = ::core::iter::Iterator::next(&mut #items););
            self.run(Code::plain(step), Role::Opaque);
            let present = self.evaluate(Code::plain(quote!(#next.is_some())), Ty::Bool);
            self.leave_unless(present, done)?;
            let unwrap = quote!(let #item = #next.unwrap(););
            self.run(Code::plain(unwrap), Role::Opaque);
            let item = self.foreign_variable(&item, Nature::Temporary);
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
