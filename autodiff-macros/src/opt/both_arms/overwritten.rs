//! The elements that both arms of a branch store to.
//!
//! The first arm's store can then be made whatever the condition is. Otherwise the element would seem
//! to depend on what it held before, and a reused buffer would fill the pattern.

use super::speculate::divides;
use crate::ir::{Access, Atom, Effects, Expr, Mem, Stmt, Symbols, Var};
use std::collections::{BTreeSet, HashMap};

/// For each arm, the positions of such stores among its own statements.
pub fn in_both(symbols: &Symbols, then: &[Stmt], otherwise: &[Stmt]) -> [BTreeSet<usize>; 2] {
    let mut numbering = Numbering::default();
    let first = numbering.stores(symbols, then, &BTreeSet::new());
    // Only cells are put back before the second arm.
    let mut changed = Effects::of(symbols, then).writes;
    changed.retain(|&it| !symbols[it].is_cell());
    let mut second = numbering.stores(symbols, otherwise, &changed);
    second.retain(|store| {
        let earlier = symbols.accesses_to(&otherwise[..store.position], store.mem);
        earlier.iter().all(|it| {
            matches!(
                it,
                (
                    Stmt::Store(..) | Stmt::Reserve(..),
                    Access::Write | Access::Grow
                )
            )
        })
    });
    let shared = |own: &[Store], other: &[Store]| {
        let is_shared = |a: &&Store| {
            other
                .iter()
                .any(|b| (a.mem, &a.indices) == (b.mem, &b.indices))
        };
        own.iter().filter(is_shared).map(|it| it.position).collect()
    };
    [shared(&first, &second), shared(&second, &first)]
}

struct Store {
    position: usize,
    mem: Mem,
    indices: Vec<Atom>,
}

/// Gives equal integers of the two arms one name.
#[derive(Default)]
struct Numbering {
    first_with: HashMap<Expr, Var>,
    names: HashMap<Var, Atom>,
}

impl Numbering {
    /// `changed` may no longer hold what it did before the branch.
    fn stores(&mut self, symbols: &Symbols, arm: &[Stmt], changed: &BTreeSet<Mem>) -> Vec<Store> {
        let (mut stores, mut changed) = (Vec::new(), changed.clone());
        for (position, original) in arm.iter().enumerate() {
            if matches!(original, Stmt::Let(..) | Stmt::Store(..)) {
                let mut stmt = original.clone();
                stmt.substitute(&self.names);
                match stmt {
                    Stmt::Let(var, expr) if is_same_in_both(symbols, &expr, &changed) => {
                        let first = *self.first_with.entry(expr).or_insert(var);
                        if symbols.ty(first) == symbols.ty(var) {
                            self.names.insert(var, first.into());
                        }
                    }
                    Stmt::Store(place, _) if !symbols[place.mem].is_cell() => stores.push(Store {
                        position,
                        mem: place.mem,
                        indices: place.indices,
                    }),
                    _ => {}
                }
            }
            let effects = original.effects(symbols);
            changed.extend(effects.writes.into_iter().chain(effects.grows));
        }
        stores
    }
}

fn is_same_in_both(symbols: &Symbols, expr: &Expr, changed: &BTreeSet<Mem>) -> bool {
    match expr {
        Expr::Op(op, _) => divides(op) || !expr.may_panic(symbols),
        Expr::Len(place) => symbols[place.mem].has_fixed_length(),
        _ => expr
            .depends_on(symbols)
            .is_none_or(|it| !changed.contains(&it)),
    }
}
