//! Spreading marked code over modules, files, crates, macros and `cfg`s.
// The cases are written as users write them, index loops and all.
#![allow(
    clippy::needless_range_loop,
    clippy::eq_op,
    clippy::iter_cloned_collect
)]

mod conditional_code;
mod dependencies;
mod files;
mod geometry;
mod hidden_prelude;
mod imports;
mod macro_calls;
mod macro_made_names;
mod macros;
mod made_by_macros;
mod names;
mod other_crates;
mod spellings;

/// For `geometry` to name from another file.
#[allow(dead_code)]
const REST: f64 = 0.5;

ui_tests::engines_are_as_recorded!();
