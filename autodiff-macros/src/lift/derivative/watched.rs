//! Runs a derivative's primal in the engine with which `check_derivative!` looks for a cause.

use super::{Level, generics, local};
use crate::front::model::{Derivative, Slot};
use crate::lift::passing::Passing;
use crate::lift::types::Context;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Signature;

/// The derivative's signature with the bounds for that, and statements that tell `watcher` of the run.
///
/// It is absent if an argument cannot enter a twin, or if it would ask more of the derivative's callers.
/// They meet the lifted engine's bounds already if the derivative `is_lifted`.
pub fn watched(
    context: &Context,
    declared: &Derivative,
    is_lifted: bool,
    watcher: &Ident,
) -> Option<(Signature, TokenStream)> {
    let (derivative, private) = (generics::name_anonymous(declared), &context.private);
    let level = Level::with_engine(
        context,
        &derivative,
        false,
        |_| quote!(#private::check::Watch),
    );
    let (bounds, mut signature) = (level.bounds(), derivative.signature.clone());
    let [own, named] = [&declared.signature, &signature].map(|it| it.generics.params.len());
    (is_lifted || bounds.is_empty() && (own == 0 || own == named)).then_some(())?;
    generics::add_bounds(&mut signature, bounds);
    Some((signature, level.watched(watcher)?))
}

impl Level<'_> {
    fn watched(&self, watcher: &Ident) -> Option<TokenStream> {
        let (private, slots) = (&self.context.private, self.derivative.slots());
        let [result, arena] = ["result", "arena"].map(|name| local(name, 0));
        let entries = self.entries().ok()?;
        let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
        for (index, entry) in entries.iter().enumerate() {
            before.extend(entry.enter.clone());
            let (form, (copy, writable)) = (&entry.form, entry.copies(self));
            let is_own = |slot: &Slot| matches!(*slot, Slot::Primal { param } if param == index);
            let slot = slots.iter().position(|it| is_own(&it.0))?;
            if entry.is_active() {
                before.extend(quote!(#watcher.input::<#form>(#slot, #writable);));
            }
            if entry.is_active() && entry.passing == Passing::Unique {
                after.extend(
                    quote!(#watcher.output::<#form>(::core::option::Option::Some(#slot), #copy);),
                );
            }
        }
        let ((form, _), call) = (self.result().ok()?, self.call(&entries));
        let returned = (!form.is_empty())
            .then(|| quote!(#watcher.output::<#form>(::core::option::Option::None, &#result);));
        Some(quote! {
            let #arena = #private::Arena::default();
            #before
            let #result = #call;
            #returned
            #after
        })
    }
}
