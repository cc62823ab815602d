//! What code reads and writes.

use super::{Expr, Label, Mem, Place, Stmt, Symbols, Ty, visit};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Add,
    /// Changes the length and no element.
    Grow,
    Declare,
}

#[derive(Default)]
pub struct Effects {
    pub reads: BTreeSet<Mem>,
    /// Every memory whose elements may change.
    pub writes: BTreeSet<Mem>,
    pub grows: BTreeSet<Mem>,
    pub declares: BTreeSet<Mem>,
    pub foreign: bool,
    /// The functions that it calls and does not define. Without [`Summaries`](super::Summaries),
    /// they may touch anything.
    pub calls: BTreeSet<Label>,
}

impl Stmt {
    /// What this statement itself does to memory.
    pub fn accesses(&self, symbols: &Symbols, mut f: impl FnMut(Mem, Access)) {
        match self {
            Stmt::Let(_, expr) => {
                if let Some(mem) = expr.depends_on(symbols) {
                    f(mem, Access::Read);
                }
            }
            Stmt::Declare(mem) => f(*mem, Access::Declare),
            Stmt::Store(place, _) => f(place.mem, Access::Write),
            Stmt::Add(place, ..) => f(place.mem, Access::Add),
            Stmt::Reserve(mem, _) => f(*mem, Access::Grow),
            Stmt::Repeat(_, again) => f(*again, Access::Read),
            Stmt::Foreign(foreign) => {
                for hole in &foreign.holes {
                    for &mem in hole.covers() {
                        f(mem, Access::Read);
                        if hole.is_written() {
                            f(mem, Access::Write);
                        }
                    }
                }
            }
            Stmt::Differentiate(region) => {
                for &shadow in region.shadowed.iter().flat_map(|it| &it.lanes) {
                    f(shadow, Access::Read);
                    f(shadow, Access::Write);
                }
            }
            _ => {}
        }
    }

    /// The place that it loads, measures, stores or adds to.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Stmt::Let(_, Expr::Load(place) | Expr::Len(place)) => Some(place),
            Stmt::Store(place, _) | Stmt::Add(place, ..) => Some(place),
            _ => None,
        }
    }

    /// The type of the value that it loads, stores or adds, which may span several elements.
    pub fn moved_type(&self, symbols: &Symbols) -> Option<Ty> {
        match *self {
            Stmt::Let(var, Expr::Load(_)) => Some(symbols.ty(var)),
            Stmt::Store(_, value) | Stmt::Add(_, value, _) => Some(symbols.ty(value)),
            _ => None,
        }
    }

    pub fn effects(&self, symbols: &Symbols) -> Effects {
        Effects::of(symbols, std::slice::from_ref(self))
    }
}

impl Symbols {
    /// Each access to the memory at any depth, in order, with the statement that makes it.
    pub fn accesses_to<'a>(
        &self,
        block: impl IntoIterator<Item = &'a Stmt>,
        mem: Mem,
    ) -> Vec<(&'a Stmt, Access)> {
        let mut found = Vec::new();
        for top in block {
            top.visit(|stmt| {
                stmt.accesses(self, |touched, how| {
                    found.extend((touched == mem).then_some((stmt, how)));
                });
            });
        }
        found
    }
}

impl Effects {
    pub fn of(symbols: &Symbols, block: &[Stmt]) -> Effects {
        let mut effects = Effects::default();
        let mut defined = BTreeSet::new();
        visit(block, &mut |stmt| {
            match stmt {
                Stmt::Foreign(it) => effects.foreign |= it.role != super::Role::Refusal,
                Stmt::Function(it) => _ = defined.insert(it.label),
                Stmt::Call(call) if !defined.contains(&call.label) => {
                    _ = effects.calls.insert(call.label)
                }
                _ => {}
            }
            stmt.accesses(symbols, |mem, access| {
                match access {
                    Access::Read => &mut effects.reads,
                    Access::Write | Access::Add => &mut effects.writes,
                    Access::Grow => &mut effects.grows,
                    Access::Declare => &mut effects.declares,
                }
                .insert(mem);
            });
        });
        effects
    }

    pub fn calls_out(&self) -> bool {
        !self.calls.is_empty()
    }

    pub fn changes(&self, mem: Mem) -> bool {
        self.calls_out() || self.writes.contains(&mem) || self.declares.contains(&mem)
    }

    /// Whether the expression may have another value after this code, or not be in scope outside.
    pub fn disturbs(&self, symbols: &Symbols, expr: &Expr) -> bool {
        match expr {
            Expr::Load(place) => self.changes(place.mem),
            Expr::Len(place) if symbols[place.mem].has_fixed_length() => {
                self.declares.contains(&place.mem)
            }
            Expr::Len(place) => self.changes(place.mem) || self.grows.contains(&place.mem),
            _ => false,
        }
    }

    /// The memories from outside whose elements may change.
    pub fn escaping_writes(&self) -> impl Iterator<Item = Mem> {
        self.writes.difference(&self.declares).copied()
    }
}
