//! The logarithm of a sum of exponentials.

use super::{Eval, zeroed};
use crate::random::Random;
use autodiff_runtime::prelude::*;
pub use model::*;

#[autodiff]
mod model {
    /// Subtracts the largest entry first, so that nothing overflows.
    #[autodiff(Reverse, DuplicatedNoNeed, Duplicated)]
    pub fn log_sum_exp(x: &[f64]) -> f64 {
        let largest = x.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        largest + x.iter().map(|x| (x - largest).exp()).sum::<f64>().ln()
    }
}

/// The argument of [`log_sum_exp`](model::log_sum_exp).
pub struct Problem {
    pub x: Vec<f64>,
}

impl Problem {
    /// `n` random numbers.
    pub fn sample(n: usize) -> Self {
        Self {
            x: Random::default().uniform(n),
        }
    }
}

impl Eval for Problem {
    fn primal(&mut self, out: &mut Vec<f64>) {
        zeroed(out, 1)[0] = model::log_sum_exp(&self.x);
    }

    fn derivative(&mut self, out: &mut Vec<f64>) {
        d_log_sum_exp(&self.x, zeroed(out, self.x.len()), 1.0);
    }
}
