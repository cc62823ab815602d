//! Moves out of a loop what does not change in it, and checks that follow from the loop's ends.
//!
//! Precondition: the loop changes neither the operands nor the memory that is read, except that a
//! check's index may move by a fixed stride. What may panic must run in every iteration, and the
//! loop must hold no foreign code and call no function that could.

use crate::ir::{
    Affine, Atom, Block, Builder, Comparison, Definitions, Effects, Expr, Program, Stmt, Symbols,
    Var, rewrite,
};
use std::collections::HashSet;

pub fn run(Program { symbols, body }: &mut Program) {
    rewrite(symbols, body, &mut |symbols, mut stmt, out| {
        if !matches!(stmt, Stmt::For(_) | Stmt::Repeat(..)) {
            return out.push(stmt);
        }
        let mut inside = HashSet::new();
        stmt.visit(|it| inside.extend(it.results().iter().chain(it.binders())));
        let mut hoist = Hoist {
            effects: stmt.effects(symbols),
            inside,
            symbols,
            freely: Block::new(),
            if_entered: Block::new(),
            entered: HashSet::new(),
        };
        for body in stmt.blocks_mut() {
            hoist.invariants(body, true);
        }
        let mut count = None;
        if let Stmt::For(it) = &mut stmt {
            hoist.checks(&mut it.body, it.index, it.count);
            count = Some(it.count);
        }
        out.extend(hoist.freely);
        let mut if_entered = hoist.if_entered;
        let guarded = count.filter(|_| !if_entered.is_empty());
        if_entered.push(stmt);
        match guarded {
            Some(count) => when_entered(&mut symbols.append(out), count, if_entered),
            None => out.append(&mut if_entered),
        }
    });
}

/// Runs the block if a loop of this count runs at all.
pub fn when_entered(out: &mut Builder, count: Atom, block: Block) {
    let entered = out.compare(Comparison::Ne, count, Atom::usize(0));
    out.push(Stmt::If(entered, block, Block::new()));
}

struct Hoist<'a> {
    symbols: &'a mut Symbols,
    effects: Effects,
    /// The variables that are still defined in the loop.
    inside: HashSet<Var>,
    freely: Block,
    /// What may panic, and so must not run for a loop that does not.
    if_entered: Block,
    entered: HashSet<Var>,
}

impl Hoist<'_> {
    /// Whether the loop may have a side effect of the user's.
    fn may_be_seen(&self) -> bool {
        self.effects.foreign || self.effects.calls_out()
    }

    fn invariants(&mut self, block: &mut Block, always_runs: bool) {
        for mut stmt in std::mem::take(block) {
            if let Stmt::If(_, then, otherwise) = &mut stmt {
                self.invariants(then, false);
                self.invariants(otherwise, false);
            }
            let invariant = !stmt.uses(|var| self.inside.contains(&var));
            let needs_entry = stmt.uses(|var| self.entered.contains(&var));
            let (movable, may_panic) = match &stmt {
                Stmt::Let(_, expr) => {
                    let wasteful =
                        !always_runs && matches!(expr, Expr::Op(op, _) if op.is_costly());
                    let undisturbed = !self.effects.disturbs(self.symbols, expr);
                    // The element may not exist until the loop has made room for it.
                    let is_early =
                        matches!(expr, Expr::Load(from) if self.effects.grows.contains(&from.mem));
                    let movable = undisturbed && !wasteful && !is_early;
                    (movable, expr.may_panic(self.symbols))
                }
                Stmt::Bound(..) | Stmt::Require(..) => (true, true),
                // The length may have wrapped, if the loop never runs.
                Stmt::Reserve(mem, _) => (!self.effects.declares.contains(mem), true),
                _ => (false, false),
            };
            // A panic must not overtake the user's side effects.
            if !(invariant && movable) || may_panic && (!always_runs || self.may_be_seen()) {
                block.push(stmt);
                continue;
            }
            stmt.results()
                .iter()
                .for_each(|var| _ = self.inside.remove(var));
            if may_panic || needs_entry {
                self.entered.extend(stmt.results());
                self.if_entered.push(stmt);
            } else {
                self.freely.push(stmt);
            }
        }
    }

    /// An index that moves steadily is in bounds throughout if it is at both ends.
    fn checks(&mut self, body: &mut Block, index: Var, count: Atom) {
        if self.may_be_seen() {
            return;
        }
        let definitions = Definitions::of(self.symbols, body);
        let count = Definitions::default().affine(count);
        let last = count.plus(&Affine::constant(1), -1);
        let out = &mut self.symbols.append(&mut self.if_entered);
        body.retain(|stmt| {
            let (Stmt::Bound(moving, _) | Stmt::Reserve(_, moving)) = *stmt else {
                return true;
            };
            if matches!(stmt, Stmt::Reserve(mem, _) if self.effects.declares.contains(mem)) {
                return true;
            }
            let fixed_len = !matches!(*stmt, Stmt::Bound(_, len) if definitions.defines(len) || len == index.into());
            let Some((first, stride)) = definitions.along(index, moving).filter(|_| fixed_len) else {
                return true;
            };
            for end in [first.clone(), first.plus(&last, stride)] {
                let end = end.build(out);
                out.push(match *stmt {
                    Stmt::Reserve(mem, _) => Stmt::Reserve(mem, end),
                    Stmt::Bound(_, len) => Stmt::Bound(end, len),
                    _ => continue,
                });
            }
            false
        });
    }
}
