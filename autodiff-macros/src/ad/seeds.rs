//! Carries seeds back through sums, to the places where the terms are added.
//!
//! The adjoint of a term of `total` is often known before the loop that adds it up. With its
//! seed beside it, each iteration can run its own reverse sweep at once, and nothing is taped
//! across iterations. A sum that is read while it grows is left alone: its adjoint would be split
//! into the seed and a remainder, which cancel wherever the true adjoint is small.

use super::linearise;
use crate::ir::{
    Access, Atom, Block, Effects, Expr, Mem, Op, Place, Renaming, Stmt, Symbols, Var, functions,
};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

pub fn advance(symbols: &mut Symbols, region: &mut Block, width: usize) {
    let shared = functions(region)
        .into_iter()
        .flat_map(|it| it.free(symbols).mems)
        .collect();
    advance_in(symbols, region, width, &shared);
}

fn advance_in(symbols: &mut Symbols, block: &mut Block, width: usize, shared: &HashSet<Mem>) {
    if block.iter().any(|stmt| matches!(stmt, Stmt::Seed(..))) {
        let mut pass = Advance {
            symbols,
            width,
            shared,
            seeds: BTreeMap::new(),
            inserted: BTreeMap::new(),
        };
        pass.run(block);
    }
    for inner in block.iter_mut().flat_map(Stmt::blocks_mut) {
        advance_in(symbols, inner, width, shared);
    }
}

struct Advance<'a> {
    symbols: &'a mut Symbols,
    width: usize,
    /// The memories that functions use from outside, and so any call may touch.
    shared: &'a HashSet<Mem>,
    seeds: BTreeMap<Var, Atom>,
    /// Statements to put before the one at each position.
    inserted: BTreeMap<usize, Block>,
}

impl Advance<'_> {
    fn run(&mut self, block: &mut Block) {
        let (seeds, rest): (Block, Block) =
            (std::mem::take(block).into_iter()).partition(|stmt| matches!(stmt, Stmt::Seed(..)));
        *block = rest;
        let (sums, original) = (self.sum_dependents(block), block.len());
        for stmt in seeds {
            if let Stmt::Seed(value, seed) = stmt {
                self.seed(block, value, seed);
            }
        }
        for position in (0..original).rev() {
            if let Stmt::Let(var, _) = block[position]
                && sums.contains(&var)
                && let Some(&seed) = self.seeds.get(&var)
                && self.pass_on(block, position, seed).is_some()
            {
                self.seeds.remove(&var);
            }
        }
        block.extend((self.seeds.iter()).map(|(&var, &seed)| Stmt::Seed(var.into(), seed)));
        for (position, stmts) in std::mem::take(&mut self.inserted).into_iter().rev() {
            block.splice(position..position, stmts);
        }
    }

    /// The variables that arithmetic alone leads to from a cell.
    fn sum_dependents(&self, block: &Block) -> HashSet<Var> {
        let mut sums = HashSet::new();
        for stmt in block {
            let Stmt::Let(var, expr) = stmt else { continue };
            let from_sum = match expr {
                Expr::Load(place) => self.symbols[place.mem].is_cell(),
                Expr::Op(Op::Add | Op::Sub | Op::Neg | Op::Mul | Op::Div, args) => {
                    (args.iter().filter_map(|arg| arg.var())).any(|arg| sums.contains(&arg))
                }
                _ => false,
            };
            if from_sum && self.symbols.ty(*var).is_float() {
                sums.insert(*var);
            }
        }
        sums
    }

    fn seed(&mut self, block: &mut Block, value: Atom, mut seed: Atom) {
        if let Some(var) = value.var() {
            if let Some(&earlier) = self.seeds.get(&var) {
                seed = self.symbols.append(block).add(earlier, seed);
            }
            self.seeds.insert(var, seed);
        }
    }

    /// Moves the seed of the variable that is defined at this position to what that is made from.
    fn pass_on(&mut self, block: &mut Block, at: usize, seed: Atom) -> Option<()> {
        let (var, op, args) = match block[at].clone() {
            Stmt::Let(_, Expr::Load(place)) => return self.seed_sum(block, at, place.mem, seed),
            Stmt::Let(var, Expr::Op(op, args)) => (var, op, args),
            _ => return None,
        };
        let ty = self.symbols.ty(var).widened(self.width);
        for (position, arg) in linearise::operands(&op, &args).filter(|it| it.1.var().is_some()) {
            let out = &mut self.symbols.append(block);
            let factor = linearise::factor(out, var.into(), &op, &args, position);
            let part = factor.apply(out, seed, ty);
            self.seed(block, arg, part);
        }
        Some(())
    }

    /// Seeds each term that was added to the cell since it was last set, and what it held then.
    fn seed_sum(&mut self, block: &mut Block, load: usize, cell: Mem, seed: Atom) -> Option<()> {
        (!self.shared.contains(&cell)).then_some(())?;
        let (mut start, mut first_term, mut nested) = (0, None, false);
        for position in (0..load).rev() {
            let accesses = self.symbols.accesses_to([&block[position]], cell);
            let has = |wanted| accesses.iter().any(|it| it.1 == wanted);

            if has(Access::Write) || has(Access::Declare) {
                start = position + 1;
                break;
            }
            if has(Access::Read) && (has(Access::Add) || first_term.is_some()) {
                return None;
            }
            if has(Access::Add) {
                first_term = Some(position);
                nested |= block[position].blocks().next().is_some();
            }
        }
        let first_term = first_term.filter(|_| nested)?;
        let early_seed = self.hoist(block, seed, first_term)?;
        for position in first_term..load {
            match &mut block[position] {
                &mut Stmt::Add(Place { mem, .. }, term, _) if mem == cell => {
                    self.seed(block, term, seed)
                }
                stmt => (stmt.blocks_mut()).for_each(|inner| seed_terms(inner, cell, early_seed)),
            }
        }
        match start.checked_sub(1).map(|position| &block[position]) {
            Some(&Stmt::Store(_, initial)) => self.seed(block, initial, seed),
            Some(Stmt::Declare(_)) => {}
            _ => {
                let inserted = self.inserted.entry(start).or_default();
                let initial = self.symbols.append(inserted).get(cell);
                self.seed(block, initial, seed);
            }
        }
        Some(())
    }

    /// Computes the atom again before the statement at `before`, if its inputs are ready there.
    fn hoist(&mut self, block: &Block, atom: Atom, before: usize) -> Option<Atom> {
        let later = block.iter().enumerate().skip(before);
        let defined = later.flat_map(|(at, stmt)| stmt.results().iter().map(move |&it| (it, at)));
        let defined: HashMap<Var, usize> = defined.collect();
        let mut between = Effects::of(self.symbols, &block[before..]);
        if !std::mem::take(&mut between.calls).is_empty() {
            between.writes.extend(self.shared);
        }
        let (mut needed, mut pending) = (BTreeSet::new(), Vec::from_iter(atom.var()));
        while let Some(var) = pending.pop() {
            let Some(&position) = defined.get(&var).filter(|&&at| needed.insert(at)) else {
                continue;
            };
            match &block[position] {
                stmt @ Stmt::Let(_, expr) if !between.disturbs(self.symbols, expr) => {
                    stmt.vars(|operand| pending.push(operand));
                }
                _ => return None,
            }
        }
        let stmts: Block = needed.into_iter().map(|at| block[at].clone()).collect();
        let mut renaming = Renaming::default();
        let copy = renaming.copy(self.symbols, &stmts);
        self.inserted.entry(before).or_default().extend(copy);
        Some(atom.substituted(&renaming.vars))
    }
}

fn seed_terms(block: &mut Block, cell: Mem, seed: Atom) {
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut()
            .for_each(|inner| seed_terms(inner, cell, seed));
        if let Stmt::Add(place, term, _) = &stmt
            && place.mem == cell
        {
            block.push(Stmt::Seed(*term, seed));
        }
        block.push(stmt);
    }
}
