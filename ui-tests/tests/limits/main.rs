//! Programs at the stated limits, and faults while a compiled derivative runs.

mod calls;
mod depth;
mod faults;
mod other_threads;
mod recursion;
mod sizes;

ui_tests::engines_are_as_recorded!();
