//! The models that the examples and benchmarks differentiate.
