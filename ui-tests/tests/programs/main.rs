//! Whole programs from different fields, written as plain Rust and then marked.
