//! A model of nalgebra 0.35, which gives the library's values bit for bit. Elements are floats.
//!
//! Operators take fixed-size operands by value and dynamic ones by reference.

mod aliases;
mod blocks;
mod constructors;
mod dynamic;
mod dynamic_operators;
mod inverses;
mod isometries;
mod matrices;
mod norms;
mod operators;
mod planar;
mod points;
mod products;
mod quaternions;
mod rotations;
mod series;
mod units;
mod views;

pub use crate::num_complex::Complex;
pub use aliases::*;
pub use blocks::*;
pub use dynamic::*;
pub use isometries::*;
pub use matrices::*;
pub use planar::*;
pub use points::*;
pub use quaternions::*;
pub use rotations::*;
pub use units::*;
pub use views::*;
