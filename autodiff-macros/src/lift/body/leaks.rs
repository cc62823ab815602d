//! Refuses an active number where its bits or its text may turn into a float again.

use super::{Body, Lifted, Position};
use crate::syntax::{last_name, local};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Expr;

impl Body {
    /// The `lifted` form of `expr`, watched if that is a source that leaks.
    pub(super) fn guard_leak(&self, expr: &Expr, lifted: Lifted) -> Lifted {
        // A parameter may have the name of such a function.
        let is_variable =
            matches!(expr, Expr::Path(it) if self.variables.has(&quote!(#it).to_string()));
        if self.position == Position::Constant || !self.source.leaks.contains(expr) || is_variable {
            return lifted;
        }
        let private = &self.context.private;
        let span = self.written_at(lifted.span);
        let (number, place) = (local("number"), self.place_of("to_bits", lifted.span));
        let tokens = match expr {
            // A function such as `f64::to_bits`, which something else will call.
            Expr::Path(_) => {
                quote_spanned!(span=> (|#number| #private::Exposure::watch().over(#lifted(#number), #place)))
            }
            _ => quote_spanned!(span=> #private::Exposure::watch().over(#lifted, #place)),
        };
        lifted.with_tokens(tokens)
    }

    /// A function's first statement, after which no active number may be written and then parsed.
    pub(super) fn text_tracker(&self) -> Option<TokenStream> {
        let (private, tracker) = (&self.context.private, local("text"));
        (self.source.leaks.tracks_text && self.position != Position::Constant)
            .then(|| quote!(let #tracker = #private::Exposure::track_text();))
    }

    /// The same for the statements that a macro makes, whose variables stay in scope.
    pub(super) fn guard_leaking_macro(
        &self,
        call: &syn::Macro,
        statements: TokenStream,
    ) -> TokenStream {
        let (private, watch) = (&self.context.private, local("watch"));
        match self.source.leaks.contains(call) {
            true => {
                let place = self.place_of(&last_name(&call.path), call.bang_token.span);
                let end =
                    quote_spanned!(self.written_at(call.bang_token.span)=> #watch.over((), #place));
                quote!(let #watch = #private::Exposure::watch(); #statements #end;)
            }
            false => statements,
        }
    }
}
