//! Lifted numbers, and the engines that give them their derivatives.

#[cfg(feature = "std")]
mod confined;
mod engine;
mod exposure;
mod forward;
#[cfg(feature = "std")]
pub(crate) mod level;
#[cfg(feature = "std")]
pub(crate) mod linear;
mod ops;
mod order;
mod real;
#[cfg(feature = "std")]
mod reverse;
#[cfg(feature = "std")]
pub(crate) mod tape;
#[cfg(feature = "std")]
mod text;
#[cfg(feature = "mpi")]
pub(crate) mod transfer;
#[cfg(feature = "_integrations")]
pub(crate) mod undefined;

pub use engine::{Engine, Link, Plain};
pub use exposure::Exposure;
pub use forward::Forward;
pub use ops::AsFloat;
pub use order::Room;
pub use real::Real;
pub(crate) use real::lost_derivative;
#[cfg(feature = "std")]
pub use {
    confined::Confined,
    reverse::Reverse,
    tape::{Adjoints, Recorder, Slot, Sweep, new_slots, push_call},
};
