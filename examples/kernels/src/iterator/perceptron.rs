//! A network: the cross entropy of a perceptron with one hidden layer, over a batch.

use autodiff_runtime::prelude::*;

/// `row` is the weights, then the bias.
#[autodiff]
fn neuron(row: &[f64], input: &[f64]) -> f64 {
    row.iter().zip(input).map(|(w, x)| w * x).sum::<f64>() + row[input.len()]
}

#[autodiff]
fn cross_entropy(scores: &[f64], wanted: &[f64]) -> f64 {
    let normaliser = scores.iter().map(|score| score.exp()).sum::<f64>().ln();
    scores
        .iter()
        .zip(wanted)
        .map(|(score, p)| p * (normaliser - score))
        .sum()
}

/// The layers are `2 * n`, `n` and 10 wide. A row of `batch` is an input and then the wanted output.
#[autodiff(Reverse, wrt(layers))]
pub fn objective(layers: &[f64], batch: &[f64], n: usize) -> f64 {
    let (first, second) = layers.split_at((2 * n + 1) * n);
    batch
        .chunks_exact(2 * n + 10)
        .map(|row| {
            let (input, wanted) = row.split_at(2 * n);
            let hidden: Vec<f64> = first
                .chunks_exact(2 * n + 1)
                .map(|row| neuron(row, input).tanh())
                .collect();
            let scores: Vec<f64> = second
                .chunks_exact(n + 1)
                .map(|row| neuron(row, &hidden))
                .collect();
            cross_entropy(&scores, wanted)
        })
        .sum()
}
