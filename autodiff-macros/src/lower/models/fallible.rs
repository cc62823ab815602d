//! The methods of `Option`, `Result` and `Ordering`, and the `?` operator.

use crate::ir::{Atom, Role, Stmt, Ty};
use crate::lower::calls::{Arg, Call};
use crate::lower::env::{Jump, Target};
use crate::lower::expr::string_literal;
use crate::lower::memory::{Record, Value};
use crate::lower::opaque::Code;
use crate::lower::types::{Enum, Origin, RecordKind, Shape};
use crate::lower::{Lowered, Lowerer, Modelled, ensure, refuse, required, unknown_type};
use crate::names::source_mentions;
use crate::syntax::mentions;
use quote::quote;
use syn::Expr;

/// The arms of a `match` on the receiver, whose arguments are `a` and `b`.
fn arms(origin: &Origin, name: &str) -> Option<&'static str> {
    use Origin::{Option, Ordering, Result};
    Some(match (origin, name) {
        (Option, "unwrap_or") => "Some(x) => x, None => a",
        (Option, "unwrap_or_else") => "Some(x) => x, None => a()",
        (Option, "unwrap_or_default") => "Some(x) => x, None => Default::default()",
        (Option, "map") => "Some(x) => Some(a(x)), None => None",
        (Option, "map_or") => "Some(x) => b(x), None => a",
        (Option, "map_or_else") => "Some(x) => b(x), None => a()",
        (Option, "and") => "Some(_) => a, None => None",
        (Option, "and_then") => "Some(x) => a(x), None => None",
        (Option, "or") => "Some(x) => Some(x), None => a",
        (Option, "or_else") => "Some(x) => Some(x), None => a()",
        (Option, "filter") => "Some(x) => if a(&x) { Some(x) } else { None }, None => None",
        (Option, "inspect") => "Some(x) => { a(&x); Some(x) } None => None",
        (Option, "is_some_and") => "Some(x) => a(x), None => false",
        (Option, "is_none_or") => "Some(x) => a(x), None => true",
        (Option, "ok_or") => "Some(x) => Ok(x), None => Err(a)",
        (Option, "ok_or_else") => "Some(x) => Ok(x), None => Err(a())",
        (Option, "zip") => {
            "Some(x) => match a { Some(y) => Some((x, y)), None => None }, None => None"
        }
        (Option, "flatten") => "Some(x) => x, None => None",
        (Option, "copied") => "Some(x) => Some(*x), None => None",
        (Option, "cloned") => "Some(x) => Some(x.clone()), None => None",
        (Option, "as_deref") => "Some(x) => Some(x.deref()), None => None",
        (Option, "as_deref_mut") => "Some(x) => Some(x.deref_mut()), None => None",
        (Option, "transpose") => {
            "Some(Ok(x)) => Ok(Some(x)), Some(Err(e)) => Err(e), None => Ok(None)"
        }
        (Result, "unwrap_or") => "Ok(x) => x, Err(_) => a",
        (Result, "unwrap_or_else") => "Ok(x) => x, Err(e) => a(e)",
        (Result, "unwrap_or_default") => "Ok(x) => x, Err(_) => Default::default()",
        (Result, "map") => "Ok(x) => Ok(a(x)), Err(e) => Err(e)",
        (Result, "map_err") => "Ok(x) => Ok(x), Err(e) => Err(a(e))",
        (Result, "map_or") => "Ok(x) => b(x), Err(_) => a",
        (Result, "map_or_else") => "Ok(x) => b(x), Err(e) => a(e)",
        (Result, "and") => "Ok(_) => a, Err(e) => Err(e)",
        (Result, "and_then") => "Ok(x) => a(x), Err(e) => Err(e)",
        (Result, "or") => "Ok(x) => Ok(x), Err(_) => a",
        (Result, "or_else") => "Ok(x) => Ok(x), Err(e) => a(e)",
        (Result, "ok") => "Ok(x) => Some(x), Err(_) => None",
        (Result, "err") => "Ok(_) => None, Err(e) => Some(e)",
        (Result, "is_ok_and") => "Ok(x) => a(x), Err(_) => false",
        (Result, "is_err_and") => "Ok(_) => false, Err(e) => a(e)",
        (Result, "inspect_err") => "Ok(x) => Ok(x), Err(e) => { a(&e); Err(e) }",
        (Result, "copied") => "Ok(x) => Ok(*x), Err(e) => Err(e)",
        (Ordering, "then") => "std::cmp::Ordering::Equal => a, x => x",
        (Ordering, "then_with") => "std::cmp::Ordering::Equal => a(), x => x",
        _ => return None,
    })
}

impl Lowerer {
    /// Whether an `Option` or a `Result` has succeeded, and the payload that may be read only if it has.
    pub fn option(&mut self, value: Value) -> Lowered<(Atom, Value)> {
        match self.peeled(value) {
            Value::Record(it) if it.kind.is_fallible() => {
                Ok((self.is_variant(&it, Enum::SUCCESS)?, it.fields[1].clone()))
            }
            _ => unknown_type(),
        }
    }

    /// `then` and `then_some`.
    pub fn optional(&mut self, condition: Value, name: &str, call: &Call) -> Lowered<Value> {
        let (condition, hint) = (self.scalar_of(condition, Ty::Bool)?, call.hint.field(1));
        let (hint, text) = match name {
            "then" => (&Shape::Unknown, "if this { Some(a()) } else { None }"),
            _ => (hint, "if this { Some(a) } else { None }"),
        };
        let given = self.arg(&call.args[0], hint)?;
        self.in_rust(text, Value::Scalar(condition), &[given], call.hint)
    }

    pub fn enum_method(&mut self, record: &Record, name: &str, call: &Call) -> Modelled {
        let Some(it) = record.kind.as_enum().filter(|it| it.nominal().is_none()) else {
            return Ok(None);
        };
        let (whole, shape) = (
            Value::Record(record.clone()),
            self.shape_of(&Value::Record(record.clone())),
        );
        if let Some(arms) = arms(&it.origin, name) {
            // The arguments may change the variable that the receiver was copied from.
            let this = match name {
                "as_deref" | "as_deref_mut" => Value::reference(name != "as_deref", whole),
                _ => self.read(whole)?,
            };
            let first = match name {
                "unwrap_or" => shape.field(1).unless_unknown(call.hint),
                "map_or" | "and" | "or" => call.hint,
                "ok_or" => call.hint.field(2),
                _ => &Shape::Unknown,
            };
            let hints = [first, &Shape::Unknown].map(|it| {
                if matches!(it, Shape::Discarded) {
                    &Shape::Unknown
                } else {
                    it
                }
            });
            let args = self.each(call.args.iter().zip(hints), |this, it| this.arg(it.0, it.1))?;
            let hint = match name.starts_with("unwrap") {
                true => shape.field(1).unless_unknown(call.hint),
                false => call.hint,
            };
            return self
                .in_rust(&format!("match this {{ {arms} }}"), this, &args, hint)
                .map(Some);
        }
        if let Origin::Ordering = it.origin {
            return self.ordering_method(record, name);
        }
        let hint = match name {
            "replace" | "insert" | "get_or_insert" => shape.field(1),
            "expect" => return self.unwrapped(record, call.args.first()).map(Some),
            _ => &Shape::Unknown,
        };
        let args = self.args(&call.args, hint)?;
        let text = match (name, &args[..]) {
            ("unwrap", []) => return self.unwrapped(record, None).map(Some),
            ("is_some" | "is_ok", []) => return Ok(Some(Value::Scalar(self.option(whole)?.0))),
            ("is_none" | "is_err", []) => {
                let has_succeeded = self.option(whole)?.0;
                return Ok(Some(Value::Scalar(self.out().not(has_succeeded))));
            }
            ("as_ref" | "as_mut", []) => {
                let mut fields = vec![self.read(record.fields[0].clone())?];
                for payload in &record.fields[1..] {
                    let is_unset = self.is_unset(payload);
                    fields.push(if is_unset {
                        Value::Never
                    } else {
                        Value::reference(name == "as_mut", payload.clone())
                    });
                }
                let open = if record.kind.is_option() {
                    Shape::option(Shape::Unknown)
                } else {
                    Shape::result(Shape::Unknown, Shape::Unknown)
                };
                return Ok(Some(Value::of_shape(&open, fields)));
            }
            ("iter" | "iter_mut", []) => {
                return Ok(Some(Value::Iter(
                    self.iterator_over(Value::reference(name != "iter", whole))?,
                )));
            }
            ("take", []) => "std::mem::replace(this, None)",
            ("replace", [_]) => "std::mem::replace(this, Some(a))",
            ("insert", [_]) => "*this = Some(a); this.as_mut().unwrap()",
            ("get_or_insert", [_]) => {
                "if this.is_none() { *this = Some(a); } this.as_mut().unwrap()"
            }
            ("get_or_insert_with", [_]) => {
                "if this.is_none() { *this = Some(a()); } this.as_mut().unwrap()"
            }
            _ => return Ok(None),
        };
        self.in_rust(text, Value::reference(true, whole), &args, &Shape::Unknown)
            .map(Some)
    }

    fn unwrapped(&mut self, record: &Record, message: Option<&Arg>) -> Lowered<Value> {
        let has_succeeded = self.is_variant(record, Enum::SUCCESS)?;
        let text = match message {
            None if record.kind.is_option() => {
                Some("called `Option::unwrap()` on a `None` value".into())
            }
            None => Some("called `Result::unwrap()` on an `Err` value".into()),
            Some(Arg::Expr(given)) => string_literal(given),
            Some(Arg::Value(_)) => None,
        };
        let text = required(text, "the message of this `expect` is not a literal")?;
        if !record.kind.is_option() && self.is_variant(record, 0)? != Atom::FALSE {
            let error = record.fields[2].clone();
            let show = |this: &mut Self| {
                let error = this.diverging(|this| this.built(error, Role::Sink))?;
                this.run(
                    error.map(|error| quote!(::core::panic!("{}: {:?}", #text, #error);)),
                    Role::Sink,
                );
                Ok(())
            };
            // An error that cannot be built here is left out of the message.
            if self.unless(has_succeeded, show).is_ok() {
                return self.read(record.fields[1].clone());
            }
        }
        self.push(Stmt::Require(has_succeeded, text.into()));
        self.read(record.fields[1].clone())
    }

    pub fn question_mark(&mut self, expr: &Expr, hint: &Shape) -> Lowered<Value> {
        let target = self.target(Jump::Return, None)?;
        let payload = if matches!(hint, Shape::Discarded) {
            Shape::Unknown
        } else {
            hint.clone()
        };
        let expected = match target.home.shape.borrow().kind() {
            Some(kind) if kind.is_option() => Shape::option(payload),
            Some(_) => Shape::result(payload, Shape::Unknown),
            None => Shape::Unknown,
        };
        let value = self.operand(expr, &expected)?;
        self.tried(value, &target, true)
    }

    /// The payload of a success. A failure leaves for the target, with its error converted if `converts`.
    pub fn tried(&mut self, value: Value, target: &Target, converts: bool) -> Lowered<Value> {
        let result = target.home.shape.borrow().clone();
        let record = match self.settled(value) {
            Value::Record(it) if it.kind.is_fallible() => it,
            foreign @ Value::Foreign(_) => return self.tried_by_rustc(foreign, target, &result),
            Value::Never => return Ok(Value::Never),
            _ => return unknown_type(),
        };
        let has_failed = self.is_variant(&record, 0)?;
        self.when_possible(has_failed, |this| {
            let failure = match record.fields.get(2).cloned() {
                None => Value::none(),
                Some(error) if converts => {
                    let error = this.read(error)?;
                    Value::error(this.converted_error(error, result.field(2))?)
                }
                Some(error) => Value::error(this.read(error)?),
            };
            this.leave(target, failure).map(drop)
        })?;
        self.read(record.fields[1].clone())
    }

    fn tried_by_rustc(&mut self, value: Value, target: &Target, result: &Shape) -> Lowered<Value> {
        let kind = required(
            result.kind().filter(|it| it.is_fallible()),
            "the type that this `?` returns is not written",
        )?;
        let (name, code) = (self.fresh_name("outcome"), self.built(value, Role::Opaque)?);
        // Both branches take it from here, and rustc cannot tell that only one will.
        let as_result = kind.is_option().then(|| quote!(.ok_or(())));
        self.run(
            code.map(
                |code| quote!(let mut #name = ::core::option::Option::Some((#code) #as_result);),
            ),
            Role::Opaque,
        );
        let has_failed = self.evaluate(
            Code::plain(quote!(#name.as_ref().unwrap().is_err())),
            Ty::Bool,
        );
        self.when(has_failed, |this| {
            if kind.is_option() {
                return this.leave(target, Value::none());
            }
            let error = this.kept(Code::plain(quote!(#name.take().unwrap().err().unwrap())));
            let error = this.converted_error(error, result.field(2))?;
            this.leave(target, Value::error(error))
        })?;
        Ok(self.kept(Code::plain(quote!(#name.take().unwrap().ok().unwrap()))))
    }

    fn converted_error(&mut self, error: Value, to: &Shape) -> Lowered<Value> {
        let is_ours = !self.is_outside(&error);
        if is_ours && !matches!(to, Shape::Foreign(_)) {
            return match to.is_unknown() || self.fits(&self.shape_of(&error), to) {
                true => Ok(error),
                false => self.converted(error, to),
            };
        }
        let ty = self.plain_form(to)?;
        // Only a downcast could get a number back out of a `dyn Error`.
        let is_sealed = mentions(&ty, |it| it == "dyn" || it == "anyhow")
            && !["downcast", "downcast_ref", "downcast_mut"]
                .into_iter()
                .any(source_mentions);
        let role = if is_sealed { Role::Sink } else { Role::Opaque };
        let code = self
            .built(error, role)?
            .map(|error| quote!(<#ty as ::core::convert::From<_>>::from(#error)));
        let converted = self.kept_as(code, role);
        let converted = self.conform(converted, to)?;
        ensure(
            !matches!(&converted, Value::Foreign(it) if it.ty.is_none()),
            "the type of this error is outside the numeric core",
        )?;
        Ok(converted)
    }

    /// The methods of an unmarked `Option` that may be given an active default.
    pub fn foreign_option_method(&mut self, receiver: Value, name: &str, call: &Call) -> Modelled {
        let text = match (name, &call.args[..]) {
            ("unwrap_or", [_]) => "match this { Some(x) => x, None => a }",
            ("map_or", [_, _]) => "match this { Some(x) => b(x), None => a }",
            _ => return Ok(None),
        };
        if !self.uses_models() {
            return Ok(None);
        }
        // It may be a `Result` too.
        let receiver = self.peeled(receiver);
        let code = self.built(receiver, Role::Opaque)?;
        let this = self.kept(code.map(|it| quote!(::core::iter::Iterator::next(&mut ::core::iter::IntoIterator::into_iter(#it)))));
        let args = self.args(&call.args, &Shape::Unknown)?;
        match self.shape_of(&args[0]) {
            shape @ Shape::Scalar(_) => self.in_rust(text, this, &args, &shape).map(Some),
            _ => refuse("the type of this receiver is outside the numeric core"),
        }
    }
}

impl Value {
    fn error(error: Value) -> Value {
        let shape = Shape::result(Shape::Unknown, Shape::Unknown);
        Value::of_shape(
            &shape,
            vec![Value::Scalar(Atom::FALSE), Value::Never, error],
        )
    }

    /// `Some` or `Ok`, whichever the kind has.
    pub fn success(kind: &RecordKind, payload: Value) -> Value {
        match kind.is_option() {
            true => Value::some(payload),
            false => {
                let shape = Shape::result(Shape::Unknown, Shape::Unknown);
                Value::of_shape(
                    &shape,
                    vec![Value::Scalar(Atom::TRUE), payload, Value::Never],
                )
            }
        }
    }
}
