//! A network: the cross entropy of a perceptron with one hidden layer, over a batch.

use autodiff_runtime::prelude::*;

/// Each output has a row of `layer`: its weights, then its bias.
#[autodiff]
fn affine(layer: &[f64], input: &[f64], out: &mut [f64]) {
    let width = input.len() + 1;
    for i in 0..out.len() {
        let mut sum = 0.0;
        for j in 0..input.len() {
            sum += layer[i * width + j] * input[j];
        }
        out[i] = sum + layer[i * width + input.len()];
    }
}

#[autodiff]
fn cross_entropy(scores: &[f64; 10], wanted: &[f64]) -> f64 {
    let mut sum = 0.0;
    for i in 0..10 {
        sum += scores[i].exp();
    }
    let normaliser = sum.ln();
    let mut loss = 0.0;
    for i in 0..10 {
        loss += wanted[i] * (normaliser - scores[i]);
    }
    loss
}

/// The layers are `2 * n`, `n` and 10 wide. A row of `batch` is an input and then the wanted output.
#[autodiff(Reverse, wrt(layers))]
pub fn objective(layers: &[f64], batch: &[f64], n: usize) -> f64 {
    let (width, split) = (2 * n + 10, (2 * n + 1) * n);
    let (mut hidden, mut scores) = (vec![0.0; n], [0.0; 10]);
    let mut loss = 0.0;
    for row in 0..batch.len() / width {
        let start = row * width;
        affine(&layers[..split], &batch[start..start + 2 * n], &mut hidden);
        for i in 0..n {
            hidden[i] = hidden[i].tanh();
        }
        affine(&layers[split..], &hidden, &mut scores);
        loss += cross_entropy(&scores, &batch[start + 2 * n..start + width]);
    }
    loss
}
