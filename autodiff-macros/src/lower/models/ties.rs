//! Lets a difference decide the tie of a `max` or `min`.

use crate::ir::{Atom, Behaviour, Builder, Comparison, Expr, Op, Primitive, Stmt};
use crate::lower::Lowerer;
use crate::lower::memory::Value;

impl Lowerer {
    /// The `value` of a call that has just been lowered, with the slope of the side that a difference gives.
    pub fn with_tie_decided(&mut self, call: &syn::Expr, value: Value) -> Value {
        let (Some(is_forwards), &Value::Scalar(result)) =
            (self.frame.context.differences.deciding(call), &value)
        else {
            return value;
        };
        let choice = self.block.iter().rev().find_map(|stmt| match stmt {
            Stmt::Let(var, Expr::Op(Op::Method(it), args))
                if result == Atom::from(*var) && it.behaviour == Behaviour::Choice =>
            {
                Some((*it, args[0], args[1]))
            }
            _ => None,
        });
        let ty = self.ty(result);
        let Some((choice, a, b)) = choice.filter(|_| self.types.is_float(ty)) else {
            return value;
        };
        let (out, (p, q)) = (&mut self.out(), if is_forwards { (a, b) } else { (b, a) });
        let source = by_difference(out, choice, p, q);
        Value::Scalar(out.op(Op::Graft, &[result, source]))
    }
}

/// The choice between `p` and `q`, with a tie decided by the sign of `p - q`.
fn by_difference(out: &mut Builder, choice: &'static Primitive, p: Atom, q: Atom) -> Atom {
    let (difference, one) = (out.sub(p, q), Atom::float(out.symbols.ty(p), 1.0));
    let sign = out.op(Op::Method(Primitive::SIGNUM), &[difference]);
    let p_is_larger = out.compare(Comparison::Eq, sign, one);
    let at_tie = match choice == Primitive::MAX {
        true => out.select(p_is_larger, p, q),
        false => out.select(p_is_larger, q, p),
    };
    let is_tie = out.compare(Comparison::Eq, difference, Atom::zero(out.symbols.ty(p)));
    let elsewhere = out.op(Op::Method(choice), &[p, q]);
    out.select(is_tie, at_tie, elsewhere)
}
