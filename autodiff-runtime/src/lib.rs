//! Automatic differentiation of ordinary `f64` and `f32` code, on stable, safe Rust.
#![cfg_attr(not(feature = "std"), no_std)]

// Generated code names this crate from inside it too.
extern crate self as autodiff_runtime;

mod scalar;

/// What generated code calls. It is not part of the public interface, and changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use crate::scalar::{Dual, Float, Scalar, slope};
}
