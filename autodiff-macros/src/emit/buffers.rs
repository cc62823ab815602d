//! Buffers and tapes as Rust.
//!
//! Where it can, the code works on a plain slice, and goes to the allocation's *owner* only to grow
//! it. LLVM then keeps just a pointer and a length in registers, and has neither to hand to a
//! destructor at each place that may panic.

use super::scopes::{self, Line};
use super::{Emitter, local};
use crate::ir::{Effects, Mem, Stmt, Symbols, statements};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::collections::BTreeSet;

/// The buffers and tapes that the code uses.
pub fn pooled(symbols: &Symbols, block: &[Stmt]) -> BTreeSet<Mem> {
    let effects = Effects::of(symbols, block);
    let used = effects.reads.into_iter().chain(effects.writes);
    used.chain(effects.grows)
        .filter(|&mem| symbols[mem].is_pooled())
        .collect()
}

impl Emitter<'_> {
    fn owner(&self, mem: Mem) -> Ident {
        local(&format!("{}_owner", self.symbols.name(mem)))
    }

    /// Takes from their pool those that are not in the state.
    pub(super) fn buffer_definitions(
        &mut self,
        mut mems: BTreeSet<Mem>,
        body: &[Stmt],
    ) -> TokenStream {
        mems.retain(|&mem| self.tables.has_own_storage(mem) && !self.state.holds(mem));
        self.sliced = mems.clone();
        // Foreign code may grow a buffer itself.
        for stmt in statements(body).filter(|it| matches!(it, Stmt::Foreign(_))) {
            stmt.places(|place| _ = self.sliced.remove(&place.mem));
        }
        let mut lines = Vec::new();
        for mem in mems {
            let ((ty, value), name) = (self.storage(mem), self.mem(mem));
            if self.sliced.contains(&mem) {
                let owner = self.owner(mem);
                lines.push(Line::define(owner.clone(), true, ty, value));
                lines.push(Line::define(
                    name,
                    true,
                    quote!(&mut [_]),
                    quote!(&mut #owner),
                ));
            } else {
                lines.push(Line::define(name, true, ty, value));
            }
        }
        scopes::block(&lines)
    }

    pub(super) fn reserve(&self, mem: Mem, len: TokenStream) -> TokenStream {
        let (holder, whole) = (self.tables.holder(mem), self.whole(mem));
        if !self.sliced.contains(&holder) {
            return quote!(#whole.grow_to(#len););
        }
        let owner = self.owner(holder);
        quote!(if #len > #whole.len() { #whole = #owner.grown(#len); })
    }

    /// Swaps the first `count` elements of two buffers.
    pub(super) fn exchange(&self, pair: [Mem; 2], count: &TokenStream) -> TokenStream {
        let [(a, again_a), (b, again_b)] = pair.map(|mem| {
            let (whole, owner) = (self.whole(mem), self.owner(mem));
            match self.sliced.contains(&mem) {
                true => (quote!(#owner), quote!(#whole = &mut #owner;)),
                false => (whole, quote!()),
            }
        });
        quote!(#a.exchange(&mut #b, #count); #again_a #again_b)
    }
}
