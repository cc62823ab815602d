//! The standard library's functions, and those that every type may have: `from`, `default`, `new`.

use crate::builtins::rayon;
use crate::ir::{Op, Primitive};
use crate::lower::calls::Call;
use crate::lower::calls::method::unknown;
use crate::lower::memory::Value;
use crate::lower::opaque::Code;
use crate::lower::types::members::only_forwards;
use crate::lower::types::{Class, Kind, RecordKind, Shape};
use crate::lower::{Failure, Lowered, Lowerer, ensure, refuse, standard};
use crate::syntax::{last_name, runtime, word_set};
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
            _ => matches!(owner, Shape::Seq(..)) && name != "from",
        };
        if owner.kind().is_some_and(|it| it.pointer().is_some())
            && let Some(result) = self.pointer_function(owner, name, &call)?
        {
            return Ok(result);
        }
        // The trait of that name has rules of its own, such as that any type converts to itself.
        let is_conversion = name == "from"
            && call.args.len() == 1
            && !self
                .candidates(name, owner)
                .iter()
                .any(|it| !it.0.implements("From"));
        let mut candidates = match is_conversion || is_builtin && !self.is_through_trait(path) {
            true => Vec::new(),
            false => self.named_by(path, owner)?,
        };
        candidates.retain(|it| {
            !(is_builtin && (name == "from" && !it.0.has_own_trait() || only_forwards(&it.0, name)))
        });
        if !candidates.is_empty() {
            return self.call_member(candidates, call);
        }
        if let Shape::Scalar(ty) = owner
            && let Some(result) = self.numeric_function(path, *ty, name, &call)?
        {
            return Ok(result);
        }
        let owner = if self.fits(owner, call.hint) {
            &owner.or(call.hint)
        } else {
            owner
        };
        match (owner, name, &call.args[..]) {
            (_, "default", []) => self.default_value(owner),
            (Shape::Seq(Kind::Vec, element), "new" | "with_capacity", _) => {
                self.args(&call.args, &Shape::USIZE)?;
                let element = element.unless_unknown(call.hint.element());
                if matches!(element, Shape::Foreign(_)) && !self.frame.context.is_model() {
                    return refuse("the elements of this vector are outside the numeric core");
                }
                Ok(Value::Seq(self.new_vec(element)))
            }
            (Shape::Seq(Kind::Vec, _), "from_iter", [arg]) => {
                let source = self.arg(arg, &Shape::Unknown)?;
                let items = self.iterator_over(source)?;
                self.collect(&items, owner, call.hint)
            }
            (Shape::Seq(Kind::Array(_), _), "try_from", [arg]) => {
                let list = self.arg(arg, &Shape::Unknown)?;
                let hint = Shape::option(owner.clone());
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
            // A derived or standard method, called as a function.
            (Shape::Record(..) | Shape::Seq(..), _, [_, ..])
                if word_set!("clone cmp is_empty len partial_cmp to_vec").contains(name) =>
            {
                let receiver = self.arg(&call.args.remove(0), &Shape::Unknown)?;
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
            Shape::Unknown => Err(Failure::Untyped(
                "the type of this default is not written near it",
            )),
            Shape::Record(kind, _) if kind.is_option() => self.conform(Value::none(), shape),
            Shape::Record(RecordKind::Pointer { .. }, fields) => self
                .default_value(&fields[0])
                .and_then(|it| self.pointer_to(it, shape)),
            Shape::Foreign(Some(ty)) if self.frame.context.function().is_some() => {
                let value = self.kept(Code::plain(
                    quote::quote!(<#ty as ::core::default::Default>::default()),
                ));
                self.conform(value, shape)
            }
            Shape::Record(kind, fields) => {
                if let Some(it) = kind.nominal() {
                    let mut candidates = self.candidates("default", shape);
                    candidates.retain(|it| !it.0.is_inherent());
                    if !candidates.is_empty() || !it.derives("Default") {
                        return self.call_member(candidates, Call::of(Vec::new(), shape));
                    }
                    let variant = it.default_variant();
                    let constructor = self.constructor(shape.clone(), variant, shape)?;
                    let fields = self.each(
                        fields.iter().filter(|_| variant.is_none()),
                        Self::default_value,
                    )?;
                    return self.construct(&constructor, fields);
                }
                ensure(
                    matches!(kind, RecordKind::Tuple | RecordKind::Phantom),
                    "the default of this type is outside the numeric core",
                )?;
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
        if rayon::ENABLED && path == ["rayon", "join"] {
            return self.joined(&call);
        }
        if matches!(path, [krate, _] if krate == "libm") {
            return self.call_libm(last, call);
        }
        if standard(path).is_none() && !is_detach && module != "Default" {
            return unknown();
        }
        let args = match (module, last, &call.args[..]) {
            ("mem", "replace", [place, new]) => {
                let place = self.arg(place, &Shape::Unknown)?;
                vec![
                    self.settled(place.clone()),
                    self.arg(new, &self.shape_of(&place).referent().clone())?,
                ]
            }
            _ => self.args(&call.args, &Shape::Unknown)?,
        };
        match (module, last, &args[..]) {
            (_, "detach", [value]) if !value.is_foreign() => self.detached(value.clone()),
            ("Default", "default", []) => self.default_value(hint),
            ("" | "mem", "drop", [value])
                if !value.is_foreign()
                    && !value.has_foreign_field()
                    && !self.has_member("drop", &self.shape_of(value)) =>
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
            ("convert", "identity", [value]) => Ok(value.clone()),
            ("iter", _, _) => self.iterator_function(last, &args),
            _ => unknown(),
        }
    }

    pub fn detached(&mut self, value: Value) -> Lowered<Value> {
        match value {
            Value::Record(record)
                if record.kind.as_enum().is_none() && !record.kind.is_indirect() =>
            {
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
