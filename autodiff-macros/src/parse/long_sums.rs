//! Keeps syntax trees shallow: cuts very long sums into statements, and refuses very deep brackets.
//!
//! A computer algebra system writes thousands of terms in one expression. That is a tree thousands
//! of levels deep, and every pass that recurses on it, from `clone` on, would overflow the stack.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use std::mem;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, ExprBinary, Stmt, parse_quote};

const TERMS_PER_STATEMENT: usize = 48;

const MAX_NESTING: usize = 256;

pub fn check_nesting(tokens: TokenStream) -> syn::Result<()> {
    let mut pending = vec![(tokens, 0)];
    while let Some((tokens, depth)) = pending.pop() {
        for token in tokens {
            let TokenTree::Group(group) = token else {
                continue;
            };
            if depth == MAX_NESTING {
                let message = format!(
                    "brackets are nested more than {MAX_NESTING} deep; name the inner parts with `let`"
                );
                return Err(syn::Error::new(group.span_open(), message));
            }
            pending.push((group.stream(), depth + 1));
        }
    }
    Ok(())
}

/// Rewrites `a + b + c + ..` as `{ let part = a + b; let part = part + c + ..; part + .. }`, which
/// does the same operations in the same order.
pub fn cut(statements: &mut [Stmt]) {
    statements
        .iter_mut()
        .for_each(|statement| Cutter.visit_stmt_mut(statement));
}

struct Cutter;

impl VisitMut for Cutter {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let spine = std::iter::successors(arithmetic(expr), |binary| arithmetic(&binary.left));
        if spine.take(2 * TERMS_PER_STATEMENT).count() < 2 * TERMS_PER_STATEMENT {
            return visit_mut::visit_expr_mut(self, expr);
        }
        let (mut sum, mut terms) = (mem::replace(expr, Expr::PLACEHOLDER), Vec::new());
        while let Expr::Binary(binary) = &mut sum
            && is_arithmetic(binary)
        {
            terms.push((
                binary.op,
                mem::replace(&mut *binary.right, Expr::PLACEHOLDER),
            ));
            sum = mem::replace(&mut *binary.left, Expr::PLACEHOLDER);
        }
        self.visit_expr_mut(&mut sum);
        let (part, mut stmts) = (
            Ident::new("__partial_sum", Span::mixed_site()),
            Vec::<Stmt>::new(),
        );
        for (index, (op, mut term)) in terms.into_iter().rev().enumerate() {
            if index > 0 && index % TERMS_PER_STATEMENT == 0 {
                stmts.push(parse_quote!(let #part = #sum;));
                sum = parse_quote!(#part);
            }
            self.visit_expr_mut(&mut term);
            sum = Expr::Binary(ExprBinary {
                attrs: Vec::new(),
                left: Box::new(sum),
                op,
                right: Box::new(term),
            });
        }
        *expr = parse_quote!(({ #(#stmts)* #sum }));
    }
}

fn arithmetic(expr: &Expr) -> Option<&ExprBinary> {
    match expr {
        Expr::Binary(binary) if is_arithmetic(binary) => Some(binary),
        _ => None,
    }
}

fn is_arithmetic(binary: &ExprBinary) -> bool {
    matches!(
        binary.op,
        BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_)
    )
}
