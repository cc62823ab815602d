//! Paths that are not called: variables, constants and the names of functions.

use crate::front::check::mentions;
use crate::front::model::Item;
use crate::ir::{Decline, Ty};
use crate::lower::calls::Call;
use crate::lower::env::Instance;
use crate::lower::lookup::{Meaning, is_as_written, is_bare};
use crate::lower::memory::{Access, Foreign, Nature, Value};
use crate::lower::opaque::Code;
use crate::lower::types::{Kind, RecordKind, Shape};
use crate::lower::{Failure, Lowered, Lowerer, ensure, refuse, standard};
use crate::names::{Namespace, ScopeId};
use crate::syntax::{last_name, parent, word_set};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::rc::Rc;
use syn::{Expr, ExprPath};

/// A longer constant table is read where it is, not rebuilt on each call.
const LONGEST_REBUILT: usize = 32;

fn may_change(shape: &Shape) -> bool {
    shape.has_part(&|it| match it {
        Shape::Ref(_, to) => may_change(to),
        _ => {
            matches!(it, Shape::Foreign(_) | Shape::Unknown)
                || it.kind().is_some_and(RecordKind::is_indirect)
        }
    })
}

/// A call may be passed through only if its arguments tell rustc the value.
fn unknown_parameter(context: &Instance, name: &str) -> Failure {
    let decline =
        Decline::whole("the value of a const parameter could not be inferred; spell it out");
    let mut inputs = context.function().into_iter().flat_map(|it| &it.sig.inputs);
    match inputs.any(|it| [name, "Self", "self"].iter().any(|word| mentions(it, word))) {
        true => Failure::Outside(decline),
        false => Failure::Limit(decline),
    }
}

impl Lowerer {
    pub fn path(&mut self, it: &ExprPath, hint: &Shape) -> Lowered<Value> {
        if let Some(value) = self.frame.named(&it.path) {
            return Ok(value.clone());
        }
        let (context, names) = (self.context(), crate::syntax::names(&it.path));
        let is_alone = names.len() == 1 && names[0] != "Self";
        match context.generics.get(&names[0]).filter(|_| is_alone) {
            Some(Shape::Constant(value)) => return Ok(Value::Scalar(*value)),
            Some(_) => return Err(unknown_parameter(&context, &names[0])),
            None => {}
        }
        if let Some(captured) = self.capture(it) {
            return Ok(captured);
        }
        let function = Value::Path(Rc::new((it.clone(), self.frame.clone())));
        if let Some((shape, position)) = self.variant_at(&it.path).filter(|_| it.qself.is_none()) {
            let constructor = self.constructor(shape.clone(), Some(position), hint)?;
            return match constructor.is_unit() {
                true => self
                    .construct(&constructor, Vec::new())
                    .and_then(|it| self.conform(it, &shape)),
                false => Ok(function),
            };
        }
        let name = &names[names.len() - 1];
        let meaning = self.meaning(context.scope, &it.path, Namespace::Values);
        match (meaning, self.qualifier(it)) {
            (_, Some(Shape::Scalar(ty)))
                if word_set!("EPSILON INFINITY MAX MIN MIN_POSITIVE NAN NEG_INFINITY")
                    .contains(name)
                    && it.qself.is_none()
                    && !self.is_through_trait(it) =>
            {
                Ok(self.builtin_constant(ty, quote!(), name))
            }
            (_, Some(owner)) if !name.contains(char::is_lowercase) => {
                self.associated_constant(it, &owner)
            }
            (_, Some(Shape::Scalar(_) | Shape::Seq(..) | Shape::Record(..))) => Ok(function),
            (Meaning::Item(Item::Other(item), scope), _) => match &item.syntax {
                syn::Item::Const(constant) if is_as_written(&constant.attrs) => {
                    let mut known = self.expressions.constants.iter();
                    if let Some((_, value)) = known.find(|it| Rc::ptr_eq(&it.0, &item)) {
                        return Ok(value.clone());
                    }
                    let value = self.constant_value(scope, (&constant.ty, &constant.expr), it)?;
                    self.expressions.constants.push((item, value.clone()));
                    Ok(value)
                }
                syn::Item::Struct(unit) if matches!(unit.fields, syn::Fields::Unit) => {
                    let constructor = self
                        .constructor_at(&it.path, hint)
                        .unwrap_or_else(crate::lower::unknown_type)?;
                    self.construct(&constructor, Vec::new())
                }
                syn::Item::Struct(_) | syn::Item::Fn(_) => Ok(function),
                // One that has no cell in it is a constant with an address.
                syn::Item::Static(fixed)
                    if matches!(fixed.mutability, syn::StaticMutability::None)
                        && is_as_written(&fixed.attrs)
                        && self.uses_models() =>
                {
                    let context = Rc::new(Instance::new(scope));
                    let shape = self.shape_in(&context, &fixed.ty);
                    ensure(!may_change(&shape), "a static is outside the numeric core")?;
                    self.constant_value(scope, (&fixed.ty, &fixed.expr), it)
                }
                _ => refuse("a static is outside the numeric core"),
            },
            (Meaning::Item(..), _) => Ok(function),
            (Meaning::Outside(path), _) => match (&path[..], standard(&path)) {
                (_, Some("PhantomData")) if is_bare(&it.path) => {
                    Ok(Value::record(RecordKind::Phantom, Vec::new()))
                }

                ([.., float, consts, name], Some(_)) if consts == "consts" => {
                    match Ty::named(float) {
                        Some(ty) => Ok(self.builtin_constant(ty, quote!(::consts), name)),
                        None => refuse("this constant is outside the numeric core"),
                    }
                }
                _ if self.is_of_trait(it) => Ok(function),
                _ => refuse("this name is not defined by marked code that can be seen from here"),
            },
            _ if self.is_of_trait(it) => Ok(function),
            _ => refuse("this name is not defined by marked code that can be seen from here"),
        }
    }

    /// Whether it is like `Add::add`.
    fn is_of_trait(&mut self, path: &ExprPath) -> bool {
        let is_function =
            path.path.segments.len() > 1 && last_name(&path.path).starts_with(char::is_lowercase);
        is_function
            && match self.meaning(
                self.frame.context.scope,
                &parent(&path.path),
                Namespace::Types,
            ) {
                Meaning::Item(Item::Trait(_), _) => true,
                Meaning::Outside(path) => standard(&path).is_some_and(|it| {
                    word_set!("Add Clone Div From Into Mul Neg Ord Sub").contains(it)
                }),
                _ => false,
            }
    }

    pub fn builtin_constant(&mut self, ty: Ty, module: TokenStream, name: &str) -> Value {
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
            Some(qself) if it.path.segments.len() == qself.position + 1 => self.shape(&qself.ty),
            Some(qself) if it.path.segments.len() == qself.position + 2 => {
                let (qself, path) = (Some(qself.clone()), parent(&it.path));
                self.shape(&syn::Type::Path(syn::TypePath {
                    attrs: Vec::new(),
                    qself,
                    path,
                }))
            }
            Some(_) => return None,
            None if it.path.segments.len() == 1 => return None,
            None => self.named_shape(&parent(&it.path))?,
        };
        (!matches!(shape, Shape::Foreign(_) | Shape::Unknown)).then_some(shape)
    }

    fn associated_constant(&mut self, path: &ExprPath, owner: &Shape) -> Lowered<Value> {
        let found = self.named_by(path, owner)?;
        if let (Shape::Scalar(ty), []) = (owner, &found[..])
            && let name @ ("ZERO" | "ONE") = &*last_name(&path.path)
            && let Some(digit) = self.numeric_function(
                path,
                *ty,
                &name.to_lowercase(),
                &Call::of(Vec::new(), owner),
            )?
        {
            return Ok(digit);
        }
        let [(member, context)] = &found[..] else {
            return refuse(
                "this constant is not defined by marked code that can be seen from here",
            );
        };
        let Some((ty, value, scope)) = member.constant(&last_name(&path.path)) else {
            return refuse("this constant is outside the numeric core");
        };
        let context = Rc::new(Instance {
            scope,
            ..context.clone()
        });
        let shape = self.shape_in(&context, &ty);
        self.initialised(&context, &shape, &value)
    }

    fn constant_value(
        &mut self,
        scope: ScopeId,
        (ty, value): (&syn::Type, &Expr),
        path: &ExprPath,
    ) -> Lowered<Value> {
        let context = &Rc::new(Instance::new(scope));
        let shape = self.shape_in(context, ty);
        let is_nameable = self.can_name(path);
        let is_table = shape.has_reference() && shape.foreign_type().is_none()
            || match &shape {
                Shape::Seq(Kind::Array(len), _) => {
                    len.as_usize().is_none_or(|len| len > LONGEST_REBUILT)
                }
                _ => false,
            };
        if !(is_table && is_nameable) {
            match self.initialised(context, &shape, value) {
                Err(Failure::Outside(_)) if is_nameable => {}
                other => return other,
            }
        }
        if let Shape::Scalar(ty) = shape {
            return Ok(Value::Scalar(self.invariant(quote!(#path), ty)));
        }
        if shape.foreign_type().is_some() && shape.has_reference() {
            return Ok(Value::Foreign(
                Foreign::new(Code::plain(quote!(#path)), Nature::Invariant).of_shape(&shape),
            ));
        }
        let foreign = Foreign::new(Code::plain(quote!(&#path)), Nature::Invariant);
        match self.adopt(foreign, &shape.shared())? {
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
            if matches!(&value, Value::Foreign(it) if it.nature == Nature::Invariant && it.is_copy()) {
                return Ok(value);
            }
            let is_untyped = value.is_foreign() && shape.has_reference();
            let value = this.conform(value, shape)?;
            if is_untyped || value.is_foreign() {
                return refuse("the type of this constant is outside the numeric core");
            }
            Ok(value.with_access(|_| Access::Frozen))
        })
    }
}
