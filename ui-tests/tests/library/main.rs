//! The functions that come with their derivatives, in every mode.

#[macro_use]
mod modes;

mod checkpoint;
mod compiled_callers;
mod compiled_checkpoints;
mod generic_wrappers;
mod implicit;
mod large_systems;
mod reference;
mod special;

ui_tests::engines_are_as_recorded!();
