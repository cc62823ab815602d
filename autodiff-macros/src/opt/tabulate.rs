//! Computes once, into a table, what an inner loop would compute again in each outer iteration.
//!
//! Other passes choose the values that repay a table.
//!
//! Precondition: the outer loop calls nothing, and each of its iterations runs the inner loop
//! equally often. The value depends on the inner index, and on nothing that the outer loop changes.

use crate::ir::{
    Atom, Block, Builder, Comparison, Definitions, Effects, Expr, For, Op, Place, Renaming, Stmt,
    Storage, Symbols, Ty, Var,
};
use std::collections::HashSet;

/// An innermost loop, as part of the loop around it.
pub struct Inner<'a> {
    pub it: &'a mut For,
    /// Its variables that take the same values each time that it runs.
    pub steady: HashSet<Var>,
    outer_count: Atom,
    /// The branches that it stands in, which all outer iterations take or none.
    conditions: Vec<Atom>,
}

pub fn inner_loops<'a>(symbols: &Symbols, outer: &'a mut For) -> Vec<Inner<'a>> {
    let mut found = Vec::new();
    if outer.is_innermost() {
        return found;
    }
    let nest = Nest {
        symbols,
        index: outer.index,
        count: outer.count,
        definitions: Definitions::of(symbols, &outer.body),
        effects: Effects::of(symbols, &outer.body),
    };
    if !nest.effects.foreign && !nest.effects.calls_out() {
        nest.search(&mut outer.body, &[], &mut found);
    }
    found
}

struct Nest<'a> {
    symbols: &'a Symbols,
    index: Var,
    count: Atom,
    definitions: Definitions,
    effects: Effects,
}

impl Nest<'_> {
    fn is_fixed(&self, atom: Atom) -> bool {
        atom != self.index.into() && !self.definitions.defines(atom)
    }

    fn search<'a>(&self, block: &'a mut Block, conditions: &[Atom], found: &mut Vec<Inner<'a>>) {
        for stmt in block {
            match stmt {
                Stmt::If(condition, then, _) if self.is_fixed(*condition) => {
                    self.search(then, &[conditions, &[*condition]].concat(), found);
                }
                Stmt::For(it) if it.is_innermost() && self.is_fixed(it.count) => {
                    found.push(Inner {
                        steady: self.steady(it),
                        it,
                        outer_count: self.count,
                        conditions: conditions.to_vec(),
                    });
                }
                _ => {}
            }
        }
    }

    fn steady(&self, inner: &For) -> HashSet<Var> {
        let mut steady = HashSet::from([inner.index]);
        for stmt in &inner.body {
            if let Stmt::Let(var, expr) = stmt
                && !stmt.uses(|it| !steady.contains(&it) && !self.is_fixed(it.into()))
                && !self.effects.disturbs(self.symbols, expr)
                && !matches!(expr, Expr::Load(from) if self.effects.grows.contains(&from.mem))
            {
                steady.insert(*var);
            }
        }
        steady
    }
}

impl Inner<'_> {
    /// Writes `entry` of the steady `vars` to a new table, and gives the place of the current
    /// iteration's. The code goes `before` the outer loop.
    pub fn tabulate(
        &self,
        before: &mut Builder,
        (name, ty): (&str, Ty),
        vars: &[Var],
        entry: impl FnOnce(&mut Builder, &[Atom]) -> Atom,
    ) -> Place {
        // Where the inner loop never runs, its loads may be out of bounds.
        let entered = before.compare(Comparison::Ne, self.outer_count, Atom::usize(0));
        let runs =
            (self.conditions.iter()).fold(entered, |all, &it| before.op(Op::And, &[all, it]));
        let count = before.select(runs, self.it.count, Atom::usize(0));
        let table = before.symbols.mem(name, ty, Storage::Buffer);
        before.push(Stmt::Declare(table));
        before.push(Stmt::Reserve(table, count));
        before.repeat(count, |body, index| {
            let mut renaming = Renaming::default();
            renaming.vars.insert(self.it.index, index);
            let copy = renaming.copy(body.symbols, &self.computation_of(vars));
            body.block.extend(copy);
            let values = Vec::from_iter(vars.iter().map(|var| renaming.vars[var]));
            let entry = entry(body, &values);
            body.push(Stmt::Store(Place::at(table, index), entry));
        });
        Place::at(table, self.it.index.into())
    }

    fn computation_of(&self, vars: &[Var]) -> Block {
        let (mut needed, mut stmts) = (HashSet::<Var>::from_iter(vars.to_vec()), Block::new());
        for stmt in self.it.body.iter().rev() {
            if stmt.results().iter().any(|it| needed.contains(it)) {
                stmt.vars(|var| _ = needed.insert(var));
                stmts.push(stmt.clone());
            }
        }
        stmts.reverse();
        stmts
    }
}
