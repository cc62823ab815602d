//! Lifts code that depends on the size or the type of a float, which a lifted number does not share.

use super::{Body, Kind, Lifted};
use crate::builtins::describes_a_type;
use crate::syntax::{self, local, word_set};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprCall, ExprMethodCall, GenericArgument, Path, Type};

impl Body {
    /// A cast to the pointer type `target`.
    pub(super) fn pointer_cast(&self, source: Lifted, target: &Type) -> Lifted {
        let (private, target) = (&self.context.private, self.context.ty(target));
        let from = local("from");
        let hint = self.type_hint(&source, private);
        let facts = source.facts.with_active(false);
        let tokens = self.blamed(
            source.span,
            quote!(#private::reinterpreted_part),
            quote!(#hint, #source, |#from| #from as #target),
        );
        Lifted::new(tokens, facts, Kind::Open, source.span)
    }

    /// A call of `size_of`, `type_name` or their kin, if it is one and its type may be lifted.
    pub(super) fn description(&mut self, path: &Path, call: &ExprCall) -> Option<Lifted> {
        let (name, function) = (syntax::last_name(path), &path.segments.last()?.ident);
        let is_member = path.segments.len() > 1 && self.context.is_type(&syntax::parent(path));
        if !describes_a_type(&name) || is_member || self.is_function(&syntax::names(path)) {
            return None;
        }
        let ty = syntax::type_arguments(path).find(|ty| self.context.mentions_type_param(ty));
        let ty = ty.map(|ty| self.context.ty(ty));
        let value = call.args.first().map(|value| self.expr(value));
        let (private, engine) = self.context.runtime();
        let (callee, span) = (
            quote!(#private::Described::<#engine>::#function),
            function.span(),
        );
        let tokens = match (value, ty) {
            (Some(value), _) => self.blamed(span, callee, value),
            (None, Some(ty)) => self.blamed(span, quote!(#callee::<#ty>), quote!()),
            (None, None) => return None,
        };
        Some(Lifted::inert(tokens, Kind::Value, span))
    }

    /// The `lifted` form of a call, checked if it is a downcast to a type that is generic or inferred.
    pub(super) fn guard_open_downcast(&self, call: &ExprMethodCall, lifted: Lifted) -> Lifted {
        let target = match call.turbofish.as_ref().and_then(|it| it.args.first()) {
            _ if !self.is_downcast(call) => return lifted,
            None | Some(GenericArgument::Type(Type::Infer(_))) if call.method != "is" => quote!(()),
            Some(GenericArgument::Type(ty)) if self.context.mentions_type_param(ty) => {
                self.context.ty(ty).into_token_stream()
            }
            _ => return lifted,
        };
        let private = &self.context.private;
        let guard = self.blamed(
            lifted.span,
            quote!(#private::certain_downcast::<#target, _>),
            &lifted,
        );
        lifted.with_tokens(guard)
    }

    fn is_downcast(&self, call: &ExprMethodCall) -> bool {
        let name = call.method.to_string();
        word_set!("downcast downcast_ref downcast_mut is").contains(&name)
            && call.args.is_empty()
            && self.context.scope.methods(&name).is_empty()
    }

    /// The receiver of a downcast to a twin, checked not to hold the original, which the cast would miss.
    pub(super) fn guard_downcast(&self, receiver: Lifted, call: &ExprMethodCall) -> Lifted {
        let (name, private) = (call.method.to_string(), &self.context.private);
        let target = call.turbofish.as_ref().and_then(|it| it.args.first());
        let Some(GenericArgument::Type(ty)) = target else {
            return receiver;
        };
        if !self.is_downcast(call)
            || self.context.mentions_type_param(ty)
            || self.context.is_unchanged(ty)
        {
            return receiver;
        }
        let object = local("object");
        let plain = self.context.plain(ty);
        let twin = self.context.ty(ty);
        let (borrow, star) = match name.as_str() {
            "downcast_ref" | "is" if receiver.is_place() => (quote!(&), quote!(*)),
            // A `&mut` need not be `mut` itself, and an object that is dereferenced already is no pointer.
            "downcast_mut" if receiver.is_place() && !is_dereference(&call.receiver) => {
                (quote!(&mut *), quote!(*))
            }
            "downcast_mut" if receiver.is_place() => (quote!(&mut), quote!(*)),
            _ => (quote!(), quote!()),
        };
        let check = self.blamed(
            call.method.span(),
            quote!(#private::check_downcast::<#plain, #twin>),
            quote!(#object.is::<#plain>()),
        );
        let tokens = quote_spanned! {syntax::generated_at(call.method.span())=>
            (#star match (#borrow #receiver) { #object => { #check; #object } })
        };
        receiver.wrapped(tokens, Kind::Raised)
    }

    /// A call of `transmute` or `transmute_copy`, if it is one.
    pub(super) fn transmutation(&mut self, path: &Path, call: &ExprCall) -> Option<Lifted> {
        let from = local("from");
        let (guard, source) = match syntax::last_name(path).as_str() {
            "transmute" => (
                quote!(reinterpreted),
                quote!(&*::core::mem::ManuallyDrop::new(#from)),
            ),
            "transmute_copy" => (quote!(reinterpreted_part), quote!(#from)),
            _ => return None,
        };
        let value = self.value(call.args.first()?);
        let types = self.context.arguments(path).segments.pop()?.arguments;
        // rustc refuses to transmute what depends on the engine, so sizes are compared when it runs.
        let (private, span) = (&self.context.private, syntax::path_span(path));
        let arguments = quote!(#private::PhantomData, #value, |#from| ::core::mem::transmute_copy #types (#source));
        let tokens = self.blamed(span, quote!(#private::#guard), arguments);
        Some(Lifted::exact(tokens, Kind::Open, span))
    }

    /// A call of a pointer's `cast` or a slice's `align_to`, if it may be one.
    pub(super) fn pointer_method(
        &self,
        receiver: &Lifted,
        call: &ExprMethodCall,
    ) -> Option<Lifted> {
        let (method, private) = (&call.method, &self.context.private);
        let (from, span) = (local("from"), method.span());
        let types = self.context.turbofish(call);
        let tokens = match method.to_string().as_str() {
            _ if !self.source.has_pointers || !call.args.is_empty() => return None,
            "cast" => self.blamed(
                span,
                quote!(#private::reinterpreted_part),
                quote!(#private::PhantomData, #receiver, |#from| #from.#method #types ()),
            ),
            "align_to" | "align_to_mut" => self.blamed(
                span,
                quote!(#private::aligned),
                quote!(#receiver.#method #types ()),
            ),
            _ => return None,
        };
        Some(Lifted::exact(tokens, Kind::Open, method.span()))
    }
}

fn is_dereference(expr: &Expr) -> bool {
    matches!(expr, Expr::Paren(it) if matches!(*it.expr, Expr::Unary(_)))
}
