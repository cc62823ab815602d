//! Taking derivatives of derivatives.
// The cases are written as users write them, index loops and all.
#![allow(
    clippy::needless_range_loop,
    clippy::eq_op,
    clippy::iter_cloned_collect
)]

mod around_rules;
mod hessian_vector_slices;
mod hyperelastic;
mod mode_sequences;
mod nested;
mod perturbation_confusion;

ui_tests::engines_are_as_recorded!();
