//! Finds the differences that decide the tie of a `max` or `min`. The runtime's `scalar/ties.rs` has the rule.

use crate::syntax;

use std::collections::{HashMap, HashSet};
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, ExprLit, Lit, Local, Pat};

/// The text of `p` and `q`, for a `p - q`.
type Operands = [String; 2];

/// The subtractions in a body whose results meet a kink.
#[derive(Default)]
pub struct Differences {
    at_kinks: HashSet<Operands>,
    /// Those that have been bound to a variable.
    named: HashMap<String, Operands>,
}

impl Differences {
    pub fn of(visit: impl FnOnce(&mut Differences)) -> Differences {
        let mut differences = Differences::default();
        visit(&mut differences);
        differences
    }

    /// For a `max` or `min` whose tie a difference decides, whether that is its first operand minus its second.
    pub fn deciding(&self, expr: &Expr) -> Option<bool> {
        (!self.at_kinks.is_empty()).then_some(())?;
        let (_, operands) = kink(expr).filter(|(name, _)| name == "max" || name == "min")?;
        let [a, b] = operands.try_into().ok()?;
        let [forwards, backwards] =
            [[a, b], [b, a]].map(|it| self.at_kinks.contains(&it.map(text)));
        (forwards != backwards).then_some(forwards)
    }

    fn operands(&self, expr: &Expr) -> Option<Operands> {
        match bare(expr) {
            Expr::Binary(it) if matches!(it.op, BinOp::Sub(_)) => {
                Some([text(&it.left), text(&it.right)])
            }
            Expr::Path(_) => self.named.get(&text(expr)).cloned(),
            _ => None,
        }
    }
}

impl Visit<'_> for Differences {
    fn visit_local(&mut self, local: &Local) {
        visit::visit_local(self, local);
        let pattern = match &local.pat {
            Pat::Type(typed) => &*typed.pat,
            pattern => pattern,
        };
        let operands = local.init.as_ref().and_then(|it| self.operands(&it.expr));
        if let (Pat::Ident(variable), Some(operands)) = (pattern, operands) {
            self.named.insert(variable.ident.to_string(), operands);
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        if let Some((_, arguments)) = kink(expr) {
            let found = Vec::from_iter(arguments.into_iter().filter_map(|it| self.operands(it)));
            self.at_kinks.extend(found);
        }
        visit::visit_expr(self, expr);
    }
}

/// The name and all the operands of a call such as `a.max(b)` or `f64::abs(a)`.
pub(super) fn kink(expr: &Expr) -> Option<(String, Vec<&Expr>)> {
    let (name, receiver, arguments) = match expr {
        Expr::MethodCall(it) => (it.method.to_string(), Some(&*it.receiver), &it.args),
        Expr::Call(it) => match &*it.func {
            Expr::Path(function) => (syntax::last_name(&function.path), None, &it.args),
            _ => return None,
        },
        _ => return None,
    };
    // Each takes a side where its operand is zero, or its operands tie.
    let is_kink = matches!(name.as_str(), "abs" | "copysign" | "max" | "min" | "signum");
    is_kink.then(|| (name, receiver.into_iter().chain(arguments).collect()))
}

pub(super) fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(it) => bare(&it.expr),
        Expr::Paren(it) => bare(&it.expr),
        Expr::Reference(it) => bare(&it.expr),
        Expr::Unary(it) if matches!(it.op, syn::UnOp::Deref(_)) => bare(&it.expr),
        _ => expr,
    }
}

/// `0.0_f64.max(z)` and `0.0 - z` have the same operands.
pub(super) fn text(expr: &Expr) -> String {
    match bare(expr) {
        Expr::Lit(ExprLit {
            lit: Lit::Float(it),
            ..
        }) => it.base10_digits().to_owned(),
        expr => syntax::text(expr),
    }
}
