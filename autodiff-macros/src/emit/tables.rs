//! Keeps tapes that are always indexed alike as the columns of one table.
//!
//! Reverse mode makes a tape for each value that a block stores. Hundreds of them would each be
//! grown, checked and freed, and LLVM takes quadratic time over freeing them at every panic.

use crate::ir::{Atom, Mem, Program, Stmt, Storage, Symbols, Transfer, Ty, is_leaf};
use std::collections::{BTreeMap, HashMap};

/// LLVM may vectorise a loop over fewer tapes than this, if their elements are consecutive.
const FEWEST_IN_A_LEAF: usize = 16;

#[derive(Clone, Copy)]
pub struct Column {
    /// The first of the tapes, which gives the table its name.
    pub table: Mem,
    pub position: usize,
    pub of: usize,
}

pub struct Tables(HashMap<Mem, Column>);

#[derive(Default)]
struct Survey {
    indices: Vec<Atom>,
    /// Whether an innermost counted loop writes it.
    is_in_a_leaf: bool,
    /// Whether something measures it or takes a run of its elements.
    must_be_whole: bool,
}

impl Tables {
    pub fn of(Program { symbols, body }: &Program) -> Tables {
        let mut surveys = BTreeMap::new();
        survey(symbols, body, false, &mut surveys);
        let mut groups: HashMap<(Ty, bool, &[Atom]), Vec<Mem>> = HashMap::new();
        for (&mem, it) in surveys.iter().filter(|it| !it.1.must_be_whole) {
            let (ty, is_tape) = (symbols[mem].ty, symbols[mem].storage == Storage::Tape);
            groups
                .entry((ty, is_tape, &it.indices))
                .or_default()
                .push(mem);
        }
        let mut columns = HashMap::new();
        for ((_, is_tape, _), mems) in groups {
            let is_plain_tape = is_tape && !mems.iter().any(|it| surveys[it].is_in_a_leaf);
            if mems.len() >= if is_plain_tape { 2 } else { FEWEST_IN_A_LEAF } {
                let (table, of) = (mems[0], mems.len());
                let column = |position| Column {
                    table,
                    position,
                    of,
                };
                columns.extend(mems.into_iter().zip((0..).map(column)));
            }
        }
        Tables(columns)
    }

    pub fn column(&self, mem: Mem) -> Option<Column> {
        self.0.get(&mem).copied()
    }

    /// The memory whose allocation holds this one.
    pub fn holder(&self, mem: Mem) -> Mem {
        self.column(mem).map_or(mem, |it| it.table)
    }

    pub fn has_own_storage(&self, mem: Mem) -> bool {
        self.holder(mem) == mem
    }
}

fn survey(symbols: &Symbols, block: &[Stmt], in_leaf: bool, all: &mut BTreeMap<Mem, Survey>) {
    for stmt in block {
        stmt.places(|place| {
            if symbols[place.mem].is_pooled() {
                let it = all.entry(place.mem).or_default();
                it.is_in_a_leaf |= in_leaf && !matches!(stmt, Stmt::Let(..));
                it.must_be_whole |= stmt.moved_type(symbols) != Some(symbols[place.mem].ty);
                let index = place
                    .indices
                    .first()
                    .filter(|&new| it.indices.last() != Some(new));
                it.indices.extend(index);
            }
        });
        let mut in_leaf = in_leaf;
        if let Stmt::For(it) = stmt {
            in_leaf = is_leaf(&it.body);
            let moved = match it.as_transfer(symbols) {
                Some(Transfer::Copy { to, from }) => vec![to.0, from.0],
                Some(Transfer::Exchange(pairs)) => {
                    pairs.iter().flat_map(|it| [it.0, it.1]).collect()
                }
                None => Vec::new(),
            };
            (moved.into_iter()).for_each(|mem| all.entry(mem).or_default().must_be_whole = true);
        }
        (stmt.blocks()).for_each(|inner| survey(symbols, inner, in_leaf, all));
    }
}
