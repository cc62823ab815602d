//! Decides which of a model's refusals apply. A point where a library's function has no derivative is
//! harmless if only constants meet there.

use super::activity::Activity;
use crate::ir::{Atom, Hole, Program, Role, Stmt, rewrite};

pub fn settle_refusals(program: &mut Program) {
    let varied = Activity::varied(program);
    let is_varied = |hole: &Hole| matches!(hole, Hole::Value(atom) if varied.atom(*atom));
    rewrite(
        &mut program.symbols,
        &mut program.body,
        &mut |_, stmt, out| match stmt {
            Stmt::Foreign(it) if it.role == Role::Refusal => {
                let panics = it.holes.iter().any(is_varied);
                out.extend(
                    panics.then(|| Stmt::Require(Atom::FALSE, it.why.reason.as_str().into())),
                );
            }
            other => out.push(other),
        },
    );
}
