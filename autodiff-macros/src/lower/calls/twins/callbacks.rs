//! Closures and functions that are given to a twin.
//!
//! A closure is lifted where it stands, and each variable that it captures crosses as one more argument.

use super::{Crossing, outside};
use crate::front::model::{Item, types};
use crate::ir::{Decline, Hole, Role};
use crate::lower::env::Instance;
use crate::lower::lookup::{Meaning, may_be_private, meaning};
use crate::lower::memory::{Access, Closure, Value};
use crate::lower::opaque::{Code, Mention, Mentions, opaque_code};

use crate::lower::types::{Kind, Shape};
use crate::lower::{Lowered, Lowerer, ensure, refuse, required};
use crate::names::Namespace;
use crate::syntax::{self, local};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::{Expr, Pat, PathArguments, Type};

/// What a parameter that takes code says of it.
#[derive(Clone, Copy)]
pub struct Callback {
    /// Whether rustc can tell the types of a closure's parameters where it is passed.
    gives_types: bool,
    /// Whether a call may change what the closure captures.
    pub may_change: bool,
    /// Whether it has a bound beside the call's, such as `'static` or `Send`, which a borrow may not meet.
    has_more_bounds: bool,
    /// Whether the callee takes what the closure captures for constants.
    captures_constants: bool,
}

impl Lowerer {
    /// Absent unless the value is code. Its literals get their types here, as a call would give them.
    pub(super) fn callback(
        &mut self,
        value: &Value,
        ty: &Type,

        context: &Rc<Instance>,
        captures_constants: bool,
    ) -> Option<Callback> {
        let code = self.peeled(value.clone());
        matches!(code, Value::Closure(_) | Value::Path(_)).then_some(())?;
        let target = types::peel(types::reference(ty).map_or(ty, |it| &it.elem));
        let bounds = context.bounds_of_type(target);
        let bound = bounds.iter().find_map(|bound| {
            let last = bound.segments.last()?;
            match &last.arguments {
                PathArguments::Parenthesized(it) => {
                    Some((last.ident != "Fn", &it.inputs, &it.output))
                }
                _ => None,
            }
        });
        let (may_change, inputs, output) = match target {
            Type::FnPtr(it) => (false, &it.inputs, &it.output),
            _ => bound?,
        };
        let inputs = Vec::from_iter(inputs.iter().map(|it| self.shape_in(context, &it.ty)));
        let output = match output {
            syn::ReturnType::Type(_, ty) => self.shape_in(context, ty),
            syn::ReturnType::Default => Shape::Discarded,
        };
        self.learn_from_call(&code, &inputs, &output);
        Some(Callback {
            gives_types: value.is_reference() == types::reference(ty).is_some(),
            may_change,
            has_more_bounds: bounds.len() > 1,
            captures_constants,
        })
    }

    /// Lowers a call for what it shows of types, and throws the statements away.
    fn learn_from_call(&mut self, code: &Value, inputs: &[Shape], output: &Shape) {
        let trial = self.nested(|this| {
            let values = this.each(inputs, Self::sample)?;
            let result = this.apply(code, values, output)?;
            this.conform(result, output)
        });
        // Code that was passed through may ask for `f32` unseen.
        let is_understood = trial.is_ok_and(|it| opaque_code(&it.0).next().is_none());
        if !is_understood && !self.calls.insists {
            return;
        }
        inputs.iter().for_each(|it| self.default_to_f64(it));
        if let Value::Closure(closure) = code {
            for name in Mentions::of_closure(&closure.syntax).keys() {
                if let Some((_, captured)) = closure.frame.variable(name) {
                    self.default_to_f64(&self.shape_of(captured));
                }
            }
        }
    }

    /// Some value of this shape.
    fn sample(&mut self, shape: &Shape) -> Lowered<Value> {
        match shape {
            Shape::Ref(mutable, to) => {
                let owned = self.sample(&to.clone().owned())?;
                let owned = self.mutable("sample", owned)?;
                self.conform(Value::reference(*mutable, owned), shape)
            }
            Shape::Seq(Kind::Slice, _) | Shape::Unknown | Shape::Foreign(_) => outside(),
            _ => {
                let code = Code::plain(TokenStream::new());

                Ok(self
                    .new_native(code, shape, Role::Plumbing, Access::Frozen)
                    .1)
            }
        }
    }

    pub(super) fn cross_callback(
        &mut self,
        crossing: &mut Crossing,
        value: Value,
        callback: Callback,
    ) -> Lowered<TokenStream> {
        let borrow = self.borrow_of(&value);
        let lifted = match self.peeled(value) {
            _ if crossing.is_direct => outside(),
            Value::Closure(it) => self.lifted_closure(crossing, &it, callback),
            Value::Path(it) => self.in_frame(it.1.clone(), |this| this.lifted_function(&it.0)),
            _ => outside(),
        }?;
        Ok(quote!(#borrow #lifted))
    }

    fn lifted_function(&mut self, named: &syn::ExprPath) -> Lowered<TokenStream> {
        let (path, scope) = (&named.path, self.frame.context.scope);
        let is_marked = match meaning(scope, path, Namespace::Values) {
            Meaning::Item(Item::Function(it), _) => it.marked && !it.passive_params.contains(&true),
            Meaning::Item(Item::Rules(it), _) => !it.primal.passive_params.contains(&true),
            _ => false,
        };
        let path = match self.can_name(path) {
            true => Some(path.clone()),
            false => self.routed(path),
        };
        let path = path.filter(|_| is_marked && named.qself.is_none());
        let reason = "this is not a marked function that the derivative's module can name";
        Ok(self.calls.twins.function(&required(path, reason)?))
    }

    /// The code as it is written, for a parameter that is passive.
    pub(super) fn plain_callback(&mut self, value: Value, callback: Callback) -> Lowered<Code> {
        let borrow = self.borrow_of(&value);
        let (text, frame) = match self.peeled(value) {
            Value::Closure(it) => {
                ensure_callable(&it, callback)?;
                ensure(it.state.is_empty(), CHANGES)?;
                // `move` would take our own variables, of which the closure's are only names.
                let mut text = it.syntax.clone();
                text.capture = None;
                (Expr::Closure(text), it.frame.clone())
            }
            Value::Path(it) => (Expr::Path(it.0.clone()), it.1.clone()),
            _ => return outside(),
        };
        let code = self.in_frame(frame, |this| this.verbatim_code(&text, Role::Opaque))?;
        // A block around it has variables, which the closure could not outlive.
        let is_bare = !matches!(syn::parse2(code.tokens.clone()), Ok(Expr::Block(_)));
        ensure(is_bare && !code.holes.iter().any(Hole::is_written), CHANGES)?;
        ensure(
            !callback.has_more_bounds || !matches!(text, Expr::Closure(_)),
            "this closure may have to own what it captures",
        )?;
        Ok(self.passive(code).map(|code| quote!(#borrow #code)))
    }

    fn borrow_of(&mut self, value: &Value) -> TokenStream {
        match self.settled(value.clone()) {
            Value::Ref { mutable: true, .. } => quote!(&mut),
            Value::Ref { .. } => quote!(&),
            _ => quote!(),
        }
    }

    fn lifted_closure(
        &mut self,
        crossing: &mut Crossing,
        closure: &Closure,
        callback: Callback,
    ) -> Lowered<TokenStream> {
        ensure_callable(closure, callback)?;
        self.in_frame(closure.frame.clone(), |this| {
            let mut text = this.narrowed(&Expr::Closure(closure.syntax.clone()))?;
            this.reroute(&mut text)?;
            let (mentions, mut variables) = (Mentions::of(&text)?, Vec::new());
            this.ensure_movable(&mentions)?;
            // The words of a rerouted path are hidden from `mentions`, and must be seen by the lifter.
            let mut text = text.into_token_stream();
            let captured = Mentions::of_closure(&syn::parse2(text.clone()).or_else(|_| outside())?);
            for (name, mention) in &captured {
                let variable = this.frame.variable(name);
                if variable.is_some() || !mention.is_rebound {
                    crossing.claim(name, variable.map(|it| it.1))?;
                }
                let Some((bound, value)) = variable else {
                    let is_repeated = this.calls.twins.journal().is_some();
                    ensure(
                        !(is_repeated && callback.may_change && mention.may_change()),
                        CHANGES,
                    )?;
                    continue;
                };
                let (mut bound, value) = (bound.clone(), value.clone());
                if name == "self" {
                    bound = local("__captured_self");
                    text =
                        syntax::replace_words(text, &|it| (it == "self").then(|| quote!(#bound)));
                }
                ensure(
                    !value.has_state() && !this.may_be_changed(&value, mention),
                    CHANGES,
                )?;
                variables.push((
                    bound.clone(),
                    this.capture_as(crossing, &bound, value, callback)?,
                ));
            }
            let text = syn::parse2(text).or_else(|_| outside())?;
            Ok(this.calls.twins.argument(&variables, &text))
        })
    }

    fn may_be_changed(&self, value: &Value, mention: &Mention) -> bool {
        match self.shape_of(value) {
            Shape::Scalar(_) => mention.is_changed,
            Shape::Ref(true, _) => mention.may_change() || mention.is_given,
            _ => mention.is_changed || mention.may_change() && value.is_writable(),
        }
    }

    /// Has the value cross, and binds it to the name by which the closure knows it. Gives its type.
    fn capture_as(
        &mut self,
        crossing: &mut Crossing,
        name: &Ident,
        value: Value,
        callback: Callback,
    ) -> Lowered<Option<Type>> {
        let value = match self.settled(value) {
            Value::Ref { to, .. } => to.shared(),
            Value::Closure(inner) => {
                let gives_types = false;
                let inner = self.lifted_closure(
                    crossing,
                    &inner,
                    Callback {
                        gives_types,
                        ..callback
                    },
                )?;
                crossing.captures.extend(quote!(let #name = #inner;));
                return Ok(None);
            }
            other => other,
        };
        let mut passed = self.passed(value.clone());
        let ty = match (self.peeled(value), &passed.shape) {
            (Value::Foreign(it), Shape::Ref(_, to)) if to.is_unknown() && it.ty.is_some() => {
                let ty = it.ty.as_deref();
                passed.shape = Shape::Foreign(it.ty.clone()).shared();
                quote!(&#ty)
            }
            _ => self.form(&passed.shape)?,
        };
        let first = crossing.inputs.len();
        let argument = self.cross_data(crossing, passed)?;
        if callback.captures_constants {
            // The twin would panic, though the value may be passive whenever this call is reached.
            let reason =
                "this closure captures a value that may be active: pass it in the parameters";
            self.opaque.set_reason(Decline::whole(reason));
            for &(floats, _) in &crossing.inputs[first..] {
                self.run(
                    Code::hole(Hole::whole(floats, false)).map(|_| quote!()),
                    Role::Opaque,
                );
            }
        }
        crossing.captures.extend(quote!(let #name = #argument;));
        syn::parse2(ty).map(Some).or_else(|_| outside())
    }

    /// Refuses unless the names in the text mean the same in the derivative, and in a twin's code.
    fn ensure_movable(&mut self, mentions: &Mentions) -> Lowered<()> {
        let context = self.context();
        let values = mentions.values.iter();
        let free = values.filter(|it| !it.1.is_rebound && self.frame.variable(it.0).is_none());
        let is_same = |name: &Ident| {
            !context.generics.contains_key(&name.to_string())
                && name != "self"
                && self.means_the_same(&context, name)
        };
        let is_movable = free.map(|it| it.0).chain(&mentions.types).all(is_same)
            && mentions.macros.iter().all(|it| self.is_plain_macro(it))
            && !(mentions.has_methods
                && (context.has_bounds()
                    || context
                        .scope
                        .traits_to_bring(self.home, &mentions.members)
                        .is_none_or(|it| !it.is_empty())))
            && (context.scope.krate().is_own() || !mentions.depends_on_crate)
            && !(mentions.members.iter()).any(|it| may_be_private(it, context.scope, self.home));
        ensure(
            is_movable,
            "this closure uses names that the derivative's module does not have",
        )
    }
}

fn ensure_callable(closure: &Closure, callback: Callback) -> Lowered<()> {
    closure.check_captures()?;
    let is_typed = (closure.syntax.inputs.iter()).all(|it| matches!(it, Pat::Type(_)));
    let reason = "this closure goes to a twin, so its parameters need their types";
    ensure(is_typed || callback.gives_types, reason)
}

const CHANGES: &str = "this closure goes to a twin, and may change what it captures";

impl Crossing {
    /// The closures of one call share a scope, where a name must have one meaning.
    fn claim(&mut self, name: &Ident, variable: Option<&Value>) -> Lowered<()> {
        let meaning = variable.map(std::ptr::from_ref);
        if *self.meanings.entry(name.clone()).or_insert(meaning) == meaning {
            return Ok(());
        }
        refuse("two closures of this call use different variables of one name")
    }
}
