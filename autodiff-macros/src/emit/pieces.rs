//! The loop over the pieces of a parallel loop, whose body becomes a closure that rayon runs.
//!
//! In the closure a memory's own name stands for the piece's window of it, or for a slice that
//! is only read. The value that an argument's list lies in then need not be `Sync`.

use super::parts::is_long;
use super::{Emitted, Emitter, local};
use crate::ir::{Atom, Definitions, Division, Effects, For, Mem, Place, Window, statements};
use quote::quote;
use std::collections::BTreeSet;
use std::mem::replace;

impl Emitter<'_> {
    pub(super) fn pieces(&mut self, it: &For, number: usize) -> Emitted {
        let (symbols, effects) = (self.symbols, Effects::of(self.symbols, &it.body));
        let (phase, piece) = (local("phase"), Division::piece());
        let (mut outside, mut inside, mut merges) = (quote!(), quote!(), quote!());
        let mut named = BTreeSet::new();
        for (k, &Window { mem, gathers }) in symbols.divisions[number].windows.iter().enumerate() {
            let (name, whole, ty) = (self.mem(mem), self.whole(mem), symbols[mem].ty);
            let windows = local(&format!("windows{k}"));
            outside.extend(quote!(let #windows = #phase.windows(#k, &mut #whole[..]);));
            let open = if gathers {
                let (a, b) = (local("a"), local("b"));
                let (zero, sum) = (
                    self.atom(Atom::no_terms(ty)),
                    self.sum(ty, quote!(#a), quote!(#b)),
                );
                merges.extend(quote!(#windows.merge(|#a, #b| #sum);));
                quote!(open_with(#piece, #zero))
            } else {
                quote!(open(#piece))
            };
            inside.extend(quote!(let mut #name = #windows.#open; let #name = #name.elements();));
            named.insert(mem);
        }
        for mem in self.lists_read(it, &effects) {
            if named.insert(mem) {
                let (name, whole) = (self.mem(mem), self.whole(mem));
                let view = local(&format!("view{}", mem.0));
                outside.extend(quote!(let #view = &#whole[..];));
                inside.extend(quote!(let #name = #view;));
            }
        }
        // LLVM would load a captured value again after each store.
        let (definitions, mut captured) = (Definitions::of(symbols, &it.body), BTreeSet::new());
        statements(&it.body).for_each(|stmt| stmt.vars(|var| _ = captured.insert(var)));
        captured
            .retain(|&var| !definitions.defines(var.into()) && !self.handed_out.contains_key(&var));
        let captured = Vec::from_iter(captured.into_iter().map(|var| self.var(var)));

        let state = self.state.without(&(&named | &effects.declares));
        let outer = (
            replace(&mut self.state, state),
            replace(&mut self.viewed, named),
            std::mem::take(&mut self.sliced),
        );
        let mut own = super::pooled(symbols, &it.body);
        own.retain(|mem| effects.declares.contains(mem));
        let buffers = self.buffer_definitions(own, &it.body);
        let body = self.unit(&it.body);
        (self.state, self.viewed, self.sliced) = outer;

        let body = body?;
        let mut body = quote!({ let (#(#captured,)*) = (#(#captured,)*); #inside #buffers #body });
        if !is_long(symbols, &it.body) {
            body = self.dispatched(body);
        }
        let plan = Division::plan(number);
        Ok(quote!(for #phase in #plan.phases() { #outside #phase.run(&|#piece| #body); #merges }))
    }

    /// The lists from outside that the loop's own statements use, by the memories that hold them.
    fn lists_read(&self, it: &For, effects: &Effects) -> BTreeSet<Mem> {
        let places = statements(&it.body).filter_map(|stmt| stmt.place());
        let mems = places.map(|Place { mem, .. }| self.tables.holder(*mem));
        let is_list = |mem: &Mem| {
            let info = &self.symbols[*mem];
            info.is_pooled() || info.native().is_some() && info.rank() > 0
        };
        mems.filter(|mem| is_list(mem) && !effects.declares.contains(mem))
            .collect()
    }
}
