//! The variables that the closure of `gradient!` and its like captures, whose types are not written.

use super::method::receiver_borrow;
use super::twins::has_only_own_impls;
use crate::analysis::{captured_type, is_immutable_capture};
use crate::front::model::{Function, types};
use crate::ir::{Detour, Role};
use crate::lower::env::Instance;
use crate::lower::expr::peel;
use crate::lower::lookup::{Meaning, meaning};
use crate::lower::memory::{Foreign, Nature, Value};
use crate::lower::opaque::{Code, Mentions, is_plain_place, may_write, root};
use crate::lower::types::impls::only_member;
use crate::lower::types::members::Candidate;
use crate::lower::types::{Member, Shape};
use crate::lower::{Lowered, Lowerer};
use crate::names::Namespace;
use crate::syntax::replace_words;
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::{Expr, ExprMethodCall, ExprPath, Type, parse_quote};

/// Whether the text is the closure's own, which `hessian!` calls from a function around it.
fn may_capture(context: &Instance) -> bool {
    let is_closure = |it: &Rc<Function>| it.sig.ident == "__closure";
    context.is_entry || context.function().is_some_and(is_closure)
}

impl Lowerer {
    /// A name that the function does not define may be a variable that a closure captures, which
    /// must stay where it is.
    pub fn capture(&mut self, path: &ExprPath) -> Option<Value> {
        let (name, context) = (path.path.get_ident()?, self.context());
        let meaning = meaning(context.scope, name, Namespace::Values);
        let is_free = matches!(meaning, Meaning::Unknown)
            || matches!(meaning, Meaning::Outside(it) if it.len() == 1);
        let is_variable = !name.to_string().starts_with(char::is_uppercase);
        (is_free && is_variable && may_capture(&context) && self.can_name(name)).then_some(())?;
        let nature = match may_write(context.function()?.body.as_ref()?, name) {
            true => Nature::Variable,
            false => Nature::Invariant,
        };
        Some(Value::Foreign(Foreign::named(name, nature)))
    }

    /// Whether the expression is a place in a variable that is not the function's own.
    pub fn is_capture(&self, expr: &Expr) -> bool {
        may_capture(&self.frame.context)
            && is_plain_place(expr)
            && root(expr).is_some_and(|it| self.frame.variable(it).is_none())
    }

    /// The receiver with the type that the source gives it, or that alone has the method. rustc checks that.
    ///
    /// The statements from `start` on have evaluated it untyped, and may have moved it.
    pub fn captured_receiver(
        &mut self,
        call: &ExprMethodCall,
        receiver: &Value,
        start: usize,
    ) -> Lowered<Option<Value>> {
        let (name, place) = (call.method.to_string(), peel(&call.receiver));
        let is_asked = self.calls.detours.contains(&Detour::Receiver(name.clone()));
        if !(is_asked && self.is_capture(place) && receiver.is_foreign()) {
            return Ok(None);
        }
        let Some((ty, shape, pointers)) =
            (self.read_type(place, &name)).or_else(|| self.sole_owner(&name))
        else {
            return Ok(None);
        };
        self.block.truncate(start);
        // A place that cannot change is borrowed once, before any loop that it is used in.
        let (code, nature) = match self.stays(place, &shape) {
            true => (Code::plain(place.to_token_stream()), Nature::Invariant),
            false => (self.verbatim_code(place, Role::Opaque)?, Nature::Variable),
        };
        let code = code.map(|place| match pointers.map(|count| vec![quote!(*); count]) {
            // Inside a tuple that has been made, a reference is not coerced.
            Some(stars) => {
                quote!({ let found = (&#(#stars)* #place,); let typed: (&(#ty),) = found; typed.0 })
            }
            None => quote!({ let typed: &#ty = &#place; typed }),
        });
        let typed = Foreign::new(code, nature);
        match shape {
            Shape::Record(..) => self.adopt(typed, &shape.shared()).map(Some),
            _ => Ok(Some(
                Value::Foreign(typed.dereferenced().of_shape(&shape)).shared(),
            )),
        }
    }

    /// The receiver's type as the derivative writes it, its shape, and the count of pointers to it.
    fn read_type(&mut self, place: &Expr, method: &str) -> Option<(Type, Shape, Option<usize>)> {
        let (written, pointers) = captured_type(self.frame.context.scope, place)?.target();
        let ty = self.home.respelt(written.ty.clone(), written.scope, &[])?;
        let elided = |word: &str| word.starts_with('\'').then(|| quote!('_));
        let ty: Type = syn::parse2(replace_words(ty.into_token_stream(), &elided)).ok()?;
        let shape = match self.shape_in(&Rc::new(Instance::new(written.scope)), &written.ty) {
            Shape::Foreign(_) => Shape::spelt(ty.clone()),
            shape => shape.as_struct().is_some().then_some(shape)?,
        };
        let is_copy = shape.as_struct().is_some_and(|it| it.derives("Copy"));
        let only_reads =
            |it: &Candidate| receiver_borrow(&it.0).map_or(is_copy, |mutable| !mutable);
        let is_read =
            shape.as_struct().is_none() || self.candidates(method, &shape).iter().all(only_reads);
        (is_read && has_only_own_impls(method)).then_some((ty, shape, Some(pointers)))
    }

    /// The same for the one type that has this method.
    fn sole_owner(&mut self, method: &str) -> Option<(Type, Shape, Option<usize>)> {
        let is_plain = |it: &Member| receiver_borrow(it) == Some(false) && !it.is_generic();
        let member = only_member(method).filter(is_plain)?;
        let shape = self.shape_in(&Rc::new(Instance::new(member.scope)), &member.block.self_ty);
        let Shape::Foreign(Some(ty)) = self.spelt(&shape)? else {
            return None;
        };
        Some((Type::clone(&ty), shape, None))
    }

    /// Whether the place is a variable or a chain of its fields, which the closure neither changes nor moves.
    fn stays(&mut self, place: &Expr, shape: &Shape) -> bool {
        let mut base = place;
        while let Expr::Field(it) = base {
            base = &it.base;
        }
        let context = self.context();
        let body = context.function().and_then(|it| it.body.as_ref());
        let (Expr::Path(_), Some(name), Some(body)) = (base, root(base), body) else {
            return false;
        };
        let Ok(mentions) = Mentions::of(&parse_quote!(|| #body)) else {
            return false;
        };
        let Some(mention) = mentions.values.get(name) else {
            return false;
        };
        let written = captured_type(context.scope, base);
        let is_shared = written.is_some_and(|it| types::reference(&it.ty).is_some());
        let changes = |it: &Candidate| receiver_borrow(&it.0) != Some(false);
        let mut called = mentions
            .members
            .iter()
            .flat_map(|it| self.candidates(it, shape));
        let is_only_read = !mention.is_changed
            && !mention.in_macro
            && !mention.is_given
            && mention.fields.is_empty()
            && !called.any(|it| changes(&it));
        !mention.is_rebound
            && (is_only_read
                || is_immutable_capture(context.scope, name) && (is_shared || !mention.is_given))
    }
}
