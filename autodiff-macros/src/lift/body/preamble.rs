//! The imports and aliases that a lifted body turns out to need before its statements.

use crate::lift::naming;
use crate::lift::types::Context;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

#[derive(Default)]
pub(super) struct Preamble {
    outermost: Declarations,
    /// Those of each enclosing block that has items.
    inner: Vec<Declarations>,
    /// The imports that stand in for the carriers of unmarked functions.
    stand_ins: TokenStream,
    names_made: usize,
    uses_fallbacks: bool,
    uses_twin_traits: bool,
    borrows_changing_static: bool,
}

#[derive(Default)]
struct Declarations {
    tokens: TokenStream,
    /// What each declared name stands for, as text.
    names: Vec<(String, Ident)>,
}

impl Preamble {
    /// Brings the runtime's fallback traits into scope.
    pub fn use_fallbacks(&mut self) {
        self.uses_fallbacks = true;
    }

    /// Brings into scope the twins of the traits that unmarked imports bring.
    pub fn use_twin_traits(&mut self) {
        self.uses_twin_traits = true;
    }

    /// The twin may borrow a `static mut` where the original copies it.
    pub fn allow_changing_static(&mut self) {
        self.borrows_changing_static = true;
    }

    /// The name of the carrier of the function at `path`, or of a stand-in if it has none.
    pub fn carrier(&mut self, path: &TokenStream, private: &TokenStream) -> Ident {
        let (name, is_new) = self.declared(path.to_string(), |name| quote!(use #path as #name;));
        if is_new {
            quote!(use #private::Unmarked as #name;).to_tokens(&mut self.stand_ins);
        }
        name
    }

    /// A number that no other name in this body has.
    pub fn serial(&mut self) -> usize {
        self.names_made += 1;
        self.names_made
    }

    /// The name of an item that `declare` writes, once, in the innermost block that has items, and whether it is new.
    pub fn declared(
        &mut self,
        key: String,
        declare: impl FnOnce(&Ident) -> TokenStream,
    ) -> (Ident, bool) {
        let block = self.inner.last_mut().unwrap_or(&mut self.outermost);
        if let Some((_, name)) = block.names.iter().find(|(known, _)| *known == key) {
            return (name.clone(), false);
        }
        self.names_made += 1;
        let name = format_ident!("__Name{}", self.names_made);
        block.tokens.extend(declare(&name));
        block.names.push((key, name.clone()));
        (name, true)
    }

    pub fn open_block(&mut self) {
        self.inner.push(Declarations::default());
    }

    /// Gives what goes at the start of the block.
    pub fn close_block(&mut self) -> TokenStream {
        self.inner.pop().unwrap_or_default().tokens
    }

    /// The whole body, in braces.
    pub fn before(self, mut statements: TokenStream, context: &Context) -> TokenStream {
        if self.borrows_changing_static {
            statements = quote!(#[allow(static_mut_refs)] { #statements });
        }
        let (private, declarations) = (&context.private, self.outermost.tokens);
        let mut imports = TokenStream::new();
        if self.uses_fallbacks {
            imports.extend(quote!(use #private::fallbacks::*;));
        }
        if self.uses_twin_traits {
            for path in context.scope.traits_without_twins() {
                let mut path = path.to_syntax(Span::call_site());
                if let Some(last) = path.segments.last_mut() {
                    last.ident = naming::twin_name(&last.ident);
                }
                imports.extend(quote!(use #path as _;));
            }
        }
        match self.stand_ins {
            stand_ins if stand_ins.is_empty() => quote!({ #imports #declarations #statements }),
            stand_ins => quote!({ #imports #stand_ins { #declarations #statements } }),
        }
    }
}
