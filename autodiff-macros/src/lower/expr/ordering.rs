//! Comparisons that give an `Ordering`, and comparisons of tuples, arrays and structs.

use crate::ir::{Atom, Comparison, Op, Ty};
use crate::lower::memory::Value;
use crate::lower::types::RecordKind;
use crate::lower::{Lowered, Lowerer, refuse};

/// An `Ordering` is whether it is `Less`, and whether it is `Greater`.
fn ordering(is_less: Atom, is_greater: Atom) -> Value {
    let fields = [is_less, is_greater].map(Value::Scalar);
    Value::record(RecordKind::Ordering, fields.into())
}

impl Lowerer {
    /// `cmp`, `partial_cmp` or `total_cmp` of two numbers.
    pub fn compared(&mut self, name: &str, a: Value, b: Value) -> Lowered<Value> {
        let a = self.scalar(a)?;
        let b = self.scalar_of(b, self.ty(a))?;
        if name == "total_cmp" {
            return Ok(ordering(self.precedes(a, b), self.precedes(b, a)));
        }
        let mut out = self.out();
        let [less, greater, at_most] =
            [Comparison::Lt, Comparison::Gt, Comparison::Le].map(|it| out.compare(it, a, b));
        Ok(match name {
            "cmp" => ordering(less, greater),
            _ => Value::option(out.op(Op::Or, &[at_most, greater]), ordering(less, greater)),
        })
    }

    /// The total order of floats, except that NaNs of one sign are equal whatever their payloads.
    fn precedes(&mut self, a: Atom, b: Atom) -> Atom {
        let mut out = self.out();
        let mut tests = |name| [a, b].map(|it| out.method(Ty::Bool, name, &[it]));
        let (negative, nan) = (tests("is_sign_negative"), tests("is_nan"));
        // Where one is a NaN, it lies at the far end of its sign.
        let is_outer = out.select(negative[0], nan[0], nan[1]);
        let less = out.compare(Comparison::Lt, a, b);
        let one_nan = out.op(Op::Xor, &nan);
        let within_sign = out.select(one_nan, is_outer, less);
        let signs_differ = out.op(Op::Xor, &negative);
        out.select(signs_differ, negative[0], within_sign)
    }

    pub fn integer_ordering(&mut self, a: Value, b: Value) -> Lowered<Value> {
        let a = self.peeled(a);
        match self.is_integer(&a) {
            true => self.compared("cmp", a, b),
            false => refuse("ordering this type is outside the numeric core"),
        }
    }

    pub fn is_greater(&mut self, ordering: Value) -> Lowered<Atom> {
        match self.peeled(ordering) {
            Value::Record(it) if matches!(it.kind, RecordKind::Ordering) => {
                self.scalar(it.fields[1].clone())
            }
            _ => refuse("this ordering is outside the numeric core"),
        }
    }

    /// Whether two values are equal, where `==` is the standard library's or a derived one.
    pub fn equal(&mut self, a: Value, b: Value) -> Lowered<Atom> {
        let pairs: Vec<(Value, Value)> = match (self.peeled(a), self.peeled(b)) {
            (Value::Record(a), Value::Record(b)) => {
                match &a.kind {
                    RecordKind::Tuple => {}
                    RecordKind::Struct(it) if a.kind.is(&b.kind) && it.derives("PartialEq") => {}
                    _ => return refuse("comparing this type is outside the numeric core"),
                }
                a.fields.into_iter().zip(b.fields).collect()
            }
            (Value::Seq(a), Value::Seq(b)) if a.kind == b.kind => {
                let len = a.is_array().then(|| self.len(&a));
                let Some(len @ ..=16) = len.and_then(Atom::as_usize) else {
                    return refuse("comparing long sequences is outside the numeric core");
                };
                self.each((0..len).map(Atom::usize), |this, at| {
                    Ok((this.element(&a, at)?, this.element(&b, at)?))
                })?
            }
            (a @ (Value::Scalar(_) | Value::Slot(_)), b @ (Value::Scalar(_) | Value::Slot(_))) => {
                let (a, b) = (self.scalar(a)?, self.scalar(b)?);
                return self.scalar_operation(Op::Compare(Comparison::Eq), a, b);
            }
            _ => return refuse("comparing this type is outside the numeric core"),
        };
        pairs.into_iter().try_fold(Atom::TRUE, |all, (a, b)| {
            let equal = self.equal(a, b)?;
            Ok(self.out().op(Op::And, &[all, equal]))
        })
    }
}
