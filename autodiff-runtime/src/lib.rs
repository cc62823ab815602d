//! Automatic differentiation of ordinary `f64` and `f32` code, on stable, safe Rust.

// Generated code names this crate from inside it too.
extern crate self as autodiff_runtime;
