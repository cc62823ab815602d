//! The methods that run an iterator.

use super::{Count, Iter, Sieve};
use crate::ir::{Atom, Comparison, Expr, Op, Order, Place, Stmt, Storage};
use crate::lower::calls::Call;
use crate::lower::lookup::is_bare;
use crate::lower::memory::Value;
use crate::lower::types::members::Candidate;
use crate::lower::types::{Class, Common, Kind, RecordKind, Shape};
use crate::lower::{Failure, Lowered, Lowerer, Modelled, ONE, ZERO, refuse, required};

impl Lowerer {
    pub fn consume(&mut self, iter: &Iter, name: &str, args: &[Value], call: &Call) -> Modelled {
        let wanted = (call.generics.first()).map_or(call.hint, |it| it.unless_unknown(call.hint));
        Ok(Some(match (name, args, iter.count) {
            ("sum" | "product" | "collect", [], _)
                if wanted.kind().is_some_and(RecordKind::is_fallible) =>
            {
                let wanted = if self.fits(wanted, call.hint) {
                    &wanted.or(call.hint)
                } else {
                    wanted
                };
                self.until_failure(iter, wanted, |this, successes| {
                    let total =
                        this.consume(successes, name, &[], &Call::of(Vec::new(), wanted.field(1)))?;
                    required(total, "this iterator is outside the numeric core")
                })?
            }
            ("try_fold", [initial, f], _) => self.try_fold(iter, initial, f, call.hint)?,
            ("try_for_each", [f], _) => {
                let results = super::Node::Map(iter.clone(), f.clone()).of(iter.count);
                self.until_failure(&results, call.hint, |this, it| {
                    this.drive(it, &mut |_, _| Ok(())).map(|()| Value::unit())
                })?
            }
            ("find_map", [_], _) => self.in_rust(
                "for x in this { if let Some(y) = a(x) { return Some(y); } } None",
                Value::Iter(iter.clone()),
                args,
                call.hint,
            )?,
            // A variable would have to remember that its end has moved, so that is a `Lent`, whose count is unknown.
            ("next_back", [], Count::Exactly(all)) => {
                self.next_item(&super::Node::Rev(iter.clone(), all).of(iter.count))?
            }
            ("partition", [_], _)
                if matches!(
                    (wanted.field(0), wanted.field(1)),
                    (Shape::Seq(Kind::Vec, _), Shape::Seq(Kind::Vec, _))
                ) =>
            {
                let halves = Value::tuple(
                    [0, 1]
                        .map(|at| Value::Seq(self.new_vec(wanted.field(at).element())))
                        .into(),
                );
                let text = "let (mut yes, mut no) = b; for x in this { if a(&x) { yes.push(x) } else { no.push(x) } } (yes, no)";
                self.in_rust(
                    text,
                    Value::Iter(iter.clone()),
                    &[args[0].clone(), halves],
                    wanted,
                )?
            }
            ("sum" | "product", [], _) => self.total(iter, name, wanted)?,
            ("collect", [], _) => self.collect(iter, wanted, call.hint)?,
            ("unzip", [], _) => self.unzip(iter, call.hint)?,
            ("len", [], Count::Exactly(count)) => Value::Scalar(count),
            ("count", [], _) => {
                let count = self.out().cell("count", ZERO);
                self.drive(iter, &mut |this, _| {
                    this.push(Stmt::Add(Place::cell(count), ONE, Order::Fixed));
                    Ok(())
                })?;
                Value::Scalar(self.out().get(count))
            }
            ("for_each", [f], _) => {
                self.drive(iter, &mut |this, item| {
                    this.apply(f, vec![item], &Shape::Discarded).map(drop)
                })?;
                Value::unit()
            }
            ("fold", [initial, f], _) => {
                let state = self.unsettled();
                self.assign(&state, initial.clone())?;
                self.drive(iter, &mut |this, item| this.accumulate(&state, f, item))?;
                self.finished(state)?
            }
            ("reduce", [f], _) => self.reduce(iter, &mut |this, state, item| {
                this.accumulate(state, f, item)
            })?,
            ("last", [], _) => self.reduce(iter, &mut Self::assign)?,
            ("max" | "min", [], _)
            | ("max_by" | "min_by" | "max_by_key" | "min_by_key", [_], _) => {
                self.extreme(iter, name, args.first())?
            }
            ("next", [], _) => self.next_item(iter)?,
            ("nth", &[Value::Scalar(skipped)], _) => {
                let rest = self.skipping(iter, skipped);
                self.next_item(&rest)?
            }
            ("any" | "all" | "find" | "position", [f], _) => self.search(iter, name, f)?,
            _ => return Ok(None),
        }))
    }

    /// Wraps what `consume` makes of the payloads as a success, unless an item is a failure.
    fn until_failure(
        &mut self,
        results: &Iter,
        wanted: &Shape,
        consume: impl FnOnce(&mut Self, &Iter) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let wanted = if wanted.kind().is_some_and(RecordKind::is_fallible) {
            wanted
        } else {
            &Shape::Unknown
        };
        self.with_exit(wanted, |this, failed| {
            let items = Common::default();
            let total = consume(
                this,
                &results
                    .clone()
                    .sifted(Sieve::Successes(failed.clone(), items.clone())),
            )?;
            let kind = items.shape().unless_unknown(wanted).kind().cloned();
            Ok(Value::success(
                &required(kind, "this iterator is outside the numeric core")?,
                total,
            ))
        })
    }

    fn try_fold(
        &mut self,
        iter: &Iter,
        initial: &Value,
        f: &Value,
        wanted: &Shape,
    ) -> Lowered<Value> {
        let wanted = if wanted.kind().is_some_and(RecordKind::is_fallible) {
            wanted
        } else {
            &Shape::Unknown
        };
        self.with_exit(wanted, |this, failed| {
            let (state, mut kind) = (this.in_new_home(initial.clone())?, None);
            this.drive(iter, &mut |this, item| {
                let before = this.read(state.clone())?;
                let result = this.apply(f, vec![before, item], wanted)?;
                kind = this.shape_of(&result).kind().cloned();
                let after = this.tried(result, failed, false)?;
                this.assign(&state, after)
            })?;
            Ok(Value::success(
                &required(kind, "this iterator is outside the numeric core")?,
                this.finished(state)?,
            ))
        })
    }

    fn next_item(&mut self, iter: &Iter) -> Lowered<Value> {
        if let Count::Exactly(count) = iter.count {
            let any = self.out().compare(Comparison::Ne, count, ZERO);
            let first = |this: &mut Self| this.item(iter, ZERO, &Shape::Unknown).map(Value::some);
            return self.branch(any, &Shape::Unknown, first, |_| Ok(Value::none()));
        }
        self.with_exit(&Shape::Unknown, |this, found| {
            if iter.is_pulled() {
                this.with_exit(&Shape::Discarded, |this, done| {
                    let item = this.pull(iter, ZERO, done)?;
                    this.leave(found, Value::some(item))
                })?;
            } else {
                this.drive(iter, &mut |this, item| {
                    this.leave(found, Value::some(item)).map(drop)
                })?;
            }
            Ok(Value::none())
        })
    }

    /// Starts from the first item, and has `update` fold each later one into the state.
    fn reduce(
        &mut self,
        iter: &Iter,
        update: &mut dyn FnMut(&mut Self, &Value, Value) -> Lowered<()>,
    ) -> Lowered<Value> {
        let started = self.out().cell("started", Atom::FALSE);
        let state = self.unsettled();
        self.drive(iter, &mut |this, item| {
            let is_started = this.out().get(started);
            let (first, ()) = this.nested(|this| this.assign(&state, item.clone()))?;
            let (later, ()) = this.nested(|this| update(this, &state, item))?;
            this.push(Stmt::If(is_started, later, first));
            this.out().set(started, Atom::TRUE);
            Ok(())
        })?;
        let is_started = self.out().get(started);
        Ok(Value::option(is_started, self.finished(state)?))
    }

    /// Of equal items, `max` gives the last and `min` the first.
    fn extreme(&mut self, iter: &Iter, name: &str, f: Option<&Value>) -> Lowered<Value> {
        let shown = |item: &Value| item.clone().shared();
        self.reduce(iter, &mut |this, state, item| {
            let best = state.clone();
            let ordering = match f {
                Some(f) if name.ends_with("_by") => {
                    this.apply(f, vec![shown(&best), shown(&item)], &Shape::Unknown)?
                }
                Some(f) => {
                    let best =
                        this.repeatably(|this| this.apply(f, vec![shown(&best)], &Shape::Unknown))?;
                    let key = this.apply(f, vec![shown(&item)], &Shape::Unknown)?;
                    this.compared("cmp", best, key)?
                }
                None => this.compared("cmp", best, item.clone())?,
            };
            let is_greater = this.order_of(ordering)?[2];
            let replaces = match name.starts_with("max") {
                true => this.out().not(is_greater),
                false => is_greater,
            };
            this.when(replaces, |this| this.assign(state, item))
        })
    }

    fn accumulate(&mut self, state: &Value, f: &Value, item: Value) -> Lowered<()> {
        let (shape, before) = (self.shape_of(state), self.read(state.clone())?);
        let after = self.apply(f, vec![before, item], &shape)?;
        self.assign(state, after)
    }

    /// Learnt from a trial run, whose code is dropped.
    fn item_shape(&mut self, iter: &Iter) -> Lowered<Shape> {
        let mut shape = Shape::Unknown;
        self.nested(|this| {
            this.drive(iter, &mut |this, item| {
                shape = this.shape_of(&item);
                Ok(())
            })
        })?;
        Ok(shape)
    }

    /// Whether this `impl` of `Sum` or `Product` takes such items. Without an argument it takes its own type.
    fn totals(&mut self, candidate: &mut Candidate, item: &Shape, total: &Shape) -> bool {
        match candidate
            .0
            .block
            .trait_
            .as_ref()
            .is_some_and(|it| is_bare(&it.0))
        {
            true => self.fits(item, total),
            false => self.has_trait_arguments(candidate, std::slice::from_ref(item)),
        }
    }

    fn total(&mut self, iter: &Iter, name: &str, wanted: &Shape) -> Lowered<Value> {
        let ty = match wanted {
            Shape::Scalar(ty) => *ty,
            Shape::Unknown | Shape::Discarded => self.types.fresh(Class::Any),
            _ if wanted.nominal().is_some() => {
                let mut candidates = self.members_of_trait(
                    if name == "sum" { "Sum" } else { "Product" },
                    name,
                    wanted,
                );
                if candidates.len() > 1 {
                    let item = self.item_shape(iter)?;
                    candidates.retain_mut(|it| self.totals(it, &item, wanted));
                }
                let call = Call::of(vec![Value::Iter(iter.clone())], wanted);
                return self.call_member(candidates, call);
            }
            _ => return refuse("a total of this type is outside the numeric core"),
        };
        let total = self.declared(name, ty, Storage::Cell);
        let mut is_compound = false;
        let terms = self.nested(|this| {
            this.drive(iter, &mut |this, item| {
                if wanted.is_unknown() && matches!(this.peeled(item.clone()), Value::Record(_)) {
                    is_compound = true;
                }
                let term = this.scalar_of(item, ty)?;
                if name == "sum" {
                    this.push(Stmt::Add(Place::cell(total), term, Order::Fixed));
                    return Ok(());
                }
                let before = this.out().get(total);
                let after = this.out().op(Op::Mul, &[before, term]);
                this.out().set(total, after);
                Ok(())
            })
        });
        if is_compound {
            return Err(Failure::Untyped(
                "the type of this total is not written near it",
            ));
        }
        let (terms, ()) = terms?;
        // The standard library starts a sum of floats from -0.0.
        let start = match (self.types.class(ty), name) {
            (Some(Class::Float), "sum") => self.out().bind(ty, Expr::Literal("-0.0".into())),
            (Some(Class::Float), _) => self.out().bind(ty, Expr::Literal("1.0".into())),
            (Some(Class::Int), _) => Atom::Const(ty, (name != "sum").into()),
            _ => return refuse("the type of this total is not written near it"),
        };
        self.out().set(total, start);
        self.block.extend(terms);
        Ok(Value::Scalar(self.out().get(total)))
    }

    pub fn collect(&mut self, iter: &Iter, wanted: &Shape, hint: &Shape) -> Lowered<Value> {
        let wanted = if self.fits(wanted, hint) {
            &wanted.or(hint)
        } else {
            wanted
        };
        let element = match wanted {
            Shape::Unknown => {
                return Err(Failure::Untyped(
                    "this is not seen to collect into a `Vec` of numeric data",
                ));
            }
            Shape::Record(RecordKind::Pointer { is_slice: true, .. }, fields) => {
                return self
                    .collect(iter, &fields[0], &Shape::Unknown)
                    .and_then(|it| self.pointer_to(it, wanted));
            }
            _ if wanted.nominal().is_some() => {
                let candidates = self.members_of_trait("FromIterator", "from_iter", wanted);
                return self.call_member(
                    candidates,
                    Call::of(vec![Value::Iter(iter.clone())], wanted),
                );
            }
            Shape::Seq(Kind::Vec, element) if element.is_unknown() => hint.element(),
            Shape::Seq(Kind::Vec, element)
                if !matches!(**element, Shape::Foreign(_)) || self.frame.context.is_model() =>
            {
                element
            }
            _ => return refuse("this is not seen to collect into a `Vec` of numeric data"),
        };
        let checked = |item: Value| match (&item, element) {
            (Value::Foreign(_), Shape::Unknown) => {
                refuse("the type of these items is outside the numeric core")
            }
            _ => Ok(item),
        };
        if let Count::Exactly(count) = iter.count {
            return self.tabulate(Kind::Vec, count, element, |this, index| {
                checked(this.item(iter, index, element)?)
            });
        }
        let seq = self.new_vec(element);
        self.drive_expecting(iter, element, &mut |this, item| {
            this.append(&seq, checked(item)?)
        })?;
        Ok(Value::Seq(seq))
    }

    fn unzip(&mut self, iter: &Iter, hint: &Shape) -> Lowered<Value> {
        let (Shape::Seq(Kind::Vec, first), Shape::Seq(Kind::Vec, second)) =
            (hint.field(0), hint.field(1))
        else {
            return refuse("this is not seen to unzip into two `Vec`s");
        };
        let halves = [first, second].map(|element| self.new_vec(element));
        self.drive(iter, &mut |this, item| match item {
            Value::Record(pair) => {
                (halves.iter().zip(pair.fields)).try_for_each(|(half, it)| this.append(half, it))
            }
            _ => refuse("the type of these items is outside the numeric core"),
        })?;
        Ok(Value::tuple(halves.map(Value::Seq).into()))
    }

    fn search(&mut self, iter: &Iter, name: &str, f: &Value) -> Lowered<Value> {
        let counter = self.out().cell("position", ZERO);
        self.with_exit(&Shape::Unknown, |this, found| {
            this.drive(iter, &mut |this, item| {
                let (position, _) = this.out().advance(counter, ONE);
                let shown = item.clone().borrowed((name == "find").then_some(false));
                let holds = this.satisfies(f, shown)?;
                let (stops, result) = match name {
                    "all" => (this.out().not(holds), Value::Scalar(Atom::FALSE)),
                    "any" => (holds, Value::Scalar(Atom::TRUE)),
                    "find" => (holds, Value::some(item)),
                    _ => (holds, Value::some(Value::Scalar(position))),
                };
                this.when(stops, |this| this.leave(found, result))
            })?;
            Ok(match name {
                "all" | "any" => Value::Scalar(Atom::bool(name == "all")),
                _ => Value::none(),
            })
        })
    }
}
