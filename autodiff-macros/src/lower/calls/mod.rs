//! Calls to marked functions and closures.

pub mod captures;
pub mod closure;
pub mod derivative;
pub mod inline;
pub mod method;
pub mod recursion;
pub mod twins;

use super::env::Instance;
use super::expr::peel;
use super::lookup::{Meaning, full_path, is_as_written, meaning};
use super::memory::Value;
use super::models::runtime::is_library;
use super::opaque::is_plain_place;
use super::types::{Shape, arguments};
use super::{Failure, Lowered, Lowerer, refuse, required, standard};
use crate::front::check::mentions;
use crate::front::model::{Item, types};
use crate::ir::{Atom, Detour, Ty};
use crate::names::{Namespace, ScopeId};
use crate::syntax::last_name;
use method::unknown;
use quote::{ToTokens, quote};
use std::iter::zip;
use std::rc::Rc;
use syn::{Expr, ExprMethodCall, ExprPath, ImplItem, Signature, parse_quote};
use twins::{Callee, FixedArgument, Twins};

pub struct Calls {
    /// The ways round that earlier attempts have asked for.
    detours: Vec<Detour>,
    /// Those of them that were calls of twins, and were met.
    called_twins: Vec<Detour>,
    /// The ways round calls that were passed through, whose results have no known type.
    pub untyped: Vec<Detour>,
    /// Whether the user asked for this engine, so that a guess at a type is better than giving up.
    insists: bool,
    twins: Rc<dyn Twins>,
    arguments: Vec<FixedArgument>,
    recursions: Vec<recursion::Signature>,
    /// How many derivatives are being taken of the code that is being lowered.
    order: usize,
}

impl Calls {
    pub fn new(twins: Rc<dyn Twins>, detours: &[Detour], insists: bool) -> Calls {
        Calls {
            detours: detours.to_vec(),
            called_twins: Vec::new(),
            untyped: Vec::new(),
            insists,
            twins,
            arguments: Vec::new(),
            recursions: Vec::new(),
            order: 0,
        }
    }

    pub fn into_called_twins(self) -> Vec<Detour> {
        self.called_twins
    }
}

/// An argument is lowered once its parameter's type is known, unless it is a value already.
#[derive(Clone)]
#[expect(
    clippy::large_enum_variant,
    reason = "there are few, and they do not last"
)]
pub enum Arg<'a> {
    Expr(&'a Expr),
    Value(Value),
}

pub struct Call<'a> {
    pub args: Vec<Arg<'a>>,
    /// What the turbofish gives.
    pub generics: Vec<Shape>,
    pub hint: &'a Shape,
}

impl<'a> Call<'a> {
    fn new(args: impl Iterator<Item = Arg<'a>>, hint: &'a Shape) -> Call<'a> {
        Call {
            args: args.collect(),
            generics: Vec::new(),
            hint,
        }
    }

    pub fn of(values: Vec<Value>, hint: &'a Shape) -> Call<'a> {
        Call::new(values.into_iter().map(Arg::Value), hint)
    }
}

impl Lowerer {
    pub fn arg(&mut self, arg: &Arg, hint: &Shape) -> Lowered<Value> {
        match arg {
            Arg::Expr(expr) => self.operand(expr, hint),
            Arg::Value(value) => self.read(value.clone()),
        }
    }

    pub fn args(&mut self, args: &[Arg], hint: &Shape) -> Lowered<Vec<Value>> {
        self.each(args, |this, arg| this.arg(arg, hint))
    }

    /// Calls a predicate.
    pub fn satisfies(&mut self, predicate: &Value, item: Value) -> Lowered<Atom> {
        let verdict = self.apply(predicate, vec![item], &Shape::BOOL)?;
        self.scalar_of(verdict, Ty::Bool)
    }

    pub fn call(&mut self, it: &syn::ExprCall, hint: &Shape) -> Lowered<Value> {
        let call = Call::new(it.args.iter().map(Arg::Expr), hint);
        match peel(&it.func) {
            Expr::Path(path) if self.frame.named(&path.path).is_none() => {
                self.call_path(path, call)
            }
            other => {
                let callee = self.expr(other, &Shape::Unknown)?;
                self.call_value(callee, call)
            }
        }
    }

    pub fn apply(&mut self, callee: &Value, args: Vec<Value>, hint: &Shape) -> Lowered<Value> {
        self.call_value(callee.clone(), Call::of(args, hint))
    }

    fn call_value(&mut self, callee: Value, call: Call) -> Lowered<Value> {
        let values = self.args(&call.args, &Shape::Unknown)?;
        match self.peeled(callee) {
            Value::Path(named) => self.in_frame(named.1.clone(), |this| {
                this.call_path(&named.0, Call::of(values, call.hint))
            }),
            Value::Closure(closure) if closure.syntax.inputs.len() == values.len() => {
                self.call_closure(&closure, values, call.hint)
            }
            _ => unknown(),
        }
    }

    pub fn call_path(&mut self, path: &ExprPath, mut call: Call) -> Lowered<Value> {
        let (context, name) = (self.context(), last_name(&path.path));
        let last = path.path.segments.last();
        let given = last.into_iter().flat_map(|it| arguments(&it.arguments));
        call.generics = given.map(|it| self.argument(&context, it)).collect();
        if let Some(owner) = self.qualifier(path) {
            return self.call_associated(path, &owner, call);
        }
        let unseen = Detour::Unseen(context.scope.module(), (&path.path).into());
        let is_asked = self.calls.detours.contains(&unseen);
        match meaning(context.scope, &path.path, Namespace::Values) {
            Meaning::Item(item, scope) if signature(&item).is_some() => {
                self.have_rustc_confirm(path, &item, scope);
                let callee = Some(Callee::Function(&path.path));
                self.call_item(&item, callee, Instance::new(scope), call)
            }
            Meaning::Outside(outside) if is_library(&outside) => {
                self.call_library(&outside[outside.len() - 1], call)
            }
            Meaning::Outside(outside)
                if is_asked && standard(&outside).is_none_or(|_| outside.len() == 1) =>
            {
                self.call_unseen(&path.path, unseen, call)
            }
            Meaning::Unknown if is_asked => self.call_unseen(&path.path, unseen, call),
            Meaning::Outside(outside) if name != "Self" => {
                let detour = (!name.starts_with(char::is_uppercase)).then_some(unseen);
                blame(detour, self.call_standard(&outside, call))
            }
            _ => {
                let Some(shape) = self.named_shape(&path.path).filter(has_constructor) else {
                    return blame(Some(unseen), unknown());
                };
                let (kind, shapes) = self.constructible(Some(shape), call.hint)?;
                let fields =
                    self.each(zip(&call.args, &shapes), |this, it| this.arg(it.0, it.1))?;
                self.construct(kind, &shapes, fields)
            }
        }
    }

    /// Makes it a compile error if a path that left its scope does not name the function that it was taken for.
    fn have_rustc_confirm(&mut self, path: &ExprPath, item: &Item, scope: ScopeId) {
        let context = self.context();
        let is_concrete =
            |it: &Signature| it.generics.params.is_empty() && !mentions(&it.inputs, "impl");
        let is_own = path.path.get_ident().is_some() && scope.module() == context.scope.module();
        if signature(item).is_some_and(is_concrete)
            && !is_own
            && self.can_name(path)
            && let Some(full) = full_path(context.scope, &path.path, self.home)
        {
            self.run_in_prologue(quote!(let _ = [&#full, &#path];));
        }
    }

    /// The type of a call to unmarked code, if its signature is in sight and says that it is a scalar.
    /// It is `Discarded` for a call that never returns.
    pub fn declared_result(&mut self, call: &Expr) -> Option<Shape> {
        let (signature, scope) = match call {
            Expr::Call(it) => match &*it.func {
                Expr::Path(it) if it.qself.is_none() && self.frame.named(&it.path).is_none() => {
                    unmarked_function(self.frame.context.scope, &it.path)?
                }
                _ => return None,
            },
            Expr::MethodCall(it) if is_plain_place(&it.receiver) => self.sole_method(it)?,
            _ => return None,
        };
        let context = Instance::of_item(scope, &signature.generics, &[]);
        match &signature.output {
            syn::ReturnType::Type(_, ty) if signature.asyncness.is_none() => match &**ty {
                syn::Type::Never(_) => Some(Shape::Discarded),
                _ => Some(self.shape_in(&context, ty)).filter(|it| matches!(it, Shape::Scalar(_))),
            },
            _ => None,
        }
    }

    /// The signature of the one method that a call on a record can mean, and where it stands.
    fn sole_method(&mut self, call: &ExprMethodCall) -> Option<(Signature, ScopeId)> {
        let receiver = |this: &mut Self| {
            let value = this.expr(&call.receiver, &Shape::Unknown)?;
            Ok(this.peeled(value))
        };
        let (receiver, name) = (self.nested(receiver).ok()?.1, call.method.to_string());
        let owner = Some(self.shape_of(&receiver)).filter(|it| matches!(it, Shape::Record(..)))?;
        let [(member, _)] = &self.candidates(&name, &owner)[..] else {
            return None;
        };
        match member.associated(&name)? {
            ImplItem::Fn(it) if !member.is_generic() && is_as_written(&it.attrs) => {
                Some((it.sig.clone(), member.scope))
            }
            _ => None,
        }
    }

    pub fn call_item(
        &mut self,
        item: &Item,
        callee: Option<Callee>,
        mut context: Instance,
        call: Call,
    ) -> Lowered<Value> {
        let signature = required(signature(item), "this is not a function")?;
        context.declare(&signature.generics, &call.generics);
        context.callers = self.frame.context.callers.clone();
        let values = self.arguments_for(signature, &mut context, &call)?;
        let fate = call.hint.fate().cloned();
        context.fate = fate.filter(|_| !matches!(item, Item::Derivative(_)));
        if let Some(result) = self.call_twin_if_asked(item, callee, &context, &values, &call) {
            return result;
        }
        let result = match item {
            Item::Function(function) => self.call_function(function, context, values),
            Item::Derivative(derivative) => self.call_derivative(derivative, context, values),
            _ => refuse(
                "this function has rules, whose arguments and result must be in the numeric core",
            ),
        };
        blame(Detour::twin_of(item), result)
    }

    fn arguments_for(
        &mut self,
        signature: &Signature,
        context: &mut Instance,
        call: &Call,
    ) -> Lowered<Vec<Value>> {
        if signature.inputs.len() != call.args.len() {
            return refuse("the number of arguments is wrong");
        }
        let mut values = Vec::new();
        for (param, arg) in signature.inputs.iter().zip(&call.args) {
            let ty = types::of_param(param);
            let expected = self.shape_in(&Rc::new(context.clone()), &ty);
            let value = self.arg(arg, &expected)?;
            context.infer(&ty, &self.shape_of(&value));
            values.push(self.conform(value, &expected)?);
        }
        if let Some(result) = types::of_result(signature)
            && !matches!(call.hint, Shape::Discarded)
        {
            context.infer(result, &call.hint.without_fate());
            // `Self` may have parameters that only the expected type gives.
            if let Some(member) = context.member.clone()
                && result.to_token_stream().to_string() == "Self"
            {
                context.infer(&member.block.self_ty, call.hint);
                let owner = self.shape_in(&Rc::new(context.clone()), &member.block.self_ty);
                if let Shape::Record(..) = owner {
                    context.generics.insert("Self".into(), owner);
                }
            }
        }
        Ok(values)
    }
}

/// The signature of the unmarked function at this path, and where it stands.
fn unmarked_function(scope: ScopeId, path: &syn::Path) -> Option<(Signature, ScopeId)> {
    match meaning(scope, path, Namespace::Values) {
        Meaning::Item(Item::Other(it), home) => match &it.syntax {
            syn::Item::Fn(it) if is_as_written(&it.attrs) => Some((it.sig.clone(), home)),
            _ => None,
        },
        Meaning::Outside(path)
            if path == ["std", "process", "exit"] || path == ["std", "process", "abort"] =>
        {
            Some((parse_quote!(fn exit() -> !), scope))
        }
        _ => None,
    }
}

/// A struct with named fields leaves its name free for a function.
fn has_constructor(shape: &Shape) -> bool {
    (shape.as_struct()).is_some_and(|it| it.syntax.semi_token.is_some())
}

/// Notes that a failure could be got round by this detour.
pub fn blame(detour: Option<Detour>, mut result: Lowered<Value>) -> Lowered<Value> {
    if let Err(Failure::Outside(decline)) = &mut result {
        decline.detours.extend(detour);
    }
    result
}

pub fn signature(item: &Item) -> Option<&Signature> {
    match item {
        Item::Function(it) => Some(&it.sig),
        Item::Derivative(it) => Some(&it.signature),
        Item::Rules(it) => Some(&it.primal.sig),
        _ => None,
    }
}
