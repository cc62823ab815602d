//! Writes the arithmetic of a long body as calls, so that its optimised build stays short.

use super::{Body, Facts, Position};
use crate::syntax;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::BinOp;
use syn::spanned::Spanned;

/// This many operations of each body stay operators, which LLVM inlines.
const MOST_INLINED: usize = 200;

impl Body {
    /// `left op right`. `operands` are the facts of each side.
    pub(super) fn applied(
        &mut self,
        mut left: TokenStream,
        op: BinOp,
        right: &impl ToTokens,
        operands: [Facts; 2],
    ) -> TokenStream {
        // rustc infers more from an operator than from a call, where both sides are open integers.
        let is_typed = operands.iter().any(|it| it.active)
            || (self.closure_depth == 0 && operands.iter().all(|it| !it.inert && !it.undecided));
        let function = function_of(op).filter(|_| is_typed && self.position != Position::Constant);
        self.operations += usize::from(function.is_some());
        match function.filter(|_| self.operations > MOST_INLINED) {
            Some((function, borrow)) => {
                let private = &self.context.private;
                quote_spanned!(syntax::generated_at(op.span())=> #private::out_of_line::#function(#borrow #left, #right))
            }
            None => {
                op.to_tokens(&mut left);
                right.to_tokens(&mut left);
                left
            }
        }
    }
}

/// The runtime's function for an operator, and how that takes the left side.
fn function_of(op: BinOp) -> Option<(TokenStream, TokenStream)> {
    Some(match op {
        BinOp::Add(_) => (quote!(add), quote!()),
        BinOp::Sub(_) => (quote!(sub), quote!()),
        BinOp::Mul(_) => (quote!(mul), quote!()),
        BinOp::Div(_) => (quote!(div), quote!()),
        BinOp::AddAssign(_) => (quote!(add_assign), quote!(&mut)),
        BinOp::SubAssign(_) => (quote!(sub_assign), quote!(&mut)),
        BinOp::MulAssign(_) => (quote!(mul_assign), quote!(&mut)),
        BinOp::DivAssign(_) => (quote!(div_assign), quote!(&mut)),
        _ => return None,
    })
}
