//! A function becomes a closure, which can name the derivative's generics and foreign variables.
//!
//! It captures only what never changes. The rest comes with each call: our own memories in the
//! [state](super::state), and Rust's values as [borrows](super::borrows). A closure cannot name
//! itself, so a recursive one is also handed a `&dyn Fn` to call, which LLVM makes a direct call.

use super::borrows::Borrow;
use super::scopes::Line;
use super::{Emitted, Emitter, local, state};
use crate::ir::{Call, Decline, Function, Label, replace_idents};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

/// What a call needs to know of a function that has been defined.
pub struct Signature {
    pub borrows: Vec<Borrow>,
    is_recursive: bool,
}

fn closure_name(label: Label) -> Ident {
    local(&format!("function{}", label.0))
}

/// The `fn` that runs a recursive closure.
fn runner_name(label: Label) -> Ident {
    format_ident!("__run{}", label.0)
}

impl Emitter<'_> {
    pub(super) fn function(&mut self, it: &Function) -> Result<[Line; 2], Decline> {
        let (borrows, is_recursive) = (self.borrows_of(it), it.is_recursive());
        let witnesses = Vec::from_iter(borrows.iter().map(|it| self.borrowed_place(it)));
        let generics = Vec::from_iter((0..borrows.len()).map(|it| format_ident!("__T{it}")));

        let (mut names, mut types) = (vec![state::variable()], vec![quote!(&mut __State)]);
        for (position, (borrow, ty)) in borrows.iter().zip(&generics).enumerate() {
            let reference = borrow.reference();
            names.push(Borrow::parameter(position));
            types.push(quote!(#reference #ty));
        }
        names.extend(it.params.iter().map(|&var| self.var(var)));
        types.extend(it.params.iter().map(|&var| self.type_of(var)));
        let results = it.returned.iter().map(|&atom| self.type_of(atom));
        let result = quote!((#(#results,)*));

        self.signatures.insert(
            it.label,
            Signature {
                borrows,
                is_recursive,
            },
        );
        self.inside.push(it.label);
        let body = self.function_body(it, is_recursive);
        self.inside.pop();

        let (name, body, private) = (closure_name(it.label), body?, &self.private);
        let again = is_recursive.then(|| quote!(&dyn Fn(#(#types),*) -> #result,));
        let generic = quote!(<#(#generics: ?Sized,)* __F: Fn(#again #(#types),*) -> #result>);
        let runner = || {
            let run = runner_name(it.label);
            quote! {
                #[inline(never)]
                fn #run #generic(#name: &__F, #(#names: #types),*) -> #result {
                    if #private::stack::is_low() {
                        return #private::stack::extended(move || #run(#name, #(#names),*));
                    }
                    #name(&|#(#names),*| #run(#name, #(#names),*), #(#names),*)
                }
            }
        };
        let head = match is_recursive {
            true => quote!(#[inline(always)] |#name, #(#names),*|),
            false => quote!(|#(#names),*|),
        };
        // The witnesses give the borrows their types, which only rustc knows.
        let closure = quote!({
            fn typed #generic(#(_: &#generics,)* closure: __F) -> __F { closure }
            typed(#(&#witnesses,)* #head { #body })
        });
        if is_recursive {
            return Ok([
                Line::Other(runner()),
                Line::define(name, false, quote!(_), closure),
            ]);
        }
        // Otherwise each closure's type would hold those of all that it calls, which slows rustc down.
        let erase = |it: &Ident| generics.contains(it).then(|| quote!(_));
        let ty = replace_idents(quote!(&dyn Fn(#(#types),*) -> #result), &erase);
        let held = local(&format!("closure{}", it.label.0));
        Ok([
            Line::define(held.clone(), false, quote!(_), closure),
            Line::define(name, false, ty, quote!(&#held)),
        ])
    }

    fn function_body(&mut self, it: &Function, is_recursive: bool) -> Emitted {
        let mut body = self.unit(&it.body)?;
        let (returned, saved) = (self.atoms(&it.returned), local("saved"));
        // The state has one place for each of its memories, and each activation needs its own.
        let own = Vec::from_iter(
            self.state
                .declared_by(self.symbols, it)
                .map(|it| self.whole(it)),
        );
        if is_recursive && !own.is_empty() {
            body = quote!(let #saved = (#(#own,)*); #body (#(#own,)*) = #saved;);
        }
        let body = quote!({ #body (#(#returned,)*) });
        Ok(self.dispatched_if_wide(&it.body, body))
    }

    pub(super) fn call(&self, call: &Call) -> TokenStream {
        let (signature, name) = (&self.signatures[&call.label], closure_name(call.label));
        let borrows = signature.borrows.iter().map(|it| {
            let (reference, place) = (it.reference(), self.borrowed_place(it));
            quote!(#reference #place)
        });
        let (state, args) = (state::variable(), self.atoms(&call.args));
        let args = quote!(&mut *#state, #(#borrows,)* #(#args),*);
        if signature.is_recursive && !self.inside.contains(&call.label) {
            let run = runner_name(call.label);
            return quote!(#run(&#name, #args));
        }
        quote!(#name(#args))
    }
}
