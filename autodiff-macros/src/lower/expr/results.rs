//! A `Result` whose error can only end in a panic, as in `solve(x).expect("..")`.
//!
//! The panic is raised where the error is made, so what is left is an `Option` that is always `Some`.

use crate::front::model::Item;
use crate::ir::{Role, Ty};
use crate::lower::calls::{Arg, Call};
use crate::lower::env::Instance;
use crate::lower::lookup::{Meaning, meaning};
use crate::lower::memory::value::Value;
use crate::lower::standard;
use crate::lower::types::shape::{RecordKind, Shape, arguments};
use crate::lower::{Lowered, Lowerer, refuse};
use crate::names::Namespace;
use proc_macro2::TokenStream;
use quote::quote;
use std::rc::Rc;
use syn::{Expr, ExprMethodCall, GenericArgument, Type};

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
        let fields = [Shape::Scalar(Ty::Bool), payload].into_iter();
        Shape::Record(
            RecordKind::Option,
            fields.chain(fate.map(Shape::Doomed)).collect(),
        )
    }

    pub fn fate(&self) -> Option<&Rc<Fate>> {
        match self.field(2) {
            Shape::Doomed(fate) => Some(fate),
            _ => None,
        }
    }

    /// The shape of the value, whatever is about to be done with it.
    pub fn without_fate(&self) -> Shape {
        self.fate().map_or_else(
            || self.clone(),
            |_| Shape::option(self.field(1).clone(), None),
        )
    }
}

impl Lowerer {
    /// The shape of a function's `Result`, if its error meets this fate unchanged.
    pub fn doomed_result(
        &mut self,
        context: &Rc<Instance>,
        ty: &Type,
        fate: &Fate,
    ) -> Option<Shape> {
        let Type::Path(syn::TypePath {
            qself: None, path, ..
        }) = ty
        else {
            return None;
        };
        let given = arguments(&path.segments.last()?.arguments);
        match (meaning(context.scope, path, Namespace::Types), &given[..]) {
            (Meaning::Outside(path), [payload, GenericArgument::Type(error)])
                if standard(&path) == Some("Result") =>
            {
                let is_text = *error == syn::parse_quote!(&'static str);
                let is_same = fate.error.as_ref().is_none_or(|it| it == error);
                (is_same && (is_text || self.is_nameable(context, &quote!(#error))))
                    .then_some(())?;
                let (method, error) = (fate.method.clone(), Some(error.clone()));
                Some(Shape::option(
                    self.argument(context, payload),
                    Some(
                        Fate {
                            method,
                            error,
                            converts: false,
                        }
                        .into(),
                    ),
                ))
            }
            (Meaning::Item(Item::Other(item), scope), _) => {
                let syn::Item::Type(alias) = &item.syntax else {
                    return None;
                };
                let given = Vec::from_iter(given.iter().map(|it| self.argument(context, it)));
                self.doomed_result(
                    &Instance::of_item(scope, &alias.generics, &given),
                    &alias.ty,
                    fate,
                )
            }
            _ => None,
        }
    }

    /// `Ok(..)` or `Err(..)`.
    pub fn variant(&mut self, name: &str, call: &Call) -> Lowered<Value> {
        match (call.hint.fate(), name, &call.args[..]) {
            (Some(_), "Ok", [payload]) => self
                .arg(payload, call.hint.field(1))
                .and_then(super::option::present),
            (Some(fate), _, [Arg::Expr(error)]) => self.fail(fate, error),
            _ => {
                refuse("a `Result` is in the numeric core only on its way to `unwrap` or `expect`")
            }
        }
    }

    /// `option.ok_or(..)` or `option.ok_or_else(|| ..)`.
    pub fn ok_or(&mut self, option: &Value, name: &str, call: &Call) -> Lowered<Option<Value>> {
        let error = match (name, &call.args[..]) {
            ("ok_or", [Arg::Expr(error @ (Expr::Path(_) | Expr::Lit(_)))]) => *error,
            ("ok_or_else", [Arg::Expr(Expr::Closure(it))]) => &*it.body,
            _ => return Ok(None),
        };
        let Some(fate) = call.hint.fate() else {
            return Ok(None);
        };
        let (present, payload) = self.option(option.clone())?;
        let absent = self.out().not(present);
        self.when(absent, |this| this.fail(fate, error).map(drop))?;
        self.read(payload).map(|it| Some(Value::some(it)))
    }

    /// Nothing runs after the panic, so the error may hold active values.
    fn fail(
        &mut self,
        Fate {
            method,
            error: ty,
            converts,
        }: &Fate,
        error: &Expr,
    ) -> Lowered<Value> {
        let Some(ty) = ty else {
            return refuse("the type of this error is not known");
        };
        let mut code = self.verbatim_code(error, Role::Sink)?;
        if *converts {
            code = code.map(|error| quote!(::core::convert::From::from(#error)));
        }
        self.run(
            code.map(|error| quote!(::core::result::Result::<(), #ty>::Err(#error).#method;)),
            Role::Sink,
        );
        Ok(Value::Never)
    }

    /// `expr?` on a `Result` that unmarked code gives, which has been evaluated to `value`.
    pub fn passed_on(&mut self, value: Value, fate: &Fate) -> Lowered<Value> {
        let (
            Fate {
                method,
                error: Some(ty),
                ..
            },
            name,
        ) = (fate, self.fresh_name("outcome"))
        else {
            return refuse("the type of this error is not known");
        };
        let code = self.built(value, Role::Opaque)?;
        let converted = quote!(<#ty as ::core::convert::From<_>>::from);
        let code =
            code.map(|code| quote!({ let #name = #code; #name.map_err(#converted).#method }));
        Ok(self.kept(
            code,
            None,
            crate::lower::memory::value::Nature::Temporary,
            Role::Opaque,
        ))
    }
}
