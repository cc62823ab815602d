//! The models that the examples and benchmarks differentiate.
#![forbid(unsafe_code)]

pub mod evals;
pub mod random;
