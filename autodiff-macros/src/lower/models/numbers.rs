//! The standard library's methods of numbers.

use crate::builtins::Property;
use crate::ir::{Atom, Behaviour, Comparison, Op, Primitive, Ty};
use crate::lower::calls::Call;
use crate::lower::memory::value::Value;
use crate::lower::types::infer::Class;
use crate::lower::types::shape::Shape;
use crate::lower::{Lowered, Lowerer};

impl Lowerer {
    /// Whether the standard library has this method for this type. If not, a trait of the user's has.
    pub fn has_method(&self, ty: Ty, name: &str) -> bool {
        let is_of_integers = ["cmp", "is_multiple_of"].contains(&name)
            || Primitive::named(name).is_some_and(|it| it.behaviour == Behaviour::Integer);
        match self.types.class(ty) {
            Some(Class::Float) => !is_of_integers,
            Some(Class::Any) => true,
            _ => is_of_integers || Property::OfAllNumbers.holds_for(name),
        }
    }

    pub fn number_method(
        &mut self,
        receiver: &Value,
        name: &str,
        call: &Call,
    ) -> Lowered<Option<Value>> {
        let primitive = Primitive::named(name).filter(|it| it.arity == call.args.len() + 1);
        if primitive.is_none() && !matches!((name, call.args.len()), ("clamp", 2) | ("sin_cos", 0))
        {
            return Ok(None);
        }
        let mut args = vec![self.scalar(receiver.clone())?];
        let own = self.ty(args[0]);
        if !self.has_method(own, name) {
            return Ok(None);
        }
        let ty = match name {
            "powi" => Ty::I32,
            "pow" => Ty::U32,
            _ => own,
        };
        for arg in &call.args {
            let value = self.arg(
                arg,
                &if receiver.is_foreign() {
                    Shape::Unknown
                } else {
                    Shape::Scalar(ty)
                },
            )?;
            if receiver.is_foreign() && (value.is_foreign() || ty != own) {
                return Ok(None);
            }
            args.push(self.scalar_of(value, ty)?);
        }
        // The arguments may have told the type of a foreign receiver.
        if !self.has_method(own, name) {
            return Ok(None);
        }
        let args: Vec<Atom> = args.into_iter().map(|it| self.refreshed(it)).collect();
        let apply = |this: &mut Self, it: &'static Primitive| {
            let ty = if it.behaviour == Behaviour::Test {
                Ty::Bool
            } else {
                own
            };
            Value::Scalar(this.out().typed(ty, Op::Method(it), &args))
        };
        Ok(Some(match (primitive, &args[..]) {
            (Some(primitive), _) => apply(self, primitive),
            (None, &[value, low, high]) => {
                self.require(
                    Comparison::Le,
                    low,
                    high,
                    "`clamp` has min > max, or a NaN bound",
                );
                let mut out = self.out();
                let (under, over) = (
                    out.compare(Comparison::Lt, value, low),
                    out.compare(Comparison::Gt, value, high),
                );
                let capped = out.select(over, high, value);
                Value::Scalar(out.select(under, low, capped))
            }
            _ => Value::tuple(
                ["sin", "cos"]
                    .into_iter()
                    .filter_map(Primitive::named)
                    .map(|it| apply(self, it))
                    .collect(),
            ),
        }))
    }
}
