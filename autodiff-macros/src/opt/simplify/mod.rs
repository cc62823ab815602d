//! One walk that folds constants, shares equal expressions and forwards stores to loads.
//!
//! Precondition: jumps are gone and no loop has been widened, so every block runs to its end and
//! each access is to one element. A value is reused only where it is in scope.

mod memory;
mod peephole;

use crate::ir::{
    Atom, Block, Comparison, Effects, Expr, Mem, Op, Order, Place, Program, Stmt, Storage, Symbols,
    Var, fold, functions,
};
use memory::Memory;
use std::collections::{HashMap, HashSet};

pub fn run(Program { symbols, body }: &mut Program) {
    let mut written_by_calls = HashSet::new();
    for function in functions(body) {
        let effects = Effects::of(symbols, &function.body);
        written_by_calls.extend(effects.escaping_writes());
    }
    let mut pass = Simplify {
        written_by_calls,
        symbols,
        replaced: HashMap::new(),
        definitions: HashMap::new(),
        available: HashMap::new(),
        added: Vec::new(),
        memory: Memory::default(),
    };
    pass.nested(body);
}

struct Simplify<'a> {
    symbols: &'a mut Symbols,
    written_by_calls: HashSet<Mem>,
    replaced: HashMap<Var, Atom>,
    definitions: HashMap<Var, Expr>,
    /// The expressions whose values are in scope. A bounds check counts as a comparison.
    available: HashMap<Expr, Atom>,
    /// The keys of `available`, innermost block last.
    added: Vec<Expr>,
    memory: Memory,
}

fn below(index: Atom, len: Atom) -> Expr {
    Expr::Op(Op::Compare(Comparison::Lt), vec![index, len])
}

impl Simplify<'_> {
    fn nested(&mut self, block: &mut Block) {
        self.nested_knowing(block, None);
    }

    fn nested_knowing(&mut self, block: &mut Block, fact: Option<(Expr, Atom)>) {
        let (outer, memory) = (self.added.len(), self.memory.clone());
        if let Some((expr, value)) = fact {
            self.learn(expr, value);
        }
        self.splice(std::mem::take(block), block);
        for expr in self.added.drain(outer..) {
            self.available.remove(&expr);
        }
        self.memory = memory;
    }

    fn splice(&mut self, stmts: Block, out: &mut Block) {
        stmts.into_iter().for_each(|stmt| self.stmt(stmt, out));
    }

    fn learn(&mut self, expr: Expr, value: Atom) {
        if !self.available.contains_key(&expr) {
            self.available.insert(expr.clone(), value);
            self.added.push(expr);
        }
    }

    /// The value of a condition, if an enclosing branch or check has settled it.
    fn decided(&self, condition: Atom) -> Atom {
        let known = self.available.get(&Expr::copy(condition));
        *known.unwrap_or(&condition)
    }

    fn stmt(&mut self, mut stmt: Stmt, out: &mut Block) {
        stmt.substitute(&self.replaced);
        match stmt {
            Stmt::Let(var, expr) => self.define(var, expr, out),
            Stmt::Declare(mem) => {
                self.memory.forget(mem);
                if self.symbols[mem].is_cell() {
                    let zero = Atom::zero(self.symbols[mem].ty);
                    self.memory.stored(&Place::cell(mem), zero);
                }
                out.push(stmt);
            }
            Stmt::Store(place, value) => self.store(place, value, out),
            Stmt::Add(place, value, order) => self.add(place, value, order, out),
            Stmt::Bound(index, len) => {
                let holds = matches!((index.as_int(), len.as_int()), (Some(i), Some(n)) if i < n);
                if !holds && self.available.get(&below(index, len)) != Some(&Atom::TRUE) {
                    self.learn(below(index, len), Atom::TRUE);
                    out.push(stmt);
                }
            }
            Stmt::Require(condition, _) if self.decided(condition) == Atom::TRUE => {}
            Stmt::Require(condition, _) => {
                self.learn(Expr::copy(condition), Atom::TRUE);
                out.push(stmt);
            }
            Stmt::Reserve(_, len) | Stmt::Seed(_, len) if len.is_zero() => {}
            Stmt::If(condition, then, otherwise) => self.branch(condition, then, otherwise, out),
            Stmt::For(it) if it.count.is_zero() => {}
            Stmt::Function(mut it) => {
                // It runs later, when memory may hold anything.
                let memory = std::mem::take(&mut self.memory);
                self.nested(&mut it.body);
                self.memory = memory;
                (it.returned.iter_mut()).for_each(|it| *it = it.substituted(&self.replaced));
                out.push(Stmt::Function(it));
            }
            _ => self.compound(stmt, out),
        }
    }

    fn define(&mut self, var: Var, expr: Expr, out: &mut Block) {
        let expr = self.rewritten(var, expr, out);
        let is_stable = expr.depends_on(self.symbols).is_none();
        let known = match &expr {
            Expr::Op(op, args) => fold(self.symbols, self.symbols.ty(var), op, args),
            Expr::Load(place) => self.memory.at(place).map(|known| known.value),
            Expr::Len(place) => match self.symbols[place.mem].storage {
                Storage::Array(len) => Some(Atom::usize(len)),
                _ => None,
            },
            _ => None,
        };
        // A cast's expression leaves out its type.
        let same_type = |atom: &Atom| self.symbols.ty(*atom) == self.symbols.ty(var);
        if let Some(known) = known.or_else(|| self.available.get(&expr).copied().filter(same_type))
        {
            self.replaced.insert(var, known);
            return;
        }
        match &expr {
            Expr::Load(place) => self.memory.loaded(place, var),
            _ if is_stable => self.learn(expr.clone(), var.into()),
            _ => {}
        }
        self.definitions.insert(var, expr.clone());
        out.push(Stmt::Let(var, expr));
    }

    /// Simplifies a new operation as if it had been in the program.
    fn compute(&mut self, op: Op, args: &[Atom], out: &mut Block) -> Atom {
        let var = self.symbols.var(self.symbols.ty(args[0]));
        self.define(var, Expr::Op(op, args.to_vec()), out);
        *self.replaced.get(&var).unwrap_or(&var.into())
    }

    fn store(&mut self, place: Place, value: Atom, out: &mut Block) {
        let known = self.memory.at(&place);
        if known.is_some_and(|it| it.value == value && it.was_loaded) {
            return;
        }
        let before = known.filter(|it| it.was_loaded).map(|it| it.value);
        let term = match self.definition(value) {
            Some((Op::Add, &[old, term] | &[term, old])) if Some(old) == before => Some(term),
            Some((Op::Sub, &[old, term]))
                if Some(old) == before && self.symbols.ty(term).is_float() =>
            {
                Some(self.compute(Op::Neg, &[term], out))
            }
            _ => None,
        };
        self.memory.stored(&place, value);
        out.push(match term {
            Some(term) => Stmt::Add(place, term, Order::Fixed),
            None => Stmt::Store(place, value),
        });
    }

    fn add(&mut self, place: Place, value: Atom, order: Order, out: &mut Block) {
        let ty = self.symbols.ty(value);
        if value == Atom::empty_sum(ty) && !ty.is_int() || order == Order::Free && value.is_zero() {
            return;
        }
        if let Some(known) = self.memory.at(&place).filter(|it| !it.was_loaded) {
            let old = known.value;
            // A derivative's zero has no sign that matters.
            let sum = match order == Order::Free && old.is_zero() {
                true => value,
                false => self.compute(Op::Add, &[old, value], out),
            };
            self.memory.stored(&place, sum);
            return out.push(Stmt::Store(place, sum));
        }
        self.memory.clobber(&place);
        out.push(Stmt::Add(place, value, order));
    }

    fn branch(&mut self, condition: Atom, mut then: Block, mut otherwise: Block, out: &mut Block) {
        let mut condition = self.decided(condition);
        if condition == Atom::FALSE {
            (condition, then) = (Atom::TRUE, std::mem::take(&mut otherwise));
        }
        if condition == Atom::TRUE {
            otherwise.clear();
            // A foreign `let` keeps its block, which decides when the value is dropped.
            let is_statement = |it: &Stmt| matches!(it, Stmt::Foreign(it) if it.result.is_none());
            if !then.iter().any(is_statement) {
                return self.splice(then, out);
            }
        }
        self.nested_knowing(&mut then, Some((Expr::copy(condition), Atom::TRUE)));
        self.nested_knowing(&mut otherwise, Some((Expr::copy(condition), Atom::FALSE)));
        if !then.is_empty() || !otherwise.is_empty() {
            let stmt = Stmt::If(condition, then, otherwise);
            self.suffer(&stmt.effects(self.symbols));
            out.push(stmt);
        }
    }

    fn compound(&mut self, mut stmt: Stmt, out: &mut Block) {
        let effects = stmt.effects(self.symbols);
        if stmt.is_loop() {
            self.suffer(&effects);
        }
        match &mut stmt {
            Stmt::For(it) => {
                let in_range = (below(it.index.into(), it.count), Atom::TRUE);
                self.nested_knowing(&mut it.body, Some(in_range));
            }
            Stmt::Differentiate(region) => {
                // A derivative enters through these loads, so they must stay inside.
                for it in &region.shadowed {
                    self.memory.forget(it.mem);
                }
                self.nested(&mut region.body);
            }
            _ => stmt.blocks_mut().for_each(|inner| self.nested(inner)),
        }

        self.suffer(&effects);
        out.push(stmt);
    }

    fn suffer(&mut self, effects: &Effects) {
        self.memory.suffer(effects);
        if effects.calls_out() {
            self.memory.forget_all(&self.written_by_calls);
        }
    }

    fn definition(&self, atom: Atom) -> Option<(&Op, &[Atom])> {
        match self.definitions.get(&atom.var()?)? {
            Expr::Op(op, args) => Some((op, args)),
            _ => None,
        }
    }
}
