//! Differentiation: each [`Region`] is replaced by code that computes its derivative.

mod activity;
mod cut;
mod forward;
mod linearise;
mod recall;
mod reverse;
mod seeds;
mod shadows;
mod ties;
mod twins;

pub use ties::choose_leaders;

use crate::front::model::Mode;
use crate::ir::{Block, Decline, Program, Region, Stmt, Symbols, visit_mut};

fn is_region(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Differentiate(_))
}

fn is_innermost(region: &Region) -> bool {
    !region.body.iter().any(|stmt| stmt.any(&is_region))
}

pub fn is_finished(program: &Program) -> bool {
    !program.body.iter().any(|stmt| stmt.any(&is_region))
}

/// Moves the seeds of the innermost regions as early as they can go.
pub fn advance_seeds(Program { symbols, body }: &mut Program) {
    visit_mut(body, &mut |stmt| {
        if let Stmt::Differentiate(region) = stmt
            && is_innermost(region)
        {
            seeds::advance(symbols, &mut region.body, region.width);
        }
    });
}

/// Differentiates the regions that hold no other.
pub fn differentiate_innermost(symbols: &mut Symbols, block: &mut Block) -> Result<(), Decline> {
    for mut stmt in std::mem::take(block) {
        match stmt {
            Stmt::Differentiate(region) if is_innermost(&region) => {
                let activity = activity::Activity::of(symbols, &region)?;
                block.extend(match region.mode {
                    Mode::Forward => forward::differentiate(symbols, &region, &activity)?,
                    Mode::Reverse => reverse::differentiate(symbols, &region, &activity)?,
                });
            }
            _ => {
                (stmt.blocks_mut())
                    .try_for_each(|inner| differentiate_innermost(symbols, inner))?;
                block.push(stmt);
            }
        }
    }
    Ok(())
}
