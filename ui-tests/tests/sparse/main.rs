//! `sparse_jacobian!` and `sparse_hessian!`.
#![deny(warnings)]

mod awkward_programs;
mod bad_input;
mod branches;
mod forms;
mod harness;
mod moving_patterns;
mod numerics;
mod problems;
mod random_programs;
mod rules;
mod standard_problems;

ui_tests::engines_are_as_recorded!();
