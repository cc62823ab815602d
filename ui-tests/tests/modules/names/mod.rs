//! Names that do not mean what the nearest definition suggests.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

mod far;
mod members;
mod paths;
#[path = "moved/renamed.rs"]
mod relocated;

const SCALE: f64 = 3.0;
