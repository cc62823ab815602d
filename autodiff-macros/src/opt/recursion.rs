//! Drops the parameters that a recursion only ever passes on unchanged.
//!
//! Precondition: every inner call passes the parameter itself, in its own position.

use crate::ir::{Program, Stmt, substitute, visit, visit_mut};
use std::collections::HashMap;
use std::iter::zip;

/// Whether anything changed.
pub fn run(program: &mut Program) -> bool {
    let mut changed = false;
    visit_mut(&mut program.body, &mut |stmt| {
        let Stmt::Recursion(it) = stmt else { return };
        let mut fixed = HashMap::from_iter(zip(it.params.clone(), it.call.args.clone()));
        visit(&it.body, &mut |inner| {
            if let Stmt::Recur(call) = inner
                && call.label == it.call.label
            {
                let pairs = zip(&it.params, &call.args);
                let varied = pairs.filter(|(param, arg)| arg.var() != Some(**param));
                varied.for_each(|(param, _)| _ = fixed.remove(param));
            }
        });
        changed |= !fixed.is_empty();
        // Unused now, they are removed with the rest of what is dead.
        substitute(&mut it.body, &fixed);
        for returned in &mut it.returned {
            *returned = returned.substituted(&fixed);
        }
    });
    changed
}
