//! Automatic differentiation of ordinary `f64` and `f32` code, on stable, safe Rust.
#![cfg_attr(not(feature = "std"), no_std)]

// Generated code names this crate from inside it too.
extern crate self as autodiff_runtime;

mod packed;
mod scalar;

pub use autodiff_macros::block as autodiff;

/// The attributes, and the macros and functions that go with them.
///
/// The attribute `autodiff` is here and the block `autodiff!` is at the crate's root, because one
/// module cannot export two macros of one name.
pub mod prelude {
    pub use autodiff_macros::{autodiff, autodiff_custom_tape, autodiff_forward, autodiff_reverse};
}

/// What generated code calls. It is not part of the public interface, and changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use crate::packed::Packed;
    pub use crate::scalar::{Dual, Float, Scalar, slope};
}
