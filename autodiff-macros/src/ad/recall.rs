//! Gives the reverse sweep of a block the values that its forward sweep computed.

use super::cut::{self, Value};
use crate::ir::{
    Atom, Block, Builder, Expr, Mem, Place, Renaming, Stmt, Storage, Symbols, Var, statements,
    substitute,
};
use std::collections::{HashMap, HashSet};

/// Where a block keeps what cannot be computed again: one memory for each value.
pub struct Frame {
    pub kind: FrameKind,
    pub mems: Vec<Mem>,
}

#[derive(Clone, Copy)]
pub enum FrameKind {
    /// The block runs at most once before its reverse sweep.
    Once,
    /// In a counted loop, each iteration has a slot. The count of slots may be small and known.
    Indexed { slot: Var, slots: Option<usize> },
    /// Elsewhere a block pushes when it ends, and its reverse sweep pops.
    Stacked,
}

/// The two sweeps of some code.
#[derive(Default)]
pub struct Sweeps {
    pub forward: Block,
    pub backward: Block,
}

impl Frame {
    pub fn new(kind: FrameKind) -> Frame {
        let mems = Vec::new();
        Frame { kind, mems }
    }

    fn memory_for(&mut self, symbols: &mut Symbols, var: Var) -> Mem {
        let storage = match self.kind {
            FrameKind::Once => Storage::Cell,
            FrameKind::Indexed { slots: Some(n), .. } => Storage::Array(n),
            FrameKind::Indexed { .. } | FrameKind::Stacked => Storage::Tape,
        };
        let mem = symbols.mem("tape", symbols.ty(var), storage);
        self.mems.push(mem);
        mem
    }
}

/// Declares the cell that counts the used slots of a tape.
pub fn new_cursor(symbols: &mut Symbols, preamble: &mut Block) -> Mem {
    symbols.append(preamble).cell("top", Atom::usize(0))
}

/// Takes slots from a tape's cursor, and gives the first.
pub fn push_slots(out: &mut Builder, cursor: Mem, count: Atom, tapes: &[Mem]) -> Atom {
    let (first, end) = out.advance(cursor, count);
    out.block
        .extend(tapes.iter().map(|&it| Stmt::Reserve(it, end)));
    first
}

pub fn pop_slots(out: &mut Builder, cursor: Mem, count: Atom) -> Atom {
    let end = out.get(cursor);
    let first = out.sub(end, count);
    out.set(cursor, first);
    first
}

/// How a reverse sweep gets the variables that its forward sweep and the binders define.
pub struct Plan {
    pub kept: Vec<Var>,
    computed: Block,
}

/// `repeatable` says whether the expression at a position gives the same value at the start of
/// the reverse sweep.
pub fn plan(sweeps: &Sweeps, binders: &[Var], repeatable: impl Fn(usize, &Expr) -> bool) -> Plan {
    let mut needed = HashSet::new();
    statements(&sweeps.backward).for_each(|stmt| stmt.vars(|var| _ = needed.insert(var)));

    let defined = sweeps.forward.iter().enumerate();
    let defined =
        defined.flat_map(|(at, stmt)| stmt.results().iter().map(move |&it| (it, Some(at))));
    let vars = Vec::from_iter(binders.iter().map(|&it| (it, None)).chain(defined));
    let numbers: HashMap<Var, usize> = vars.iter().enumerate().map(|(n, it)| (it.0, n)).collect();
    let describe = |&(var, position): &(Var, Option<usize>)| {
        let operands = position.and_then(|at| match &sweeps.forward[at] {
            stmt @ Stmt::Let(_, expr) if repeatable(at, expr) => {
                let mut operands = Vec::new();
                stmt.vars(|operand| operands.extend(numbers.get(&operand)));
                Some(operands)
            }
            _ => None,
        });
        let needed = needed.contains(&var);
        Value { operands, needed }
    };
    let mut values: Vec<Value> = vars.iter().map(describe).collect();
    let stored = cut::choose(&values);
    for number in (0..values.len()).rev() {
        if values[number].needed && !stored[number] {
            for operand in values[number].operands.take().unwrap_or_default() {
                values[operand].needed = true;
            }
        }
    }

    let wanted = (0..vars.len()).filter(|&number| values[number].needed);
    let (kept, computed): (Vec<usize>, Vec<usize>) = wanted.partition(|&number| stored[number]);
    let computed = computed.into_iter().filter_map(|number| vars[number].1);
    let computed: Block = computed.map(|at| sweeps.forward[at].clone()).collect();
    let kept = kept.into_iter().map(|number| vars[number].0).collect();
    Plan { kept, computed }
}

impl Plan {
    /// How many costly operations are repeated.
    pub fn calls(&self) -> usize {
        let is_call =
            |stmt: &&Stmt| matches!(stmt, Stmt::Let(_, Expr::Op(op, _)) if op.is_costly());
        self.computed.iter().filter(is_call).count()
    }

    /// The memory of each load that is repeated.
    pub fn rereads(&self) -> impl Iterator<Item = Mem> {
        self.computed.iter().filter_map(|stmt| match stmt {
            Stmt::Let(_, Expr::Load(place)) => Some(place.mem),
            _ => None,
        })
    }
}

/// Makes `sweeps.backward` independent of the forward sweep's variables. Cursors go to `preamble`.
pub fn recall(
    symbols: &mut Symbols,
    sweeps: &mut Sweeps,
    Plan { kept, computed }: Plan,
    frame: &mut Frame,
    preamble: &mut Block,
) {
    let (mut start, mut renaming) = (Block::new(), Renaming::default());
    if !kept.is_empty() {
        let mems = Vec::from_iter(kept.iter().map(|&it| frame.memory_for(symbols, it)));
        let (written, read) = match frame.kind {
            FrameKind::Once => (None, None),
            FrameKind::Indexed { slot, .. } => (Some(slot.into()), Some(slot.into())),
            FrameKind::Stacked => {
                let cursor = new_cursor(symbols, preamble);
                let one = Atom::usize(1);
                let pushed =
                    push_slots(&mut symbols.append(&mut sweeps.forward), cursor, one, &mems);
                let popped = pop_slots(&mut symbols.append(&mut start), cursor, one);
                (Some(pushed), Some(popped))
            }
        };
        for (&var, &mem) in kept.iter().zip(&mems) {
            let place = |slot: Option<Atom>| Place {
                mem,
                indices: Vec::from_iter(slot),
            };
            preamble.push(Stmt::Declare(mem));
            sweeps.forward.push(Stmt::Store(place(written), var.into()));
            let recalled = symbols.append(&mut start).load(place(read));
            renaming.vars.insert(var, recalled);
        }
    }
    start.extend(renaming.copy(symbols, &computed));
    substitute(&mut sweeps.backward, &renaming.vars);
    sweeps.backward.splice(0..0, start);
}
