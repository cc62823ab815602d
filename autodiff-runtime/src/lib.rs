//! Automatic differentiation of ordinary `f64` and `f32` code, on stable, safe Rust.
//!
//! ```
//! use autodiff_runtime::prelude::*;
//!
//! #[autodiff(Reverse, wrt(w))]
//! fn loss(w: &[f64], data: &[f64]) -> f64 {
//!     w.iter().zip(data).map(|(w, d)| (w - d).powi(2)).sum()
//! }
//!
//! let mut gradient = [0.0; 2];
//! let value = d_loss(&[1.0, 2.0], &mut gradient, &[0.0, 5.0], 1.0);
//! assert_eq!((value, gradient), (10.0, [2.0, -6.0]));
//! ```
//!
//! | To | Use |
//! |---|---|
//! | declare a derivative, or let derivatives flow through an item | [`#[autodiff]`](macro@prelude::autodiff) |
//! | differentiate a closure | [`gradient!`], [`jacobian!`], [`hessian!`], [`record!`] |
//! | plan a sparse Jacobian or Hessian | [`sparse_jacobian!`], [`sparse_hessian!`] |
//! | write a derivative yourself | an `extern "autodiff"` group, and [`check_rule!`] |
//! | make a shadow | [`zeros_like()`] |
//! | end a derivative | [`detach()`] |
//! | differentiate a solver, a long loop or a special function | [`implicit`], [`checkpoint()`], [`special`] |
#![cfg_attr(not(feature = "std"), no_std)]
// The scalar traits of nalgebra and faer declare `unsafe` methods, which two impls must repeat.
#![cfg_attr(not(feature = "_integrations"), forbid(unsafe_code))]

// Generated code names this crate from inside it too.
extern crate self as autodiff_runtime;

mod attempt;
#[cfg(feature = "std")]
mod call_site;
#[cfg(feature = "std")]
mod check;
mod compiled;
#[cfg(feature = "std")]
mod error;
#[cfg(feature = "_integrations")]
mod integrations;
mod library;
mod lifted;
#[cfg(feature = "mpi")]
mod messages;
mod packed;
#[cfg(feature = "rayon")]
mod parallel;
#[cfg(feature = "std")]
mod recording;
#[cfg(feature = "std")]
mod rules;
mod scalar;
#[cfg(feature = "std")]
mod sparse;
mod stack;

pub use autodiff_macros::block as autodiff;
#[cfg(feature = "std")]
pub use autodiff_macros::{
    check_derivative, check_rule, gradient, hessian, jacobian, record, sparse_hessian,
    sparse_jacobian,
};
#[cfg(feature = "std")]
pub use call_site::point::{Differentiable, Seed};
/// The twin of [`Differentiable`], where marked code looks for it.
#[cfg(feature = "std")]
#[doc(hidden)]
pub use library::flat::Flat as __MarkedDifferentiable;
pub use library::special;
#[cfg(feature = "std")]
pub use library::{checkpoint::checkpoint, implicit, zeros_like::zeros_like};
pub use lifted::detach::detach;
pub use scalar::Float;
#[cfg(feature = "std")]
pub use sparse::{Pattern, SparseHessian, SparseJacobian};
#[cfg(feature = "std")]
pub use {call_site::Matrix, error::Error, recording::Recording, rules::ReverseRule};

/// Frees the memory of tapes and matrices that this thread keeps between derivatives.
///
/// A reverse derivative reuses the memory of the last one, so a thread holds as much as its largest
/// call needed. Nothing else is affected, and it is safe to call at any time.
#[cfg(feature = "std")]
pub fn release_memory() {
    lifted::number::tape::release();
    lifted::value::addresses::release();
    compiled::release();
    stack::release();
    #[cfg(feature = "_integrations")]
    integrations::release();
}

/// The attributes, and the macros and functions that go with them.
///
/// The attribute `autodiff` is here and the block `autodiff!` is at the crate's root, because one
/// module cannot export two macros of one name.
pub mod prelude {
    pub use crate::detach;
    #[cfg(feature = "std")]
    pub use crate::{
        check_derivative, check_rule, gradient, hessian, jacobian, record, sparse_hessian,
        sparse_jacobian,
    };
    pub use autodiff_macros::{autodiff, autodiff_custom_tape, autodiff_forward, autodiff_reverse};
}

/// What generated code calls. It is not part of the public interface, and changes without notice.
#[doc(hidden)]
pub mod __private {
    pub mod compiled {
        pub use crate::compiled::*;
    }
    /// The crates that a copy of a dependency's code may name, though the user's crate does not depend on them.
    pub mod crates {
        #[cfg(feature = "approx")]
        pub use approx;
        pub use libm;
        #[cfg(feature = "_integrations")]
        pub use num_traits;
    }
    pub mod stack {
        pub use crate::stack::{extended, is_low, level, with_room};
    }
    pub mod special_slope {
        pub use crate::library::special::slope::*;
    }
    pub use crate::attempt::Attempt;
    #[cfg(feature = "_integrations")]
    pub use crate::integrations::exports as integrations;
    #[cfg(feature = "std")]
    pub use crate::library::checkpoint::Fingerprints;
    pub use crate::library::{libm, special};
    pub use crate::lifted::exports::*;
    #[cfg(feature = "mpi")]
    pub use crate::messages::Calls as MpiCalls;
    pub use crate::packed::Packed;
    #[cfg(feature = "rayon")]
    pub use crate::parallel::exports as parallel;
    pub use crate::scalar::{Dual, Float, Scalar, slope, ties::Difference};
    #[cfg(feature = "std")]
    pub use crate::{
        call_site::exports as call_site, check::exports as check, rules::exports as rules,
        sparse::exports as sparse,
    };
}
