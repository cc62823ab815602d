//! Method calls, and the standard library's functions on numbers and options.

use super::call::{Arg, Call, signature};
use super::expr::is_literal;
use super::infer::Class;
use super::shape::{Kind, RecordKind, Shape};
use super::value::Value;
use super::{Lowered, Lowerer, refuse, standard};
use crate::compile::ir::{Atom, Behaviour, Comparison, Op, Primitive, Role, Stmt, Ty};
use syn::{Expr, FnArg, ReceiverKind};

fn unknown<T>() -> Lowered<T> {
    refuse("this function is not marked code that can be seen from here")
}

impl Lowerer {
    pub(super) fn method_call(&mut self, it: &syn::ExprMethodCall, hint: &Shape) -> Lowered<Value> {
        let (name, context) = (it.method.to_string(), self.frame.context.clone());
        let given = it.turbofish.iter().flat_map(|it| &it.args);
        let generics = given.map(|it| self.argument(&context, it)).collect();
        let call = Call {
            args: it.args.iter().map(Arg::Expr).collect(),
            generics,
            hint,
        };
        let start = self.block.len();
        let receiver_hint = match name.as_str() {
            "unwrap" | "expect" => Shape::Record(
                RecordKind::Option,
                vec![Shape::Scalar(Ty::Bool), hint.clone()],
            ),
            _ => Shape::Unknown,
        };
        let mut receiver = self.expr(&it.receiver, &receiver_hint)?;
        if self.changes_receiver(&name, &receiver) {
            self.block.truncate(start);
            receiver = self.place(&it.receiver, true, &Shape::Unknown)?;
        }
        match self.peeled(receiver.clone()) {
            Value::Foreign(_) if super::iterator::SOURCES.contains(&name.as_str()) => {
                self.block.truncate(start);
                let source =
                    self.verbatim(&Expr::MethodCall(it.clone()), &Shape::Unknown, Role::Opaque)?;
                self.iterator_over(source).map(Value::Iter)
            }
            // It can only be a float if it takes one of ours in a float's method.
            Value::Foreign(_)
                if Primitive::named(&name).is_none() || it.args.iter().all(is_literal) =>
            {
                refuse("the type of this receiver is outside the numeric core")
            }
            Value::Iter(_)
                if !matches!(
                    super::expr::peel(&it.receiver),
                    Expr::MethodCall(_) | Expr::Call(_)
                ) && super::consume::PARTIAL.contains(&name.as_str()) =>
            {
                refuse("an iterator that is used in parts is outside the numeric core")
            }
            _ => self.method(receiver, &name, call),
        }
    }

    fn changes_receiver(&mut self, name: &str, receiver: &Value) -> bool {
        match self.peeled(receiver.clone()) {
            Value::Seq(_) => name.ends_with("_mut") || super::slices::CHANGING.contains(&name),
            Value::Record(it) if matches!(it.kind, RecordKind::Struct(_)) => {
                let candidates = self.candidates(name, &self.shape_of(&Value::Record(it)));
                candidates
                    .iter()
                    .any(|it| receiver_borrow(&it.0) == Some(true))
            }
            _ => false,
        }
    }

    pub(super) fn method(&mut self, receiver: Value, name: &str, call: Call) -> Lowered<Value> {
        let value = self.peeled(receiver.clone());
        let builtin = match &value {
            Value::Scalar(_) | Value::Slot(_) | Value::Foreign(_) => {
                self.number_method(&value, name, &call)?
            }
            Value::Seq(seq) => self.slice_method(&receiver, seq, name, &call)?,
            Value::Iter(iter) => self.iterator_method(iter, name, &call)?,
            Value::Record(record) => match record.kind {
                RecordKind::Option => self.option_method(&value, name, &call)?,
                RecordKind::Range { .. }
                    if name != "clone"
                        && !super::consume::PARTIAL[..2].contains(&name)
                        && !value.is_writable() =>
                {
                    let iter = self.iterator_over(value.clone())?;
                    self.iterator_method(&iter, name, &call)?
                }
                _ => None,
            },
            _ => None,
        };
        match builtin {
            Some(result) => Ok(result),
            None if value.is_foreign() => unknown(),
            None => self.own_method(receiver, value, name, call),
        }
    }

    fn own_method(
        &mut self,
        receiver: Value,
        value: Value,
        name: &str,
        mut call: Call,
    ) -> Lowered<Value> {
        let shape = self.shape_of(&value);
        if matches!(shape, Shape::Unknown) {
            return refuse(&format!("`{name}` is outside the numeric core"));
        }
        let is_borrowed = matches!(self.settled(receiver), Value::Ref { .. });
        let mut owners = vec![shape.clone(), Shape::Ref(false, shape.clone().into())];
        owners.extend(
            matches!(shape, Shape::Seq(..))
                .then(|| Shape::Seq(Kind::Slice, shape.element().clone().into())),
        );
        let found: Vec<_> = owners
            .iter()
            .map(|owner| self.candidates(name, owner))
            .collect();
        let mut found = found.into_iter().enumerate().filter(|it| !it.1.is_empty());
        let Some((position, candidates)) = found.next() else {
            return match name {
                "clone" | "to_owned" => self.cloned(value),
                "into" => self.converted(value, call.hint),
                _ => refuse(&format!(
                    "`{name}` is not in the numeric core, nor marked code that can be seen from here"
                )),
            };
        };
        let borrow = receiver_borrow(&candidates[0].0);
        if candidates.iter().any(|it| receiver_borrow(&it.0) != borrow)
            || is_borrowed && position == 0 && found.next().is_some_and(|it| it.0 == 1)
        {
            return refuse("this method is ambiguous");
        }
        let this = if position == 1 {
            Value::reference(false, value)
        } else {
            value
        };
        call.args.insert(
            0,
            Arg::Value(borrow.map_or(this.clone(), |mutable| Value::reference(mutable, this))),
        );
        self.call_member(candidates, call)
    }

    pub(super) fn cloned(&mut self, value: Value) -> Lowered<Value> {
        self.ensure_plain_clone(&self.shape_of(&value))?;
        self.read(value)
    }

    /// Refuses unless cloning a value of this shape only copies it.
    pub(super) fn ensure_plain_clone(&mut self, shape: &Shape) -> Lowered<()> {
        match shape {
            Shape::Scalar(_) | Shape::Ref(..) => Ok(()),
            Shape::Seq(_, element) if matches!(**element, Shape::Unknown) => Ok(()),
            Shape::Seq(_, element) => self.ensure_plain_clone(element),
            Shape::Record(RecordKind::Struct(it), _) if !it.derives("Clone") => {
                refuse("a hand-written `Clone` is outside the numeric core here")
            }
            Shape::Record(_, fields) => {
                fields.iter().try_for_each(|it| self.ensure_plain_clone(it))
            }
            _ => refuse("cloning this type is outside the numeric core"),
        }
    }

    fn converted(&mut self, value: Value, to: &Shape) -> Lowered<Value> {
        match (to, &value) {
            (Shape::Scalar(ty), Value::Scalar(_) | Value::Slot(_)) => {
                let mut atom = self.scalar(value)?;
                if self.ty(atom) == Ty::Bool {
                    atom = self.out().typed(Ty::U32, Op::Cast, &[atom]);
                }
                Ok(Value::Scalar(self.out().typed(*ty, Op::Cast, &[atom])))
            }
            (Shape::Seq(Kind::Vec, _), Value::Seq(seq)) => {
                self.copied(seq, Kind::Vec).map(Value::Seq)
            }
            (Shape::Record(RecordKind::Struct(_), _), _) => {
                let candidates = self.candidates("from", to);
                self.call_member(candidates, Call::of(vec![value], to))
            }
            _ => refuse("this conversion is outside the numeric core"),
        }
    }

    fn number_method(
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

    fn option_method(&mut self, option: &Value, name: &str, call: &Call) -> Lowered<Option<Value>> {
        let (present, payload) = self.option(option.clone())?;
        let (hint, none) = (call.hint, |_: &mut Self| {
            Ok(Value::option(Atom::FALSE, Value::Never))
        });
        let take = |this: &mut Self| this.read(payload.clone());
        let transform =
            |this: &mut Self, f: &Value, hint: &Shape| this.apply(f, vec![payload.clone()], hint);
        let args = call
            .args
            .iter()
            .filter(|_| name != "expect")
            .map(|arg| self.arg(arg, &Shape::Unknown));
        let args: Vec<Value> = args.collect::<Lowered<_>>()?;
        Ok(Some(match (name, &args[..]) {
            ("is_some", []) => Value::Scalar(present),
            ("is_none", []) => Value::Scalar(self.out().not(present)),
            ("unwrap" | "expect", []) => {
                let message = match call.args.first() {
                    Some(Arg::Expr(Expr::Lit(syn::ExprLit {
                        lit: syn::Lit::Str(text),
                        ..
                    }))) => text.value(),
                    Some(_) => return Ok(None),
                    None => "called `Option::unwrap()` on a `None` value".into(),
                };
                self.push(Stmt::Require(present, message.into()));
                take(self)?
            }
            ("unwrap_or", [default]) => {
                self.branch(present, hint, take, |_| Ok(default.clone()))?
            }
            ("unwrap_or_else", [f]) => {
                self.branch(present, hint, take, |this| this.apply(f, Vec::new(), hint))?
            }
            ("map_or", [default, f]) => self.branch(
                present,
                hint,
                |this| transform(this, f, hint),
                |_| Ok(default.clone()),
            )?,
            ("and_then", [f]) => {
                self.branch(present, hint, |this| transform(this, f, hint), none)?
            }
            ("map", [f]) => {
                let some = |this: &mut Self| {
                    Ok(Value::option(
                        Atom::TRUE,
                        transform(this, f, hint.field(1))?,
                    ))
                };
                self.branch(present, hint, some, none)?
            }
            ("copied" | "cloned", []) => {
                let some = |this: &mut Self| {
                    let inner = this.peeled(payload.clone());
                    Ok(Value::option(Atom::TRUE, this.cloned(inner)?))
                };
                self.branch(present, hint, some, none)?
            }
            _ => return Ok(None),
        }))
    }

    /// `Type::name(..)`.
    pub(super) fn call_associated(
        &mut self,
        owner: &Shape,
        name: &str,
        mut call: Call,
    ) -> Lowered<Value> {
        let is_builtin = match owner {
            Shape::Scalar(_) => {
                Primitive::named(name).is_some() || ["from", "clamp", "default"].contains(&name)
            }
            _ => matches!(owner, Shape::Seq(..)),
        };
        let candidates = if is_builtin {
            Vec::new()
        } else {
            self.candidates(name, owner)
        };
        if !candidates.is_empty() {
            return self.call_member(candidates, call);
        }
        match (owner, name, &call.args[..]) {
            (_, "default", []) => self.default_value(owner),
            (Shape::Seq(Kind::Vec, element), "new" | "with_capacity", _) => {
                call.args
                    .iter()
                    .try_for_each(|arg| self.arg(arg, &Shape::Scalar(Ty::USIZE)).map(drop))?;
                let element = if matches!(**element, Shape::Unknown) {
                    call.hint.element()
                } else {
                    element
                };
                if matches!(element, Shape::Foreign(_)) {
                    return refuse("the elements of this vector are outside the numeric core");
                }
                Ok(Value::Seq(self.new_seq(Kind::Vec, None, element.clone())))
            }
            (_, "from", [arg]) => {
                let value = self.arg(arg, &Shape::Unknown)?;
                let value = self.peeled(value);
                self.converted(value, owner)
            }
            (Shape::Scalar(_), _, [_, ..]) => {
                let receiver = self.arg(&call.args.remove(0), owner)?;
                let receiver = self.conform(receiver, owner)?;
                self.method(receiver, name, call)
            }
            _ => unknown(),
        }
    }

    pub(super) fn default_value(&mut self, shape: &Shape) -> Lowered<Value> {
        match shape {
            Shape::Scalar(ty) => self.default_scalar(*ty).map(Value::Scalar),
            Shape::Seq(Kind::Vec, element) => Ok(Value::Seq(self.new_seq(
                Kind::Vec,
                None,
                (**element).clone(),
            ))),
            Shape::Seq(kind @ Kind::Array(len), element) => {
                self.tabulate(*kind, *len, element, |this, _| this.default_value(element))
            }
            Shape::Record(RecordKind::Option, _) => Ok(Value::option(Atom::FALSE, Value::Never)),
            Shape::Record(kind, fields) => {
                if let RecordKind::Struct(it) = kind {
                    let candidates = self.candidates("default", shape);
                    if !candidates.is_empty() || !it.derives("Default") {
                        return self.call_member(candidates, Call::of(Vec::new(), shape));
                    }
                    self.constructible(Some(shape.clone()), shape)?;
                }
                let fields = fields.iter().map(|field| self.default_value(field));
                Ok(Value::record(kind.clone(), fields.collect::<Lowered<_>>()?))
            }
            _ => refuse("the default of this type is outside the numeric core"),
        }
    }

    /// A free function of the standard library, or of our own prelude.
    pub(super) fn call_standard(&mut self, path: &[String], call: Call) -> Lowered<Value> {
        let (hint, last) = (call.hint, path[path.len() - 1].as_str());
        let is_detach = last == "detach" && (path.len() == 1 || path[0] == crate::runtime::name());
        let module = path.len().checked_sub(2).map_or("", |it| path[it].as_str());
        if standard(path).is_none() && !is_detach && module != "Default" {
            return unknown();
        }
        let arg_hint = if last == "Some" {
            hint.field(1)
        } else {
            &Shape::Unknown
        };
        let args = call.args.iter().map(|arg| self.arg(arg, arg_hint));
        let args: Vec<Value> = args.collect::<Lowered<_>>()?;
        match (module, last, &args[..]) {
            (_, "detach", [value]) if !value.is_foreign() => {
                let atom = self.scalar(value.clone())?;
                Ok(Value::Scalar(self.out().op(Op::Detach, &[atom])))
            }
            (_, "Some", [value]) if !value.is_foreign() => {
                Ok(Value::option(Atom::TRUE, value.clone()))
            }
            ("Default", "default", []) => self.default_value(hint),
            ("" | "mem", "drop", [value])
                if self.ensure_plain_clone(&self.shape_of(value)).is_ok() =>
            {
                Ok(Value::unit())
            }
            ("mem", "swap", [Value::Ref { to: a, .. }, Value::Ref { to: b, .. }]) => {
                self.swap(a, b)
            }
            ("mem", "replace" | "take", [Value::Ref { to, .. }, new @ ..]) => {
                let old = self.read((**to).clone())?;
                let new = new
                    .first()
                    .cloned()
                    .map_or_else(|| self.default_value(&self.shape_of(&old)), Ok)?;
                self.assign(to, new).map(|()| old)
            }
            ("cmp", "min" | "max", [a, b]) if self.is_integer(a) => {
                self.method(a.clone(), last, Call::of(vec![b.clone()], hint))
            }
            ("array", "from_fn", [f]) => {
                let len = match (hint, call.generics.get(1)) {
                    (_, Some(&Shape::Constant(len))) | (&Shape::Seq(Kind::Array(len), _), _) => len,
                    _ => self.open_length(),
                };
                self.tabulate(Kind::Array(len), len, hint.element(), |this, index| {
                    this.apply(f, vec![Value::Scalar(index)], hint.element())
                })
            }
            ("iter", _, _) => self.iterator_function(last, &args),
            _ => unknown(),
        }
    }

    pub(super) fn is_integer(&self, value: &Value) -> bool {
        matches!(self.shape_of(value), Shape::Scalar(ty) if self.types.class(ty) == Some(Class::Int))
    }
}

/// Whether the method takes `&mut self` or `&self`; absent if it takes `self` or is unknown.
fn receiver_borrow(member: &crate::compile::catalog::Member) -> Option<bool> {
    let Some(FnArg::Receiver(receiver)) = signature(&member.item.as_ref()?.0)?.inputs.first()
    else {
        return None;
    };
    match &receiver.kind {
        ReceiverKind::Reference(_, _, mutability) => Some(mutability.is_some()),
        ReceiverKind::Typed(_, ty) => {
            crate::model::types::reference(ty).map(|it| it.mutability.is_some())
        }
        _ => None,
    }
}
