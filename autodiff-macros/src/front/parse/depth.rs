//! Keeps syntax trees shallow: cuts very long sums into statements, and refuses what is still too deep.
//!
//! A computer algebra system writes thousands of terms in one expression. That is a tree thousands
//! of levels deep, and every pass that recurses on it, from `clone` on, would overflow the stack.

use crate::syntax::{listed_arguments, local};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use std::mem;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, ExprBinary, Stmt, parse_quote};

const TERMS_PER_STATEMENT: usize = 48;

const MAX_NESTING: usize = 256;

/// Room for Horner's form, which takes three levels for each pair of brackets.
const MAX_DEPTH: usize = 800;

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
///
/// `visit` hands the syntax to the cutter.
pub fn flatten(visit: impl FnOnce(&mut Cutter)) -> syn::Result<()> {
    let mut cutter = Cutter::default();
    visit(&mut cutter);
    let message = format!(
        "this chain of operators, calls or `else if` is more than {MAX_DEPTH} long; split it with `let`, or use a loop or a `match`"
    );
    (cutter.too_deep).map_or(Ok(()), |span| Err(syn::Error::new(span, message)))
}

#[derive(Default)]
pub struct Cutter {
    depth: usize,
    /// The last operator, call or `if` that was entered. The span of a whole chain would take the
    /// recursion that is to be avoided.
    link: Option<Span>,
    too_deep: Option<Span>,
}

impl VisitMut for Cutter {
    /// Of all macros, only `vec!` is known to take the new form for the old.
    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        if call.path.is_ident("vec")
            && has_long_run(call.tokens.clone())
            && let Some(mut elements) = listed_arguments(call)
        {
            elements.iter_mut().for_each(|it| self.visit_expr_mut(it));
            call.tokens = elements.into_token_stream();
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if self.depth == MAX_DEPTH {
            (self.too_deep).get_or_insert(self.link.unwrap_or_else(Span::call_site));
            return;
        }
        self.link = match expr {
            Expr::Binary(it) => Some(it.op.span()),
            Expr::If(it) => Some(it.if_token.span),
            Expr::MethodCall(it) => Some(it.method.span()),
            _ => self.link,
        };
        self.depth += 1;
        self.cut(expr);
        self.depth -= 1;
    }
}

impl Cutter {
    fn cut(&mut self, expr: &mut Expr) {
        let spine = std::iter::successors(arithmetic(expr), |binary| arithmetic(&binary.left));
        if spine.take(2 * TERMS_PER_STATEMENT).count() < 2 * TERMS_PER_STATEMENT {
            return visit_mut::visit_expr_mut(self, expr);
        }
        let (mut sum, mut terms) = (mem::replace(expr, Expr::PLACEHOLDER), Vec::new());
        while let Expr::Binary(binary) = &mut sum
            && is_arithmetic(binary)
        {
            let term = mem::replace(&mut *binary.right, Expr::PLACEHOLDER);
            terms.push((binary.op, term));
            sum = mem::replace(&mut *binary.left, Expr::PLACEHOLDER);
        }
        self.visit_expr_mut(&mut sum);
        let (part, mut stmts) = (local("__partial_sum"), Vec::<Stmt>::new());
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

/// Whether there are enough tokens between two commas for a sum that is cut. A table of numbers has none.
fn has_long_run(tokens: TokenStream) -> bool {
    let mut run = 0;
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) if has_long_run(group.stream()) => true,
        TokenTree::Punct(it) if it.as_char() == ',' => {
            run = 0;
            false
        }
        _ => {
            run += 1;
            run >= 4 * TERMS_PER_STATEMENT
        }
    })
}

fn arithmetic(expr: &Expr) -> Option<&ExprBinary> {
    match expr {
        Expr::Binary(binary) if is_arithmetic(binary) => Some(binary),
        _ => None,
    }
}

fn is_arithmetic(binary: &ExprBinary) -> bool {
    use BinOp::{Add, Div, Mul, Sub};
    matches!(binary.op, Add(_) | Sub(_) | Mul(_) | Div(_))
}
