//! Derivatives whose primal can be run again without anyone noticing.
//!
//! A Jacobian or a Hessian takes one run for each group of lanes, and the bridge runs the primal
//! again for the pullback. Side effects must happen once, so those need code that has none, except
//! in the calls of twins and rules, which the runtime's `Journal` makes once.

use super::twins::Lifted;
use super::{Compiled, retrying};
use crate::ad::Activity;
use crate::analysis::call_is_pure;
use crate::builtins::{Property, is_silent_macro};
use crate::front::model::Derivative;
use crate::ir::{Decline, Detour, Foreign, Role, Stmt, statements};
use crate::lift::Lifter;
use crate::lower;
use crate::names::ScopeId;
use crate::syntax::{assigns, last_name, listed_arguments};
use proc_macro2::Ident;
use std::cell::Cell;
use std::rc::Rc;
use syn::parse::Parser;
use syn::visit::{self as syntax, Visit};
use syn::{Block, Expr};

/// The variable in which the code expects the journal.
pub fn journal() -> Ident {
    Foreign::journal()
}

/// Also says whether a call in the journal may have a side effect.
pub fn derivative(lifter: &Lifter, derivative: &Derivative) -> Result<(Compiled, bool), Decline> {
    let mut request = super::request(lifter, derivative);
    request.twins = Rc::new(Lifted::new(lifter, derivative, Some(journal())));
    let has_effects = Cell::new(false);
    let is_effect = |stmt: &Stmt| matches!(stmt, Stmt::Foreign(it) if matches!(it.role, Role::Twin { has_effects: true, .. }));
    let compiled = retrying(
        &|it| super::may_take(lifter, it),
        |detours| {
            let entry = lower::lower(&request, detours)?;
            has_effects.set(statements(&entry.program.body).any(is_effect));
            without_effects(&request, entry)
        },
        &super::finish,
    )?;
    Ok((compiled, has_effects.get()))
}

pub(super) fn without_effects(
    request: &lower::Request,
    entry: lower::Entry,
) -> Result<lower::Entry, Decline> {
    let mut unread = statements(&entry.program.body).filter_map(|stmt| match stmt {
        Stmt::Foreign(foreign) => Some(foreign),
        _ => None,
    });
    let Some(first) = unread.find(|it| may_have_effect(it, request)) else {
        drop(unread);
        return Ok(entry);
    };
    let mut why = first.why.clone();
    // Code that is given an active value would not be compiled in any case, so it keeps its own reason.
    if first.role != Role::Opaque || !Activity::varied(&entry.program).reaches(first) {
        why.reason = "the compiled code would run this several times, and the macro cannot see that it has no side effect".to_owned();
    }
    why.detours
        .extend(entry.wants_models.then_some(Detour::Models));
    Err(why)
}

fn may_have_effect(foreign: &Foreign, request: &lower::Request) -> bool {
    if let Role::Twin { .. } = foreign.role {
        return false;
    }
    let Ok(statements) = Block::parse_within.parse2(foreign.code.clone()) else {
        return true;
    };
    let parameters = request.derivative.params.iter().map(|it| it.ident.clone());
    let mut search = Search {
        role: foreign.role,
        home: request.home,
        variables: parameters.collect(),
        found: false,
    };
    statements.iter().for_each(|it| search.visit_stmt(it));
    search.found
}

fn is_variant(function: &Expr) -> bool {
    matches!(function, Expr::Path(it) if ["Some", "Ok", "Err"].contains(&&*last_name(&it.path)))
}

/// Looks for what may have an effect in code that was passed through unread.
struct Search {
    role: Role,
    home: ScopeId,
    /// They hide the functions of the same names.
    variables: Vec<Ident>,
    found: bool,
}

impl Search {
    fn is_pure(&self, call: &Expr) -> bool {
        let is_variable = |it: &Expr| matches!(it, Expr::Path(it) if self.variables.iter().any(|name| it.path.is_ident(name)));
        !matches!(call, Expr::Call(it) if is_variable(&it.func)) && call_is_pure(self.home, call)
    }
}

impl Visit<'_> for Search {
    fn visit_expr(&mut self, expr: &Expr) {
        // The engine writes the other roles itself, around any macro of the user's.
        self.found |= self.role == Role::Opaque
            && match expr {
                Expr::MethodCall(call) => {
                    !Property::OnlyLooks.holds_for(&call.method.to_string()) && !self.is_pure(expr)
                }
                Expr::Binary(binary) => assigns(binary.op),
                Expr::Reference(reference) => reference.mutability.is_some(),
                Expr::Call(call) => !is_variant(&call.func) && !self.is_pure(expr),
                Expr::Assign(_) | Expr::ForLoop(_) | Expr::Unsafe(_) => true,
                _ => false,
            };
        syntax::visit_expr(self, expr);
    }

    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.variables.push(binding.ident.clone());
        syntax::visit_pat_ident(self, binding);
    }

    fn visit_item(&mut self, item: &syn::Item) {
        // It may hide a pure function.
        self.found |= self.role == Role::Opaque
            && !matches!(item, syn::Item::Use(it) if crate::syntax::mentions(it, |word| word == "_"));
    }

    fn visit_type_reference(&mut self, reference: &syn::TypeReference) {
        self.found |= self.role == Role::Opaque && reference.mutability.is_some();
        syntax::visit_type_reference(self, reference);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        // No run follows one that has panicked.
        if last_name(&call.path) == "panic" {
            return;
        }
        self.found |= !is_silent_macro(&last_name(&call.path));
        let role = std::mem::replace(&mut self.role, Role::Opaque);
        for argument in listed_arguments(call).iter().flatten() {
            self.visit_expr(argument);
        }
        self.role = role;
    }
}
