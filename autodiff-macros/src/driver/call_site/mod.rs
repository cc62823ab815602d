//! The macros that stand in an expression.

mod checks;
mod closure;
mod compiled;
mod sparse;

pub use checks::{OF_DERIVATIVE, OF_GROUP, Twin, check_derivative, check_rule, primal_for_checks};
pub use closure::{Input, Product, derivative};
pub use sparse::plan;

use crate::lift::{Context, Lifter};
use crate::names::ScopeId;

/// The context of an expression, which is part of no unit.
fn context(scope: ScopeId) -> Context {
    Lifter::new(&Default::default(), scope).context(&Default::default())
}
