//! Programs at the stated limits, and faults while a compiled derivative runs.

mod faults;
mod sizes;

ui_tests::engines_are_as_recorded!();
