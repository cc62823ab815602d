//! The traits of `num_traits` and `nalgebra` on primitive numbers, through which generic code makes its constants.

use crate::ir::{Atom, Comparison, Expr, Op, Ty};
use crate::lower::calls::Call;
use crate::lower::memory::Value;
use crate::lower::types::{Class, Shape};
use crate::lower::{Lowered, Lowerer, Modelled};
use crate::names::Target;
use crate::syntax::word_set;
use quote::quote;
use syn::ExprPath;

pub fn is_numeric_trait(path: &[String]) -> bool {
    path.len() > 1 && word_set!("nalgebra ndarray num num_traits simba").contains(&path[0])
}

impl Lowerer {
    /// Whether one of these traits is a bound here, or is imported.
    fn sees_numeric_traits(&self) -> bool {
        let context = &self.frame.context;
        let is_one = |it: &Target| matches!(it, Target::Outside(path) if is_numeric_trait(path));
        context.is_model()
            || context
                .parameters()
                .any(|it| context.traits_of(it.0).iter().any(is_one))
            || context
                .scope
                .imports()
                .iter()
                .any(|it| is_one(&it.1.target))
    }

    /// Whether `T::from` is `NumCast`'s, which gives an `Option`.
    fn is_num_cast(&self, path: &ExprPath) -> bool {
        let casts = |name: &String| {
            word_set!("Float FloatCore NdFloat NumCast PrimInt Real").contains(name)
        };
        let (names, context) = (crate::syntax::names(&path.path), &self.frame.context);
        match (&path.qself, &names[..]) {
            (Some(qself), [.., owner, _]) if qself.position > 0 => owner == "NumCast",
            (None, [parameter, _]) => (context.traits_of(parameter).iter())
                .any(|it| matches!(it, Target::Outside(path) if is_numeric_trait(path) && path.last().is_some_and(casts))),
            _ => false,
        }
    }

    /// `T::name(..)`, where `T` is this number type.
    pub fn numeric_function(
        &mut self,
        path: &ExprPath,
        ty: Ty,
        name: &str,
        call: &Call,
    ) -> Modelled {
        if !self.sees_numeric_traits() {
            return Ok(None);
        }
        let is_float = self.types.is_float(ty);
        let constant = match (name, &call.args[..]) {
            ("zero" | "one", []) => {
                let digit = i128::from(name == "one");
                return Ok(match self.types.resolve(ty) {
                    _ if is_float => Some(self.digit(ty, digit)),
                    ty @ Ty::Int(_) => Some(Value::Scalar(Atom::Const(ty, digit))),
                    _ => None,
                });
            }
            ("from", [value]) if is_float && self.is_num_cast(path) => {
                let value = self.arg(value, &Shape::Unknown)?;
                return self.as_float(value, ty).map(|it| Some(Value::some(it)));
            }
            (_, [value]) if is_float && source_type(name).is_some() => {
                let source = Shape::Scalar(source_type(name).unwrap_or(ty));
                let value = self
                    .arg(value, &source)
                    .and_then(|it| self.conform(it, &source))?;
                return self.as_float(value, ty).map(|it| Some(Value::some(it)));
            }
            ("epsilon" | "default_epsilon", []) => "EPSILON",
            ("infinity", []) => "INFINITY",
            ("neg_infinity", []) => "NEG_INFINITY",
            ("nan", []) => "NAN",
            ("max_value", []) => "MAX",
            ("min_value", []) => "MIN",
            ("min_positive_value", []) => "MIN_POSITIVE",
            ("pi", []) => "PI",
            ("two_pi", []) => "TAU",
            (_, []) if crate::syntax::is_upper_case(name) || name == "E" => name,
            _ => return Ok(None),
        };
        // A literal's type may still be open, and these constants differ by type.
        let ty @ Ty::Float(_) = self.types.resolve(ty) else {
            return Ok(None);
        };
        let is_associated =
            word_set!("EPSILON INFINITY MAX MIN MIN_POSITIVE NAN NEG_INFINITY").contains(constant);
        Ok(Some(self.builtin_constant(
            ty,
            if is_associated {
                quote!()
            } else {
                quote!(::consts)
            },
            constant,
        )))
    }

    /// `NumCast::from(..)`, `Zero::zero()` and `One::one()`, where a float is expected.
    pub fn number_from_trait(&mut self, owner: &str, name: &str, call: &Call) -> Modelled {
        let expected = if name == "from" {
            call.hint.field(1)
        } else {
            call.hint
        };
        let ty = match *expected {
            Shape::Scalar(ty) if self.types.is_float(ty) => ty,
            // Later uses tell its type, as they do a literal's. rustc would not see those.
            Shape::Unknown if owner == "NumCast" && self.frame.context.has_bounds() => {
                self.types.fresh(Class::Float)
            }
            _ => return Ok(None),
        };
        match (owner, name, &call.args[..]) {
            ("NumCast", "from", [value]) => {
                let value = self.arg(value, &Shape::Unknown)?;
                self.as_float(value, ty).map(|it| Some(Value::some(it)))
            }
            ("Zero", "zero", []) => Ok(Some(self.digit(ty, 0))),
            ("One", "one", []) => Ok(Some(self.digit(ty, 1))),
            _ => Ok(None),
        }
    }

    fn digit(&mut self, float: Ty, digit: i128) -> Value {
        Value::Scalar(self.out().bind(float, Expr::Literal(format!("{digit}.0"))))
    }

    fn as_float(&mut self, value: Value, ty: Ty) -> Lowered<Value> {
        let atom = self.scalar(value)?;
        Ok(Value::Scalar(self.out().typed(ty, Op::Cast, &[atom])))
    }

    pub fn numeric_method(&mut self, receiver: &Value, name: &str) -> Modelled {
        if !word_set!("is_zero to_f32 to_f64").contains(name) || !self.sees_numeric_traits() {
            return Ok(None);
        }
        let atom = self.scalar(receiver.clone())?;
        match name.strip_prefix("to_").and_then(Ty::named) {
            Some(ty) => self
                .as_float(Value::Scalar(atom), ty)
                .map(|it| Some(Value::some(it))),
            None => {
                let zero = self.default_scalar(self.ty(atom));
                Ok(Some(Value::Scalar(self.out().compare(
                    Comparison::Eq,
                    atom,
                    zero,
                ))))
            }
        }
    }
}

/// The type that `FromPrimitive`'s function of this name takes.
fn source_type(name: &str) -> Option<Ty> {
    name.strip_prefix("from_").and_then(Ty::named)
}
