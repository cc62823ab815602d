//! Writing the loops that the compiler reorders, widens and reverses.
// The cases are written as users write them, index loops and all.
#![allow(
    clippy::needless_range_loop,
    clippy::eq_op,
    clippy::iter_cloned_collect
)]

mod breaks;
mod iterative_solver;
mod lanes;
mod moved_code;
mod preconditions;

ui_tests::engines_are_as_recorded!();
