//! Indices as sums of variables.

use super::{Atom, Builder, Expr, Op, Place, Stmt, Symbols, Ty, Var, visit};
use std::collections::{BTreeMap, HashMap, HashSet};

/// A `usize` as `constant + Σ coefficient · variable`, in wrapping arithmetic.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Affine {
    pub terms: BTreeMap<Var, i64>,
    pub constant: i64,
}

/// The variables that some code defines, and how.
#[derive(Default)]
pub struct Definitions {
    defined: HashSet<Var>,
    sums: HashMap<Var, Affine>,
}

impl Definitions {
    pub fn of(symbols: &Symbols, block: &[Stmt]) -> Definitions {
        let mut all = Definitions::default();
        visit(block, &mut |stmt| all.note(symbols, stmt));
        all
    }

    pub fn note(&mut self, symbols: &Symbols, stmt: &Stmt) {
        (self.defined).extend(stmt.results().iter().chain(stmt.binders()));
        if let Stmt::Let(var, Expr::Op(op, args)) = stmt
            && symbols.ty(*var) == Ty::USIZE
            && let Some(sum) = self.combine(op, args)
        {
            self.sums.insert(*var, sum);
        }
    }

    fn combine(&self, op: &Op, args: &[Atom]) -> Option<Affine> {
        let operands = || (self.affine(args[0]), self.affine(args[1]));
        match op {
            Op::Add => Some(operands()).map(|(left, right)| left.plus(&right, 1)),
            Op::Sub => Some(operands()).map(|(left, right)| left.plus(&right, -1)),
            Op::Mul => match operands() {
                (sum, factor) | (factor, sum) if factor.terms.is_empty() => {
                    Some(Affine::default().plus(&sum, factor.constant))
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub fn affine(&self, atom: Atom) -> Affine {
        match atom {
            Atom::Const(_, value) => Affine::constant(value as i64),
            Atom::Var(var) => self.sums.get(&var).cloned().unwrap_or_else(|| Affine {
                terms: BTreeMap::from([(var, 1)]),
                constant: 0,
            }),
        }
    }

    pub fn defines(&self, atom: Atom) -> bool {
        atom.var().is_some_and(|var| self.defined.contains(&var))
    }

    pub fn defines_any(&self, atoms: &[Atom]) -> bool {
        atoms.iter().any(|&atom| self.defines(atom))
    }

    /// For the body of a loop over `index`: the atom as `base + stride · index`, where `base`
    /// comes from outside.
    pub fn along(&self, index: Var, atom: Atom) -> Option<(Affine, i64)> {
        let mut base = self.affine(atom);
        let stride = base.terms.remove(&index).unwrap_or(0);
        let invariant = !base.terms.keys().any(|var| self.defined.contains(var));
        invariant.then_some((base, stride))
    }

    /// Where the place starts, if each iteration of that loop takes the next element in memory.
    pub fn run_start(&self, symbols: &Symbols, index: Var, place: &Place) -> Option<Affine> {
        let is_flat = symbols[place.mem].is_flat();
        let element = place.indices.first().filter(|_| is_flat)?;
        let (start, stride) = self.along(index, *element)?;
        (stride == 1).then_some(start)
    }
}

impl Affine {
    pub fn constant(constant: i64) -> Affine {
        let terms = BTreeMap::new();
        Affine { terms, constant }
    }

    /// `self + factor · other`.
    pub fn plus(mut self, other: &Affine, factor: i64) -> Affine {
        let step = |sum: i64, term: i64| sum.wrapping_add(term.wrapping_mul(factor));
        self.constant = step(self.constant, other.constant);
        for (&var, &coefficient) in &other.terms {
            let sum = self.terms.entry(var).or_default();
            *sum = step(*sum, coefficient);
        }
        self.terms.retain(|_, coefficient| *coefficient != 0);
        self
    }

    pub fn build(&self, out: &mut Builder) -> Atom {
        let terms = self.terms.iter().map(|(&var, &it)| (Atom::from(var), it));
        let mut terms: Vec<_> = terms.chain([(Atom::usize(1), self.constant)]).collect();
        terms.sort_by_key(|&(_, coefficient)| coefficient < 0);
        let mut sum = Atom::usize(0);
        for (atom, coefficient) in terms {
            let term = out.mul(atom, Atom::usize(coefficient.unsigned_abs() as usize));
            let op = if coefficient < 0 { Op::Sub } else { Op::Add };
            sum = out.op(op, &[sum, term]);
        }
        sum
    }
}
