//! A likelihood over independent rows: logistic regression with a ridge penalty.

use autodiff_runtime::prelude::*;

#[autodiff]
fn softplus(x: f64) -> f64 {
    if x > 0.0 {
        x + (-x).exp().ln_1p()
    } else {
        x.exp().ln_1p()
    }
}

/// A row of `table` is `n` features and then a label of 1 or -1.
#[autodiff(Reverse, wrt(weights))]
pub fn objective(weights: &[f64], table: &[f64], n: usize) -> f64 {
    let mut loss = 0.0;
    for row in 0..table.len() / (n + 1) {
        let mut score = 0.0;
        for j in 0..n {
            score += weights[j] * table[row * (n + 1) + j];
        }
        loss += softplus(-table[row * (n + 1) + n] * score);
    }
    for j in 0..n {
        loss += 0.5 * weights[j] * weights[j];
    }
    loss
}
