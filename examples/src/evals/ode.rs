//! Runge–Kutta steps on a chain of linear equations.

use super::{Eval, zeroed};
use crate::random::Random;
use autodiff_runtime::prelude::*;
pub use model::*;

#[autodiff]
mod model {
    fn slope(x: &[f64], y: &[f64], out: &mut [f64]) {
        out[0] = x[0];
        for ((out, x), y) in out[1..].iter_mut().zip(&x[1..]).zip(y) {
            *out = x * y;
        }
    }

    fn step_along(y: &[f64], h: f64, slope: &[f64], out: &mut [f64]) {
        for ((out, y), slope) in out.iter_mut().zip(y).zip(slope) {
            *out = y + h * slope;
        }
    }

    /// The state at time 2, from zero at time 0.
    pub fn solve(x: &[f64], steps: usize) -> Vec<f64> {
        let n = x.len();
        let h = 2.0 / steps as f64;
        let (mut y, mut trial) = (vec![0.0; n], vec![0.0; n]);
        let (mut k1, mut k2, mut k3, mut k4) =
            (vec![0.0; n], vec![0.0; n], vec![0.0; n], vec![0.0; n]);
        for _ in 0..steps {
            slope(x, &y, &mut k1);
            step_along(&y, h / 2.0, &k1, &mut trial);
            slope(x, &trial, &mut k2);
            step_along(&y, h / 2.0, &k2, &mut trial);
            slope(x, &trial, &mut k3);
            step_along(&y, h, &k3, &mut trial);
            slope(x, &trial, &mut k4);
            for i in 0..n {
                y[i] += h / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
            }
        }
        y
    }

    /// The last entry of [`solve`].
    #[autodiff(Reverse, DuplicatedNoNeed, Duplicated, Const)]
    pub fn last_state(x: &[f64], steps: usize) -> f64 {
        solve(x, steps)[x.len() - 1]
    }
}

/// The arguments of [`solve`]. The gradient is exactly zero unless `x.len() <= 4 * steps`.
pub struct Problem {
    pub x: Vec<f64>,
    pub steps: usize,
}

impl Problem {
    /// A chain of `n` equations with random rates.
    pub fn sample(n: usize, steps: usize) -> Self {
        Self {
            x: Random::default().uniform(n),
            steps,
        }
    }
}

impl Eval for Problem {
    fn primal(&mut self, out: &mut Vec<f64>) {
        out.clear();
        out.extend(solve(&self.x, self.steps));
    }

    fn derivative(&mut self, out: &mut Vec<f64>) {
        d_last_state(&self.x, zeroed(out, self.x.len()), self.steps, 1.0);
    }
}
