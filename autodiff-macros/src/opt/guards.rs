//! Leaves the tests for zero out of a run of products, and repeats the run with them if need be.
//!
//! A test matters only where the plain product is NaN, and a NaN reaches whatever is computed from
//! it. So one look at the run's results replaces all the tests. Results may differ in the sign of a
//! zero, and must not be differentiated. Wide vectors keep their tests, which masks make cheap.
//!
//! Precondition: the run is repeatable: it changes only cells, and its other writes can wait until
//! the end. It has many more tests than results, and no operation that could swallow a NaN.

use crate::ir::{
    Atom, Block, Builder, Comparison, Effects, Expr, Mem, Op, Place, Program, Renaming, Stmt,
    Symbols, Ty, Uses, Var, statements, visit_mut,
};
use std::collections::{BTreeSet, HashSet};

/// A run is written twice, which a few tests do not repay, nor a run that is slow to compile.
const FEWEST_TESTS: usize = 12;
const MOST_STATEMENTS: usize = 1500;
const TESTS_PER_RESULT: usize = 3;

pub fn run(Program { symbols, body }: &mut Program) {
    let uses = Uses::of(symbols, body);
    block(symbols, body, &uses);
}

fn block(symbols: &mut Symbols, stmts: &mut Block, uses: &Uses) {
    let mut pending = std::mem::take(stmts).into_iter().peekable();
    while pending.peek().is_some() {
        let mut run = Run::default();
        while let Some(stmt) = pending.next_if(|stmt| run.admit(symbols, stmt)) {
            run.stmts.push(stmt);
        }
        if !run.stmts.is_empty() {
            run.finish(&mut symbols.append(stmts), uses);
        } else if let Some(mut stmt) = pending.next() {
            (stmt.blocks_mut()).for_each(|inner| block(symbols, inner, uses));
            stmts.push(stmt);
        }
    }
}

fn is_tested(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Let(_, Expr::Op(Op::Scale { .. }, args)) if args[1].var().is_some())
}

#[derive(Default)]
struct Run {
    stmts: Block,
    size: usize,
    /// What may hold a NaN that a test would have prevented.
    doubtful_vars: HashSet<Var>,
    doubtful_cells: HashSet<Mem>,
    /// The memories whose writes wait.
    waiting: HashSet<Mem>,
}

impl Run {
    /// Whether the statement can come next. A refusal may leave more in doubt than need be.
    fn admit(&mut self, symbols: &Symbols, stmt: &Stmt) -> bool {
        if let Stmt::Store(place, _) | Stmt::Add(place, ..) = stmt
            && !symbols[place.mem].is_cell()
        {
            self.waiting.insert(place.mem);
            return true;
        }
        let mut fits = true;
        stmt.visit(|inner| {
            self.size += 1;
            let is_long = |&var: &Var| symbols.ty(var).needs_long_vectors();
            fits &= self.size <= MOST_STATEMENTS
                && !inner.results().iter().any(is_long)
                && self.follow(symbols, inner);
        });
        fits
    }

    /// Whether the statement is repeatable, and passes on every NaN that it uses.
    fn follow(&mut self, symbols: &Symbols, stmt: &Stmt) -> bool {
        let is_doubtful = is_tested(stmt) || stmt.uses(|var| self.doubtful_vars.contains(&var));
        match stmt {
            Stmt::Let(var, Expr::Op(op, _)) if is_doubtful => {
                let passes = passes_nan(op) && symbols.ty(*var).lane().is_float();
                self.doubtful_vars.extend(passes.then_some(*var));
                passes
            }
            Stmt::Let(var, Expr::Load(place)) => {
                let is_doubtful = self.doubtful_cells.contains(&place.mem);
                self.doubtful_vars.extend(is_doubtful.then_some(*var));
                !self.waiting.contains(&place.mem)
            }
            Stmt::Store(place, _) | Stmt::Add(place, ..) => {
                self.doubtful_cells.extend(is_doubtful.then_some(place.mem));
                symbols[place.mem].is_cell()
            }
            Stmt::Declare(mem) => symbols[*mem].is_cell(),
            _ => matches!(stmt, Stmt::Let(..) | Stmt::If(..) | Stmt::Bound(..)),
        }
    }

    /// What waits until the end, and the rest. Lanes that only leave are checked as one vector.
    fn divide(&self, symbols: &Symbols) -> (Block, Block) {
        let (mut waiting, mut rest, mut used) = (Block::new(), Block::new(), HashSet::new());
        for stmt in self.stmts.iter().rev().cloned() {
            match &stmt {
                Stmt::Store(to, _) | Stmt::Add(to, ..) if !symbols[to.mem].is_cell() => {
                    waiting.push(stmt)
                }
                Stmt::Let(var, Expr::Op(Op::Lane(_) | Op::Neg, _)) if !used.contains(var) => {
                    waiting.push(stmt)
                }
                _ => {
                    stmt.visit(|it| it.vars(|var| _ = used.insert(var)));
                    rest.push(stmt);
                }
            }
        }
        waiting.reverse();
        rest.reverse();
        (waiting, rest)
    }

    fn finish(self, out: &mut Builder, everywhere: &Uses) {
        let (waiting, mut body) = self.divide(out.symbols);
        let inside = Uses::of(out.symbols, &body);
        let effects = Effects::of(out.symbols, &body);
        let results = body.iter().flat_map(Stmt::results).copied();
        let results = results.filter(|it| everywhere.vars.get(it) != inside.vars.get(it));
        let results = Vec::from_iter(results);
        let lasts = |cell: &Mem| {
            !effects.declares.contains(cell) || everywhere.mems.get(cell) != inside.mems.get(cell)
        };
        let cells = BTreeSet::from_iter(effects.writes.iter().copied().filter(lasts));

        let tests = statements(&body).filter(|it| is_tested(it)).count();
        let mut doubtful = Vec::from_iter(cells.iter().copied());
        doubtful.retain(|it| self.doubtful_cells.contains(it));
        let doubtful_results = results.iter().filter(|it| self.doubtful_vars.contains(it));
        let doubts = doubtful.len() + doubtful_results.count();
        if tests < FEWEST_TESTS.max(TESTS_PER_RESULT * doubts) {
            return out.block.extend(self.stmts);
        }

        // Both versions write the cells that last, and each result goes through a cell of its own.
        for stmt in &mut body {
            if let Stmt::Declare(cell) = *stmt
                && lasts(&cell)
            {
                let zero = Atom::zero(out.symbols[cell].ty);
                let clear = Stmt::Store(Place::cell(cell), zero);
                out.push(std::mem::replace(stmt, clear));
            }
        }
        let mut after = Block::new();
        for &var in &results {
            let cell = out.cell("result", Atom::zero(out.symbols.ty(var)));
            let value = match out.symbols.ty(var) {
                Ty::Lanes(..) => out.symbols.append(&mut body).op(Op::Pin, &[var.into()]),
                _ => var.into(),
            };
            body.push(Stmt::Store(Place::cell(cell), value));
            after.push(Stmt::Let(var, Expr::Load(Place::cell(cell))));
            doubtful.extend(self.doubtful_vars.contains(&var).then_some(cell));
        }
        let restore = |&cell: &Mem| Stmt::Store(Place::cell(cell), out.get(cell));
        let mut careful: Block = cells.iter().map(restore).collect();
        careful.extend(Renaming::default().copy(out.symbols, &body));
        let mut quick = Renaming::default().copy(out.symbols, &body);
        visit_mut(&mut quick, &mut |stmt| {
            if is_tested(stmt)
                && let Stmt::Let(_, Expr::Op(op, _)) = stmt
            {
                *op = Op::Stretch;
            }
        });
        out.block.append(&mut quick);
        let failed = any_nan(out, &doubtful);
        out.push(Stmt::If(failed, careful, Block::new()));
        out.block.extend(after.into_iter().chain(waiting));
    }
}

fn passes_nan(op: &Op) -> bool {
    use Op::*;
    let multiplies = matches!(op, Mul | Div | Scale { .. } | Stretch);
    let moves = matches!(op, Select | Cast | Pack | Splat | Lane(_));
    multiplies || moves || matches!(op, Add | Sub | Neg | Sum)
}

/// Also true if infinities of both signs meet, which only costs time.
fn any_nan(out: &mut Builder, cells: &[Mem]) -> Atom {
    let mut sums: Vec<(Ty, Atom)> = Vec::new();
    for &cell in cells {
        let (ty, value) = (out.symbols[cell].ty, out.get(cell));
        match sums.iter_mut().find(|it| it.0 == ty) {
            Some((_, sum)) => *sum = out.add(*sum, value),
            None => sums.push((ty, value)),
        }
    }
    sums.into_iter().fold(Atom::FALSE, |any, (ty, mut sum)| {
        if ty.is_wide() {
            sum = out.typed(ty.lane(), Op::Sum, &[sum]);
        }
        let is_nan = out.compare(Comparison::Ne, sum, sum);
        out.op(Op::Or, &[any, is_nan])
    })
}
