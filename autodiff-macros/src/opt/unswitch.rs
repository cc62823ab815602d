//! Writes an innermost loop twice, once for each value of a flag that does not change in it.
//!
//! Later passes then see straight-line code. LLVM does this only for loops that are shorter than
//! most derivatives, and too late for our lanes.
//!
//! Precondition: the flag is computed outside the loop, which is short and calls nothing.

use crate::ir::{
    Atom, Definitions, For, Program, Renaming, Stmt, Symbols, is_leaf, rewrite, statements,
};

/// A longer loop is slow to compile twice.
const MOST_STATEMENTS: usize = 400;

/// Whether anything changed. Simplification then removes the branches from the copies.
pub fn run(Program { symbols, body }: &mut Program) -> bool {
    let mut changed = false;
    rewrite(symbols, body, &mut |symbols, stmt, out| {
        let Some(flag) = flag(symbols, &stmt) else {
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
fn flag(symbols: &Symbols, stmt: &Stmt) -> Option<Atom> {
    let (Stmt::For(For { body, .. }) | Stmt::Repeat(body, _)) = stmt else {
        return None;
    };
    // The loop itself counts as a statement.
    if !is_leaf(body) || statements(body).count() >= MOST_STATEMENTS {
        return None;
    }
    let inside = Definitions::of(symbols, body);
    statements(body).find_map(|inner| match *inner {
        Stmt::If(flag @ Atom::Var(_), ..) if !inside.defines(flag) => Some(flag),
        _ => None,
    })
}
