//! Loops that only move elements, and so can be written as one call.

use super::{Affine, Atom, Definitions, Expr, For, Mem, Op, Place, Stmt, Storage, Symbols};
use std::collections::{BTreeMap, HashMap};

pub enum Transfer {
    /// To a run of elements from one in another memory, each given by its start.
    Copy {
        to: (Mem, Affine),
        from: (Mem, Affine),
    },
    /// The first elements of each pair of buffers change places.
    Exchange(Vec<(Mem, Mem)>),
}

impl For {
    pub fn as_transfer(&self, symbols: &Symbols) -> Option<Transfer> {
        let exchange = || self.exchanges(symbols).map(Transfer::Exchange);
        self.as_copy(symbols).or_else(exchange)
    }

    fn as_copy(&self, symbols: &Symbols) -> Option<Transfer> {
        let is_index = |stmt: &&Stmt| matches!(stmt, Stmt::Let(_, Expr::Op(Op::Add | Op::Sub, _)));
        let mut rest = self.body.iter().filter(|stmt| !is_index(stmt));
        let (Stmt::Let(var, Expr::Load(from)), Stmt::Store(to, value), None) =
            (rest.next()?, rest.next()?, rest.next())
        else {
            return None;
        };
        // Two memories of the user's may lie in one value, which cannot be borrowed twice.
        let is_copy = *value == (*var).into() && to.mem != from.mem && symbols[to.mem].is_pooled();
        let is_whole = |place: &Place| symbols[place.mem].ty == symbols.ty(*var);
        let definitions = Definitions::of(symbols, &self.body);
        let run = |place| definitions.run_start(symbols, self.index, place);
        (is_copy && is_whole(to) && is_whole(from)).then_some(Transfer::Copy {
            to: (to.mem, run(to)?),
            from: (from.mem, run(from)?),
        })
    }

    fn exchanges(&self, symbols: &Symbols) -> Option<Vec<(Mem, Mem)>> {
        // Where each variable, and each buffer's element, first came from. `None` is anywhere else.
        let mut loaded: HashMap<Atom, Option<Mem>> = HashMap::new();
        let mut holds: BTreeMap<Mem, Option<Mem>> = BTreeMap::new();
        for stmt in &self.body {
            let (Stmt::Let(_, Expr::Load(place)) | Stmt::Store(place, _)) = stmt else {
                return None;
            };
            if place.indices != [self.index.into()] || symbols[place.mem].storage != Storage::Buffer
            {
                return None;
            }
            let held = holds.entry(place.mem).or_insert(Some(place.mem));
            match stmt {
                Stmt::Store(_, value) => *held = loaded.get(value).copied().flatten(),
                _ => _ = loaded.insert(stmt.results()[0].into(), *held),
            }
        }
        let mut pairs = Vec::new();
        for (&mem, &source) in &holds {
            let other = source.filter(|other| holds[other] == Some(mem))?;
            pairs.extend((mem < other).then_some((mem, other)));
        }
        Some(pairs)
    }
}
