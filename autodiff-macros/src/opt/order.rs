//! Turns loops whose iterations are independent to run upwards, so that LLVM can vectorise them.
//!
//! This regroups the additions of adjoints.
//!
//! Precondition: the loop calls nothing, and each memory that it changes only gathers adjoints or
//! has an element for each iteration.

use crate::ir::{Program, Stmt, visit_mut};

pub fn run(Program { symbols, body }: &mut Program) {
    visit_mut(body, &mut |stmt| {
        if let Stmt::For(it) = stmt {
            it.descending = it.descending && !it.is_independent(symbols);
        }
    });
}
