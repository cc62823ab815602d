//! A sequential likelihood: the forward algorithm of a hidden Markov model with Gaussian emissions.

use autodiff_runtime::prelude::*;

/// Scales `p` to sum to one, and returns the sum that it had.
#[autodiff]
fn normalise(p: &mut [f64]) -> f64 {
    let mut sum = 0.0;
    for i in 0..p.len() {
        sum += p[i];
    }
    for i in 0..p.len() {
        p[i] /= sum;
    }
    sum
}

#[autodiff]
fn emission(mean: f64, seen: f64) -> f64 {
    (-0.5 * (seen - mean).powi(2)).exp()
}

/// `params` is the logits of the transitions between `n` states, then the states' means.
#[autodiff(Reverse, wrt(params))]
pub fn objective(params: &[f64], series: &[f64], n: usize) -> f64 {
    let mut transitions = vec![0.0; n * n];
    for i in 0..n {
        for j in 0..n {
            transitions[i * n + j] = params[i * n + j].exp();
        }
        normalise(&mut transitions[i * n..(i + 1) * n]);
    }
    let (mut belief, mut next) = (vec![1.0 / n as f64; n], vec![0.0; n]);
    let mut likelihood = 0.0;
    for t in 0..series.len() {
        next.fill(0.0);
        for i in 0..n {
            for j in 0..n {
                next[j] += belief[i] * transitions[i * n + j];
            }
        }
        for j in 0..n {
            belief[j] = next[j] * emission(params[n * n + j], series[t]);
        }
        likelihood += normalise(&mut belief).ln();
    }
    likelihood
}
