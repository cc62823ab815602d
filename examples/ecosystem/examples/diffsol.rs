//! Estimates the rates of a predator-prey system from noisy counts, by Gauss-Newton steps.
//!
//! diffsol integrates the sensitivities along with the state. For that it needs the right-hand
//! side's derivatives along the state and along the parameters, which two attributes provide.
//!
//! Run it with `cargo run -p ecosystem --example diffsol`.

use autodiff_runtime::prelude::*;
use diffsol::{NalgebraLU, NalgebraMat, OdeBuilder, SensitivitiesOdeSolverMethod};
use ecosystem::{Result, Series, noise, plot};
use nalgebra::{DMatrix, DVector};

const TRUTH: [f64; 4] = [1.1, 0.4, 0.1, 0.4];

#[autodiff(Forward, wrt(y, rate), name = along_state)]
#[autodiff(Forward, wrt(p, rate), name = along_parameters)]
fn lotka_volterra(y: &[f64], p: &[f64], rate: &mut [f64]) {
    let (prey, predators) = (y[0], y[1]);
    rate[0] = p[0] * prey - p[1] * prey * predators;
    rate[1] = p[2] * prey * predators - p[3] * predators;
}

/// Both populations at each time, and their Jacobian by the parameters.
fn simulate(p: &[f64], times: &[f64]) -> Result<(DVector<f64>, DMatrix<f64>)> {
    let problem = OdeBuilder::<NalgebraMat<f64>>::new()
        .p(p.iter().copied())
        .rhs_sens_implicit(
            |y, p, _, rate| lotka_volterra(y, p, rate),
            |y, p, _, v, out| along_state(y, v, p, &mut [0.0; 2], out),
            |y, p, _, v, out| along_parameters(y, p, v, &mut [0.0; 2], out),
        )
        .init_sens(
            |_, _, y| y.copy_from_slice(&[6.0, 2.0]),
            |_, _, _, out| out.fill(0.0),
            2,
        )
        .build()?;
    let (states, sensitivities, _) = problem
        .bdf_sens::<NalgebraLU<f64>>()?
        .solve_dense_sensitivities(times)?;
    let rows = 2 * times.len();
    Ok((
        DVector::from_fn(rows, |i, _| states[(i % 2, i / 2)]),
        DMatrix::from_fn(rows, p.len(), |i, j| sensitivities[j][(i % 2, i / 2)]),
    ))
}

fn fit() -> Result<DVector<f64>> {
    let times = Vec::from_iter((1..=60).map(|i| f64::from(i) / 5.0));
    let mut observed = simulate(&TRUTH, &times)?.0;
    observed
        .iter_mut()
        .zip(noise(3))
        .for_each(|(count, noise)| *count += 0.15 * noise);

    let mut p = DVector::from_vec(vec![1.0, 0.3, 0.12, 0.5]);
    println!("step  misfit  rates");
    for step in 0..8 {
        let (predicted, jacobian) = simulate(p.as_slice(), &times)?;
        let residuals = predicted - &observed;
        println!("{step:4}  {:6.3}  {:.4?}", residuals.norm(), p.as_slice());
        let normal = jacobian
            .tr_mul(&jacobian)
            .cholesky()
            .ok_or("the rates cannot be told apart")?;
        p -= normal.solve(&jacobian.tr_mul(&residuals));
    }
    println!("true          {TRUTH:.4?}");

    let predicted = simulate(p.as_slice(), &times)?.0;
    let of = |counts: &DVector<f64>, species| {
        times
            .iter()
            .copied()
            .zip(counts.iter().copied().skip(species).step_by(2))
            .collect()
    };
    let series = [0, 1].map(|species| Series {
        points: of(&observed, species),
        curve: of(&predicted, species),
    });
    plot("diffsol", "Prey and predators", &series)?;
    Ok(p)
}

fn main() -> Result<()> {
    fit().map(drop)
}

#[test]
fn finds_the_rates() {
    for (found, truth) in fit().unwrap().iter().zip(TRUTH) {
        assert!((found / truth - 1.0).abs() < 0.05, "{found} for {truth}");
    }
}
