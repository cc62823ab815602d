//! A likelihood over independent rows: logistic regression with a ridge penalty.

use autodiff_runtime::prelude::*;

#[autodiff]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

#[autodiff]
fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// A row of `table` is `n` features and then a label of 1 or -1.
#[autodiff(Reverse, wrt(weights))]
pub fn objective(weights: &[f64], table: &[f64], n: usize) -> f64 {
    let margins = table
        .chunks(n + 1)
        .map(|row| row[n] * dot(weights, &row[..n]));
    margins.map(|margin| softplus(-margin)).sum::<f64>() + 0.5 * dot(weights, weights)
}
