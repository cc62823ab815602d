//! Lets a difference decide the tie of a `max` or `min`. The runtime's `scalar/ties.rs` has the rule.

use super::{Body, Lifted, Position};
use crate::builtins::is_kink;
use crate::syntax;
use quote::{ToTokens, quote, quote_spanned};
use std::collections::{HashMap, HashSet};
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Local, Pat};

/// The text of `p` and `q`, for a `p - q`.
type Operands = [String; 2];

/// The subtractions in a body whose results meet a kink.
#[derive(Default)]
pub(super) struct Differences {
    at_kinks: HashSet<Operands>,
    /// Those that have been bound to a variable.
    named: HashMap<String, Operands>,
}

impl Differences {
    pub(super) fn of(visit: impl FnOnce(&mut Differences)) -> Differences {
        let mut differences = Differences::default();
        visit(&mut differences);
        differences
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
fn kink(expr: &Expr) -> Option<(String, Vec<&Expr>)> {
    let (name, receiver, arguments) = match expr {
        Expr::MethodCall(it) => (it.method.to_string(), Some(&*it.receiver), &it.args),
        Expr::Call(it) => match &*it.func {
            Expr::Path(function) => (syntax::last_name(&function.path), None, &it.args),
            _ => return None,
        },
        _ => return None,
    };
    is_kink(&name).then(|| (name, receiver.into_iter().chain(arguments).collect()))
}

fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(it) => bare(&it.expr),
        Expr::Paren(it) => bare(&it.expr),
        Expr::Reference(it) => bare(&it.expr),
        Expr::Unary(it) if matches!(it.op, syn::UnOp::Deref(_)) => bare(&it.expr),
        _ => expr,
    }
}

/// `0.0_f64.max(z)` and `0.0 - z` have the same operands.
fn text(expr: &Expr) -> String {
    match bare(expr) {
        Expr::Lit(syn::ExprLit {
            lit: syn::Lit::Float(it),
            ..
        }) => it.base10_digits().to_owned(),
        expr => expr.to_token_stream().to_string(),
    }
}

impl Body {
    /// The `lifted` form of `expr`, told of the difference that decides its tie, if there is one.
    pub(super) fn with_tie_decided(&self, expr: &Expr, lifted: Lifted) -> Lifted {
        let at_kinks = &self.differences.at_kinks;
        if at_kinks.is_empty() || lifted.facts.inert || self.position == Position::Constant {
            return lifted;
        }
        let choice = kink(expr).filter(|(name, _)| name == "max" || name == "min");
        let Some(&[a, b]) = choice.as_ref().map(|it| &it.1[..]) else {
            return lifted;
        };
        let difference = match [[a, b], [b, a]].map(|it| at_kinks.contains(&it.map(text))) {
            [true, false] => quote!(FirstMinusSecond),
            [false, true] => quote!(SecondMinusFirst),
            _ => return lifted,
        };
        let private = &self.context.private;
        Lifted {
            tokens: quote_spanned!(lifted.span=> #private::Difference::#difference.decides().over(#lifted)),
            ..lifted
        }
    }
}
