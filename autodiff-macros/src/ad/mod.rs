//! Differentiation: each [`Region`] is replaced by code that computes its derivative.

mod activity;
mod cut;
mod forward;
mod linearise;
#[cfg(test)]
mod parallel_tests;
mod recall;
mod refusals;
mod reverse;
mod seeds;
mod shadows;
pub mod sparse;
mod ties;
mod twins;

pub use activity::Activity;
pub use refusals::settle_refusals;
pub use ties::choose_leaders;

use crate::front::model::Mode;
use crate::ir::{Block, Decline, Program, Stmt, Symbols, statements, visit_mut};

fn has_region(block: &[Stmt]) -> bool {
    statements(block).any(|stmt| matches!(stmt, Stmt::Differentiate(_)))
}

pub fn is_finished(program: &Program) -> bool {
    !has_region(&program.body)
}

/// Moves the seeds of the innermost regions as early as they can go.
pub fn advance_seeds(Program { symbols, body }: &mut Program) {
    visit_mut(body, &mut |stmt| {
        if let Stmt::Differentiate(region) = stmt
            && !has_region(&region.body)
        {
            seeds::advance(symbols, &mut region.body, region.width);
        }
    });
}

/// Differentiates the regions that hold no other.
pub fn differentiate_innermost(symbols: &mut Symbols, block: &mut Block) -> Result<(), Decline> {
    for mut stmt in std::mem::take(block) {
        match stmt {
            Stmt::Differentiate(region) if !has_region(&region.body) => match region.mode {
                Mode::Forward => forward::differentiate(&mut symbols.append(block), &region)?,
                Mode::Reverse => reverse::differentiate(&mut symbols.append(block), &region)?,
            },
            _ => {
                (stmt.blocks_mut())
                    .try_for_each(|inner| differentiate_innermost(symbols, inner))?;
                block.push(stmt);
            }
        }
    }
    Ok(())
}
