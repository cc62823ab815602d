//! Guards code that tells values apart by their addresses, which copies do not keep.

use super::{Body, Lifted, Position};
use crate::lift::syntax;
use crate::model::types::peel;
use quote::quote_spanned;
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
        let called = Vec::from_iter(called.iter().map(String::as_str));
        let is_guarded = match (expr, &called[..]) {
            (_, [.., "ptr", "eq"] | [.., "addr_eq" | "ptr_eq"] | [.., "Rc" | "Arc", "as_ptr"]) => {
                true
            }
            (Expr::RawAddr(_), _) | (_, [.., "ptr", "from_ref"]) => self.is_safe,
            (Expr::Cast(cast), _) => self.is_safe && matches!(peel(&cast.ty), Type::Ptr(_)),
            _ => false,
        };
        self.by_address(lifted, is_guarded)
    }

    /// The same for a call of a method.
    pub(super) fn guard_address_method(&self, call: &ExprMethodCall, lifted: Lifted) -> Lifted {
        let is_guarded = call.method == "ptr_eq" || (self.is_safe && call.method == "as_ptr");
        self.by_address(lifted, is_guarded)
    }

    fn by_address(&self, lifted: Lifted, is_guarded: bool) -> Lifted {
        if !is_guarded || self.position == Position::Constant {
            return lifted;
        }
        let (private, span) = (&self.context.private, syntax::generated_at(lifted.span));
        Lifted {
            tokens: quote_spanned!(span=> #private::by_address(#lifted)),
            ..lifted
        }
    }
}
