//! Derivatives whose primal can be run again without anyone noticing.
//!
//! A Jacobian or a Hessian takes one run for each group of lanes, and the bridge runs the primal
//! again for the pullback. Side effects must happen once, so those need code that has none.

use super::{Compiled, retrying};
use crate::builtins::{Property, is_silent_macro};
use crate::front::model::Derivative;
use crate::ir::{Decline, Detour, Foreign, Role, Stmt, visit};
use crate::lift::Lifter;
use crate::lower;
use crate::syntax::{assigns, last_name, listed_arguments};
use syn::parse::Parser;
use syn::visit::{self as syntax, Visit};
use syn::{Block, Expr};

pub fn derivative(lifter: &Lifter, derivative: &Derivative) -> Result<Compiled, Decline> {
    let request = super::request(lifter, derivative);
    retrying(
        |it| matches!(it, Detour::Receiver(_)),
        |guesses| without_effects(lower::lower(&request, guesses)?),
    )
}

pub(super) fn without_effects(entry: lower::Entry) -> Result<lower::Entry, Decline> {
    let mut first = None;
    visit(&entry.program.body, &mut |stmt| {
        if let Stmt::Foreign(foreign) = stmt
            && may_have_effect(foreign)
        {
            first.get_or_insert(foreign.why.clone());
        }
    });
    match first {
        Some(mut why) => {
            why.reason = "this may have a side effect, so it cannot be run again".to_owned();
            why.detours
                .extend(entry.wants_models.then_some(Detour::Models));
            Err(why)
        }
        None => Ok(entry),
    }
}

fn may_have_effect(foreign: &Foreign) -> bool {
    let Ok(statements) = Block::parse_within.parse2(foreign.code.clone()) else {
        return true;
    };
    let (role, found) = (foreign.role, false);
    let mut search = Search { role, found };
    statements.iter().for_each(|it| search.visit_stmt(it));
    // A twin's body is out of sight.
    search.found || matches!(role, Role::Twin { .. })
}

/// Looks for what may have an effect in code that was passed through unread.
struct Search {
    role: Role,
    found: bool,
}

impl Visit<'_> for Search {
    fn visit_expr(&mut self, expr: &Expr) {
        // The engine writes the other roles itself, around any macro of the user's.
        self.found |= self.role == Role::Opaque
            && match expr {
                Expr::MethodCall(call) => !Property::OnlyLooks.holds_for(&call.method.to_string()),
                Expr::Binary(binary) => assigns(binary.op),
                Expr::Reference(reference) => reference.mutability.is_some(),
                Expr::Call(_) | Expr::Assign(_) | Expr::ForLoop(_) | Expr::Unsafe(_) => true,
                _ => false,
            };
        syntax::visit_expr(self, expr);
    }

    fn visit_type_reference(&mut self, reference: &syn::TypeReference) {
        self.found |= self.role == Role::Opaque && reference.mutability.is_some();
        syntax::visit_type_reference(self, reference);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.found |= !is_silent_macro(&last_name(&call.path));
        let role = std::mem::replace(&mut self.role, Role::Opaque);
        for argument in listed_arguments(call).iter().flatten() {
            self.visit_expr(argument);
        }
        self.role = role;
    }
}
