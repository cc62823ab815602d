//! Whether the iterations of a loop can run in another order, or side by side.

use super::{Access, Affine, Definitions, Effects, For, Order, Place, Stmt, Symbols};
use std::collections::BTreeSet;

/// For each index of a place, where it starts and how far it moves with each iteration.
type Walk = Vec<(Affine, i64)>;

/// The starts of two runs in one memory, which must not overlap.
pub type Apart = BTreeSet<[Affine; 2]>;

impl For {
    /// Whether each memory that it changes only gathers adjoints, or has an element for each
    /// iteration.
    pub fn is_independent(&self, symbols: &Symbols) -> bool {
        self.dependences(symbols, false)
            .is_some_and(|it| it.is_empty())
    }

    /// What must hold at run time for it to run as lanes, if it can. A rising loop may then also
    /// add one term per iteration to a sum of the primal's, and read ahead before it writes.
    pub fn as_lanes(&self, symbols: &Symbols) -> Option<Apart> {
        self.dependences(symbols, !self.descending)
    }

    fn dependences(&self, symbols: &Symbols, keeps_order: bool) -> Option<Apart> {
        let effects = Effects::of(symbols, &self.body);
        if effects.foreign || effects.calls_out() || !effects.grows.is_subset(&effects.declares) {
            return None;
        }
        let (definitions, mut apart) = (Definitions::of(symbols, &self.body), Apart::new());
        for mem in effects.escaping_writes() {
            let (mut early_reads, mut others, mut only_adjoints) = (Vec::new(), Vec::new(), true);
            for top in &self.body {
                for (stmt, access) in symbols.accesses_to([top], mem) {
                    only_adjoints &= matches!(stmt, Stmt::Add(.., Order::Free));
                    let walk = stmt.place().and_then(|it| self.walk(&definitions, it));
                    // An early read is one that every iteration makes before anything else.
                    match access == Access::Read && others.is_empty() && std::ptr::eq(stmt, top) {
                        true => early_reads.push(walk),
                        false => others.push(walk),
                    }
                }
            }
            let is_sum = |stmt: &Stmt| matches!(stmt, Stmt::Add(to, ..) if *to == Place::cell(mem));
            let adds_once = early_reads.len() + others.len() == 1 && self.body.iter().any(is_sum);
            if only_adjoints || keeps_order && adds_once {
                continue;
            }
            let reads = early_reads.iter().map(|it| (it, keeps_order));
            for (walk, may_lead) in reads.chain(others.iter().map(|it| (it, false))) {
                for other in &others {
                    match (walk.as_deref()?, other.as_deref()?) {
                        (walk, other) if walk == other => {}
                        ([(a, 1)], [(b, 1)]) if a.terms != b.terms => {
                            apart.insert([a.min(b).clone(), a.max(b).clone()]);
                        }
                        ([(a, 1)], [(b, 1)]) if may_lead && a.constant > b.constant => {}
                        _ => return None,
                    }
                }
            }
        }
        Some(apart)
    }

    /// Absent if the place does not move steadily.
    fn walk(&self, definitions: &Definitions, place: &Place) -> Option<Walk> {
        let along = |&index| definitions.along(self.index, index);
        let walk: Walk = place.indices.iter().map(along).collect::<Option<_>>()?;
        walk.iter().any(|it| it.1 != 0).then_some(walk)
    }
}
