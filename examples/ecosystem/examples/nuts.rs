//! Samples the posterior of a linear regression with the No-U-Turn sampler of nuts-rs.
//!
//! Run it with `cargo run -p ecosystem --example nuts`.

use autodiff_runtime::prelude::*;
use ecosystem::{Result, Series, noise, plot};
use nuts_rs::{
    Chain, CpuLogpFunc, CpuMath, CpuMathError, DiagNutsSettings, HasDims, LogpError, Settings,
};
use rand::{Rng, SeedableRng, rngs::StdRng};
use std::collections::HashMap;
use std::fmt;

const NAMES: [&str; 3] = ["offset", "slope", "ln sigma"];
const TUNING: u64 = 400;
const DRAWS: u64 = 1600;

/// The log-density of the posterior, less a constant. The prior is flat in the three parameters.
#[autodiff(Reverse, wrt(position))]
fn log_density(position: &[f64], data: &[(f64, f64)]) -> f64 {
    let (offset, slope, ln_sigma) = (position[0], position[1], position[2]);
    let squares: f64 = data
        .iter()
        .map(|&(x, y)| (offset + slope * x - y).powi(2))
        .sum();
    -0.5 * squares * (-2.0 * ln_sigma).exp() - data.len() as f64 * ln_sigma
}

struct Posterior(Vec<(f64, f64)>);

impl CpuLogpFunc for Posterior {
    type LogpError = Never;
    type ExpandedVector = Vec<f64>;
    type FlowParameters = ();

    fn dim(&self) -> usize {
        NAMES.len()
    }

    fn logp(&mut self, position: &[f64], gradient: &mut [f64]) -> std::result::Result<f64, Never> {
        // A reverse derivative adds to its shadow.
        gradient.fill(0.0);
        Ok(d_log_density(position, gradient, &self.0, 1.0))
    }

    fn expand_vector<R: Rng + ?Sized>(
        &mut self,
        _: &mut R,
        position: &[f64],
    ) -> std::result::Result<Vec<f64>, CpuMathError> {
        Ok(position.to_vec())
    }
}

impl HasDims for Posterior {
    fn dim_sizes(&self) -> HashMap<String, u64> {
        HashMap::from([("unconstrained_parameter".to_owned(), self.dim() as u64)])
    }
}

/// The density is defined everywhere.
#[derive(Debug)]
enum Never {}

impl fmt::Display for Never {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        match *self {}
    }
}

impl std::error::Error for Never {}

impl LogpError for Never {
    fn is_recoverable(&self) -> bool {
        match *self {}
    }
}

/// The x are centred on zero.
fn observe() -> Vec<(f64, f64)> {
    let xs = (-25..=25).map(|i| f64::from(i) / 10.0);
    xs.zip(noise(4))
        .map(|(x, noise)| (x, 1.0 + 2.0 * x + 0.5 * noise))
        .collect()
}

/// The mean and the standard deviation of each parameter.
fn sample() -> Result<[(f64, f64); 3]> {
    let settings = DiagNutsSettings {
        num_tune: TUNING,
        ..Default::default()
    };
    let mut chain = settings.new_chain(
        0,
        CpuMath::new(Posterior(observe())),
        &mut StdRng::seed_from_u64(5),
    )?;
    chain.set_position(&[0.0; 3])?;

    let mut draws = Vec::new();
    for count in 1..=TUNING + DRAWS {
        let (position, progress) = chain.draw()?;
        if count % 400 == 0 {
            println!(
                "draw {count:4} of {}, step size {:.3}",
                TUNING + DRAWS,
                progress.step_size
            );
        }
        if !progress.tuning {
            draws.push(position);
        }
    }

    let mean = |of: &dyn Fn(&[f64]) -> f64| {
        draws.iter().map(|draw| of(draw)).sum::<f64>() / draws.len() as f64
    };
    let summary = [0, 1, 2].map(|i| {
        let centre = mean(&|draw| draw[i]);
        (centre, mean(&|draw| (draw[i] - centre).powi(2)).sqrt())
    });
    for (name, (centre, deviation)) in NAMES.iter().zip(summary) {
        println!("{name:>8} = {centre:6.3} ± {deviation:.3}");
    }
    plot(
        "nuts",
        "The posterior's mean line",
        &[Series::new(observe(), |x| summary[0].0 + summary[1].0 * x)],
    )?;
    Ok(summary)
}

fn main() -> Result<()> {
    sample().map(drop)
}

/// Each coefficient has Student's distribution about its least-squares value.
#[test]
fn matches_the_exact_posterior() {
    let data = observe();
    let sum = |of: &dyn Fn(f64, f64) -> f64| data.iter().map(|&(x, y)| of(x, y)).sum::<f64>();
    let (count, spread) = (data.len() as f64, sum(&|x, _| x * x));
    let (offset, slope) = (sum(&|_, y| y) / count, sum(&|x, y| x * y) / spread);
    let variance = sum(&|x, y| (offset + slope * x - y).powi(2)) / (count - 4.0);

    let exact = [
        (offset, (variance / count).sqrt()),
        (slope, (variance / spread).sqrt()),
    ];
    for ((centre, deviation), exact) in sample().unwrap().into_iter().zip(exact) {
        assert!(
            (centre - exact.0).abs() < 0.15 * exact.1,
            "{centre} for {exact:?}"
        );
        assert!(
            (deviation / exact.1 - 1.0).abs() < 0.15,
            "{deviation} for {exact:?}"
        );
    }
}
