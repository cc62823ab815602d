//! The variables that the closure of `gradient!` and its like captures, whose types are not written.

use super::method::receiver_borrow;
use crate::front::model::Function;
use crate::ir::{Detour, Role};
use crate::lower::env::Instance;
use crate::lower::lookup::{Meaning, meaning};
use crate::lower::memory::{Foreign, Nature, Value};
use crate::lower::opaque::{is_plain_place, may_write, root};
use crate::lower::types::impls::only_member;
use crate::lower::types::{Member, Shape};
use crate::lower::{Lowered, Lowerer};
use crate::names::Namespace;
use quote::quote;
use std::rc::Rc;
use syn::{Expr, ExprMethodCall, ExprPath};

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

    /// The receiver with the type that was guessed. rustc checks that.
    pub fn captured_receiver(
        &mut self,
        call: &ExprMethodCall,
        receiver: &Value,
    ) -> Lowered<Option<Value>> {
        let name = call.method.to_string();
        let is_asked = self.calls.detours.contains(&Detour::Receiver(name.clone()));
        let is_guessed = is_asked && self.is_capture(&call.receiver) && receiver.is_foreign();
        let member = is_guessed.then(|| only_member(&name)).flatten();
        let is_plain = |it: &Member| receiver_borrow(it) == Some(false) && !it.is_generic();
        let Some(member) = member.filter(is_plain) else {
            return Ok(None);
        };
        let shape = self.shape_in(&Rc::new(Instance::new(member.scope)), &member.block.self_ty);
        let (Some(Shape::Foreign(Some(ty))), place) = (self.spelt(&shape), &call.receiver) else {
            return Ok(None);
        };
        let place = self.verbatim_code(place, Role::Opaque)?;
        let code = place.map(|place| quote!({ let typed: &#ty = &#place; typed }));
        let typed = Foreign::new(code, Nature::Variable);
        self.adopt(typed, &shape.shared()).map(Some)
    }
}
