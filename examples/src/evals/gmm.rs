//! The log posterior of a Gaussian mixture with a Wishart prior.

use super::{Eval, zeroed};
use crate::random::Random;
use autodiff_runtime::prelude::*;
pub use model::*;

#[autodiff]
mod model {
    use std::f64::consts::{SQRT_2, TAU};

    /// The observations and the prior.
    pub struct Data {
        /// The number of dimensions.
        pub d: usize,
        /// The number of components.
        pub k: usize,
        /// The points, `d` numbers each.
        pub x: Vec<f64>,
        /// The prior's degrees of freedom, beyond `d + 1`.
        pub m: usize,
        /// The prior's scale.
        pub gamma: f64,
    }

    fn log_sum_exp(x: &[f64]) -> f64 {
        let largest = x.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        largest + x.iter().map(|x| (x - largest).exp()).sum::<f64>().ln()
    }

    fn squared_norm(x: &[f64]) -> f64 {
        x.iter().map(|x| x * x).sum()
    }

    /// Multiplies `x` by a lower-triangular matrix, whose part `below` the diagonal is stored by columns.
    fn triangular_product(diagonal: &[f64], below: &[f64], x: &[f64], out: &mut [f64]) {
        let d = x.len();
        for i in 0..d {
            out[i] = diagonal[i] * x[i];
        }
        let mut start = 0;
        for j in 0..d {
            let column = &below[start..start + d - j - 1];
            for (out, entry) in out[j + 1..].iter_mut().zip(column) {
                *out += entry * x[j];
            }
            start += column.len();
        }
    }

    fn log_prior(q: &[f64], diagonals: &[f64], l: &[f64], data: &Data) -> f64 {
        let freedom = data.d + data.m + 1;
        let normaliser = (freedom * data.d) as f64 * (data.gamma / SQRT_2).ln()
            - super::log_multigamma(data.d, freedom);
        let frobenius = squared_norm(diagonals) + squared_norm(l);
        data.m as f64 * q.iter().sum::<f64>() - 0.5 * data.gamma * data.gamma * frobenius
            + data.k as f64 * normaliser
    }

    /// `params` holds the log weights, the means, and the log diagonals and lower parts of the precisions' factors.
    #[autodiff(Reverse, DuplicatedNoNeed, Duplicated, Const, engine = compiled)]
    #[autodiff(Forward, DuplicatedNoNeed, Duplicated, Const, name = log_posterior_along)]
    pub fn log_posterior(params: &[f64], data: &Data) -> f64 {
        let (d, k) = (data.d, data.k);
        let triangle = d * (d - 1) / 2;
        let (alpha, rest) = params.split_at(k);
        let (mu, rest) = rest.split_at(k * d);
        let (q, l) = rest.split_at(k * d);

        let diagonals: Vec<f64> = q.iter().map(|q| q.exp()).collect();
        let log_determinants: Vec<f64> = q.chunks_exact(d).map(|q| q.iter().sum()).collect();

        let mut centred = vec![0.0; d];
        let mut whitened = vec![0.0; d];
        let mut terms = vec![0.0; k];
        let mut likelihood = 0.0;
        for point in data.x.chunks_exact(d) {
            for c in 0..k {
                for ((out, x), mean) in centred.iter_mut().zip(point).zip(&mu[c * d..][..d]) {
                    *out = x - mean;
                }
                let below = &l[c * triangle..][..triangle];
                triangular_product(&diagonals[c * d..][..d], below, &centred, &mut whitened);
                terms[c] = alpha[c] + log_determinants[c] - 0.5 * squared_norm(&whitened);
            }
            likelihood += log_sum_exp(&terms);
        }

        let n = (data.x.len() / d) as f64;
        likelihood - n * (0.5 * d as f64 * TAU.ln() + log_sum_exp(alpha))
            + log_prior(q, &diagonals, l, data)
    }

    /// Overwrites `out` with the gradient of [`log_posterior`].
    #[autodiff(Forward, Duplicated, Const, DuplicatedNoNeed, name = hessian_times)]
    pub fn gradient(params: &[f64], data: &Data, out: &mut [f64]) {
        out.fill(0.0);
        d_log_posterior(params, out, data, 1.0);
    }
}

/// The logarithm of the `d`-variate gamma function at `freedom / 2`.
pub fn log_multigamma(d: usize, freedom: usize) -> f64 {
    let gammas = (0..d).map(|j| libm::lgamma(0.5 * (freedom - j) as f64));
    0.25 * (d * (d - 1)) as f64 * std::f64::consts::PI.ln() + gammas.sum::<f64>()
}

/// The arguments of [`log_posterior`].
pub struct Problem {
    pub params: Vec<f64>,
    pub data: Data,
}

impl Problem {
    /// A random mixture of `k` components in `d` dimensions, and `n` points.
    pub fn sample(d: usize, k: usize, n: usize) -> Self {
        let mut random = Random::default();
        let (alpha, mu) = (random.normal(k), random.uniform(k * d));
        let factors = random.normal(k * d * (d + 1) / 2);
        Self {
            params: [alpha, mu, factors].concat(),
            data: Data {
                d,
                k,
                x: random.normal(n * d),
                m: 0,
                gamma: 1.0,
            },
        }
    }
}

impl Eval for Problem {
    fn primal(&mut self, out: &mut Vec<f64>) {
        zeroed(out, 1)[0] = log_posterior(&self.params, &self.data);
    }

    fn derivative(&mut self, out: &mut Vec<f64>) {
        d_log_posterior(
            &self.params,
            zeroed(out, self.params.len()),
            &self.data,
            1.0,
        );
    }
}
