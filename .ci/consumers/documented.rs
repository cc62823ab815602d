//! A library with one of each kind of marked item. Its docs must show the derivatives and no twin.
#![deny(missing_docs)]

use autodiff_runtime::prelude::*;

/// A spring.
#[autodiff]
#[derive(Clone, Copy, Debug, Default)]
pub struct Spring {
    /// Its stiffness.
    pub stiffness: f64,
}

/// Something that stores energy.
#[autodiff]
pub trait Potential {
    /// The energy at `x`.
    fn energy(&self, x: f64) -> f64;
}

#[autodiff]
impl Potential for Spring {
    fn energy(&self, x: f64) -> f64 {
        0.5 * self.stiffness * x * x
    }
}

#[autodiff]
impl Spring {
    /// The force at `x`.
    #[must_use]
    #[autodiff(Forward, wrt(x))]
    pub fn force(&self, x: f64) -> f64 {
        -self.stiffness * x
    }
}

/// The energy of a chain of equal springs.
#[must_use]
#[autodiff(Reverse, wrt(spring, positions))]
#[autodiff(Reverse, wrt(positions), name = on_tape, engine = lifted)]
pub fn chain(spring: &Spring, positions: &[f64]) -> f64 {
    positions
        .windows(2)
        .map(|pair| spring.energy(pair[1] - pair[0]))
        .sum()
}

/// The slope of a chain's energy by its stiffness.
#[must_use]
pub fn by_stiffness(spring: &Spring, positions: &[f64]) -> f64 {
    gradient!(|spring: &Spring| chain(spring, positions), spring)
        .1
        .stiffness
}
