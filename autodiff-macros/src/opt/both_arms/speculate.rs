//! One arm of a branch, as code that runs whether or not the arm is taken.
//!
//! Where it is not, the code must neither panic nor change what outlives the arm, cells apart. Its
//! guards test indices and never the branch's condition, so the same elements are met either way.

use crate::ir::{Atom, Block, Builder, Comparison, Expr, Mem, Op, Place, Stmt, Storage, Ty, Var};
use std::collections::BTreeSet;

/// A larger count or length comes from a subtraction that has wrapped.
const LONGEST: usize = i32::MAX as usize;

pub struct Arm<'a> {
    is_taken: Atom,
    /// The memories that end with the arm.
    own: &'a BTreeSet<Mem>,
}

impl<'a> Arm<'a> {
    pub fn new(is_taken: Atom, own: &'a BTreeSet<Mem>) -> Self {
        Arm { is_taken, own }
    }

    pub fn stmt(&self, out: &mut Builder, mut stmt: Stmt) {
        match &mut stmt {
            Stmt::Let(_, Expr::Load(place) | Expr::Len(place))
            | Stmt::Store(place, _)
            | Stmt::Add(place, ..) => {
                let place = place.clone();
                with_result_in_cell(out, stmt, |out, stmt| self.guarded(out, &place, 0, stmt))
            }
            Stmt::Let(_, Expr::Op(op, args)) if op.may_panic(out.symbols.ty(args[0]), args) => {
                if !divides(op) {
                    return self.only_if_taken(out, stmt);
                }
                let (ty, is_fine) = (out.symbols.ty(args[1]), out.is_nonzero(args[1]));
                self.require(out, is_fine, "attempt to divide by zero");
                args[1] = out.select(is_fine, args[1], Atom::Const(ty, 1));
                out.push(stmt);
            }
            Stmt::Bound(..) | Stmt::Require(..) | Stmt::Foreign(_) => self.only_if_taken(out, stmt),
            Stmt::If(_, then, otherwise)
                if super::only_checks(out.symbols, then)
                    && super::only_checks(out.symbols, otherwise) =>
            {
                self.only_if_taken(out, stmt)
            }
            _ => {
                if let Stmt::For(crate::ir::For { count, .. }) | Stmt::Reserve(_, count) = &mut stmt
                {
                    let is_fine = out.compare(Comparison::Le, *count, Atom::usize(LONGEST));
                    self.require(
                        out,
                        is_fine,
                        "a loop or a list is too long for a sparse derivative",
                    );
                    *count = out.select(is_fine, *count, Atom::usize(0));
                }
                for inner in stmt.blocks_mut() {
                    for stmt in std::mem::take(inner) {
                        self.stmt(&mut out.symbols.append(inner), stmt);
                    }
                }
                out.push(stmt);
            }
        }
    }

    fn only_if_taken(&self, out: &mut Builder, stmt: Stmt) {
        with_result_in_cell(out, stmt, |out, stmts| {
            out.push(Stmt::If(self.is_taken, stmts, Block::new()))
        });
    }

    fn require(&self, out: &mut Builder, condition: Atom, message: &str) {
        if condition != Atom::TRUE {
            self.only_if_taken(out, Stmt::Require(condition, message.into()));
        }
    }

    /// Runs an access if the place's indices from `level` on are in bounds.
    fn guarded(&self, out: &mut Builder, place: &Place, level: usize, stmts: Block) {
        let Some(&index) = place.indices.get(level) else {
            return stmts.into_iter().for_each(|stmt| self.access(out, stmt));
        };
        let (mem, indices) = (place.mem, place.indices[..level].to_vec());
        let len = match out.symbols[mem].storage {
            Storage::Array(len) => Atom::usize(len),
            _ => out.bind(Ty::USIZE, Expr::Len(Place { mem, indices })),
        };
        let fits = out.compare(Comparison::Lt, index, len);
        if fits == Atom::TRUE {
            return self.guarded(out, place, level + 1, stmts);
        }
        let (mut inside, mut outside) = (Block::new(), Block::new());
        self.guarded(
            &mut out.symbols.append(&mut inside),
            place,
            level + 1,
            stmts,
        );
        self.only_if_taken(
            &mut out.symbols.append(&mut outside),
            Stmt::Bound(index, len),
        );
        out.push(Stmt::If(fits, inside, outside));
    }

    /// An access that is in bounds.
    pub fn access(&self, out: &mut Builder, stmt: Stmt) {
        let is_shared = |it: &Place| !self.own.contains(&it.mem) && !out.symbols[it.mem].is_cell();
        let stmt = match stmt {
            Stmt::Store(place, value) if is_shared(&place) => {
                let old = out.load(place.clone());
                Stmt::Store(place, out.select(self.is_taken, value, old))
            }
            Stmt::Add(place, value, order) if is_shared(&place) => {
                let ty = out.symbols.ty(value);
                let nothing = if ty.is_int() {
                    Atom::zero(ty)
                } else {
                    Atom::empty_sum(ty)
                };
                Stmt::Add(place, out.select(self.is_taken, value, nothing), order)
            }
            other => other,
        };
        out.push(stmt);
    }
}

/// Whether a zero second operand is what makes it panic.
pub fn divides(op: &Op) -> bool {
    let is_division = |name: &str| name.starts_with("div_") || name.starts_with("rem_");
    matches!(op, Op::Div | Op::Rem) || matches!(op, Op::Method(it) if is_division(it.name))
}

/// Lets `wrap` put the statement in a branch. Its result is zero if that is not taken.
pub fn with_result_in_cell(
    out: &mut Builder,
    mut stmt: Stmt,
    wrap: impl FnOnce(&mut Builder, Block),
) {
    let result: Option<&mut Var> = match &mut stmt {
        Stmt::Let(var, _) => Some(var),
        Stmt::Foreign(it) => it.result.as_mut(),
        _ => None,
    };
    let Some(result) = result else {
        return wrap(out, vec![stmt]);
    };
    let ty = out.symbols.ty(*result);
    let (cell, inner) = (out.cell("found", Atom::zero(ty)), out.symbols.var(ty));
    let outer = std::mem::replace(result, inner);
    wrap(
        out,
        vec![stmt, Stmt::Store(Place::cell(cell), inner.into())],
    );
    out.push(Stmt::Let(outer, Expr::Load(Place::cell(cell))));
}
