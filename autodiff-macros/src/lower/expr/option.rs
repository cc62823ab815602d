//! `Option`: whether it is `Some`, and a payload that may be read only if it is.

use super::string_literal;
use crate::builtins::Property;
use crate::ir::{Atom, Stmt, Ty};
use crate::lower::calls::{Arg, Call};
use crate::lower::memory::Value;
use crate::lower::types::Shape;
use crate::lower::{Lower, Lowered, Lowerer, Modelled, refuse, unknown_type};

impl Lowerer {
    /// An option that no code so far has given a payload is known to be `None`.
    pub fn option(&mut self, value: Value) -> Lowered<(Atom, Value)> {
        match self.peeled(value) {
            Value::Record(it) if it.kind.is_option() => {
                if self.is_unset(&it.fields[1]) {
                    return Ok((Atom::FALSE, Value::Never));
                }
                Ok((self.scalar(it.fields[0].clone())?, it.fields[1].clone()))
            }
            _ => unknown_type(),
        }
    }

    /// As [`Lowerer::when`], but code that cannot run is not read: it may use a missing payload.
    pub fn when_possible(&mut self, condition: Atom, then: impl Lower<()>) -> Lowered<()> {
        match condition {
            Atom::FALSE => Ok(()),
            _ => self.when(condition, then),
        }
    }

    /// As [`Lowerer::branch`], likewise.
    pub fn branch_possibly(
        &mut self,
        condition: Atom,
        hint: &Shape,
        then: impl Lower<Value>,
        otherwise: impl Lower<Value>,
    ) -> Lowered<Value> {
        match condition {
            Atom::FALSE => otherwise(self),
            _ => self.branch(condition, hint, then, otherwise),
        }
    }

    /// `then` and `then_some`.
    pub fn optional(&mut self, condition: Value, name: &str, call: &Call) -> Lowered<Value> {
        let (condition, hint) = (self.scalar_of(condition, Ty::Bool)?, call.hint.field(1));
        let is_lazy = name == "then";
        let given = self.arg(&call.args[0], if is_lazy { &Shape::Unknown } else { hint })?;
        let some = |this: &mut Self| match is_lazy {
            true => this.apply(&given, Vec::new(), hint).and_then(present),
            false => present(given),
        };
        self.branch(condition, call.hint, some, |_| Ok(Value::none()))
    }

    pub fn option_method(&mut self, option: &Value, name: &str, call: &Call) -> Modelled {
        if name.starts_with("ok_or") {
            return self.ok_or(option, name, call);
        }
        let ((is_some, payload), hint) = (self.option(option.clone())?, call.hint);
        if let "unwrap" | "expect" = name {
            let message = match call.args.first() {
                Some(Arg::Expr(given)) => string_literal(given),
                Some(Arg::Value(_)) => None,
                None => Some("called `Option::unwrap()` on a `None` value".into()),
            };
            let Some(message) = message else {
                return Ok(None);
            };
            self.push(Stmt::Require(is_some, message.into()));
            return self.read(payload).map(Some);
        }
        // The arguments may change the variable that the receiver was copied from.
        let is_place = Property::ChangesOption.holds_for(name) || name == "as_ref";
        let payload = match payload {
            _ if is_place => payload,
            Value::Slot(_) | Value::Late(_) => self.read(payload)?,
            _ if payload.is_writable() && !call.args.is_empty() => self.read(payload)?,
            _ => payload,
        };
        let args = self.args(&call.args, &Shape::Unknown)?;
        let payload = &payload;
        let take = |this: &mut Self| this.read(payload.clone());
        let call =
            |this: &mut Self, f: &Value, hint: &Shape| this.apply(f, vec![payload.clone()], hint);
        let some = |this: &mut Self| match (name, &args[..]) {
            ("unwrap_or" | "unwrap_or_else" | "unwrap_or_default", _) => take(this),
            ("or" | "or_else", _) => take(this).map(Value::some),
            ("map_or" | "map_or_else" | "and_then", [.., f]) => call(this, f, hint),
            ("is_some_and" | "is_none_or", [f]) => call(this, f, &Shape::BOOL),
            ("map", [f]) => call(this, f, hint.field(1)).and_then(present),
            ("filter", [f]) => {
                let holds = this.satisfies(f, payload.clone().shared())?;
                Ok(Value::option(holds, take(this)?))
            }
            _ => match this.settled(payload.clone()) {
                Value::Ref { to, .. } => this.cloned(*to).map(Value::some),
                other => this.cloned(other).map(Value::some),
            },
        };
        let none = match (name, &args[..]) {
            ("is_some", []) => return Ok(Some(Value::Scalar(is_some))),
            ("is_none", []) => return Ok(Some(Value::Scalar(self.out().not(is_some)))),
            ("as_ref" | "as_mut", []) if payload.is_never() => return Ok(Some(Value::none())),
            ("as_ref" | "as_mut", []) => {
                let borrowed = Value::reference(name == "as_mut", payload.clone());
                return Ok(Some(Value::option(is_some, borrowed)));
            }
            ("take", []) | ("replace", [_]) => {
                let old = self.read(option.clone())?;
                let new = args.first().cloned().map_or(Value::none(), Value::some);
                self.assign(option, new)?;
                return Ok(Some(old));
            }
            ("unwrap_or_else" | "or_else" | "map_or_else", [f, ..]) => {
                let none = |this: &mut Self| this.apply(f, Vec::new(), hint);
                return self.branch_possibly(is_some, hint, some, none).map(Some);
            }
            ("unwrap_or" | "or" | "map_or", [default, ..]) => default.clone(),
            ("unwrap_or_default", []) if payload.is_never() => match hint {
                Shape::Unknown | Shape::Discarded => return Ok(None),
                _ => self.default_value(hint)?,
            },
            ("unwrap_or_default", []) => self.default_value(&self.shape_of(payload))?,
            ("is_some_and" | "is_none_or", [_]) => Value::Scalar(Atom::bool(name == "is_none_or")),
            ("map" | "and_then" | "filter", [_]) | ("copied" | "cloned", []) => Value::none(),
            _ => return Ok(None),
        };
        self.branch_possibly(is_some, hint, some, |_| Ok(none))
            .map(Some)
    }
}

pub fn present(payload: Value) -> Lowered<Value> {
    match payload {
        Value::Foreign(_) => refuse("an `Option` of this type is outside the numeric core"),
        _ => Ok(Value::some(payload)),
    }
}
