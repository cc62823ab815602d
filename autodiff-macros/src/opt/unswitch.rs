//! Writes an innermost loop twice, once for each value of a flag that does not change in it.
//!
//! Later passes then see straight-line code. LLVM does this only for loops that are shorter than
//! most derivatives, and too late for our lanes.
//!
//! Precondition: the flag is computed outside the loop, which is short and calls nothing.

use crate::ir::{Atom, For, Program, Renaming, Stmt, is_leaf, rewrite};
use std::collections::HashSet;

/// A longer loop is slow to compile twice.
const MOST_STATEMENTS: usize = 400;

/// Whether anything changed. Simplification then removes the branches from the copies.
pub fn run(Program { symbols, body }: &mut Program) -> bool {
    let mut changed = false;
    rewrite(symbols, body, &mut |symbols, stmt, out| {
        let Some(flag) = flag(&stmt) else {
            return out.push(stmt);
        };
        let original = vec![stmt];
        let copy = Renaming::default().copy(symbols, &original);
        out.push(Stmt::If(flag, original, copy));
        changed = true;
    });
    changed
}

/// The first condition in a loop that is computed outside it.
fn flag(stmt: &Stmt) -> Option<Atom> {
    let (Stmt::For(For { body, .. }) | Stmt::Repeat(body, _)) = stmt else {
        return None;
    };
    if !is_leaf(body) {
        return None;
    }
    let (mut size, mut inside, mut conditions) = (0, HashSet::new(), Vec::new());
    stmt.visit(|inner| {
        size += 1;
        inside.extend(inner.results().iter().chain(inner.binders()).copied());
        if let Stmt::If(condition, ..) = inner {
            conditions.extend(condition.var());
        }
    });
    let outside = conditions.into_iter().find(|it| !inside.contains(it));
    outside.filter(|_| size <= MOST_STATEMENTS).map(Atom::from)
}
