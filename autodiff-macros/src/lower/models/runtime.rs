//! The runtime's own functions.

use crate::ir::{Atom, Comparison, Expr, Op, Order, Place, Primitive, Stmt, Ty};
use crate::lower::calls::Call;
use crate::lower::memory::{Seq, Value};
use crate::lower::types::{Kind, Shape};
use crate::lower::{Lowered, Lowerer, ZERO, refuse};
use crate::syntax::runtime;
use quote::quote;

pub fn is_library(path: &[String]) -> bool {
    match path {
        [krate, module, _] if module == "special" => *krate == runtime::name(),
        [krate, name] if name == "checkpoint" || name == "zeros_like" => *krate == runtime::name(),
        _ => false,
    }
}

impl Lowerer {
    pub fn call_library(&mut self, name: &str, call: Call) -> Lowered<Value> {
        let float = Shape::Scalar(Ty::F64);
        let result = match (Primitive::special(name), name, &call.args[..]) {
            (Some(primitive), _, args) if args.len() == primitive.arity => {
                let operands = self.each(args, |this, arg| {
                    let operand = this.arg(arg, &float)?;
                    this.scalar_of(operand, Ty::F64)
                })?;
                self.out().op(Op::Method(primitive), &operands)
            }
            (_, "log_sum_exp", [x]) => {
                let slice = float.slice().shared();
                let x = self.arg(x, &slice)?;
                let x = self.conform(x, &slice)?;
                let Value::Seq(x) = self.peeled(x) else {
                    return refuse("a slice was expected here");
                };
                self.log_sum_exp(&x)?
            }
            (_, "checkpoint", [state, parameters, steps, step]) => {
                let state = self.arg(state, call.hint)?;
                let parameters = self.arg(parameters, &Shape::Unknown)?;
                let steps = self.arg(steps, &Shape::USIZE)?;
                let steps = self.scalar_of(steps, Ty::USIZE)?;
                let step = self.arg(step, &Shape::Unknown)?;
                return self.checkpoint(state, &parameters, steps, &step);
            }
            (_, "zeros_like", [value]) => {
                let value = self.arg(value, &Shape::Unknown)?;
                return self.zeros_like(value);
            }
            _ => return refuse("this function is outside the numeric core"),
        };
        Ok(Value::Scalar(result))
    }

    fn zeros_like(&mut self, value: Value) -> Lowered<Value> {
        let value = match self.peeled(value) {
            Value::Seq(seq) if seq.kind == Kind::Slice => self.owned(&seq, Kind::Vec)?,
            other => other,
        };
        let copy = self.mutable_copy("zeros", value)?;
        self.each_float(vec![copy.clone()], &mut |this, leaves| {
            let float = this.scalar(leaves[0].clone())?;
            let ty = this.ty(float);
            let zero = this.out().bind(ty, Expr::Literal("0.0".into()));
            this.assign(&leaves[0], Value::Scalar(zero))
        })?;
        self.finished(copy)
    }

    fn float_at(&mut self, seq: &Seq, index: Atom) -> Lowered<Atom> {
        let element = self.element(seq, index)?;
        self.scalar_of(element, Ty::F64)
    }

    /// The runtime's steps in its order, so that the value has the same bits.
    fn log_sum_exp(&mut self, x: &Seq) -> Lowered<Atom> {
        let len = self.len(x);
        let lowest = self.invariant(quote!(::core::primitive::f64::NEG_INFINITY), Ty::F64);
        let (at, best) = (self.out().cell("at", ZERO), self.out().cell("best", lowest));
        self.counted(len, |this, index| {
            let term = this.float_at(x, index)?;
            let is_nan = this.out().method(Ty::Bool, "is_nan", &[term]);
            let mut out = this.out();
            let (so_far, term) = (out.get(best), out.op(Op::Detach, &[term]));
            let is_larger = out.compare(Comparison::Gt, term, so_far);
            let beats = out.op(Op::Or, &[is_larger, is_nan]);
            for (cell, new) in [(at, index), (best, term)] {
                let old = out.get(cell);
                let kept = out.select(beats, new, old);
                out.set(cell, kept);
            }
            Ok(())
        })?;
        let (at, result) = (self.out().get(at), self.out().cell("result", lowest));
        let any = self.out().compare(Comparison::Ne, len, ZERO);
        self.when(any, |this| {
            let largest = this.float_at(x, at)?;
            let is_infinite = this.out().method(Ty::Bool, "is_infinite", &[largest]);
            let mut out = this.out();
            let start = out.bind(Ty::F64, Expr::Literal("0.0".into()));
            let goes_on = out.not(is_infinite);
            out.set(result, largest);
            this.when(goes_on, |this| {
                let sum = this.out().cell("sum", start);
                let after = this.out().next(at);
                let before = this.checked_part(x, ZERO, Some(at));
                let rest = this.checked_part(x, after, None);
                for others in [before, rest] {
                    let count = this.len(&others);
                    this.counted(count, |this, index| {
                        let term = this.float_at(&others, index)?;
                        let shifted = this.out().sub(term, largest);
                        let weight = this.out().method(Ty::F64, "exp", &[shifted]);
                        this.push(Stmt::Add(Place::cell(sum), weight, Order::Fixed));
                        Ok(())
                    })?;
                }
                let sum = this.out().get(sum);
                let excess = this.out().method(Ty::F64, "ln_1p", &[sum]);
                this.push(Stmt::Add(Place::cell(result), excess, Order::Fixed));
                Ok(())
            })
        })?;
        Ok(self.out().get(result))
    }
}
