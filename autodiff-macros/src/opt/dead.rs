//! Removes what nothing needs. This is what makes `DuplicatedNoNeed` cheaper.
//!
//! Precondition: no foreign code, region or memory that the caller observes depends on the
//! statement. A check stays, unless it is in a loop that does nothing else.

use crate::ir::{
    Atom, Block, Call, Expr, Function, Label, Mem, MemInfo, Program, Stmt, Symbols, Var, functions,
};
use std::collections::HashSet;

pub fn run(Program { symbols, body }: &mut Program) {
    let observed = |info: &MemInfo| info.native().is_some_and(|it| it.observed);
    let mut live = Liveness {
        vars: vec![false; symbols.vars.len()],
        mems: symbols.mems.iter().map(observed).collect(),
        symbols,
        calls: HashSet::new(),
        changed: true,
    };
    let callees_first = functions(body);
    while std::mem::take(&mut live.changed) {
        live.block(body);
        // Needs pass up a chain of calls too, which would otherwise take a round for each link.
        callees_first.iter().for_each(|it| live.function(it));
    }
    live.sweep(body);
}

struct Liveness<'a> {
    symbols: &'a Symbols,
    vars: Vec<bool>,
    mems: Vec<bool>,
    calls: HashSet<(Label, Part)>,
    changed: bool,
}

/// What of a function is needed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Definition,
    /// It writes what is needed, so every call is.
    Effects,
    Param(usize),
    Result(usize),
}

impl Liveness<'_> {
    fn need(&mut self, var: Var) {
        self.changed |= !std::mem::replace(&mut self.vars[var.0 as usize], true);
    }

    fn need_atom(&mut self, atom: Atom) {
        atom.var().into_iter().for_each(|var| self.need(var));
    }

    fn need_mem(&mut self, mem: Mem) {
        self.changed |= !std::mem::replace(&mut self.mems[mem.0 as usize], true);
    }

    fn need_part(&mut self, label: Label, part: Part) {
        self.changed |= self.calls.insert((label, part));
    }

    fn has(&self, var: Var) -> bool {
        self.vars[var.0 as usize]
    }

    /// Whether the statement is needed for its own sake or for what is inside it. A check keeps
    /// a branch alive, but not a loop: `checks` says whether they count.
    fn is_live(&self, stmt: &Stmt, checks: bool) -> bool {
        match stmt {
            Stmt::Let(var, _) => self.has(*var),
            Stmt::Declare(mem) | Stmt::Reserve(mem, _) => self.mems[mem.0 as usize],
            Stmt::Store(place, _) | Stmt::Add(place, ..) => self.mems[place.mem.0 as usize],
            Stmt::Bound(..) | Stmt::Require(..) => checks,
            Stmt::If(_, then, otherwise) => {
                self.any_live(then, checks) || self.any_live(otherwise, checks)
            }
            Stmt::For(it) => self.any_live(&it.body, false),
            Stmt::Repeat(body, _) => self.any_live(body, false),
            Stmt::Function(it) => self.calls.contains(&(it.label, Part::Definition)),
            Stmt::Call(call) => {
                call.results.iter().any(|&var| self.has(var))
                    || self.calls.contains(&(call.label, Part::Effects))
            }
            _ => true,
        }
    }

    fn any_live(&self, block: &[Stmt], checks: bool) -> bool {
        let counts = |stmt: &Stmt| {
            !matches!(stmt, Stmt::Declare(_) | Stmt::Function(_)) && self.is_live(stmt, checks)
        };
        block.iter().rev().any(counts)
    }

    fn block(&mut self, block: &[Stmt]) {
        for stmt in block.iter().rev() {
            if self.is_live(stmt, true) {
                self.stmt(stmt);
            }
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Function(it) => return self.function(it),
            Stmt::Call(call) => self.call(call),
            _ => stmt.vars(|var| self.need(var)),
        }
        match stmt {
            Stmt::Let(_, Expr::Load(place)) => self.need_mem(place.mem),
            Stmt::Let(_, Expr::Len(place)) if self.symbols[place.mem].is_pooled() => {
                self.need_mem(place.mem)
            }
            Stmt::Repeat(_, again) => self.need_mem(*again),
            Stmt::Foreign(_) => stmt.accesses(self.symbols, |mem, _| self.need_mem(mem)),
            Stmt::Differentiate(region) => region.mems().for_each(|it| self.need_mem(it)),
            _ => {}
        }
        stmt.blocks().for_each(|inner| self.block(inner));
    }

    fn function(&mut self, it: &Function) {
        if self.any_live(&it.body, false) {
            self.need_part(it.label, Part::Effects);
        }
        if !self.calls.contains(&(it.label, Part::Definition)) {
            return;
        }
        for (position, &returned) in it.returned.iter().enumerate() {
            if self.calls.contains(&(it.label, Part::Result(position))) {
                self.need_atom(returned);
            }
        }
        self.block(&it.body);
        for (position, &param) in it.params.iter().enumerate() {
            if self.has(param) {
                self.need_part(it.label, Part::Param(position));
            }
        }
    }

    fn call(&mut self, call: &Call) {
        self.need_part(call.label, Part::Definition);
        for (position, &result) in call.results.iter().enumerate() {
            if self.has(result) {
                self.need_part(call.label, Part::Result(position));
            }
        }
        for (position, &arg) in call.args.iter().enumerate() {
            if self.calls.contains(&(call.label, Part::Param(position))) {
                self.need_atom(arg);
            }
        }
    }

    fn sweep(&self, block: &mut Block) {
        block.retain(|stmt| self.is_live(stmt, true));
        for stmt in block {
            stmt.blocks_mut().for_each(|inner| self.sweep(inner));
            match stmt {
                Stmt::Function(it) => {
                    self.keep(&mut it.params, it.label, Part::Param);
                    self.keep(&mut it.returned, it.label, Part::Result);
                }
                Stmt::Call(call) => {
                    self.keep(&mut call.args, call.label, Part::Param);
                    self.keep(&mut call.results, call.label, Part::Result);
                }
                _ => {}
            }
        }
    }

    fn keep<T>(&self, parts: &mut Vec<T>, label: Label, part: fn(usize) -> Part) {
        let numbered = std::mem::take(parts).into_iter().enumerate();
        let needed = numbered.filter(|it| self.calls.contains(&(label, part(it.0))));
        parts.extend(needed.map(|it| it.1));
    }
}
