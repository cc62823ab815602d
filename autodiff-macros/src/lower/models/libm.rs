//! The functions of `libm`, which have that crate's own values.

use crate::builtins::{self, Libm};
use crate::ir::{Op, Primitive, Ty};
use crate::lower::calls::Call;
use crate::lower::memory::Value;
use crate::lower::types::Shape;
use crate::lower::{Lowered, Lowerer, required};

impl Lowerer {
    pub fn call_libm(&mut self, function: &str, call: Call) -> Lowered<Value> {
        const OUTSIDE: &str = "this function of `libm` is outside the numeric core";
        let (function, float) = required(builtins::libm(function), OUTSIDE)?;
        let (ty, name) = match &function {
            Libm::Method(name, _) => (Ty::named(float), *name),
            Libm::InRuntime(name) => (Ty::named(float), name.as_str()),
        };
        let (ty, integer) = (required(ty, OUTSIDE)?, required(Ty::named("i32"), OUTSIDE)?);
        let mut operands = self.each(call.args.iter().enumerate(), |this, (at, arg)| {
            let is_integer = matches!((name, at), ("jn" | "yn", 0) | ("ldexp" | "scalbn", 1));
            let given = if is_integer { integer } else { ty };
            let operand = this.arg(arg, &Shape::Scalar(given))?;
            let operand = Value::Scalar(this.scalar_of(operand, given)?);
            match is_integer {
                true => this.in_rust(
                    &format!("this as {float}"),
                    operand,
                    &[],
                    &Shape::Scalar(ty),
                ),
                false => Ok(operand),
            }
        })?;
        let primitive = |this: &mut Self, name: &str| {
            let atoms = this.each(&operands, |this, it| this.scalar(it.clone()))?;
            let primitive = Primitive::of_libm(name).filter(|it| it.arity == atoms.len());
            Ok(Value::Scalar(
                this.out()
                    .op(Op::Method(required(primitive, OUTSIDE)?), &atoms),
            ))
        };
        match (&function, name) {
            (Libm::Method(_, arity), _) if *arity == operands.len() => {
                let receiver = operands.remove(0);
                self.in_rust(
                    &format!("this.{name}({})", ["a", "b"][..operands.len()].join(", ")),
                    receiver,
                    &operands,
                    call.hint,
                )
            }
            (_, "fmod") if operands.len() == 2 => {
                self.in_rust("this % a", operands[0].clone(), &operands[1..], call.hint)
            }
            (_, "sincos") => {
                let (sine, cosine) = (primitive(self, "sin")?, primitive(self, "cos")?);
                self.in_rust("(this, a)", sine, &[cosine], call.hint)
            }
            (_, "remquo") => {
                let (rest, quotient) =
                    (primitive(self, "remainder")?, primitive(self, "quotient")?);
                self.in_rust("(this, a as i32)", rest, &[quotient], call.hint)
            }
            (_, "jn") => primitive(self, "bessel_j"),
            (_, "yn") => primitive(self, "bessel_y"),
            (_, "ldexp" | "scalbn") => primitive(self, "scaled"),
            _ => primitive(self, name),
        }
    }
}
