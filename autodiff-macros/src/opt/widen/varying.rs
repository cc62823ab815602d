//! What differs between the iterations of a loop, and so between lanes.
//!
//! Precondition: for widening, no branch, inner count or index into the loop's own memories
//! differs, and none of those memories holds an integer that does.

use crate::ir::{
    Atom, Definitions, Effects, Expr, Mem, Order, Place, Stmt, Symbols, Var, statements, visit,
};
use std::collections::{BTreeSet, HashSet};

pub struct Varying {
    index: Var,
    vars: HashSet<Var>,
    /// The loop's own memories that need an element for each lane.
    pub mems: BTreeSet<Mem>,
    private: BTreeSet<Mem>,
    definitions: Definitions,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    /// The same for all lanes.
    Once,
    /// One vector operation.
    Whole,
    /// All lanes add to one element.
    Summed,
    /// Lane by lane.
    Repeated,
}

impl Varying {
    /// Absent if the iterations take different paths, or index their own memories differently.
    pub fn of(symbols: &Symbols, index: Var, body: &[Stmt]) -> Option<Varying> {
        let mut varying = Varying {
            index,
            vars: HashSet::from([index]),
            mems: BTreeSet::new(),
            private: Effects::of(symbols, body).declares,
            definitions: Definitions::of(symbols, body),
        };
        let mut known = 0;
        while std::mem::replace(&mut known, varying.vars.len() + varying.mems.len()) != known {
            visit(body, &mut |stmt| varying.spread(stmt));
        }
        let is_scattered = |it: &Place| varying.private.contains(&it.mem) && varying.moves(it);
        let is_uniform = |stmt: &Stmt| match stmt {
            Stmt::If(..) | Stmt::For(_) | Stmt::Reserve(..) => !varying.has_operand(stmt),
            Stmt::Repeat(_, again) => !varying.mems.contains(again),
            _ => !stmt.place().is_some_and(is_scattered),
        };
        let has_integers = varying.mems.iter().any(|&mem| symbols[mem].ty.is_int());
        (!has_integers && statements(body).all(is_uniform)).then_some(varying)
    }

    fn spread(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(var, Expr::Load(place)) if self.mems.contains(&place.mem) => {
                _ = self.vars.insert(*var)
            }
            Stmt::Let(var, _) if self.has_operand(stmt) => _ = self.vars.insert(*var),
            Stmt::Store(place, value) | Stmt::Add(place, value, _)
                if self.private.contains(&place.mem) && self.has(*value) =>
            {
                self.mems.insert(place.mem);
            }
            _ => {}
        }
    }

    fn has(&self, atom: Atom) -> bool {
        atom.var().is_some_and(|var| self.vars.contains(&var))
    }

    fn has_operand(&self, stmt: &Stmt) -> bool {
        stmt.uses(|var| self.vars.contains(&var))
    }

    fn moves(&self, place: &Place) -> bool {
        place.indices.iter().any(|&index| self.has(index))
    }

    /// Whether the lanes' elements lie next to each other.
    fn is_contiguous(&self, symbols: &Symbols, place: &Place) -> bool {
        let (Some((&last, row)), info) = (place.indices.split_last(), &symbols[place.mem]) else {
            return false;
        };
        let mut terms = self.definitions.affine(last).terms;
        terms.remove(&self.index) == Some(1)
            && !row.iter().any(|&it| self.has(it))
            && !terms.keys().any(|it| self.vars.contains(it))
            && info.has_contiguous_rows()
            && !info.ty.is_int()
    }

    pub fn treatment(&self, symbols: &Symbols, stmt: &Stmt) -> Treatment {
        match stmt {
            Stmt::Let(var, _) if !self.vars.contains(var) => Treatment::Once,
            Stmt::Let(_, Expr::Load(place)) | Stmt::Store(place, _) | Stmt::Add(place, ..) => {
                match stmt {
                    _ if self.mems.contains(&place.mem) => Treatment::Whole,
                    _ if self.private.contains(&place.mem) => Treatment::Once,
                    Stmt::Add(.., Order::Free) if !self.moves(place) => Treatment::Summed,
                    _ if self.is_contiguous(symbols, place) => Treatment::Whole,
                    _ => Treatment::Repeated,
                }
            }
            Stmt::Let(var, Expr::Op(_, args)) => {
                let is_split = |&atom: &Atom| self.has(atom) && symbols.ty(atom).is_int();
                if args.iter().chain([&(*var).into()]).any(is_split) {
                    Treatment::Repeated
                } else {
                    Treatment::Whole
                }
            }
            _ if self.has_operand(stmt) => Treatment::Repeated,
            _ => Treatment::Once,
        }
    }
}
