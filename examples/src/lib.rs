//! The models that the examples and benchmarks differentiate.

pub mod evals;
pub mod random;
