//! Trains a small ndarray network, with the gradients of its batches summed over rayon's threads.
//!
//! Each thread has a tape of its own, so the threads call the derivative and add up the results.
//!
//! Run it with `cargo run -p ecosystem --example network`.

use autodiff_runtime::prelude::*;
use ecosystem::{Result, Series, noise, plot};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, array};
use rayon::prelude::*;

const HIDDEN: usize = 12;
const SAMPLES: usize = 96;
const BATCH: usize = 24;
const NOISE: f64 = 0.05;

#[derive(Clone)]
struct Network {
    weights: Array2<f64>,
    biases: Array1<f64>,
    readout: Array1<f64>,
}

/// One prediction for each row of `inputs`.
fn predict(network: &Network, inputs: ArrayView2<'_, f64>) -> Array1<f64> {
    let hidden = (inputs.dot(&network.weights) + &network.biases).mapv(f64::tanh);
    hidden.dot(&network.readout)
}

#[autodiff(Reverse, wrt(network))]
fn squared_error(
    network: &Network,
    inputs: ArrayView2<'_, f64>,
    targets: ArrayView1<'_, f64>,
) -> f64 {
    let errors = predict(network, inputs) - targets;
    errors.dot(&errors)
}

impl Network {
    fn from_fn(mut number: impl FnMut() -> f64) -> Network {
        Network {
            weights: Array2::from_shape_simple_fn((1, HIDDEN), &mut number),
            biases: Array1::from_shape_simple_fn(HIDDEN, &mut number),
            readout: Array1::from_shape_simple_fn(HIDDEN, &mut number),
        }
    }

    /// `self + factor * other`.
    fn plus(mut self, factor: f64, other: &Network) -> Network {
        self.weights.scaled_add(factor, &other.weights);
        self.biases.scaled_add(factor, &other.biases);
        self.readout.scaled_add(factor, &other.readout);
        self
    }
}

fn zero() -> Network {
    Network::from_fn(|| 0.0)
}

/// The mean squared error and its gradient.
fn gradient(network: &Network, inputs: &Array2<f64>, targets: &Array1<f64>) -> (f64, Network) {
    let weight = 1.0 / targets.len() as f64;
    let batches = Vec::from_iter(
        inputs
            .axis_chunks_iter(Axis(0), BATCH)
            .zip(targets.axis_chunks_iter(Axis(0), BATCH)),
    );
    let of_batch = |(inputs, targets)| {
        let mut gradient = zero();
        (
            weight * d_squared_error(network, &mut gradient, inputs, targets, weight),
            gradient,
        )
    };
    batches
        .into_par_iter()
        .map(of_batch)
        .reduce(|| (0.0, zero()), |a, b| (a.0 + b.0, a.1.plus(1.0, &b.1)))
}

/// Returns the last mean squared error.
fn train() -> Result<f64> {
    let xs = Array1::linspace(-2.0, 2.0, SAMPLES);
    let targets = Array1::from_iter(
        xs.iter()
            .zip(noise(6))
            .map(|(x, noise)| f64::sin(2.0 * x) + NOISE * noise),
    );
    let inputs = xs.clone().insert_axis(Axis(1));

    let mut random = noise(7);
    let (mut network, mut velocity) = (Network::from_fn(|| random.next().unwrap_or(0.0)), zero());
    let mut error = f64::NAN;
    for epoch in 0..=600 {
        let slope;
        (error, slope) = gradient(&network, &inputs, &targets);
        if epoch % 100 == 0 {
            println!("epoch {epoch:3}: mean squared error {error:.5}");
        }
        velocity = slope.plus(0.95, &velocity);
        network = network.plus(-0.03, &velocity);
    }
    println!("the noise alone gives {:.5}", NOISE * NOISE);

    let points = xs.into_iter().zip(targets).collect();
    plot(
        "network",
        "A network's fit",
        &[Series::new(points, |x| {
            predict(&network, array![[x]].view())[0]
        })],
    )?;
    Ok(error)
}

fn main() -> Result<()> {
    train().map(drop)
}

#[test]
fn learns_down_to_the_noise() {
    assert!(train().unwrap() < 2.0 * NOISE * NOISE);
}
