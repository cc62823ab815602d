//! Makes `z.abs()` take the same side of zero as an `if` on the sign of `z`.
//!
//! In `if z >= 0.0 { f(z.abs()) } else { -f(z.abs()) }` the branch counts `-0.0` as positive, while
//! the slope of `abs` follows the sign bit. So `abs` is given a zero with the sign that the branch assumes.

use super::ties::{bare, kink, text};
use crate::{builtins, syntax};
use std::collections::HashMap;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, Lit, Stmt, parse_quote};

/// The code with the same values, and with each `abs` on the side of its branch. `None` if it is so already.
pub fn with_agreeing_signs(code: &[Stmt]) -> Option<Vec<Stmt>> {
    syntax::mentions(quote::quote!(#(#code)*), |it| it == "abs").then_some(())?;
    let (mut signed, mut signs) = (code.to_vec(), Signs::default());
    // An `abs` may stand before its branch, so the first round only looks.
    for is_rewriting in [false, true] {
        (signs.bindings, signs.is_rewriting) = (Vec::new(), is_rewriting);
        signed.iter_mut().for_each(|it| signs.visit_stmt_mut(it));
    }
    (signed != code).then_some(signed)
}

#[derive(Default)]
struct Signs {
    /// What stands for each operand. It is `None` where branches disagree, or another kink reads the sign bit.
    signed: HashMap<(String, usize), Option<Expr>>,
    bindings: Vec<String>,
    is_rewriting: bool,
}

impl Signs {
    /// Its text, and how often its variables have been bound so far.
    fn key(&self, operand: &Expr) -> (String, usize) {
        let binds = |name: &&String| syntax::mentions(operand, |it| it == *name);
        (text(operand), self.bindings.iter().filter(binds).count())
    }

    fn note(&mut self, operand: &Expr, signed: Option<Expr>) {
        let key = self.key(operand);
        let known = self.signed.entry(key).or_insert(signed.clone());
        known.take_if(|it| Some(&*it) != signed.as_ref());
    }
}

/// The `z` of `z >= 0.0` and its kin, and whether a zero goes with the positive numbers.
fn sign_test(condition: &Expr) -> Option<(&Expr, bool)> {
    let Expr::Binary(test) = bare(condition) else {
        return None;
    };
    let is_zero = |side| matches!(bare(side), Expr::Lit(it) if matches!(&it.lit, Lit::Float(it) if it.base10_parse().ok() == Some(0.0)));
    let goes_with_left = match test.op {
        BinOp::Ge(_) | BinOp::Lt(_) => true,
        BinOp::Gt(_) | BinOp::Le(_) => false,
        _ => return None,
    };
    match (is_zero(&test.left), is_zero(&test.right)) {
        (false, true) => Some((&test.left, goes_with_left)),
        (true, false) => Some((&test.right, !goes_with_left)),
        _ => None,
    }
}

impl VisitMut for Signs {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::If(branch) = expr
            && let Some((z, is_positive)) = sign_test(&branch.cond)
            && !self.is_rewriting
        {
            // The test's operand is a float, where that of `abs` may be a reference to it.
            let signed = match is_positive {
                true => parse_quote!(((#z) + 0.0)),
                false => parse_quote!((-(-(#z) + 0.0))),
            };
            self.note(z, Some(signed));
        }
        visit_mut::visit_expr_mut(self, expr);
        let Some((name, operands)) = kink(expr) else {
            return;
        };
        if name != "abs" {
            return operands.iter().for_each(|it| self.note(it, None));
        }
        let signed = operands
            .first()
            .and_then(|z| self.signed.get(&self.key(z))?.clone());
        let Some(signed) = signed.filter(|_| self.is_rewriting && operands.len() == 1) else {
            return;
        };
        match expr {
            Expr::MethodCall(call) => *call.receiver = signed,
            Expr::Call(call) if syntax::mentions(&call.func, builtins::is_float) => {
                call.args[0] = signed
            }
            _ => {}
        }
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        (local.init.iter_mut()).for_each(|it| self.visit_local_init_mut(it));
        self.visit_pat_mut(&mut local.pat);
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
        self.bindings.push(binding.ident.to_string());
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
