//! Tapes in one block the elements that a loop would tape one by one as it reads them.
//!
//! A long tape lies outside the caches. A block copy fills it without first reading its old
//! contents, which halves the time of a forward sweep that is bound by memory. A short run does not
//! repay the call, and stays in the loop.
//!
//! Precondition: the loop is innermost, has a count that is not constant, and could run as lanes.
//! It reads each element before changing it, and touches the tape nowhere else.

use crate::ir::{
    Affine, Atom, Block, Comparison, Definitions, Expr, For, Mem, Place, Program, Stmt, Storage,
    Symbols, Uses, rewrite,
};
use std::collections::HashMap;

const SHORTEST_BLOCK: usize = 512;

pub fn run(Program { symbols, body }: &mut Program) {
    rewrite(symbols, body, &mut |symbols, mut stmt, out| {
        if let Stmt::For(it) = &mut stmt
            && it.count.as_usize().is_none()
            && it.is_innermost()
            && it.as_lanes(symbols).is_some_and(|apart| apart.is_empty())
        {
            extract(symbols, it, out);
        }
        out.push(stmt);
    });
}

fn extract(symbols: &mut Symbols, it: &mut For, before: &mut Block) {
    let definitions = Definitions::of(symbols, &it.body);
    let touches = Uses::of(symbols, &it.body).mems;
    // Values that are still as they were before the loop, with the run that each comes from.
    let mut originals: HashMap<Atom, (Mem, Affine)> = HashMap::new();
    let mut changed = Vec::new();
    for stmt in std::mem::take(&mut it.body) {
        let run = |place: &Place, value: Atom| {
            let start = definitions.run_start(symbols, it.index, place)?;
            (symbols[place.mem].ty == symbols.ty(value)).then_some((place.mem, start))
        };
        match &stmt {
            Stmt::Let(var, Expr::Load(from)) if !changed.contains(&from.mem) => {
                originals.extend(run(from, (*var).into()).map(|it| ((*var).into(), it)));
            }
            Stmt::Store(to, value)
                if symbols[to.mem].storage == Storage::Tape && touches[&to.mem] == 1 =>
            {
                if let (Some(to), Some(from)) = (run(to, *value), originals.get(value)) {
                    let out = &mut symbols.append(before);
                    let [to, from] = [&to, from].map(|(mem, start)| (*mem, start.build(out)));
                    let is_long =
                        out.compare(Comparison::Ge, it.count, Atom::usize(SHORTEST_BLOCK));
                    let len = out.select(is_long, it.count, Atom::usize(0));
                    out.copy_run(to, from, len);
                    it.body.push(Stmt::If(is_long, Block::new(), vec![stmt]));
                    continue;
                }
            }
            _ => {}
        }
        let effects = stmt.effects(symbols);
        let changes = [effects.writes, effects.grows, effects.declares];
        changed.extend(changes.into_iter().flatten());
        it.body.push(stmt);
    }
}
