//! The memories that functions share, as the fields of one struct that every call passes on.

use super::constants::Constants;
use super::parts::is_long;
use super::{Emitter, local};
use crate::ir::{
    Decline, Effects, Function, Hole, Mem, Program, Role, Stmt, Symbols, decline, functions,
};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::collections::BTreeSet;

/// Absent if the program needs none.
pub struct State(Option<BTreeSet<Mem>>);

/// A `&mut __State`, in functions and outside them.
pub fn variable() -> Ident {
    local("state")
}

impl State {
    pub fn of(
        Program { symbols, body }: &Program,
        constants: &Constants,
    ) -> Result<State, Decline> {
        let (all, mut mems) = (functions(body), BTreeSet::new());
        // The borrow checker takes quadratic time over a long function's destructors.
        if is_long(symbols, body) {
            mems = super::pooled(symbols, body);
        }
        for function in &all {
            let outside = function.free(symbols).mems.into_iter();
            mems.extend(
                outside.filter(|&mem| symbols[mem].native().is_none() && !constants.holds(mem)),
            );
            mems.extend(super::pooled(symbols, &function.body));
        }
        let state = State((!all.is_empty() || !mems.is_empty()).then_some(mems));
        if !all.is_empty() && state.is_borrowed_at_a_call(body, false) {
            return decline("unmarked code may borrow a list while a function is called");
        }
        Ok(state)
    }

    pub fn holds(&self, mem: Mem) -> bool {
        self.0.as_ref().is_some_and(|it| it.contains(&mem))
    }

    /// The state as code sees it that has its own variables for these memories.
    pub fn without(&self, mems: &BTreeSet<Mem>) -> State {
        State(self.0.as_ref().map(|it| it - mems))
    }

    /// Those of its cells and arrays that are local to the function.
    pub fn declared_by(&self, symbols: &Symbols, it: &Function) -> impl Iterator<Item = Mem> {
        let declared = Effects::of(symbols, &it.body).declares.into_iter();
        declared.filter(|&mem| self.holds(mem) && !symbols[mem].is_pooled())
    }

    /// A call takes all of the state by `&mut`, which rustc refuses if a variable borrows from it.
    fn is_borrowed_at_a_call(&self, block: &[Stmt], mut is_borrowed: bool) -> bool {
        let is_ours = |hole: &Hole| hole.covers().iter().any(|&mem| self.holds(mem));
        block.iter().any(|stmt| match stmt {
            Stmt::Call(_) => is_borrowed,
            Stmt::Foreign(it) => {
                let binds = || it.role == Role::Opaque && it.binds();
                is_borrowed |= it.holes.iter().any(is_ours) && binds();
                false
            }
            Stmt::Function(it) => self.is_borrowed_at_a_call(&it.body, false),
            _ => (stmt.blocks()).any(|inner| self.is_borrowed_at_a_call(inner, is_borrowed)),
        })
    }
}

impl Emitter<'_> {
    /// Defines the struct and its variable.
    pub(super) fn state_definition(&self) -> Option<TokenStream> {
        let mems = self.state.0.as_ref()?.iter().copied();
        let (mut fields, mut values) = (Vec::new(), Vec::new());
        for mem in mems.filter(|&mem| self.tables.has_own_storage(mem)) {
            let (name, (ty, value)) = (self.mem(mem), self.storage(mem));
            fields.push(quote!(#name: #ty));
            values.push(quote!(#name: #value));
        }

        let state = variable();
        Some(quote! {
            struct __State { #(#fields,)* }
            let #state = &mut __State { #(#values,)* };
        })
    }
}
