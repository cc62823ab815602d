//! Computes a counter that moves by a fixed step from the loop's index.
//!
//! The reverse sweep then need not store it, and the loop that it indexes can be vectorised.
//!
//! Precondition: the loop runs upwards, and the counter is a `usize` cell whose only change is one
//! unconditional addition of a step from outside the loop.

use crate::ir::{
    Access, Atom, Block, Definitions, For, Mem, Program, Stmt, Symbols, Ty, replace_mem, rewrite,
};

/// Whether anything changed.
pub fn run(Program { symbols, body }: &mut Program) -> bool {
    let mut changed = false;
    rewrite(symbols, body, &mut |symbols, mut stmt, out| {
        let mut after = Block::new();
        if let Stmt::For(it) = &mut stmt {
            for (counter, step) in counters(symbols, it) {
                changed = true;
                replace(symbols, it, counter, step, out, &mut after);
            }
        }
        out.push(stmt);
        out.append(&mut after);
    });
    changed
}

/// The cells whose only change is one unconditional addition of the same step.
fn counters(symbols: &Symbols, it: &For) -> Vec<(Mem, Atom)> {
    let additions = it.body.iter().filter_map(|stmt| match stmt {
        Stmt::Add(place, step, _) if symbols.ty(*step) == Ty::USIZE => Some((place.mem, *step)),
        _ => None,
    });
    let mut found = Vec::from_iter(additions.filter(|it| symbols[it.0].is_cell()));
    if found.is_empty() || it.descending || it.contains(|stmt| matches!(stmt, Stmt::Call(_))) {
        return Vec::new();
    }
    let definitions = Definitions::of(symbols, &it.body);
    found.retain(|&(cell, step)| {
        let accesses = symbols.accesses_to(&it.body, cell).into_iter();
        let changes = accesses.filter(|it| it.1 != Access::Read).count();
        changes == 1 && !definitions.defines(step) && step != it.index.into()
    });
    found
}

fn replace(
    symbols: &mut Symbols,
    it: &mut For,
    counter: Mem,
    step: Atom,
    before: &mut Block,
    after: &mut Block,
) {
    let start = symbols.append(before).get(counter);
    let at = |symbols: &mut Symbols, block: &mut Block, steps: Atom| {
        let mut out = symbols.append(block);
        let moved = out.mul(steps, step);
        out.add(start, moved)
    };
    let mut body = Block::new();
    let current = at(symbols, &mut body, it.index.into());
    let local = symbols.append(&mut body).cell("counter", current);
    replace_mem(&mut it.body, counter, local);
    it.body.splice(0..0, body);
    let end = at(symbols, after, it.count);
    symbols.append(after).set(counter, end);
}
