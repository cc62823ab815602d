//! A `Result` whose error can only end in a panic, as in `solve(x).expect("..")`.
//!
//! The panic is raised where the error is made, so what is left is an `Option` that is always `Some`.

use super::option::present;
use crate::front::model::{Item, types};
use crate::ir::Role;
use crate::lower::calls::{Arg, Call};
use crate::lower::env::Instance;
use crate::lower::lookup::{Meaning, meaning, plain_path};
use crate::lower::memory::Value;
use crate::lower::types::{RecordKind, Shape, arguments};
use crate::lower::{Lowered, Lowerer, Modelled, refuse, required, standard};
use crate::names::Namespace;
use proc_macro2::TokenStream;
use quote::quote;
use std::rc::Rc;
use syn::{Expr, ExprMethodCall, GenericArgument, Signature, Type};

/// What awaits an error.
#[derive(Clone)]
pub struct Fate {
    /// `unwrap()` or `expect("..")`.
    method: TokenStream,
    /// The error's type, once a signature has given it.
    error: Option<Type>,
    /// Whether a `?` converts it to that type first.
    converts: bool,
}

impl Fate {
    /// The call that turns an error into a panic, unless a `?` may convert the error first.
    pub fn method(&self) -> Option<&TokenStream> {
        (!self.converts).then_some(&self.method)
    }

    fn error_type(&self) -> Lowered<&Type> {
        required(self.error.as_ref(), "the type of this error is not known")
    }

    /// The fate of the operand of a `?`, if the function returns a `Result`.
    pub fn through_question_mark(&self) -> Option<Rc<Fate>> {
        let converting = Fate {
            converts: true,
            ..self.clone()
        };
        self.error.as_ref().map(|_| converting.into())
    }
}

impl Shape {
    /// What is expected of the receiver of `unwrap` or `expect`, which may be an `Option` too.
    pub fn unwrapped(call: &ExprMethodCall, payload: &Shape) -> Shape {
        let ExprMethodCall { method, args, .. } = call;
        let is_fixed = args.iter().all(|it| matches!(it, Expr::Lit(_)));
        let fate = Fate {
            method: quote!(#method(#args)),
            error: None,
            converts: false,
        };
        Shape::option(payload.clone(), is_fixed.then(|| fate.into()))
    }

    pub fn option(payload: Shape, fate: Option<Rc<Fate>>) -> Shape {
        let fields = [Shape::BOOL, payload].into_iter();
        let fields = fields.chain(fate.map(Shape::Doomed));
        Shape::Record(RecordKind::Option, fields.collect())
    }

    pub fn fate(&self) -> Option<&Rc<Fate>> {
        match self.field(2) {
            Shape::Doomed(fate) => Some(fate),
            _ => None,
        }
    }

    /// The shape of the value, whatever is about to be done with it.
    pub fn without_fate(&self) -> Shape {
        match self.fate() {
            Some(_) => Shape::option(self.field(1).clone(), None),
            None => self.clone(),
        }
    }
}

impl Lowerer {
    /// The shape of what a function returns, given what awaits its error.
    pub fn result_shape(&mut self, context: &Rc<Instance>, signature: &Signature) -> Shape {
        let Some(ty) = types::of_result(signature) else {
            return Shape::Discarded;
        };
        let doomed = (context.fate.as_ref()).and_then(|it| self.doomed_result(context, ty, it));
        doomed.unwrap_or_else(|| self.shape_in(context, ty))
    }

    /// The shape of a function's `Result`, if its error meets this fate unchanged.
    fn doomed_result(&mut self, context: &Rc<Instance>, ty: &Type, fate: &Fate) -> Option<Shape> {
        let path = plain_path(ty)?;
        let given = arguments(&path.segments.last()?.arguments);
        match (meaning(context.scope, path, Namespace::Types), &given[..]) {
            (Meaning::Outside(path), [payload, GenericArgument::Type(error)])
                if standard(&path) == Some("Result") =>
            {
                let is_text = *error == syn::parse_quote!(&'static str);
                let is_same = fate.error.as_ref().is_none_or(|it| it == error);
                (is_same && (is_text || self.is_nameable(context, error))).then_some(())?;
                let fate = Fate {
                    method: fate.method.clone(),
                    error: Some(error.clone()),
                    converts: false,
                };
                let payload = self.argument(context, payload);
                Some(Shape::option(payload, Some(fate.into())))
            }
            (Meaning::Item(Item::Other(item), scope), _) => {
                let syn::Item::Type(alias) = &item.syntax else {
                    return None;
                };
                let given = Vec::from_iter(given.iter().map(|it| self.argument(context, it)));
                let inner = Instance::of_item(scope, &alias.generics, &given);
                self.doomed_result(&inner, &alias.ty, fate)
            }
            _ => None,
        }
    }

    /// `Ok(..)` or `Err(..)`.
    pub fn variant(&mut self, name: &str, call: &Call) -> Lowered<Value> {
        match (call.hint.fate(), name, &call.args[..]) {
            (Some(_), "Ok", [payload]) => self.arg(payload, call.hint.field(1)).and_then(present),
            (Some(fate), _, [Arg::Expr(error)]) => self.fail(fate, error),
            _ => {
                refuse("a `Result` is in the numeric core only on its way to `unwrap` or `expect`")
            }
        }
    }

    /// `option.ok_or(..)` or `option.ok_or_else(|| ..)`.
    pub fn ok_or(&mut self, option: &Value, name: &str, call: &Call) -> Modelled {
        let error = match (name, &call.args[..]) {
            ("ok_or", [Arg::Expr(error @ (Expr::Path(_) | Expr::Lit(_)))]) => *error,
            ("ok_or_else", [Arg::Expr(Expr::Closure(it))]) => &*it.body,
            _ => return Ok(None),
        };
        let Some(fate) = call.hint.fate() else {
            return Ok(None);
        };
        let (present, payload) = self.option(option.clone())?;
        self.unless(present, |this| this.fail(fate, error))?;
        self.read(payload).map(|it| Some(Value::some(it)))
    }

    /// Nothing runs after the panic, so the error may hold active values.
    fn fail(&mut self, fate: &Fate, error: &Expr) -> Lowered<Value> {
        let (ty, method) = (fate.error_type()?, &fate.method);
        let mut code = self.verbatim_code(error, Role::Sink)?;
        if fate.converts {
            code = code.map(|error| quote!(::core::convert::From::from(#error)));
        }
        let panic = |error| quote!(::core::result::Result::<(), #ty>::Err(#error).#method;);
        self.run(code.map(panic), Role::Sink);
        Ok(Value::Never)
    }

    /// `expr?` on a `Result` that unmarked code gives, which has been evaluated to `value`.
    pub fn passed_on(&mut self, value: Value, fate: &Fate) -> Lowered<Value> {
        let name = self.fresh_name("outcome");
        let (ty, method) = (fate.error_type()?, &fate.method);
        let code = self.built(value, Role::Opaque)?;
        let converted = quote!(<#ty as ::core::convert::From<_>>::from);
        let code =
            code.map(|code| quote!({ let #name = #code; #name.map_err(#converted).#method }));
        Ok(self.kept(code))
    }
}
