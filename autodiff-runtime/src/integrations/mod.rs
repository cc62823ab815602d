//! Other crates' types in marked code.
//!
//! Each integration has three parts. Lifted numbers get the crate's scalar traits, so that all of
//! its generic code runs on them. Its containers get forms, so that they can enter a derivative.
//! And its costly or fragile operations get rules, which twins find through [`call`].

// Each crate uses a different part of what they share.
#![cfg_attr(
    not(all(feature = "faer", feature = "nalgebra", feature = "ndarray")),
    allow(dead_code, unused_imports, unused_macros)
)]

mod call;
mod dense;
mod forms;
mod num_traits;
mod precision;
pub(crate) mod short_cuts;

#[cfg(feature = "approx")]
mod approx;
#[cfg(feature = "num-complex-0_4")]
mod complex;
#[cfg(feature = "faer-0_24")]
mod faer;
#[cfg(feature = "nalgebra-sparse-0_12")]
mod nalgebra_sparse;
#[cfg(feature = "ndarray-0_17")]
mod ndarray;
#[cfg(feature = "sprs-0_11")]
mod sprs;
#[cfg(feature = "sprs-ldl-0_10")]
mod sprs_ldl;

// One source serves each version of nalgebra.

#[cfg(feature = "nalgebra-0_34")]
#[path = "nalgebra"]
mod nalgebra_0_34 {
    use {::nalgebra_0_34 as nalgebra, simba_0_9 as simba};
    #[path = "mod.rs"]
    pub mod integration;
}

#[cfg(feature = "nalgebra-0_35")]
#[path = "nalgebra"]
#[allow(clippy::duplicate_mod)]
mod nalgebra_0_35 {
    use {::nalgebra_0_35 as nalgebra, simba_0_10 as simba};
    #[path = "mod.rs"]
    pub mod integration;

    use super::short_cuts::{ShortCut, Test, active};

    /// `lblt`, which is new in this version, skips a column of zeros.
    pub const LBLT: ShortCut = ShortCut::refused(Test::Equal, || {
        _ = nalgebra::Matrix1::new(active(0.0)).lblt()
    })
    .when(|question| question.holds);
}

const SHORT_CUTS: &[&[short_cuts::ShortCut]] = &[
    #[cfg(feature = "num-complex-0_4")]
    complex::SHORT_CUTS,
    #[cfg(feature = "ndarray-0_17")]
    ndarray::SHORT_CUTS,
    #[cfg(feature = "sprs-0_11")]
    sprs::SHORT_CUTS,
    #[cfg(feature = "nalgebra-0_34")]
    nalgebra_0_34::integration::SHORT_CUTS,
    #[cfg(feature = "nalgebra-0_35")]
    nalgebra_0_35::integration::SHORT_CUTS,
    #[cfg(feature = "nalgebra-0_35")]
    &[nalgebra_0_35::LBLT],
];

pub(crate) use dense::pool::release;

/// This module's share of `__private`.
pub mod exports {
    pub use super::call::{Call, NoRule, method, product};
}
