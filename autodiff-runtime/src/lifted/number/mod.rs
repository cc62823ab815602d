//! Lifted numbers, and the engines that give them their derivatives.

mod engine;
mod ops;
mod real;
#[cfg(feature = "std")]
mod reverse;
#[cfg(feature = "std")]
pub(crate) mod tape;

pub use engine::{Engine, Forward, Link, Plain, check_order};
pub use ops::AsFloat;
pub use real::Real;
pub(crate) use real::lost_derivative;
#[cfg(feature = "std")]
pub use {
    reverse::Reverse,
    tape::{Adjoints, Recorder, Slot, Sweep, new_slots, push_call},
};
