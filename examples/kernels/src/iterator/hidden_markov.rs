//! A sequential likelihood: the forward algorithm of a hidden Markov model with Gaussian emissions.

use autodiff_runtime::prelude::*;

/// Scales `p` to sum to one, and returns the sum that it had.
#[autodiff]
fn normalise(p: &mut [f64]) -> f64 {
    let sum: f64 = p.iter().sum();
    p.iter_mut().for_each(|p| *p /= sum);
    sum
}

#[autodiff]
fn propagate(belief: &[f64], transitions: &[f64], next: &mut [f64]) {
    next.fill(0.0);
    for (from, row) in belief.iter().zip(transitions.chunks_exact(belief.len())) {
        next.iter_mut().zip(row).for_each(|(to, p)| *to += from * p);
    }
}

/// `params` is the logits of the transitions between `n` states, then the states' means.
#[autodiff(Reverse, wrt(params))]
pub fn objective(params: &[f64], series: &[f64], n: usize) -> f64 {
    let (logits, means) = params.split_at(n * n);
    let mut transitions: Vec<f64> = logits.iter().map(|logit| logit.exp()).collect();
    for row in transitions.chunks_exact_mut(n) {
        normalise(row);
    }
    let (mut belief, mut next) = (vec![1.0 / n as f64; n], vec![0.0; n]);
    series.iter().fold(0.0, |likelihood, seen| {
        propagate(&belief, &transitions, &mut next);
        for ((p, prior), mean) in belief.iter_mut().zip(&next).zip(means) {
            *p = prior * (-0.5 * (seen - mean).powi(2)).exp();
        }
        likelihood + normalise(&mut belief).ln()
    })
}
