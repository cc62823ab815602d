//! A polynomial's squared distance from the sign function.

use super::{Eval, zeroed};
use crate::random::Random;
use autodiff_runtime::prelude::*;
pub use model::*;

#[autodiff]
mod model {
    fn sign(t: f64) -> f64 {
        if t == 0.0 { 0.0 } else { t.signum() }
    }

    fn polynomial(coefficients: &[f64], t: f64) -> f64 {
        let (mut sum, mut power) = (0.0, 1.0);
        for coefficient in coefficients {
            sum += coefficient * power;
            power *= t;
        }
        sum
    }

    /// Half the sum of squared errors at `n` even steps from -1 to 1.
    #[autodiff(Reverse, DuplicatedNoNeed, Duplicated, Const)]
    pub fn misfit(coefficients: &[f64], n: usize) -> f64 {
        let squares = (0..n).map(|i| {
            let t = -1.0 + 2.0 * i as f64 / (n - 1) as f64;
            (sign(t) - polynomial(coefficients, t)).powi(2)
        });
        0.5 * squares.sum::<f64>()
    }
}

/// The arguments of [`misfit`].
pub struct Problem {
    pub coefficients: Vec<f64>,
    pub n: usize,
}

impl Problem {
    /// A polynomial with 128 random coefficients, at `n` places.
    pub fn sample(n: usize) -> Self {
        Self {
            coefficients: Random::default().uniform(128),
            n,
        }
    }
}

impl Eval for Problem {
    fn primal(&mut self, out: &mut Vec<f64>) {
        zeroed(out, 1)[0] = misfit(&self.coefficients, self.n);
    }

    fn derivative(&mut self, out: &mut Vec<f64>) {
        d_misfit(
            &self.coefficients,
            zeroed(out, self.coefficients.len()),
            self.n,
            1.0,
        );
    }
}
