//! The loss of a recurrent network with diagonal weights.

use super::{Eval, zeroed};
use crate::random::Random;
use autodiff_runtime::prelude::*;
pub use model::*;

#[autodiff]
mod model {
    fn sigmoid(x: f64) -> f64 {
        1.0 / (1.0 + (-x).exp())
    }

    /// Advances one layer. `params` is the weights and then the biases of the forget, input, output and change gates.
    fn advance(params: &[f64], hidden: &mut [f64], cell: &mut [f64], input: &[f64]) {
        let b = input.len();
        let (weight, bias) = params.split_at(4 * b);
        for i in 0..b {
            let forget = sigmoid(input[i] * weight[i] + bias[i]);
            let admit = sigmoid(hidden[i] * weight[b + i] + bias[b + i]);
            let emit = sigmoid(input[i] * weight[2 * b + i] + bias[2 * b + i]);
            let change = (hidden[i] * weight[3 * b + i] + bias[3 * b + i]).tanh();
            cell[i] = cell[i] * forget + admit * change;
            hidden[i] = emit * cell[i].tanh();
        }
    }

    fn predict(
        layers: &[f64],
        extra: &[f64],
        state: &mut [f64],
        input: &[f64],
        signal: &mut [f64],
    ) {
        let b = input.len();
        for i in 0..b {
            signal[i] = input[i] * extra[i];
        }
        for (params, state) in layers
            .chunks_exact(8 * b)
            .zip(state.chunks_exact_mut(2 * b))
        {
            let (hidden, cell) = state.split_at_mut(b);
            advance(params, hidden, cell, signal);
            signal.copy_from_slice(hidden);
        }
        for i in 0..b {
            signal[i] = signal[i] * extra[b + i] + extra[2 * b + i];
        }
    }

    /// The mean cross entropy of predicting each row of `sequence` from those before it.
    #[autodiff(Reverse, DuplicatedNoNeed, Duplicated, Duplicated, Const, Const)]
    pub fn loss(layers: &[f64], extra: &[f64], initial_state: &[f64], sequence: &[f64]) -> f64 {
        let b = extra.len() / 3;
        let steps = sequence.len() / b - 1;
        let mut state = initial_state.to_vec();
        let mut scores = vec![0.0; b];
        let mut total = 0.0;
        for t in 0..steps {
            predict(
                layers,
                extra,
                &mut state,
                &sequence[t * b..][..b],
                &mut scores,
            );
            let normaliser = (2.0 + scores.iter().map(|y| y.exp()).sum::<f64>()).ln();
            for (wanted, score) in sequence[(t + 1) * b..][..b].iter().zip(&scores) {
                total += wanted * (score - normaliser);
            }
        }
        -total / (steps * b) as f64
    }
}

/// The arguments of [`loss`].
pub struct Problem {
    pub layers: Vec<f64>,
    pub extra: Vec<f64>,
    pub state: Vec<f64>,
    pub sequence: Vec<f64>,
}

impl Problem {
    /// A random network, 14 wide, and a sequence of random bits.
    pub fn sample(layers: usize, length: usize) -> Self {
        const WIDTH: usize = 14;
        let mut random = Random::default();
        Self {
            layers: random.uniform(8 * layers * WIDTH),
            extra: random.uniform(3 * WIDTH),
            state: random.uniform(2 * layers * WIDTH),
            sequence: (0..length * WIDTH)
                .map(|_| random.index(2) as f64)
                .collect(),
        }
    }
}

impl Eval for Problem {
    fn primal(&mut self, out: &mut Vec<f64>) {
        zeroed(out, 1)[0] = loss(&self.layers, &self.extra, &self.state, &self.sequence);
    }

    fn derivative(&mut self, out: &mut Vec<f64>) {
        let Self {
            layers,
            extra,
            state,
            sequence,
        } = self;
        let (d_layers, d_extra) =
            zeroed(out, layers.len() + extra.len()).split_at_mut(layers.len());
        d_loss(layers, d_layers, extra, d_extra, state, sequence, 1.0);
    }
}
