//! Which overwritten memories the reverse sweep puts back, instead of storing what was read.
//!
//! A factorisation in place reads each element many times and writes it once, so undoing the
//! writes stores far less. An accumulator is the other way round. A trial run with every memory
//! undone counts both, and the real run undoes those that gain.

use crate::ad::recall::Sweeps;
use crate::ir::{Builder, Effects, Expr, Mem, Place, Region, Stmt, Storage, Symbols, Ty, visit};
use std::collections::{BTreeMap, BTreeSet};

/// Undoing a write loads and stores in both sweeps; keeping a read value does half of that.
const COST_OF_UNDOING: f64 = 2.0;

pub struct Undo {
    mems: BTreeMap<Mem, Tally>,
    local: BTreeSet<Mem>,
    /// Writes before the first read need no undoing.
    read: BTreeSet<Mem>,
}

#[derive(Default)]
struct Tally {
    saves: f64,
    spared: f64,
    forbidden: bool,
}

impl Undo {
    pub fn candidates(symbols: &Symbols, region: &Region) -> Undo {
        let effects = Effects::of(symbols, &region.body);
        let overwritten = effects.writes.intersection(&effects.reads).copied();
        let flat = overwritten.filter(|&mem| symbols[mem].rank() == 1);
        let mut undo = Undo {
            mems: flat.map(|mem| (mem, Tally::default())).collect(),
            local: effects.declares,
            read: BTreeSet::new(),
        };
        visit(&region.body, &mut |stmt| {
            if let Stmt::Foreign(_) = stmt {
                undo.forbid(stmt.effects(symbols).reads);
            }
        });
        undo
    }

    pub fn applies(&self, mem: Mem) -> bool {
        self.mems.contains_key(&mem)
    }

    /// Whether the memory is declared inside the region.
    pub fn is_local(&self, mem: Mem) -> bool {
        self.local.contains(&mem)
    }

    pub fn forbid(&mut self, mems: impl IntoIterator<Item = Mem>) {
        for mem in mems {
            self.mems.entry(mem).and_modify(|it| it.forbidden = true);
        }
    }

    pub fn note_reads(&mut self, symbols: &Symbols, stmt: &Stmt) {
        self.read.extend(stmt.effects(symbols).reads);
    }

    pub fn note_gain(&mut self, mem: Mem, weight: f64) {
        self.mems.entry(mem).and_modify(|it| it.spared += weight);
    }

    /// Whether a write at this point must keep the old value.
    pub fn saves(&mut self, mem: Mem, weight: f64) -> bool {
        let tally = self.mems.get_mut(&mem).filter(|_| self.read.contains(&mem));
        tally.map(|it| it.saves += weight).is_some()
    }

    /// Gives up the memories that did not gain in this run. True if there were none.
    pub fn settle(&mut self) -> bool {
        let before = self.mems.len();
        (self.mems).retain(|_, it| !it.forbidden && COST_OF_UNDOING * it.saves < it.spared);
        self.mems.values_mut().for_each(|it| *it = Tally::default());
        self.read.clear();
        self.mems.len() == before
    }

    /// Joins the sweeps. A memory that outlives them gets its final contents back at the end.
    pub fn join(&self, out: &mut Builder, sweeps: Sweeps) {
        out.block.extend(sweeps.forward);
        let mut finals = Vec::new();
        for &mem in self.mems.keys().filter(|&&mem| !self.is_local(mem)) {
            let kept = out.symbols.mem("last", out.symbols[mem].ty, Storage::Tape);
            let len = out.bind(Ty::USIZE, Expr::Len(Place::cell(mem)));
            out.block
                .extend([Stmt::Declare(kept), Stmt::Reserve(kept, len)]);
            out.copy(kept, mem, len);
            finals.push((mem, kept, len));
        }
        out.block.extend(sweeps.backward);
        for (mem, kept, len) in finals {
            out.copy(mem, kept, len);
        }
    }
}
