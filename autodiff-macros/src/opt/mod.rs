//! Passes over the IR. Each keeps every value bit for bit, unless it says how it changes the
//! rounding of derivatives. A program that would panic may panic sooner, or not at all if nothing
//! needs the value at fault. Each states its precondition, and `tests` tries it from both sides.

mod activations;
mod approximate;
mod both_arms;
mod carry;
mod copies;
mod dead;
mod directions;
mod divide;
mod ends;
mod guards;
mod hoist;
mod induction;
mod jumps;
mod lanes;
mod neighbours;
mod order;
mod parameters;
mod privatise;
mod promote;
mod rotate;
mod simplify;
mod tabulate;
#[cfg(test)]
mod tests;
mod unroll;
mod unswitch;
mod widen;
mod winner;
mod zeros;

pub use ends::pin_ends;
pub use jumps::remove_jumps;
pub use lanes::split_lanes;
#[cfg(test)]
pub use {activations::run as stack_buffers, divide::run as divide, tests::read};

use crate::ir::{Decline, Program};

/// Folds what is known, which includes short loops and the arrays that they index.
pub fn clean(program: &mut Program) {
    simplify::run(program);
    while unroll::run(program) {
        simplify::run(program);
    }
    dead::run(program);
}

/// Brings out the structure that reverse mode gains from.
pub fn prepare(program: &mut Program) -> Result<(), Decline> {
    untangle(program)?;
    if winner::run(program) {
        clean(program);
    }
    approximate::run(program);
    Ok(())
}

/// The same for a sparse derivative, whose pattern needs the losers of every choice too.
pub fn prepare_for_a_pattern(program: &mut Program, arguments: usize) -> Result<(), Decline> {
    untangle(program)?;
    both_arms::run(program, arguments);
    clean(program);
    if both_arms::chosen_index::run(program, arguments) {
        both_arms::run(program, arguments);
        clean(program);
    }
    Ok(())
}

fn untangle(program: &mut Program) -> Result<(), Decline> {
    clean(program);
    if parameters::run(program) {
        clean(program);
    }
    activations::run(program)?;
    if induction::run(program) {
        clean(program);
    }
    privatise::run(program);
    Ok(())
}

pub fn lighten_loops(program: &mut Program) {
    hoist::run(program);
    promote::run(program);
    simplify::run(program);
    dead::run(program);
}

/// What is only right once nothing more will be differentiated, or only helps then.
pub fn finish(program: &mut Program) {
    clean(program);
    lighten_loops(program);
    if unswitch::run(program) {
        simplify::run(program);
        lighten_loops(program);
    }
    directions::run(program);
    divide::run(program);
    // From here on a load or store may cover several elements, which `simplify` cannot allow for.
    widen::run(program, true);
    zeros::run(program);
    neighbours::run(program);
    order::run(program);
    copies::run(program);
    dead::run(program);
    widen::run(program, false);
    carry::run(program);
    hoist::run(program);
    dead::run(program);
    guards::run(program);
}
