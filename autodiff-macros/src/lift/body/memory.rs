//! Lifts casts of pointers and `transmute`, under guards that both sides are lifted or neither is.

use super::{Body, Facts, Kind, Lifted};
use crate::lift::syntax;
use proc_macro2::{Ident, Span};
use quote::{quote, quote_spanned};
use syn::{ExprCall, ExprMethodCall, Path, Type};

impl Body {
    /// The source of a cast to the pointer type `target`.
    pub(super) fn pointer_source(&self, source: Lifted, target: &Type) -> Lifted {
        if syntax::mentions(target, |word| word == "_") {
            return source;
        }
        let (private, target) = (&self.context.private, self.context.ty(target));
        let tokens = quote_spanned!(source.span=> #private::same_memory::<#target, _>(#source));
        Lifted { tokens, ..source }
    }

    /// A call of `transmute` or `transmute_copy`, if it is one.
    pub(super) fn transmutation(&mut self, path: &Path, call: &ExprCall) -> Option<Lifted> {
        let from = Ident::new("from", Span::mixed_site());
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
            #private::#guard(#value, |#from| ::core::mem::transmute_copy #types (#source))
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
        let source = match method.to_string().as_str() {
            "cast" if self.has_unsafe && call.args.is_empty() => quote!(#receiver),
            "align_to" => quote!(&#receiver[..]),
            "align_to_mut" => quote!(&mut #receiver[..]),
            _ => return None,
        };
        let from = Ident::new("from", Span::mixed_site());
        let types = call
            .turbofish
            .as_ref()
            .map(|list| self.context.turbofish(list));
        let tokens = quote_spanned! {syntax::generated_at(method.span())=>
            #private::reinterpreted_part(#source, |#from| #from.#method #types ())
        };
        Some(Lifted::new(tokens, Facts::EXACT, Kind::Open, method.span()))
    }
}
