//! Lifts code that depends on the size or the type of a float, which a lifted number does not share.

use super::{Body, Facts, Kind, Lifted, hidden};
use crate::lift::{standard, syntax};

use quote::{quote, quote_spanned};
use syn::{Expr, ExprCall, ExprMethodCall, GenericArgument, Path, Type};

impl Body {
    /// A cast to the pointer type `target`.
    pub(super) fn pointer_cast(&self, source: Lifted, target: &Type) -> Lifted {
        let (private, target) = (&self.context.private, self.context.ty(target));
        let from = hidden("from");
        let hint = self.type_hint(&source, private);
        let tokens = quote_spanned!(source.span=> #private::reinterpreted_part(#hint, #source, |#from| #from as #target));
        Lifted::new(tokens, source.facts.passive(), Kind::Open, source.span)
    }

    /// A call of `size_of_val`, or of `size_of` for a type that may be lifted, if it is one.
    pub(super) fn size(&mut self, path: &Path, call: &ExprCall) -> Option<Lifted> {
        let private = self.context.private.clone();
        let tokens = match syntax::last_name(path).as_str() {
            "size_of" => {
                let ty =
                    syntax::type_arguments(path).find(|ty| self.context.mentions_type_param(ty))?;
                let ty = self.context.ty(ty);
                quote!(#private::plain_size::<#ty>(::core::mem::size_of::<#ty>()))
            }
            "size_of_val" => {
                let value = self.expr(call.args.first()?);
                quote!(#private::plain_size_of_val(#value))
            }
            _ => return None,
        };
        Some(Lifted::new(
            tokens,
            Facts::INERT,
            Kind::Value,
            syntax::path_span(path),
        ))
    }

    /// The receiver of a downcast to a twin, checked not to hold the original, which the cast would miss.
    pub(super) fn guard_downcast(&self, receiver: Lifted, call: &ExprMethodCall) -> Lifted {
        let (name, private) = (call.method.to_string(), &self.context.private);
        let Some(GenericArgument::Type(ty)) =
            call.turbofish.as_ref().and_then(|it| it.args.first())
        else {
            return receiver;
        };
        if !standard::among("downcast downcast_ref downcast_mut is", &name)
            || self.context.mentions_type_param(ty)
            || self.context.is_unchanged(ty)
            || !self.context.scope.methods(&name).is_empty()
        {
            return receiver;
        }
        let (object, plain, twin) = (
            hidden("object"),
            self.context.plain(ty),
            self.context.ty(ty),
        );
        let (borrow, star) = match name.as_str() {
            "downcast_ref" | "is" if receiver.is_place() => (quote!(&), quote!(*)),
            // A `&mut` need not be `mut` itself, and an object that is dereferenced already is no pointer.
            "downcast_mut" if receiver.is_place() && !is_dereference(&call.receiver) => {
                (quote!(&mut *), quote!(*))
            }
            "downcast_mut" if receiver.is_place() => (quote!(&mut), quote!(*)),
            _ => (quote!(), quote!()),
        };
        let tokens = quote_spanned! {syntax::generated_at(call.method.span())=>
            (#star match (#borrow #receiver) { #object => { #private::check_downcast::<#plain, #twin>(#object.is::<#plain>()); #object } })
        };
        Lifted {
            tokens,
            kind: Kind::Raised,
            ..receiver
        }
    }

    /// A call of `transmute` or `transmute_copy`, if it is one.
    pub(super) fn transmutation(&mut self, path: &Path, call: &ExprCall) -> Option<Lifted> {
        let from = hidden("from");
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
        let tokens = quote_spanned! {syntax::generated_at(span)=>
            #private::#guard(#private::PhantomData, #value, |#from| ::core::mem::transmute_copy #types (#source))
        };
        Some(Lifted::new(tokens, Facts::EXACT, Kind::Open, span))
    }

    /// A call of a pointer's `cast` or a slice's `align_to`, if it may be one.
    pub(super) fn pointer_method(
        &self,
        receiver: &Lifted,
        call: &ExprMethodCall,
    ) -> Option<Lifted> {
        let (method, private) = (&call.method, &self.context.private);
        let (from, span) = (hidden("from"), syntax::generated_at(method.span()));
        let types = call
            .turbofish
            .as_ref()
            .map(|list| self.context.turbofish(list));
        let tokens = match method.to_string().as_str() {
            _ if !self.has_unsafe || !call.args.is_empty() => return None,
            "cast" => {
                quote_spanned!(span=> #private::reinterpreted_part(#private::PhantomData, #receiver, |#from| #from.#method #types ()))
            }
            "align_to" | "align_to_mut" => {
                quote_spanned!(span=> #private::aligned(#receiver.#method #types ()))
            }
            _ => return None,
        };
        Some(Lifted::new(tokens, Facts::EXACT, Kind::Open, method.span()))
    }
}

fn is_dereference(expr: &Expr) -> bool {
    matches!(expr, Expr::Paren(it) if matches!(*it.expr, Expr::Unary(_)))
}
