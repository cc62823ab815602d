//! Calls to marked functions and closures.

pub mod budget;
pub mod captures;
pub mod closure;
mod conversions;
pub mod derivative;
mod functions;
mod generics;
pub mod inline;
pub mod method;
pub mod open;
mod passing;
mod placement;
mod rivals;
mod traits;
pub mod twins;

use super::env::Instance;
use super::expr::peel;
use super::lookup::{Meaning, full_path, is_as_written, meaning};
use super::memory::Value;
use super::models::library::INTRINSICS;
use super::models::runtime::is_library;
use super::opaque::is_plain_place;
use super::types::{Shape, arguments};
use super::{Failure, Lowered, Lowerer, refuse, required, standard};
use crate::analysis::messages::{Message, gives_a_rank};
use crate::front::check::mentions;
use crate::front::model::{Item, types};
use crate::ir::{Atom, Detour, Ty};
use crate::names::{Namespace, ScopeId};
use crate::syntax::last_name;
use method::unknown;
use quote::quote;
use std::rc::Rc;
use syn::{Expr, ExprMethodCall, ExprPath, ImplItem, Signature, parse_quote};
use twins::{Callee, FixedArgument, TwinCall, Twins};

pub struct Calls {
    /// The ways round that earlier attempts have asked for.
    detours: Vec<Detour>,
    pub twin_calls: Vec<TwinCall>,
    /// The ways round calls that were passed through, whose results have no known type.
    pub untyped: Vec<Detour>,
    /// Whether the user asked for this engine, so that a guess at a type is better than giving up.
    insists: bool,
    twins: Rc<dyn Twins>,
    arguments: Vec<FixedArgument>,
    functions: functions::Functions,
    /// How many derivatives are being taken of the code that is being lowered.
    order: usize,
    /// What keeps the calls of twins active, inside a derivative that calls MPI.
    pub relay: Option<Value>,
    sites: open::Sites,
    /// Whether a call has given an `impl Trait`, whose users see only that trait.
    hides_types: bool,
    /// The name and the declared result of the last marked function that could not be inlined.
    declined: Option<(String, Shape)>,
}

impl Calls {
    pub fn new(twins: Rc<dyn Twins>, detours: &[Detour], insists: bool) -> Calls {
        Calls {
            detours: detours.to_vec(),
            twin_calls: Vec::new(),
            untyped: Vec::new(),
            insists,
            twins,
            arguments: Vec::new(),
            functions: Default::default(),
            order: 0,
            relay: None,
            sites: open::Sites::default(),
            declined: None,
            hides_types: false,
        }
    }

    /// Whether the code's second partials are taken too, though its derivative is declared as a first one.
    pub fn is_for_a_sparse_hessian(&self) -> bool {
        self.twins.sparse_order() == Some(2)
    }

    /// Whether the code may run several times on the same arguments.
    fn is_repeated(&self) -> bool {
        self.twins.journal().is_some() || self.twins.sparse_order().is_some()
    }

    pub fn order(&self) -> usize {
        self.order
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
        if let Some(message) = Message::of_function(self.frame.context.scope, it) {
            return self.message(&message, hint);
        }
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
        let mut callee = self.peeled(callee);
        while matches!(&callee, Value::Record(it) if it.kind.pointer().is_some())
            && let Some(target) = self.deref_target(&callee, false)?
        {
            callee = self.peeled(target);
        }
        let inputs = match &callee {
            Value::Closure(it) => it.inputs.shape(),
            _ => Shape::Unknown,
        };
        let is_hint = |it: &&Shape| matches!(it, Shape::Record(..) | Shape::Seq(..));
        let hint = |at| {
            Some(inputs.field(at))
                .filter(is_hint)
                .unwrap_or(&Shape::Unknown)
        };
        let values = self.each(call.args.iter().enumerate(), |this, (at, it)| {
            this.arg(it, hint(at))
        })?;
        match callee {
            choice @ Value::OneOf(..) => {
                self.for_each_form(choice, call.hint, &mut |this, callee| {
                    this.apply(&callee, values.clone(), call.hint)
                })
            }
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
        if let Some((shape, position)) =
            self.variant_at(&path.path).filter(|_| path.qself.is_none())
        {
            let constructor = self.constructor(shape, Some(position), call.hint)?;
            return self.call_constructor(&constructor, &call);
        }
        if let Some(owner) = self.qualifier(path) {
            return self.call_associated(path, &owner, call);
        }
        if let Some(result) = self.call_of_trait(path, &call)? {
            return Ok(result);
        }
        let unseen = Detour::Unseen(context.scope.module(), (&path.path).into());
        let is_asked = self.calls.detours.contains(&unseen);
        match self.meaning(context.scope, &path.path, Namespace::Values) {
            Meaning::Outside(outside) if outside[0] == INTRINSICS => self.intrinsic(&name, &call),
            Meaning::Item(item, scope) if signature(&item).is_some() => {
                self.have_rustc_confirm(path, &item, scope);
                let callee = Some(Callee::Function(&path.path));
                self.call_item(&item, callee, Instance::new(scope), call)
            }
            Meaning::Item(Item::Other(it), _)
                if matches!(it.syntax, syn::Item::Const(_) | syn::Item::Static(_)) =>
            {
                let callee = self.path(path, &Shape::Unknown)?;
                self.call_value(callee, call)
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
                let constructor = self.constructor(shape, None, call.hint)?;
                self.call_constructor(&constructor, &call)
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
            && !scope.krate().data().is_model
            && self.can_name(path)
            && let Some(full) = full_path(context.scope, &path.path, self.home)
        {
            self.run_in_prologue(quote!(let _ = [&#full, &#path];));
        }
    }

    /// The type of a call that is passed through: a marked function's, or an unmarked one's if that is a scalar.
    /// It is `Discarded` for a call that never returns.
    pub fn declared_result(&mut self, call: &Expr) -> Option<Shape> {
        if let Expr::MethodCall(it) = call
            && it.method == "into"
            && let Some(number @ Shape::Scalar(_)) = self.declared_conversion(&it.receiver)
        {
            return Some(number);
        }
        if matches!(call, Expr::MethodCall(it) if gives_a_rank(self.frame.context.scope, it)) {
            return Ty::named("i32").map(Shape::Scalar);
        }
        let called = match call {
            Expr::Call(it) => match &*it.func {
                Expr::Path(it) => last_name(&it.path),
                _ => return None,
            },
            Expr::MethodCall(it) => it.method.to_string(),
            _ => return None,
        };
        if let Some((_, shape)) = self.calls.declined.take().filter(|it| it.0 == called) {
            let is_known = !shape
                .has_part(&|it| matches!(it, Shape::Unknown | Shape::Discarded | Shape::Ref(..)));
            return Some(shape)
                .filter(|it| is_known && (matches!(it, Shape::Scalar(_)) || self.uses_models()));
        }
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
        if let Expr::Call(it) = call {
            self.learn_from_parameters(&context, &signature, it);
        }
        match &signature.output {
            syn::ReturnType::Type(_, ty) if signature.asyncness.is_none() => match &**ty {
                syn::Type::Never(_) => Some(Shape::Discarded),
                _ => Some(self.shape_in(&context, ty)).filter(|it| matches!(it, Shape::Scalar(_))),
            },
            _ => None,
        }
    }

    /// Lets the literals in the arguments of a call that is passed through learn their types.
    fn learn_from_parameters(
        &mut self,
        context: &Rc<Instance>,
        signature: &Signature,
        call: &syn::ExprCall,
    ) {
        for (param, arg) in signature.inputs.iter().zip(&call.args) {
            if let Shape::Scalar(ty) = self.shape_in(context, &types::of_param(param))
                && !crate::syntax::text(arg).contains('(')
            {
                let _ = self.nested(|this| this.scalar_expr(arg, ty));
            }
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
        let body = match item {
            Item::Function(it) => it.body.as_ref(),
            _ => None,
        };
        let values = self.arguments_for(signature, body, &mut context, &call)?;
        if let Some(result) = self.call_twin_if_asked(item, callee, &context, &values, &call) {
            return result;
        }
        let declared = Rc::new(context.clone());
        let result = match item {
            Item::Function(function)
                if context.is_model() && twins::matrix_rules::is_by_rule(function) =>
            {
                self.call_by_rule(function, context, values)
            }
            Item::Function(function) => self.call_function(function, context, values),
            Item::Derivative(derivative) => self.call_derivative(derivative, context, values),
            _ => refuse(
                "this function has rules, whose arguments and result must be in the numeric core",
            ),
        };
        if result.is_err() {
            self.calls.declined = Some((
                signature.ident.to_string(),
                self.result_shape(&declared, signature),
            ));
        }
        blame(Detour::twin_of(item), result)
    }

    pub fn result_shape(&mut self, context: &Rc<Instance>, signature: &Signature) -> Shape {
        types::of_result(signature).map_or(Shape::Discarded, |ty| self.shape_in(context, ty))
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
        Meaning::Outside(path)
            if path.len() == 4
                && path[1..3] == ["time", "Duration"]
                && path[3].starts_with("from_secs_f") =>
        {
            let float = quote::format_ident!("{}", &path[3]["from_secs_".len()..]);
            Some((
                parse_quote!(fn from_secs(seconds: #float) -> Duration),
                ScopeId::empty(),
            ))
        }
        _ => None,
    }
}

/// A struct with named fields leaves its name free for a function.
fn has_constructor(shape: &Shape) -> bool {
    (shape.as_struct()).is_some_and(
        |it| matches!(&it.item.syntax, syn::Item::Struct(it) if it.semi_token.is_some()),
    )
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
