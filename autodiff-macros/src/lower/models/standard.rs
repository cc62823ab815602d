//! The standard library's functions, and those that every type may have: `from`, `default`, `new`.

use crate::ir::{Op, Primitive};
use crate::lower::calls::Call;
use crate::lower::calls::method::unknown;
use crate::lower::memory::Value;
use crate::lower::types::members::only_forwards;
use crate::lower::types::{Class, Kind, RecordKind, Shape};
use crate::lower::{Lowered, Lowerer, refuse, standard};
use crate::syntax::{last_name, runtime};
use syn::ExprPath;

impl Lowerer {
    /// `Type::name(..)`.
    pub fn call_associated(
        &mut self,
        path: &ExprPath,
        owner: &Shape,
        mut call: Call,
    ) -> Lowered<Value> {
        let name = &*last_name(&path.path);
        let is_builtin = match owner {
            Shape::Scalar(ty) => {
                Primitive::named(name).is_some() && self.has_method(*ty, name)
                    || ["from", "clamp", "default"].contains(&name)
            }
            _ => matches!(owner, Shape::Seq(..)),
        };
        let mut candidates = match is_builtin && !self.is_through_trait(path) {
            true => Vec::new(),
            false => self.named_by(path, owner)?,
        };
        candidates.retain(|it| !(is_builtin && (name == "from" || only_forwards(&it.0, name))));
        if !candidates.is_empty() {
            return self.call_member(candidates, call);
        }
        match (owner, name, &call.args[..]) {
            (_, "default", []) => self.default_value(owner),
            (Shape::Seq(Kind::Vec, element), "new" | "with_capacity", _) => {
                self.args(&call.args, &Shape::USIZE)?;
                let element = element.unless_unknown(call.hint.element());
                if matches!(element, Shape::Foreign(_)) {
                    return refuse("the elements of this vector are outside the numeric core");
                }
                Ok(Value::Seq(self.new_vec(element)))
            }
            (Shape::Seq(Kind::Vec, _), "from_iter", [arg]) => {
                let source = self.arg(arg, &Shape::Unknown)?;
                let items = self.iterator_over(source)?;
                self.collect(&items, owner, call.hint)
            }
            (Shape::Seq(Kind::Array(_), _), "try_from", [arg]) if call.hint.fate().is_some() => {
                let list = self.arg(arg, &Shape::Unknown)?;
                let hint = Shape::option(owner.clone(), None);
                self.method(list, "try_into", Call::of(Vec::new(), &hint))
            }
            (_, "from", [arg]) => {
                let value = self.arg(arg, &Shape::Unknown)?;
                self.converted(value, owner)
            }
            // The argument of a conversion is no receiver, and has a type of its own.
            (Shape::Scalar(_), _, [_, ..]) if !name.contains("from") => {
                let receiver = self.arg(&call.args.remove(0), owner)?;
                let receiver = self.conform(receiver, owner)?;
                self.method(receiver, name, call)
            }
            _ => unknown(),
        }
    }

    pub fn default_value(&mut self, shape: &Shape) -> Lowered<Value> {
        match shape {
            Shape::Scalar(ty) => Ok(Value::Scalar(self.default_scalar(*ty))),
            Shape::Seq(Kind::Vec, element) => Ok(Value::Seq(self.new_vec(element))),
            Shape::Seq(kind @ Kind::Array(len), element) => {
                self.tabulate(*kind, *len, element, |this, _| this.default_value(element))
            }
            Shape::Record(RecordKind::Option, _) => self.conform(Value::none(), shape),
            Shape::Record(kind, fields) => {
                if let RecordKind::Struct(it) = kind {
                    let mut candidates = self.candidates("default", shape);
                    candidates.retain(|it| !it.0.is_inherent());
                    if !candidates.is_empty() || !it.derives("Default") {
                        return self.call_member(candidates, Call::of(Vec::new(), shape));
                    }
                    self.constructible(Some(shape.clone()), shape)?;
                }
                let fields = self.each(fields, Self::default_value)?;
                Ok(Value::record(kind.clone(), fields))
            }
            _ => refuse("the default of this type is outside the numeric core"),
        }
    }

    /// A free function of the standard library, or of our own prelude.
    pub fn call_standard(&mut self, path: &[String], call: Call) -> Lowered<Value> {
        let (hint, last) = (call.hint, path[path.len() - 1].as_str());
        let is_detach = last == "detach" && (path.len() == 1 || path[0] == runtime::name());
        let module = path.len().checked_sub(2).map_or("", |it| path[it].as_str());
        if standard(path).is_none() && !is_detach && module != "Default" {
            return unknown();
        }
        if let "Ok" | "Err" = last {
            return self.variant(last, &call);
        }
        let arg_hint = match (last, call.generics.first()) {
            ("Some", None | Some(Shape::Unknown)) => hint.field(1),
            ("Some", Some(given)) => given,
            _ => &Shape::Unknown,
        };
        let args = self.args(&call.args, arg_hint)?;
        match (module, last, &args[..]) {
            (_, "detach", [value]) if !value.is_foreign() => self.detached(value.clone()),
            (_, "Some", [value]) if !value.is_foreign() => {
                (call.generics.iter()).for_each(|it| self.agree(&self.shape_of(value), it));
                Ok(Value::some(value.clone()))
            }
            ("Default", "default", []) => self.default_value(hint),
            ("" | "mem", "drop", [value])
                if self.ensure_plain_clone(&self.shape_of(value)).is_ok() =>
            {
                Ok(Value::unit())
            }
            ("mem", "swap", [Value::Ref { to: a, .. }, Value::Ref { to: b, .. }]) => {
                self.swap(a, b).map(|()| Value::unit())
            }
            ("mem", "replace" | "take", [Value::Ref { to, .. }, new @ ..]) => {
                let old = self.read((**to).clone())?;
                let new = match new.first() {
                    Some(new) => new.clone(),
                    None => self.default_value(&self.shape_of(&old))?,
                };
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

    fn detached(&mut self, value: Value) -> Lowered<Value> {
        match value {
            Value::Record(record) if !record.kind.is_option() => {
                let fields = self.each(record.fields, Self::detached)?;
                Ok(Value::record(record.kind, fields))
            }
            Value::Seq(seq) => {
                let (len, shape) = (self.len(&seq), self.layout_shape(&seq.element));
                self.tabulate(seq.kind, len, &shape, |this, index| {
                    let element = this.element(&seq, index)?;
                    this.detached(element)
                })
            }
            Value::Scalar(_) | Value::Slot(_) => {
                let atom = self.scalar(value)?;
                Ok(Value::Scalar(self.out().op(Op::Detach, &[atom])))
            }
            _ => refuse("detaching this type is outside the numeric core"),
        }
    }

    pub fn is_integer(&self, value: &Value) -> bool {
        matches!(self.shape_of(value), Shape::Scalar(ty) if self.types.class(ty) == Some(Class::Int))
    }
}
