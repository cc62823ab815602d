//! Machine learning: a small network with dropout, drawn from a generator that the model owns.
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    struct XorShift {
        state: u64,
    }

    impl XorShift {
        fn uniform(&mut self) -> f64 {
            self.state ^= self.state << 13;
            self.state ^= self.state >> 7;
            self.state ^= self.state << 17;
            (self.state >> 11) as f64 / (1u64 << 53) as f64
        }
    }

    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    enum Activation {
        Tanh,
        Gelu,
        Identity,
    }

    impl Activation {
        fn function(self) -> fn(f64) -> f64 {
            fn gelu(x: f64) -> f64 {
                const SCALE: f64 = 0.797_884_560_8;
                0.5 * x * (1.0 + (SCALE * x.mul_add(0.044715 * x * x, x)).tanh())
            }
            match self {
                Self::Tanh => f64::tanh,
                Self::Gelu => gelu,
                Self::Identity => |x| x,
            }
        }
    }

    struct Layer<'w> {
        weights: &'w [f64],
        biases: &'w [f64],
        activation: Activation,
    }

    impl<'w> Layer<'w> {
        fn take(
            pool: &mut &'w [f64],
            inputs: usize,
            outputs: usize,
            activation: Activation,
        ) -> Self {
            let (weights, rest) = pool.split_at(inputs * outputs);
            let (biases, rest) = rest.split_at(outputs);
            *pool = rest;
            Layer {
                weights,
                biases,
                activation,
            }
        }

        fn forward(&self, input: &[f64]) -> Vec<f64> {
            self.weights
                .chunks_exact(input.len())
                .zip(self.biases)
                .map(|(row, bias)| row.iter().zip(input).fold(*bias, |sum, (w, x)| sum + w * x))
                .map(self.activation.function())
                .collect()
        }
    }

    fn cross_entropy(logits: &[f64], label: usize) -> f64 {
        let top = logits.iter().cloned().fold(f64::NEG_INFINITY, f64::max);
        top + logits.iter().map(|z| (z - top).exp()).sum::<f64>().ln() - logits[label]
    }

    const SAMPLES: [([f32; 2], u8); 4] = [
        ([0.0, 0.1], 0),
        ([0.9, 0.2], 1),
        ([0.1, 0.8], 1),
        ([1.0, 0.9], 0),
    ];

    pub fn objective(mut weights: &[f64]) -> f64 {
        let penalty = weights.iter().map(|w| w * w).sum::<f64>() * 1e-2;
        let layers = [
            (2, 2, Activation::Tanh),
            (2, 2, Activation::Gelu),
            (2, 2, Activation::Identity),
        ]
        .map(|(inputs, outputs, activation)| {
            Layer::take(&mut weights, inputs, outputs, activation)
        });
        assert!(weights.is_empty());
        let mut random = XorShift {
            state: 0x9E37_79B9_7F4A_7C15,
        };
        let mut loss = 0.0;
        for (features, label) in SAMPLES {
            let mut signal: Vec<f64> = features.iter().map(|&feature| feature.into()).collect();
            for layer in &layers {
                signal = layer.forward(&signal);
                if layer.activation != Activation::Identity {
                    for unit in &mut signal {
                        *unit *= if random.uniform() < 0.2 { 0.0 } else { 1.25 };
                    }
                }
            }
            loss += cross_entropy(&signal, label.into());
        }
        loss / SAMPLES.len() as f64 + penalty
    }
}

#[autodiff(Reverse, Active, Duplicated, of = model::objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = model::objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [
        0.5, -0.3, 0.8, 0.2, 0.1, -0.1, 0.7, 0.4, -0.6, 0.9, 0.05, 0.2, 1.1, -0.7, 0.3, 0.6, 0.02,
        -0.04,
    ];
    ui_tests::check_both_modes(&point, model::objective, reverse, forward);
}
