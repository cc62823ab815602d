//! Decides whether the receiver of a method call stays plain or is raised.

use super::{Body, Kind, Lifted};
use crate::builtins::{self, Method};
use crate::lift::definitions::Function;
use crate::lift::passing::Passing;
use quote::{quote, quote_spanned};
use std::rc::Rc;
use syn::ExprMethodCall;

impl Body {
    pub(super) fn receiver(
        &mut self,
        receiver: Lifted,
        call: &ExprMethodCall,
        standard: Option<Method>,
    ) -> Lifted {
        use Method::{Combines, Counts, Smooth, Unlocks};
        let name = call.method.to_string();
        // A `&mut` to a constant borrows a copy. One to a `static` takes an `unsafe`, which a macro
        // or the code around a closure may hold too.
        let is_changed = || {
            matches!(receiver.kind, Kind::Twinned | Kind::Constant)
                && !(self.source.has_pointers || self.source.has_captures || self.macro_depth > 0)
                && self.takes_self(call, Passing::Unique)
        };
        let is_consumed = builtins::Property::ConsumesReceiver.holds_for(&name) || is_changed();
        if receiver.kind == Kind::Twinned && !is_consumed {
            return self.as_place(receiver);
        } else if !receiver.facts.loose || matches!(receiver.kind, Kind::Raised | Kind::Open) {
            return receiver;
        }
        let has_floats = standard == Some(Combines) && !call.args.is_empty();
        // A marked type may have a method of the same name as a float's.
        let known = || self.context.scope.methods_anywhere(&name);
        let may_be_own = has_floats && known().iter().any(|it| it.marked);
        let takes_plain = matches!(standard, Some(Counts | Smooth | Unlocks));
        match receiver.kind {
            Kind::Constant
                if may_be_own && !self.takes_self(call, Passing::Value) && !is_consumed =>
            {
                self.lifted_place(receiver)
            }
            Kind::Constant | Kind::Value if may_be_own => {
                let receiver = self.raise(receiver);
                self.raise_as(quote!(Receivers), receiver)
            }
            _ if has_floats => self.raise_as(quote!(Receivers), receiver),
            Kind::Constant if takes_plain => receiver,
            Kind::Constant if is_consumed => self.raise(receiver),
            Kind::Constant => self.lifted_place(receiver),
            Kind::Variable if self.source.has_captures && self.takes_self(call, Passing::Value) => {
                self.raise(receiver)
            }
            // The default may be active.
            Kind::Variable | Kind::Place if name == "unwrap_or" || name == "unwrap_or_else" => {
                self.raise(receiver)
            }
            Kind::Value => self.raise(receiver),
            _ => receiver,
        }
    }

    /// Whether the receiver may be a plain value of a marked type, whose method is given lifted ones.
    pub(super) fn wants_twin(
        &mut self,
        receiver: &Lifted,
        call: &ExprMethodCall,
        known: &[Rc<Function>],
    ) -> bool {
        // The copy lasts for one statement, and is not written back.
        let fits = |it: &Rc<Function>| {
            let is_copy = || it.owner.as_ref().is_some_and(|it| self.context.is_copy(it));
            let is_lazy = |name: &String| name.contains("Iterator") || name.starts_with("Fn");
            it.marked
                && (it.receiver == Some(Passing::Shared)
                    || (it.receiver == Some(Passing::Value) && is_copy()))
                && !it.result.borrows
                && !it.result.names.iter().any(is_lazy)
        };
        receiver.facts.loose
            && matches!(receiver.kind, Kind::Variable | Kind::Place)
            && builtins::method(&call.method.to_string()).is_none_or(|_| self.source.has_captures)
            && !known.is_empty()
            && known.iter().all(fits)
            && call.args.iter().any(|it| self.uses_variables(it))
            && !receiver.facts.untyped
            && !receiver.facts.undecided
    }

    /// Whether the call is of a marked method that takes `self` in this way.
    fn takes_self(&self, call: &ExprMethodCall, receiver: Passing) -> bool {
        let known = self.context.scope.methods(&call.method.to_string());
        let fits = |it: &Rc<Function>| it.marked && it.receiver == Some(receiver);
        !known.is_empty() && known.iter().all(fits)
    }

    pub(super) fn raised_receiver(&mut self, receiver: Lifted) -> Lifted {
        let private = &self.context.private;
        let tokens = quote_spanned!(receiver.span=> #private::Target(&#receiver).inner().inner().0);
        let borrowed = self.pass_to_twin(receiver.wrapped(tokens, Kind::Borrow));
        borrowed.wrapped(quote!((*#borrowed)), Kind::Place)
    }
}
