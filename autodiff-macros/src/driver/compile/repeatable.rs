//! Derivatives whose primal can be run again without anyone noticing.
//!
//! A Jacobian or a Hessian takes one run for each group of lanes, and the bridge runs the primal
//! again for the pullback. Side effects must happen once, so those need code that has none.

use super::{Compiled, retrying};
use crate::builtins::Property;
use crate::front::model::Derivative;
use crate::ir::{Decline, Role, Stmt, visit};
use crate::lift::Lifter;
use crate::lower;
use syn::parse::Parser;
use syn::visit::{self as syntax, Visit};
use syn::{BinOp, Block, Expr};

pub fn derivative(lifter: &Lifter, derivative: &Derivative) -> Result<Compiled, Decline> {
    let request = super::request(lifter, derivative);
    retrying(
        |it| matches!(it, crate::ir::Detour::Receiver(_)),
        |guesses| without_effects(lower::lower(&request, guesses)?),
    )
}

pub(super) fn without_effects(entry: lower::Entry) -> Result<lower::Entry, Decline> {
    let mut first = None;
    visit(&entry.program.body, &mut |stmt| {
        if let Stmt::Foreign(foreign) = stmt {
            let mut search = Search {
                role: foreign.role,
                found: false,
            };
            match Block::parse_within.parse2(foreign.code.clone()) {
                Ok(statements) => statements
                    .iter()
                    .for_each(|statement| search.visit_stmt(statement)),
                Err(_) => search.found = true,
            }
            // A twin's body is out of sight.
            if search.found || matches!(foreign.role, Role::Twin { .. }) {
                first.get_or_insert(foreign.why.clone());
            }
        }
    });
    match first {
        Some(why) => Err(Decline {
            reason: "this may have a side effect, so it cannot be run again".to_owned(),
            ..why
        }),
        None => Ok(entry),
    }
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
                Expr::Binary(binary) => assigns(&binary.op),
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
        let name = call
            .path
            .segments
            .last()
            .map(|last| last.ident.to_string())
            .unwrap_or_default();
        self.found |= !crate::builtins::is_silent_macro(&name);
        let arguments = syn::punctuated::Punctuated::<Expr, syn::Token![,]>::parse_terminated;
        let role = std::mem::replace(&mut self.role, Role::Opaque);
        call.parse_body_with(arguments)
            .iter()
            .flatten()
            .for_each(|argument| self.visit_expr(argument));
        self.role = role;
    }
}

fn assigns(operator: &BinOp) -> bool {
    let compares = matches!(
        operator,
        BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Le(_) | BinOp::Ge(_)
    );
    !compares && quote::quote!(#operator).to_string().ends_with('=')
}
