//! Seeded inputs, the same on every run.

use std::f64::consts::TAU;

/// A stream of random numbers with a fixed seed.
pub struct Random(fastrand::Rng);

impl Default for Random {
    fn default() -> Self {
        Self(fastrand::Rng::with_seed(1))
    }
}

impl Random {
    /// Numbers uniform on [0, 1).
    pub fn uniform(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.0.f64()).collect()
    }

    /// Standard normal numbers.
    pub fn normal(&mut self, count: usize) -> Vec<f64> {
        let mut draw = || (-2.0 * (1.0 - self.0.f64()).ln()).sqrt() * (TAU * self.0.f64()).cos();
        (0..count).map(|_| draw()).collect()
    }

    /// An array of numbers uniform on [-1, 1).
    pub fn array<const N: usize>(&mut self) -> [f64; N] {
        std::array::from_fn(|_| 2.0 * self.0.f64() - 1.0)
    }

    /// An index below `bound`.
    pub fn index(&mut self, bound: usize) -> usize {
        self.0.usize(..bound)
    }
}
