//! Writes the arrays that only ever hold constants as `static`s, so that no call has to fill them.

use super::Emitter;
use crate::ir::{Access, Atom, Mem, Program, Stmt, Storage, visit};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::{BTreeMap, BTreeSet};

/// The elements of each such array.
pub struct Constants(BTreeMap<Mem, Vec<Atom>>);

impl Constants {
    /// Finds those that the outermost block declares and fills before anything reads them.
    pub fn of(Program { symbols, body }: &Program) -> Constants {
        let mut arrays = BTreeMap::new();
        let mut are_read = BTreeSet::new();
        for stmt in body {
            if let Stmt::Declare(mem) = *stmt
                && let Storage::Array(len) = symbols[mem].storage
                && !symbols[mem].ty.is_wide()
            {
                arrays.insert(mem, vec![Atom::zero(symbols[mem].ty); len]);
            } else if let Stmt::Store(place, value @ Atom::Const(ty, _)) = stmt
                && *ty == symbols[place.mem].ty
                && !are_read.contains(&place.mem)
                && let Some(index) = place.indices.first().and_then(|it| it.as_usize())
                && let Some(element) = arrays.get_mut(&place.mem).and_then(|it| it.get_mut(index))
            {
                *element = *value;
            } else {
                visit(std::slice::from_ref(stmt), &mut |inner| {
                    inner.accesses(symbols, |mem, access| match access {
                        Access::Read => _ = are_read.insert(mem),
                        _ => _ = arrays.remove(&mem),
                    })
                });
            }
        }
        Constants(arrays)
    }

    pub fn holds(&self, mem: Mem) -> bool {
        self.0.contains_key(&mem)
    }

    /// Whether the statement declares or fills one, and so needs no code.
    pub fn covers(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Declare(mem) => self.holds(*mem),
            Stmt::Store(place, _) => self.holds(place.mem),
            _ => false,
        }
    }
}

impl Emitter<'_> {
    pub(super) fn constant_definitions(&self) -> TokenStream {
        let each = self.constants.0.iter().map(|(&mem, elements)| {
            let (name, ty, elements) = (self.mem(mem), self.storage(mem).0, self.atoms(elements));
            quote!(static #name: #ty = [#(#elements),*];)
        });
        each.collect()
    }
}
