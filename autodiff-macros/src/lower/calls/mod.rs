//! Calls to marked functions and closures.

pub mod captures;
pub mod closure;
pub mod derivative;
pub mod inline;
pub mod method;
pub mod recursion;
pub mod twins;

use super::env::{Instance, Jump};
use super::memory::value::Value;
use super::opaque::{Code, is_plain_place};
use super::types::infer::Class;
use super::types::shape::{RecordKind, Shape, arguments};
use super::{Failure, Lowered, Lowerer, refuse};
use crate::front::check::mentions;
use crate::front::model::{Item, types};
use crate::ir::{Detour, Role, Ty};
use crate::lower::lookup::{Meaning, is_as_written, meaning};
use crate::names::{Namespace, ScopeId};
use method::unknown;
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::{Expr, ExprPath, Signature};
use twins::Callee;

pub struct Calls {
    /// The ways round that earlier attempts have asked for.
    detours: Vec<Detour>,
    /// Those of them that were calls of twins, and were met.
    called_twins: Vec<Detour>,
    /// Whether the user asked for this engine, so that a guess at a type is better than giving up.
    insists: bool,
    twins: Rc<dyn twins::Twins>,
    recursions: Vec<recursion::Signature>,
    /// How many derivatives are being taken of the code that is being lowered.
    order: usize,
}

impl Calls {
    pub fn new(twins: Rc<dyn twins::Twins>, detours: &[Detour], insists: bool) -> Calls {
        Calls {
            detours: detours.to_vec(),
            called_twins: Vec::new(),
            insists,
            twins,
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

impl Call<'_> {
    pub fn of(values: Vec<Value>, hint: &Shape) -> Call<'_> {
        let args = values.into_iter().map(Arg::Value).collect();
        Call {
            args,
            generics: Vec::new(),
            hint,
        }
    }
}

impl Lowerer {
    pub fn arg(&mut self, arg: &Arg, hint: &Shape) -> Lowered<Value> {
        match arg {
            Arg::Expr(expr) => self.operand(expr, hint),
            Arg::Value(value) => self.read(value.clone()),
        }
    }

    pub fn call(&mut self, it: &syn::ExprCall, hint: &Shape) -> Lowered<Value> {
        let args = it.args.iter().map(Arg::Expr).collect();
        let call = Call {
            args,
            generics: Vec::new(),
            hint,
        };
        match super::expr::peel(&it.func) {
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
        let values = call.args.iter().map(|arg| self.arg(arg, &Shape::Unknown));
        let values: Vec<Value> = values.collect::<Lowered<_>>()?;
        match self.peeled(callee) {
            Value::Path(named) => self.in_frame(named.1.clone(), |this| {
                this.call_path(&named.0, Call::of(values, call.hint))
            }),
            Value::Closure(closure) if closure.syntax.inputs.len() == values.len() => {
                closure.check_captures()?;
                let inputs = values.iter().map(|it| self.shape_of(it)).collect();
                self.agree_with(&closure.inputs, Shape::Record(RecordKind::Tuple, inputs));
                let mut frame = closure.frame.clone();
                frame.targets.clear();
                self.in_frame(frame, |this| {
                    let declared = match &closure.syntax.output {
                        syn::ReturnType::Type(_, ty) => this.shape(ty),
                        syn::ReturnType::Default => call.hint.clone(),
                    };
                    let value = this.with_target(Jump::Return, None, &declared, |this, _| {
                        (closure.syntax.inputs.iter().zip(values))
                            .try_for_each(|(pattern, value)| this.bind(pattern, value))?;
                        this.operand(&closure.syntax.body, &declared)
                    })?;
                    this.agree_with(&closure.output, this.shape_of(&value));
                    match closure.syntax.output {
                        syn::ReturnType::Type(..) => this.conform(value, &declared),
                        syn::ReturnType::Default => Ok(value),
                    }
                })
            }
            _ => unknown(),
        }
    }

    pub fn call_path(&mut self, path: &ExprPath, mut call: Call) -> Lowered<Value> {
        let (context, names) = (self.frame.context.clone(), crate::syntax::names(&path.path));
        let given = path
            .path
            .segments
            .last()
            .into_iter()
            .flat_map(|it| arguments(&it.arguments));
        call.generics = given.map(|it| self.argument(&context, it)).collect();
        let name = &names[names.len() - 1];
        if let Some(owner) = self.qualifier(path) {
            return self.call_associated(path, &owner, name, call);
        }
        let unseen = Detour::Unseen(context.scope.module(), (&path.path).into());
        let (is_asked, unseen) = (self.calls.detours.contains(&unseen), Some(unseen));
        match meaning(context.scope, &path.path, Namespace::Values) {
            Meaning::Item(
                item @ (Item::Function(_) | Item::Derivative(_) | Item::Rules(_)),
                scope,
            ) => {
                self.have_rustc_confirm(path, &item, scope);
                let callee = Some(Callee::Function(&path.path));
                self.call_item(&item, callee, Instance::new(scope), call)
            }
            Meaning::Outside(outside) if super::models::runtime::is_library(&outside) => {
                self.call_library(&outside[outside.len() - 1], call)
            }
            Meaning::Outside(outside)
                if is_asked
                    && crate::lower::standard(&outside).is_none_or(|_| outside.len() == 1) =>
            {
                self.call_unseen(&path.path, unseen, call)
            }
            Meaning::Unknown if is_asked => self.call_unseen(&path.path, unseen, call),
            Meaning::Outside(outside) if name.starts_with(char::is_uppercase) && name != "Self" => {
                self.call_standard(&outside, call)
            }
            Meaning::Outside(outside) if name != "Self" => {
                blame(unseen, self.call_standard(&outside, call))
            }
            _ => {
                let shape = self
                    .named_shape(&context, &path.path)
                    .filter(has_constructor);
                let Some(shape) = shape else {
                    return blame(unseen, unknown());
                };
                let (kind, shapes) = self.constructible(Some(shape), call.hint)?;
                let fields = call
                    .args
                    .iter()
                    .zip(&shapes)
                    .map(|(arg, shape)| self.arg(arg, shape));
                let fields = fields.collect::<Lowered<_>>()?;
                self.construct(kind, &shapes, fields)
            }
        }
    }

    /// Makes it a compile error if a path that left its scope does not name the function that it was taken for.
    fn have_rustc_confirm(&mut self, path: &ExprPath, item: &Item, scope: ScopeId) {
        let context = self.frame.context.clone();
        let is_concrete =
            |it: &&Signature| it.generics.params.is_empty() && !mentions(&it.inputs, "impl");
        if signature(item).filter(is_concrete).is_none() {
            return;
        }
        let is_own = path.path.get_ident().is_some() && scope.module() == context.scope.module();
        if !is_own
            && self.is_nameable(&context, &quote!(#path))
            && let Some(full) =
                crate::lower::lookup::full_path(context.scope, &path.path, self.home)
        {
            let _ = self.in_prologue(&context, |this| {
                this.run(
                    Code::plain(quote!(let _ = [&#full, &#path];)),
                    Role::Plumbing,
                );
                Ok(())
            });
        }
    }

    /// The type of a call to unmarked code, if its signature is in sight and says that it is a scalar.
    /// It is `Discarded` for a call that never returns.
    pub fn declared_result(&mut self, call: &Expr) -> Option<Shape> {
        let (signature, scope) = match call {
            Expr::Call(it) => {
                let Expr::Path(ExprPath {
                    path, qself: None, ..
                }) = &*it.func
                else {
                    return None;
                };
                self.frame.named(path).is_none().then_some(())?;
                match meaning(self.frame.context.scope, path, Namespace::Values) {
                    Meaning::Item(Item::Other(it), scope) => match &it.syntax {
                        syn::Item::Fn(it) if is_as_written(&it.attrs) => (it.sig.clone(), scope),
                        _ => return None,
                    },
                    Meaning::Outside(path)
                        if path == ["std", "process", "exit"]
                            || path == ["std", "process", "abort"] =>
                    {
                        return Some(Shape::Discarded);
                    }
                    _ => return None,
                }
            }
            Expr::MethodCall(it) if is_plain_place(&it.receiver) => {
                let receiver = self.nested(|this| {
                    this.expr(&it.receiver, &Shape::Unknown)
                        .map(|it| this.peeled(it))
                });
                let (owner @ Shape::Record(..), name) =
                    (self.shape_of(&receiver.ok()?.1), it.method.to_string())
                else {
                    return None;
                };
                match &self.candidates(&name, &owner)[..] {
                    [(member, _)] if member.block.generics.params.is_empty() => {
                        match member.associated(&name)? {
                            syn::ImplItem::Fn(it) if is_as_written(&it.attrs) => {
                                (it.sig.clone(), member.scope)
                            }
                            _ => return None,
                        }
                    }
                    _ => return None,
                }
            }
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

    pub fn call_item(
        &mut self,
        item: &Item,
        callee: Option<Callee>,
        mut context: Instance,
        call: Call,
    ) -> Lowered<Value> {
        let Some(signature) = signature(item) else {
            return refuse("this is not a function");
        };
        context.declare(&signature.generics, &call.generics);
        context.callers = self.frame.context.callers.clone();
        let values = self.arguments_for(signature, &mut context, &call)?;
        context.fate = call
            .hint
            .fate()
            .filter(|_| !matches!(item, Item::Derivative(_)))
            .cloned();
        let detour = Detour::twin_of(item);
        // A rule that runs on plain floats cannot be differentiated again.
        let is_direct =
            self.calls.order == 1 && matches!(item, Item::Rules(group) if group.is_direct());
        let passive = match item {
            Item::Function(function) => function.marked.then(|| function.passive_params.clone()),
            // What no rule differentiates, such as a workspace, stays passive from call to call.
            Item::Rules(group) if is_direct => {
                Some(group.differentiated().iter().map(|it| !it).collect())
            }
            Item::Rules(group) => Some(group.primal.passive_params.clone()),
            _ => None,
        };
        if let (Some(callee), Some(passive), true) = (
            callee,
            passive,
            detour
                .as_ref()
                .is_some_and(|it| self.calls.detours.contains(it)),
        ) {
            let context = Rc::new(context);
            let params = signature.inputs.iter().zip(passive);
            let shapes = params.map(|(it, passive)| {
                (!passive).then(|| self.shape_in(&context, &types::of_param(it)))
            });
            let args = values.into_iter().zip(shapes).collect();
            let result = types::of_result(signature).map_or(Shape::Discarded, |ty| {
                let doomed =
                    (context.fate.as_ref()).and_then(|it| self.doomed_result(&context, ty, it));
                doomed.unwrap_or_else(|| self.shape_in(&context, ty))
            });
            self.calls.called_twins.extend(detour);
            return self.writing_back(|this| this.through_twin(callee, args, &result, is_direct));
        }
        let result = match item {
            Item::Function(function) => self.call_function(function, context, values),
            Item::Derivative(derivative) => self.call_derivative(derivative, context, values),
            _ => refuse(
                "this function has rules, whose arguments and result must be in the numeric core",
            ),
        };
        blame(detour, result)
    }

    /// A function whose signature cannot be seen takes what it is given, and gives what is expected.
    fn call_unseen(
        &mut self,
        path: &syn::Path,
        detour: Option<Detour>,
        call: Call,
    ) -> Lowered<Value> {
        self.calls.called_twins.extend(detour);
        let result = match call.hint {
            Shape::Unknown if self.calls.insists => &Shape::Scalar(Ty::F64),
            // It may be a `Result`.
            Shape::Record(RecordKind::Option, _) => &Shape::Unknown,
            Shape::Discarded if !self.calls.insists => &Shape::Unknown,
            known => known,
        };
        let mut args = Vec::new();
        for arg in &call.args {
            let value = self.arg(arg, &Shape::Unknown)?;
            // A bare literal has no type but the one that the callee would give it.
            if let (Shape::Scalar(ty), true) = (self.shape_of(&value), self.calls.insists)
                && self.types.class(ty) == Some(Class::Float)
                && self.types.may_unify(ty, Ty::F64)
            {
                self.unify(ty, Ty::F64)?;
            }
            let shape = self.shape_of(&value);
            args.push((value, Some(shape)));
        }
        self.writing_back(|this| this.through_twin(Callee::Unseen(path), args, result, false))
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
        if let Some(result) =
            types::of_result(signature).filter(|_| !matches!(call.hint, Shape::Discarded))
        {
            context.infer(result, &call.hint.without_fate());
            // `Self` may have parameters that only the expected type gives.
            if let Some(member) = context
                .member
                .clone()
                .filter(|_| result.to_token_stream().to_string() == "Self")
            {
                context.infer(&member.block.self_ty, call.hint);
                let owner = self.shape_in(&Rc::new(context.clone()), &member.block.self_ty);
                context
                    .generics
                    .extend(matches!(owner, Shape::Record(..)).then(|| ("Self".into(), owner)));
            }
        }
        Ok(values)
    }
}

/// A struct with named fields leaves its name free for a function.
fn has_constructor(shape: &Shape) -> bool {
    matches!(shape, Shape::Record(RecordKind::Struct(it), _) if it.syntax.semi_token.is_some())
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
