//! Lets a difference decide the tie of a `max` or `min`.

use super::{Body, Lifted, Position};
use quote::{quote, quote_spanned};
use syn::Expr;

impl Body {
    /// The `lifted` form of `expr`, told of the difference that decides its tie, if there is one.
    pub(super) fn with_tie_decided(&self, expr: &Expr, lifted: Lifted) -> Lifted {
        let difference = match self.source.differences.deciding(expr) {
            _ if lifted.facts.inert || self.position == Position::Constant => return lifted,
            Some(true) => quote!(FirstMinusSecond),
            Some(false) => quote!(SecondMinusFirst),
            None => return lifted,
        };
        let private = &self.context.private;
        let decider = quote_spanned!(lifted.span=> #private::Difference::#difference.decides());
        lifted.with_tokens(quote_spanned!(lifted.span=> #decider.over(#lifted)))
    }
}
