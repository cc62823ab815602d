//! Marked code for `files` to call.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

pub mod point;

use autodiff_runtime::prelude::*;
pub use point::Point;

const STIFFNESS: f64 = 3.0;

#[autodiff]
pub fn spring(a: Point, b: Point) -> f64 {
    STIFFNESS * half_square((a - b).length() - crate::REST)
}

#[autodiff]
fn half_square(v: f64) -> f64 {
    0.5 * v * v
}
