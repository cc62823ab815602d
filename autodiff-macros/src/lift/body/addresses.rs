//! Guards code that tells values apart by their addresses, which copies do not keep.

use super::{Body, Kind, Lifted, Position};
use crate::front::model::types::peel;
use crate::{builtins, syntax};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprMethodCall, Type};

impl Body {
    /// The `lifted` form of `expr`, guarded if that compares addresses or takes one.
    pub(super) fn guard_address(&self, expr: &Expr, lifted: Lifted) -> Lifted {
        let called = match expr {
            Expr::Call(call) => match &*call.func {
                Expr::Path(function) => syntax::names(&function.path),
                _ => return lifted,
            },
            Expr::Cast(_) | Expr::RawAddr(_) => Vec::new(),
            _ => return lifted,
        };
        let is_guarded = match expr {
            Expr::Call(_) => {
                builtins::shows_address(&called)
                    && !(self.source.has_unsafe && called.last().is_some_and(|it| it == "from_ref"))
            }
            Expr::RawAddr(_) => !self.source.has_unsafe,
            Expr::Cast(cast) => !self.source.has_unsafe && matches!(peel(&cast.ty), Type::Ptr(_)),
            _ => false,
        };
        self.by_address(lifted, is_guarded)
    }

    /// The same for a call of a method.
    pub(super) fn guard_address_method(&self, call: &ExprMethodCall, lifted: Lifted) -> Lifted {
        let has_unsafe = self.source.has_unsafe;
        let taker = if has_unsafe { "addr" } else { "as_ptr" };
        self.by_address(lifted, call.method == "ptr_eq" || call.method == taker)
    }

    /// An operand of `==` or of a cast to an integer. `unsafe` code has other uses for pointers, so
    /// there it is guarded where it is looked at, and not where it is made.
    pub(super) fn guard_pointer(&self, operand: Lifted) -> Lifted {
        if !self.source.has_unsafe
            || self.position == Position::Constant
            || operand.kind == Kind::Open
        {
            return operand;
        }
        let private = &self.context.private;
        let guard = self.blamed(
            operand.span,
            quote!(#private::if_address),
            quote!(&#operand),
        );
        operand.with_tokens(quote_spanned!(operand.span=> (*#guard)))
    }

    fn by_address(&self, lifted: Lifted, is_guarded: bool) -> Lifted {
        if !is_guarded || self.position == Position::Constant {
            return lifted;
        }
        let private = &self.context.private;
        lifted.with_tokens(self.blamed(lifted.span, quote!(#private::by_address), &lifted))
    }
}
