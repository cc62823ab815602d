//! The methods that run an iterator.

use super::call::Call;
use super::env::Jump;
use super::infer::Class;
use super::iterator::{Count, Iter};
use super::shape::{Kind, RecordKind, Shape};
use super::value::Value;
use super::{Lowered, Lowerer, refuse};
use crate::compile::ir::{Atom, Comparison, Expr, Op, Order, Place, Stmt, Storage, Ty};

/// The methods that may leave items for later. A range has its own first two.
pub const PARTIAL: [&str; 8] = [
    "contains", "is_empty", "all", "any", "find", "next", "nth", "position",
];

impl Lowerer {
    pub(super) fn consume(
        &mut self,
        iter: &Iter,
        name: &str,
        args: &[Value],
        call: &Call,
    ) -> Lowered<Option<Value>> {
        let wanted = call
            .generics
            .first()
            .filter(|it| !matches!(it, Shape::Unknown))
            .unwrap_or(call.hint);
        Ok(Some(match (name, args, iter.count) {
            ("sum" | "product", [], _) => self.total(iter, name, wanted)?,
            ("collect", [], _) => self.collect(iter, wanted, call.hint)?,
            ("unzip", [], _) => self.unzip(iter, call.hint)?,
            ("len", [], Count::Exactly(count)) => Value::Scalar(count),
            ("count", [], _) => {
                let count = self.out().cell("count", Atom::usize(0));
                self.drive(iter, &mut |this, _| {
                    Ok(this.push(Stmt::Add(Place::cell(count), Atom::usize(1), Order::Fixed)))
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
                let state = Value::Late(self.late(Shape::Unknown));
                self.assign(&state, initial.clone())?;
                self.drive(iter, &mut |this, item| this.accumulate(&state, f, item))?;
                self.finished(state)?
            }
            ("reduce", [f], _) => {
                let (started, state) = (
                    self.out().cell("started", Atom::FALSE),
                    Value::Late(self.late(Shape::Unknown)),
                );
                self.drive(iter, &mut |this, item| {
                    let is_started = this.out().get(started);
                    let (first, ()) = this.nested(|this| this.assign(&state, item.clone()))?;
                    let (later, ()) = this.nested(|this| this.accumulate(&state, f, item))?;
                    this.push(Stmt::If(is_started, later, first));
                    Ok(this.out().set(started, Atom::TRUE))
                })?;
                Value::option(self.out().get(started), self.finished(state)?)
            }
            ("next", [], Count::Exactly(count)) => {
                let any = self.out().compare(Comparison::Ne, count, Atom::usize(0));
                let some = |this: &mut Self| {
                    Ok(Value::option(
                        Atom::TRUE,
                        this.item(iter, Atom::usize(0), &Shape::Unknown)?,
                    ))
                };
                self.branch(any, &Shape::Unknown, some, |_| {
                    Ok(Value::option(Atom::FALSE, Value::Never))
                })?
            }
            ("any" | "all" | "find" | "position", [f], _) => self.search(iter, name, f)?,
            _ => return Ok(None),
        }))
    }

    fn accumulate(&mut self, state: &Value, f: &Value, item: Value) -> Lowered<()> {
        let (shape, before) = (self.shape_of(state), self.read(state.clone())?);
        let after = self.apply(f, vec![before, item], &shape)?;
        self.assign(state, after)
    }

    fn total(&mut self, iter: &Iter, name: &str, wanted: &Shape) -> Lowered<Value> {
        let ty = match wanted {
            Shape::Scalar(ty) => *ty,
            Shape::Unknown | Shape::Discarded => self.types.fresh(Class::Any),
            Shape::Record(RecordKind::Struct(_), _) => {
                let candidates = self.candidates(name, wanted);
                return self.call_member(
                    candidates,
                    Call::of(vec![Value::Iter(iter.clone())], wanted),
                );
            }
            _ => return refuse("a total of this type is outside the numeric core"),
        };
        let total = self.declared(name, ty, Storage::Cell);
        let (terms, ()) = self.nested(|this| {
            this.drive(iter, &mut |this, item| {
                let term = this.scalar_of(item, ty)?;
                if name == "sum" {
                    return Ok(this.push(Stmt::Add(Place::cell(total), term, Order::Fixed)));
                }
                let before = this.out().get(total);
                let after = this.out().op(Op::Mul, &[before, term]);
                Ok(this.out().set(total, after))
            })
        })?;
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

    fn collect(&mut self, iter: &Iter, wanted: &Shape, hint: &Shape) -> Lowered<Value> {
        let element = match wanted {
            Shape::Seq(Kind::Vec, element) if matches!(**element, Shape::Unknown) => hint.element(),
            Shape::Seq(Kind::Vec, element) if !matches!(**element, Shape::Foreign(_)) => element,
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
        let seq = self.new_seq(Kind::Vec, None, element.clone());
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
        let halves =
            [first, second].map(|element| self.new_seq(Kind::Vec, None, (**element).clone()));
        self.drive(iter, &mut |this, item| match item {
            Value::Record(pair) => {
                (halves.iter().zip(pair.fields)).try_for_each(|(half, it)| this.append(half, it))
            }
            _ => refuse("the type of these items is outside the numeric core"),
        })?;
        Ok(Value::tuple(halves.map(Value::Seq).into()))
    }

    fn search(&mut self, iter: &Iter, name: &str, f: &Value) -> Lowered<Value> {
        let counter = self.out().cell("position", Atom::usize(0));
        self.with_target(Jump::Named, None, &Shape::Unknown, |this, found| {
            this.drive(iter, &mut |this, item| {
                let (position, _) = this.out().advance(counter, Atom::usize(1));
                let shown = if name == "find" {
                    Value::reference(false, item.clone())
                } else {
                    item.clone()
                };
                let verdict = this.apply(f, vec![shown], &Shape::Scalar(Ty::Bool))?;
                let holds = this.scalar_of(verdict, Ty::Bool)?;
                let (stops, result) = match name {
                    "all" => (this.out().not(holds), Value::Scalar(Atom::FALSE)),
                    "any" => (holds, Value::Scalar(Atom::TRUE)),
                    "find" => (holds, Value::option(Atom::TRUE, item)),
                    _ => (holds, Value::option(Atom::TRUE, Value::Scalar(position))),
                };
                this.when(stops, |this| this.leave(found, result).map(drop))
            })?;
            Ok(match name {
                "all" | "any" => Value::Scalar(Atom::bool(name == "all")),
                _ => Value::option(Atom::FALSE, Value::Never),
            })
        })
    }
}
