//! A factorisation: the negative log density of a Gaussian, through the Cholesky factor of its covariance.

use autodiff_runtime::prelude::*;

#[autodiff]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[autodiff]
fn substitute(factor: &[f64], b: &mut [f64], n: usize) {
    for (i, row) in factor.chunks_exact(n).enumerate() {
        b[i] = (b[i] - dot(&row[..i], &b[..i])) / row[i];
    }
}

#[autodiff]
fn factorise(a: &mut [f64], n: usize) {
    for i in 0..n {
        let (done, row) = a.split_at_mut(i * n);
        substitute(done, row, n);
        row[i] = (row[i] - dot(&row[..i], &row[..i])).sqrt();
    }
}

/// Only the lower triangle of `covariance` is read.
#[autodiff(Reverse, wrt(covariance))]
pub fn objective(covariance: &[f64], sample: &[f64], n: usize) -> f64 {
    let (mut factor, mut whitened) = (covariance.to_vec(), sample.to_vec());
    factorise(&mut factor, n);
    substitute(&factor, &mut whitened, n);
    let diagonal = factor.iter().step_by(n + 1);
    diagonal
        .zip(&whitened)
        .map(|(l, z)| l.ln() + 0.5 * z * z)
        .sum()
}
