//! Lifted numbers, and the engines that give them their derivatives.

mod engine;
mod forward;
mod ops;
mod order;
mod real;
#[cfg(feature = "std")]
mod reverse;
#[cfg(feature = "std")]
pub(crate) mod tape;

pub use engine::{Engine, Link, Plain};
pub use forward::Forward;
pub use ops::AsFloat;
pub use order::Room;
pub use real::Real;
pub(crate) use real::lost_derivative;
#[cfg(feature = "std")]
pub use {
    reverse::Reverse,
    tape::{Adjoints, Recorder, Slot, Sweep, new_slots, push_call},
};
