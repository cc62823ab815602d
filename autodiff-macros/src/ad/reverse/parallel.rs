//! The sweeps of a parallel loop, which stay parallel where they can.
//!
//! The iterations must not push to one tape. An inner loop whose count has a fixed bound finds its
//! slots by arithmetic instead. Failing that, the reverse sweep runs each iteration again.

use super::{Later, Reverse};
use crate::ad::recall::{FrameKind, Sweeps, new_cursor, push_slots};
use crate::ir::{
    Atom, Block, Builder, Effects, Expr, For, Mem, Op, Primitive, Stmt, Threads, Ty, Var,
    statements,
};
use std::collections::HashMap;

/// The iterations of a nest of loops, as a box with a slot for each.
pub struct Grid {
    inside: Inside,
    /// The index of each enclosing loop and the bound on its count, outermost first.
    levels: Vec<(Var, Atom)>,
    /// What runs before the parallel loop.
    before: Block,
}

/// The variables of the parallel loop, with the operations that give them.
struct Inside(HashMap<Var, Option<(Op, Vec<Atom>)>>);

impl Grid {
    fn of(it: &For) -> Grid {
        let mut inside = HashMap::from([(it.index, None)]);
        for stmt in statements(&it.body) {
            let operation = match stmt {
                Stmt::Let(_, Expr::Op(op, args)) => Some((op.clone(), args.clone())),
                _ => None,
            };
            let defined = stmt.results().iter().chain(stmt.binders());
            inside.extend(defined.map(|&var| (var, operation.clone())));
        }
        let (levels, before) = Default::default();
        Grid {
            inside: Inside(inside),
            levels,
            before,
        }
    }
}

impl Inside {
    /// Absent if the atom comes from outside.
    fn operation(&self, atom: Atom) -> Option<Option<(&Op, &[Atom])>> {
        let defined = self.0.get(&atom.var()?)?;
        Some(defined.as_ref().map(|(op, args)| (op, &args[..])))
    }

    /// A number from outside that a loop's count never passes, and usually comes near.
    fn bound(&self, out: &mut Builder, count: Atom) -> Option<Atom> {
        match self.operation(count) {
            Some(Some((Op::Distance, &[_, end]))) if out.symbols.ty(end) == Ty::USIZE => {
                self.bound(out, end)
            }
            // If this wrapped, the loop would never end.
            Some(Some((Op::Sub, &[end, Atom::Const(_, 0..=0xffff)]))) => self.bound(out, end),
            _ => self.bound_of_length(out, count),
        }
    }

    fn bound_of_length(&self, out: &mut Builder, len: Atom) -> Option<Atom> {
        let Some(operation) = self.operation(len) else {
            return Some(len);
        };
        // A chunk's length is the least of its size and of what is left.
        let is_rest = |atom| matches!(self.operation(atom), Some(Some((Op::Sub, &[all, _]))) if self.operation(all).is_none());
        match operation? {
            (Op::Distance, &[_, end]) if out.symbols.ty(end) == Ty::USIZE => {
                self.bound_of_length(out, end)
            }
            (Op::Method(method), &[a, b]) if *method == Primitive::MIN => {
                match (self.bound_of_length(out, a), self.bound_of_length(out, b)) {
                    (Some(a), Some(b)) => Some(out.min(a, b)),
                    (Some(size), None) => is_rest(b).then_some(size),
                    (None, size) => size.filter(|_| is_rest(a)),
                }
            }
            _ => None,
        }
    }
}

impl Reverse<'_> {
    pub(super) fn parallel(&mut self, original: &For, later: &Later, outer: FrameKind) -> Sweeps {
        let (declared, own_obstacle) = (self.preamble.len(), original.obstacle(self.symbols));
        self.grid = Some(Grid::of(original));
        let mut sweeps = self.counted(original, later, outer);
        (sweeps.forward).splice(0..0, self.grid.take().into_iter().flat_map(|it| it.before));
        let both = sweeps.forward.iter_mut().chain(&mut sweeps.backward);
        let loops = Vec::from_iter(both.filter_map(|stmt| match stmt {
            Stmt::For(it) => Some(it),
            _ => None,
        }));
        let obstacle = own_obstacle.or(loops.iter().find_map(|it| it.obstacle(self.symbols)));
        let Some(obstacle) = obstacle else {
            return sweeps;
        };
        let is_repeatable = !Effects::of(self.symbols, &original.body).foreign;
        if own_obstacle.is_none() && is_repeatable && self.can_restore(original, later) {
            self.preamble.truncate(declared);
            return self.rerun(original, later);
        }
        loops.into_iter().for_each(|it| it.threads = Threads::One);
        self.symbols.serial_reasons.insert(obstacle);
        sweeps
    }

    /// Runs `inner` on the loop's body, with one more level of the grid if the loop fits in it.
    pub(super) fn in_grid(&mut self, it: &For, inner: impl FnOnce(&mut Self) -> Sweeps) -> Sweeps {
        let Some(mut grid) = self.grid.take() else {
            return inner(self);
        };
        let out = &mut self.symbols.append(&mut grid.before);
        let Some(most) = grid.inside.bound(out, it.count) else {
            let sweeps = inner(self);
            self.grid = Some(grid);
            return sweeps;
        };
        grid.levels.push((it.index, most));
        self.grid = Some(grid);
        let sweeps = inner(self);
        self.grid.iter_mut().for_each(|grid| _ = grid.levels.pop());
        sweeps
    }

    /// The first slot of an inner loop with this count, if it fits in the grid.
    pub(super) fn slots_in_grid(
        &mut self,
        sweeps: &mut Sweeps,
        tapes: &[Mem],
        count: Atom,
    ) -> Option<Atom> {
        let grid = self.grid.as_mut().filter(|it| !it.levels.is_empty())?;
        let most = grid
            .inside
            .bound(&mut self.symbols.append(&mut grid.before), count)?;
        let cursor = new_cursor(self.symbols, &mut self.preamble);
        let out = &mut self.symbols.append(&mut grid.before);
        let size = (grid.levels.iter()).fold(most, |size, level| out.mul(size, level.1));
        let base = push_slots(out, cursor, size, tapes);

        let out = &mut self.symbols.append(&mut sweeps.forward);
        let row = (grid.levels.iter()).fold(Atom::usize(0), |row, &(index, most)| {
            let start = out.mul(row, most);
            out.add(start, index.into())
        });
        let offset = out.mul(row, most);
        Some(out.add(base, offset))
    }
}
