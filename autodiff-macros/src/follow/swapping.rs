//! Lets `check_derivative!` read and set the floats of values whose types are not marked.

use super::crossing::{Crossing, Direction, Passed};
use super::spelt::Spelt;
use crate::syntax::{local, runtime};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Type;

impl Direction {
    /// The variable that a conversion needs.
    pub(super) fn swap(self) -> Option<Ident> {
        (self == Direction::Swapped).then(|| local("swap"))
    }

    /// A part that is not taken apart any further.
    pub(super) fn leaf(self, value: TokenStream) -> TokenStream {
        let private = runtime::private();
        match self.swap() {
            Some(swap) => quote!({
                #[allow(unused_imports)]
                use #private::check::{WithFloats as _, WithoutFloats as _};
                (&&#private::check::Argument::new(#value)).swapped(#swap)
            }),
            None => value,
        }
    }
}

/// A closure that shows a `Swap` the floats of a value that is given up, if its type is marked.
pub fn reader_of_marked(value: TokenStream) -> TokenStream {
    reader(Direction::Swapped.leaf(value))
}

fn reader(swapped: TokenStream) -> TokenStream {
    let swap = Direction::Swapped.swap();
    quote!(|#swap| _ = #swapped)
}

impl Crossing<'_> {
    /// The same for any type.
    pub fn reader(&mut self, value: TokenStream, spelt: &Spelt) -> TokenStream {
        reader(self.moved(value, spelt, Direction::Swapped))
    }

    /// A closure that gives what a reference points to, with the floats of a `Swap`.
    pub fn rebuilder(&mut self, reference: TokenStream, target: &Spelt) -> TokenStream {
        let swap = Direction::Swapped.swap();
        let rebuilt = self.owned(reference, target, Direction::Swapped);
        quote!(|#swap| #rebuilt)
    }

    /// The variable `name` as the argument at `position` in the call that `trial` asks for.
    pub fn tried(&mut self, name: &Ident, spelt: &Spelt, position: usize, trial: &Ident) -> Passed {
        let (held, spelt) = (local(&format!("tried{position}")), spelt.with(&spelt.ty));
        let (before, argument, after) = match &spelt.ty {
            _ if !self.names_a_copy(&spelt) => (quote!(), quote!(#name), quote!()),
            Type::Reference(reference) => {
                let (target, mutability) = (spelt.with(&reference.elem), reference.mutability);
                let rebuild = self.rebuilder(quote!(&*#name), &target);
                let read = reader(self.owned(quote!(&#held), &target, Direction::Swapped));
                let is_written = mutability.is_some();
                (
                    quote!(let #mutability #held = #trial.enter(#position, #rebuild);),
                    quote!(&#mutability #held),
                    quote!(#trial.leave(#position, #is_written, #read);),
                )
            }
            _ => {
                let swap = Direction::Swapped.swap();
                let rebuilt = self.moved(quote!(#name), &spelt, Direction::Swapped);
                let before = quote!(let #held = #trial.enter(#position, |#swap| #rebuilt););
                (before, quote!(#held), quote!())
            }
        };
        Passed {
            before,
            argument,
            after,
        }
    }
}
