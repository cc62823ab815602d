//! Keeps in a cell the element that each iteration of a recurrence hands to the next.
//!
//! LLVM cannot tell that no other slice overlaps it, and would send the value through memory.
//!
//! Precondition: the loop is innermost and calls nothing. It touches only two neighbouring elements
//! of the memory, and does so in every iteration.

use super::hoist::when_entered;
use crate::ir::{
    Affine, Atom, Block, Builder, Definitions, Effects, For, Mem, Place, Program, Stmt, Symbols,
    is_leaf, rewrite,
};
use std::collections::BTreeSet;

pub fn run(Program { symbols, body }: &mut Program) {
    rewrite(symbols, body, &mut |symbols, stmt, out| {
        let Stmt::For(mut it) = stmt else {
            return out.push(stmt);
        };
        let (mut before, mut after) = (Block::new(), Block::new());
        if is_leaf(&it.body) {
            for mem in Effects::of(symbols, &it.body).escaping_writes() {
                if let Some(pair) = Pair::of(symbols, &it, mem) {
                    pair.carry(symbols, &mut it, &mut before, &mut after);
                }
            }
        }
        if before.is_empty() {
            return out.push(Stmt::For(it));
        }
        let count = it.count;
        before.extend([Stmt::For(it)].into_iter().chain(after));
        when_entered(&mut symbols.append(out), count, before);
    });
}

/// The two runs of a memory that a loop walks.
struct Pair {
    mem: Mem,
    /// The run that reaches each element first.
    leading: Affine,
    trailing: Affine,
}

impl Pair {
    fn of(symbols: &Symbols, it: &For, mem: Mem) -> Option<Pair> {
        let (definitions, mut starts) = (Definitions::of(symbols, &it.body), BTreeSet::new());
        for top in &it.body {
            for (stmt, _) in symbols.accesses_to([top], mem) {
                let is_plain =
                    std::ptr::eq(stmt, top) && stmt.moved_type(symbols) == Some(symbols[mem].ty);
                let start = |place| definitions.run_start(symbols, it.index, place);
                starts.insert(stmt.place().filter(|_| is_plain).and_then(start));
            }
        }
        let [Some(low), Some(high)] = <[_; 2]>::try_from(Vec::from_iter(starts)).ok()? else {
            return None;
        };
        (low.clone().plus(&Affine::constant(1), 1) == high).then_some(())?;
        let (leading, trailing) = if it.descending {
            (low, high)
        } else {
            (high, low)
        };
        Some(Pair {
            mem,
            leading,
            trailing,
        })
    }

    fn place(&self, out: &mut Builder, start: &Affine, index: Atom) -> Place {
        let start = start.build(out);
        Place::at(self.mem, out.add(start, index))
    }

    fn carry(&self, symbols: &mut Symbols, it: &mut For, before: &mut Block, after: &mut Block) {
        let definitions = Definitions::of(symbols, &it.body);
        let out = &mut symbols.append(before);
        let mut ends = [Atom::usize(0), out.sub(it.count, Atom::usize(1))];
        if it.descending {
            ends.reverse();
        }
        let first = self.place(out, &self.trailing, ends[0]);
        let first = out.load(first);
        let trailing = out.cell("carried", first);

        let mut body = Block::new();
        let out = &mut symbols.append(&mut body);
        let entering = self.place(out, &self.leading, it.index.into());
        let entering = out.load(entering);
        let leading = out.cell("next", entering);
        for mut stmt in std::mem::take(&mut it.body) {
            // A length must still be that of the memory.
            let moves_element = stmt.moved_type(out.symbols).is_some();
            stmt.places_mut(|place| {
                if moves_element && place.mem == self.mem {
                    let start = definitions.run_start(out.symbols, it.index, place);
                    let leads = start.as_ref() == Some(&self.leading);
                    *place = Place::cell(if leads { leading } else { trailing });
                }
            });
            out.push(stmt);
        }
        let leaving = self.place(out, &self.trailing, it.index.into());
        let (done, next) = (out.get(trailing), out.get(leading));
        out.push(Stmt::Store(leaving, done));
        out.set(trailing, next);
        it.body = body;

        let out = &mut symbols.append(after);
        let (last, value) = (self.place(out, &self.leading, ends[1]), out.get(trailing));
        out.push(Stmt::Store(last, value));
    }
}
