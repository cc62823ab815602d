//! Ways to go over the program.

use super::{Atom, Block, Expr, For, Hole, Label, Mem, Place, Stmt, Symbols, Var};
use std::collections::HashMap;

/// Calls `f` on every statement at any depth, each before those inside it.
pub fn visit<'a>(block: &'a [Stmt], f: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        f(stmt);
        stmt.blocks().for_each(|inner| visit(inner, f));
    }
}

/// Every statement at any depth, in the order of [`visit`].
pub fn statements(block: &[Stmt]) -> impl Iterator<Item = &Stmt> {
    let mut all = Vec::new();
    visit(block, &mut |stmt| all.push(stmt));
    all.into_iter()
}

pub fn visit_mut(block: &mut [Stmt], f: &mut impl FnMut(&mut Stmt)) {
    for stmt in block {
        f(stmt);
        stmt.blocks_mut().for_each(|inner| visit_mut(inner, f));
    }
}

/// Offers each statement, inner ones first, to `rewrite_one`, which appends what replaces it.
pub fn rewrite(
    symbols: &mut Symbols,
    block: &mut Block,
    rewrite_one: &mut impl FnMut(&mut Symbols, Stmt, &mut Block),
) {
    for mut stmt in std::mem::take(block) {
        for inner in stmt.blocks_mut() {
            rewrite(symbols, inner, rewrite_one);
        }
        rewrite_one(symbols, stmt, block);
    }
}

/// Replaces the uses of variables at any depth.
pub fn substitute(block: &mut [Stmt], by: &HashMap<Var, Atom>) {
    if !by.is_empty() {
        visit_mut(block, &mut |stmt| stmt.substitute(by));
    }
}

/// Puts one memory in the place of another, at any depth.
pub fn replace_mem(block: &mut [Stmt], old: Mem, new: Mem) {
    visit_mut(block, &mut |stmt| {
        stmt.mems_mut(|mem| *mem = if *mem == old { new } else { *mem })
    });
}

/// The shared and the mutable form of each traversal, from one text.
macro_rules! traversals {
    ($blocks:ident, $atoms:ident, $places:ident, $iter:ident, $($mut:tt)?) => {
        impl Stmt {
            pub fn $blocks(&$($mut)? self) -> impl Iterator<Item = &$($mut)? Block> {
                let (first, second) = match self {
                    Stmt::If(_, then, otherwise) => (Some(then), Some(otherwise)),
                    Stmt::For(it) => (Some(&$($mut)? it.body), None),
                    Stmt::Repeat(body, _) | Stmt::Scope(_, body) => (Some(body), None),
                    Stmt::Function(it) => (Some(&$($mut)? it.body), None),
                    Stmt::Differentiate(it) => (Some(&$($mut)? it.body), None),
                    _ => (None, None),
                };
                first.into_iter().chain(second)
            }

            /// The places that this statement itself names.
            pub fn $places(&$($mut)? self, mut f: impl FnMut(&$($mut)? Place)) {
                match self {
                    Stmt::Let(_, Expr::Load(place) | Expr::Len(place))
                    | Stmt::Store(place, _)
                    | Stmt::Add(place, ..) => f(place),
                    Stmt::Foreign(foreign) => {
                        for hole in &$($mut)? foreign.holes {
                            if let Hole::Place { place, .. } = hole {
                                f(place);
                            }
                        }
                    }
                    _ => {}
                }
            }

            /// The operands of this statement itself.
            pub fn $atoms(&$($mut)? self, mut f: impl FnMut(&$($mut)? Atom)) {
                self.$places(|place| place.indices.$iter().for_each(&mut f));
                match self {
                    Stmt::Let(_, Expr::Op(_, args)) => args.$iter().for_each(f),
                    Stmt::Store(_, atom)
                    | Stmt::Add(_, atom, _)
                    | Stmt::Reserve(_, atom)
                    | Stmt::Require(atom, _)
                    | Stmt::If(atom, ..) => f(atom),
                    Stmt::Bound(first, second) | Stmt::Seed(first, second) => {
                        f(first);
                        f(second);
                    }
                    Stmt::For(it) => f(&$($mut)? it.count),
                    Stmt::Function(it) => it.returned.$iter().for_each(f),
                    Stmt::Call(call) => call.args.$iter().for_each(f),
                    Stmt::Foreign(foreign) => {
                        for hole in &$($mut)? foreign.holes {
                            if let Hole::Value(atom) = hole {
                                f(atom);
                            }
                        }
                    }
                    _ => {}
                }
            }
        }
    };
}

traversals!(blocks, atoms, places, iter,);
traversals!(blocks_mut, atoms_mut, places_mut, iter_mut, mut);

impl Stmt {
    /// The variables that it defines for the statements after it.
    pub fn results(&self) -> &[Var] {
        match self {
            Stmt::Let(var, _) => std::slice::from_ref(var),
            Stmt::Call(call) => &call.results,
            Stmt::Foreign(foreign) => foreign.result.as_slice(),
            _ => &[],
        }
    }

    /// The variables that it defines for the block inside it.
    pub fn binders(&self) -> &[Var] {
        match self {
            Stmt::For(it) => std::slice::from_ref(&it.index),
            Stmt::Function(it) => &it.params,
            _ => &[],
        }
    }

    pub fn vars(&self, mut f: impl FnMut(Var)) {
        self.atoms(|atom| atom.var().into_iter().for_each(&mut f));
    }

    /// Whether a variable among its own operands passes the test.
    pub fn uses(&self, test: impl Fn(Var) -> bool) -> bool {
        let mut found = false;
        self.vars(|var| found |= test(var));
        found
    }

    pub fn substitute(&mut self, by: &HashMap<Var, Atom>) {
        self.atoms_mut(|atom| *atom = atom.substituted(by));
    }

    /// Whether its body may run more than once.
    pub fn is_loop(&self) -> bool {
        matches!(self, Stmt::For(_) | Stmt::Repeat(..) | Stmt::Function(_))
    }

    /// A guess at how often its body runs.
    pub fn typical_runs(&self) -> f64 {
        const OPEN_COUNT: usize = 16;
        let runs = match self {
            Stmt::For(it) => it.count.as_usize().unwrap_or(OPEN_COUNT),
            _ if self.is_loop() => OPEN_COUNT,
            _ => 1,
        };
        runs as f64
    }

    /// Calls `f` on this statement, and then on those inside it.
    pub fn visit<'a>(&'a self, mut f: impl FnMut(&'a Stmt)) {
        visit(std::slice::from_ref(self), &mut f);
    }

    /// Whether this statement or one inside it passes the test.
    pub fn any(&self, test: &impl Fn(&Stmt) -> bool) -> bool {
        test(self) || self.blocks().flatten().any(|inner| inner.any(test))
    }

    fn definitions_mut(&mut self, f: impl FnMut(&mut Var)) {
        match self {
            Stmt::Let(var, _) => [var].into_iter().for_each(f),
            Stmt::For(it) => [&mut it.index].into_iter().for_each(f),
            Stmt::Function(it) => it.params.iter_mut().for_each(f),
            Stmt::Call(call) => call.results.iter_mut().for_each(f),
            Stmt::Foreign(foreign) => foreign.result.iter_mut().for_each(f),
            _ => {}
        }
    }

    pub fn mems_mut(&mut self, mut f: impl FnMut(&mut Mem)) {
        self.places_mut(|place| f(&mut place.mem));
        match self {
            Stmt::Declare(mem) | Stmt::Reserve(mem, _) | Stmt::Repeat(_, mem) => f(mem),
            Stmt::Foreign(foreign) => {
                for hole in &mut foreign.holes {
                    if let Hole::Place { covers, .. } = hole {
                        let mut renamed = covers.to_vec();
                        renamed.iter_mut().for_each(&mut f);
                        *covers = renamed.into();
                    }
                }
            }
            _ => {}
        }
    }
}

impl For {
    /// Whether a statement at any depth of its body passes the test.
    pub fn contains(&self, test: impl Fn(&Stmt) -> bool) -> bool {
        self.body.iter().any(|stmt| stmt.any(&test))
    }

    /// The index in the iteration that runs after `step` others, of `count` in all.
    pub fn index_at(&self, step: usize, count: usize) -> usize {
        match self.descending {
            true => count - 1 - step,
            false => step,
        }
    }

    pub fn is_innermost(&self) -> bool {
        !self.contains(Stmt::is_loop)
    }
}

/// Whether a loop with this body is innermost, and calls nothing that could touch its memories.
pub fn is_leaf(body: &[Stmt]) -> bool {
    let test = |stmt: &Stmt| stmt.is_loop() || matches!(stmt, Stmt::Foreign(_) | Stmt::Call(_));
    !body.iter().any(|stmt| stmt.any(&test))
}

/// Copies code, giving the copy its own variables, stack memories and functions.
#[derive(Default)]
pub struct Renaming {
    pub vars: HashMap<Var, Atom>,
    mems: HashMap<Mem, Mem>,
    functions: HashMap<Label, Label>,
}

impl Renaming {
    pub fn copy(&mut self, symbols: &mut Symbols, block: &[Stmt]) -> Block {
        let mut copy = block.to_vec();
        visit_mut(&mut copy, &mut |stmt| {
            stmt.definitions_mut(|var| {
                let old = std::mem::replace(var, symbols.var(symbols.ty(*var)));
                self.vars.insert(old, (*var).into());
            });
            if let Stmt::Declare(mem) = *stmt
                && symbols[mem].native().is_none()
            {
                self.mems.insert(mem, symbols.mem_like(mem));
            }
            match stmt {
                Stmt::Function(it) => {
                    let old = std::mem::replace(&mut it.label, symbols.label());
                    self.functions.insert(old, it.label);
                }
                Stmt::Call(it) => it.label = *self.functions.get(&it.label).unwrap_or(&it.label),
                _ => {}
            }
        });
        visit_mut(&mut copy, &mut |stmt| {
            stmt.substitute(&self.vars);
            stmt.mems_mut(|mem| *mem = *self.mems.get(mem).unwrap_or(mem));
        });
        copy
    }
}
