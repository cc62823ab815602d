//! Paths that are not called: variables, constants and the names of functions.

use crate::front::check::mentions;
use crate::front::model::{Item, Other};
use crate::ir::{Decline, Ty};
use crate::lower::env::Instance;
use crate::lower::lookup::{Meaning, is_as_written, meaning};
use crate::lower::memory::value::{Access, Foreign, Nature, Value};
use crate::lower::standard;
use crate::lower::types::shape::{Kind, RecordKind, Shape, arguments};
use crate::lower::{Failure, Lowered, Lowerer, refuse};
use crate::names::{Namespace, ScopeId};
use quote::{format_ident, quote};
use std::rc::Rc;
use syn::{Expr, ExprPath, Type};

/// A longer constant table is read where it is, not rebuilt on each call.
const LONGEST_REBUILT: usize = 32;

const BUILTIN_CONSTANTS: [&str; 7] = [
    "EPSILON",
    "INFINITY",
    "MAX",
    "MIN",
    "MIN_POSITIVE",
    "NAN",
    "NEG_INFINITY",
];

/// A call may be passed through only if its arguments tell rustc the value.
fn unknown_parameter(context: &Instance, name: &str) -> Failure {
    let decline =
        Decline::whole("the value of a const parameter could not be inferred; spell it out");
    let mut inputs = context
        .callers
        .last()
        .into_iter()
        .flat_map(|it| &it.sig.inputs);
    match inputs.any(|it| [name, "Self", "self"].iter().any(|word| mentions(it, word))) {
        true => Failure::Outside(decline),
        false => Failure::Limit(decline),
    }
}

impl Lowerer {
    pub fn path(&mut self, it: &ExprPath) -> Lowered<Value> {
        if let Some(value) = self.frame.named(&it.path) {
            return Ok(value.clone());
        }
        let (context, names) = (self.frame.context.clone(), crate::syntax::names(&it.path));
        match context
            .generics
            .get(&names[0])
            .filter(|_| names.len() == 1 && names[0] != "Self")
        {
            Some(Shape::Constant(value)) => return Ok(Value::Scalar(*value)),
            Some(_) => return Err(unknown_parameter(&context, &names[0])),
            None => {}
        }
        if let Some(captured) = self.capture(it) {
            return Ok(captured);
        }
        let function = Value::Path(Rc::new((it.clone(), self.frame.clone())));
        let name = &names[names.len() - 1];
        match (
            meaning(context.scope, &it.path, Namespace::Values),
            self.qualifier(it),
        ) {
            (_, Some(Shape::Scalar(ty)))
                if BUILTIN_CONSTANTS.contains(&name.as_str())
                    && it.qself.is_none()
                    && !self.is_through_trait(it) =>
            {
                Ok(self.builtin_constant(ty, quote!(), name))
            }
            (_, Some(owner)) if !name.contains(char::is_lowercase) => {
                self.associated_constant(it, &owner, name)
            }
            (_, Some(Shape::Scalar(_) | Shape::Seq(..) | Shape::Record(..))) => Ok(function),
            (Meaning::Item(Item::Other(item), scope), _) => match &item.syntax {
                syn::Item::Const(constant) if is_as_written(&constant.attrs) => {
                    self.named_constant(&item, scope, &constant.ty, &constant.expr, it)
                }
                syn::Item::Struct(unit)
                    if unit.fields.is_empty() && matches!(unit.fields, syn::Fields::Unit) =>
                {
                    let shape = self.struct_shape(&item, scope, Vec::new());
                    Ok(Value::record(
                        self.constructible(shape, &Shape::Unknown)?.0,
                        Vec::new(),
                    ))
                }
                syn::Item::Struct(_) | syn::Item::Fn(_) => Ok(function),
                _ => refuse("a static is outside the numeric core"),
            },
            (Meaning::Item(..), _) => Ok(function),
            (Meaning::Outside(path), _) => match (&path[..], standard(&path)) {
                (_, Some("None")) => {
                    let mut given = it
                        .path
                        .segments
                        .iter()
                        .flat_map(|it| arguments(&it.arguments));
                    let payload = given
                        .next()
                        .map_or(Shape::Unknown, |it| self.argument(&context, it));
                    self.conform(Value::none(), &Shape::option(payload, None))
                }
                (_, Some("PhantomData"))
                    if it.path.segments.iter().all(|it| it.arguments.is_none()) =>
                {
                    Ok(Value::record(RecordKind::Phantom, Vec::new()))
                }
                (_, Some("Some")) => Ok(function),
                ([.., float, consts, name], Some(_)) if consts == "consts" => {
                    match Ty::named(float) {
                        Some(ty) => Ok(self.builtin_constant(ty, quote!(::consts), name)),
                        None => refuse("this constant is outside the numeric core"),
                    }
                }
                _ => refuse("this name is not defined by marked code that can be seen from here"),
            },
            _ => refuse("this name is not defined by marked code that can be seen from here"),
        }
    }

    fn builtin_constant(&mut self, ty: Ty, module: proc_macro2::TokenStream, name: &str) -> Value {
        let (scalar, name) = (format_ident!("{}", ty.to_string()), format_ident!("{name}"));
        let path = if module.is_empty() {
            quote!(#scalar::#name)
        } else {
            quote!(::core::#scalar #module::#name)
        };
        Value::Scalar(self.invariant(path, ty))
    }

    /// The type in `Type::name` or `<Type>::name`.
    pub fn qualifier(&mut self, it: &ExprPath) -> Option<Shape> {
        let shape = match &it.qself {
            Some(qself) => self.shape(&qself.ty),
            None => {
                let mut prefix = it.path.clone();
                prefix.segments = prefix
                    .segments
                    .into_iter()
                    .take(it.path.segments.len() - 1)
                    .collect();
                (!prefix.segments.is_empty()).then_some(())?;
                self.named_shape(&self.frame.context.clone(), &prefix)?
            }
        };
        (!matches!(shape, Shape::Foreign(_) | Shape::Unknown)).then_some(shape)
    }

    fn named_constant(
        &mut self,
        item: &Rc<Other>,
        scope: ScopeId,
        ty: &Type,
        init: &Expr,
        path: &ExprPath,
    ) -> Lowered<Value> {
        if let Some((_, known)) = self
            .expressions
            .constants
            .iter()
            .find(|it| Rc::ptr_eq(&it.0, item))
        {
            return Ok(known.clone());
        }
        let value = self.constant_value(&Rc::new(Instance::new(scope)), ty, init, path)?;
        self.expressions
            .constants
            .push((item.clone(), value.clone()));
        Ok(value)
    }

    fn associated_constant(
        &mut self,
        path: &ExprPath,
        owner: &Shape,
        name: &str,
    ) -> Lowered<Value> {
        let [(member, context)] = &self.named_by(path, owner, name)?[..] else {
            return refuse(
                "this constant is not defined by marked code that can be seen from here",
            );
        };
        let Some(constant) = member.constant(name) else {
            return refuse("this constant is outside the numeric core");
        };
        let context = Rc::new(context.clone());
        let shape = self.shape_in(&context, &constant.ty);
        self.initialised(&context, &shape, &constant.expr)
    }

    fn constant_value(
        &mut self,
        context: &Rc<Instance>,
        ty: &Type,
        init: &Expr,
        path: &ExprPath,
    ) -> Lowered<Value> {
        let (shape, here) = (self.shape_in(context, ty), self.frame.context.clone());
        let is_nameable = self.is_nameable(&here, &quote!(#path));
        let is_table = match &shape {
            Shape::Seq(Kind::Array(len), _) => {
                len.as_usize().is_none_or(|len| len > LONGEST_REBUILT)
            }
            other => matches!(other, Shape::Ref(..)),
        };
        if !(is_table && is_nameable) {
            match self.initialised(context, &shape, init) {
                Err(Failure::Outside(_)) if is_nameable => {}
                other => return other,
            }
        }
        if let Shape::Scalar(ty) = shape {
            return Ok(Value::Scalar(self.invariant(quote!(#path), ty)));
        }
        let code = crate::lower::opaque::Code::plain(quote!(&#path));
        let foreign = Foreign::new(code, Nature::Invariant);
        match self.adopt(foreign, &Shape::Ref(false, shape.into()))? {
            Value::Ref { to, .. } => Ok(*to),
            _ => refuse("the type of this constant is outside the numeric core"),
        }
    }

    /// A constant's value, from its definition, so that it folds.
    fn initialised(
        &mut self,
        context: &Rc<Instance>,
        shape: &Shape,
        init: &Expr,
    ) -> Lowered<Value> {
        self.in_prologue(context, |this| {
            let value = this.operand(init, shape)?;
            let is_untyped = value.is_foreign() && shape.has_reference();
            match this.conform(value, shape)? {
                _ if is_untyped => refuse("the type of this constant is outside the numeric core"),
                Value::Foreign(_) => {
                    refuse("the type of this constant is outside the numeric core")
                }
                value => Ok(value.with_access(|_| Access::Frozen)),
            }
        })
    }
}
