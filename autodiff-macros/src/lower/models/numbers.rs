//! The standard library's methods of numbers.

use crate::builtins::Property;
use crate::ir::{Atom, Behaviour, Comparison, Op, Primitive, Ty};
use crate::lower::calls::Call;
use crate::lower::memory::Value;
use crate::lower::types::{Class, Shape};
use crate::lower::{Lowerer, Modelled};
use crate::syntax::word_set;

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

    /// `value` is the receiver without its references.
    pub fn scalar_method(
        &mut self,
        receiver: &Value,
        value: &Value,
        name: &str,
        call: &Call,
    ) -> Modelled {
        match (name, &call.args[..], self.shape_of(value)) {
            ("then" | "then_some", [_], Shape::Scalar(_)) => {
                self.optional(value.clone(), name, call).map(Some)
            }
            ("cmp" | "partial_cmp" | "total_cmp", [other], Shape::Scalar(ty))
                if self.has_method(ty, name) =>
            {
                let (own, other) = (self.read(value.clone())?, self.arg(other, &Shape::Unknown)?);
                self.compared(name, own, other).map(Some)
            }
            _ => {
                if !value.is_foreign()
                    && let Some(result) = self.numeric_method(value, name)?
                {
                    return Ok(Some(result));
                }
                // References to integers are `Ord` themselves, so one of them is the result.
                let gives_reference = word_set!("max min clamp").contains(name)
                    && self.is_integer(value)
                    && matches!(self.shape_of(receiver), Shape::Ref(false, _));
                let result = self.number_method(value, name, call)?;
                Ok(result.map(|it| if gives_reference { it.shared() } else { it }))
            }
        }
    }

    fn number_method(&mut self, receiver: &Value, name: &str, call: &Call) -> Modelled {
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
        let hint = if receiver.is_foreign() {
            Shape::Unknown
        } else {
            Shape::Scalar(ty)
        };
        for arg in &call.args {
            let value = self.arg(arg, &hint)?;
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
            let is_test = it.behaviour == Behaviour::Test;
            let ty = if is_test { Ty::Bool } else { own };
            Value::Scalar(this.out().typed(ty, Op::Method(it), &args))
        };
        Ok(Some(match (primitive, &args[..]) {
            (Some(primitive), _) => apply(self, primitive),
            (None, &[value, low, high]) => {
                let message = "`clamp` has min > max, or a NaN bound";
                self.require(Comparison::Le, low, high, message);
                let mut out = self.out();
                let under = out.compare(Comparison::Lt, value, low);
                let over = out.compare(Comparison::Gt, value, high);
                let capped = out.select(over, high, value);
                Value::Scalar(out.select(under, low, capped))
            }
            _ => {
                let parts = ["sin", "cos"].into_iter().filter_map(Primitive::named);
                Value::tuple(parts.map(|it| apply(self, it)).collect())
            }
        }))
    }
}
