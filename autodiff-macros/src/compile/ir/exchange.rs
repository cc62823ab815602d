//! Loops that only swap the contents of buffers, which swapping two pointers does at once.

use super::{Atom, Expr, For, Mem, Stmt, Storage, Symbols};
use std::collections::{BTreeMap, HashMap};

impl For {
    /// The pairs of buffers whose first `count` elements change places, if that is all it does.
    pub fn exchanges(&self, symbols: &Symbols) -> Option<Vec<(Mem, Mem)>> {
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
