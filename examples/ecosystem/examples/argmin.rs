//! Fits a Poisson regression with argmin, by L-BFGS and by Newton's method.
//!
//! Run it with `cargo run -p ecosystem --example argmin`.

use argmin::core::observers::{Observe, ObserverMode};
use argmin::core::{CostFunction, Error, Executor, Gradient, Hessian, KV, State};
use argmin::solver::{linesearch::MoreThuenteLineSearch, newton::Newton, quasinewton::LBFGS};
use autodiff_runtime::prelude::*;
use ecosystem::{Series, plot};
use nalgebra_0_34::{DMatrix, DVector};
use rand::{SeedableRng, rngs::StdRng};
use rand_distr::{Distribution, Poisson};

const TRUTH: [f64; 3] = [2.5, 0.8, -1.2];

#[derive(Clone)]
struct Counts {
    /// A row of powers of x for each observation.
    design: DMatrix<f64>,
    observed: DVector<f64>,
}

/// The negative log-likelihood for each observation, less a constant.
fn surprise(weights: &DVector<f64>, counts: &Counts) -> f64 {
    let log_rates = &counts.design * weights;
    (log_rates.map(f64::exp).sum() - counts.observed.dot(&log_rates)) / log_rates.len() as f64
}

impl CostFunction for Counts {
    type Param = DVector<f64>;
    type Output = f64;

    fn cost(&self, weights: &DVector<f64>) -> Result<f64, Error> {
        Ok(surprise(weights, self))
    }
}

impl Gradient for Counts {
    type Param = DVector<f64>;
    type Gradient = DVector<f64>;

    fn gradient(&self, weights: &DVector<f64>) -> Result<DVector<f64>, Error> {
        Ok(gradient!(|weights: &DVector<f64>| surprise(weights, self), weights).1)
    }
}

impl Hessian for Counts {
    type Param = DVector<f64>;
    type Hessian = DMatrix<f64>;

    fn hessian(&self, weights: &DVector<f64>) -> Result<DMatrix<f64>, Error> {
        Ok(
            hessian!(|weights: &DVector<f64>| surprise(weights, self), weights)
                .2
                .into(),
        )
    }
}

/// Prints the weights after each iteration.
struct Progress;

impl<S: State<Param = DVector<f64>>> Observe<S> for Progress {
    fn observe_init(&mut self, solver: &str, _: &S, _: &KV) -> Result<(), Error> {
        println!("{solver}");
        Ok(())
    }

    fn observe_iter(&mut self, state: &S, _: &KV) -> Result<(), Error> {
        if let Some(weights) = state.get_param() {
            println!("{:4}  {:.6?}", state.get_iter() + 1, weights.as_slice());
        }
        Ok(())
    }
}

fn observe() -> Counts {
    let design = DMatrix::from_fn(300, 3, |i, power| {
        (i as f64 / 100.0 - 1.5).powi(power as i32)
    });
    let mut random = StdRng::seed_from_u64(1);
    let draw = |log_rate: f64| {
        Poisson::new(log_rate.exp())
            .expect("a rate is positive")
            .sample(&mut random)
    };
    let observed = (&design * DVector::from_row_slice(&TRUTH)).map(draw);
    Counts { design, observed }
}

/// The weights that each method finds.
fn fit() -> ecosystem::Result<[DVector<f64>; 2]> {
    let (counts, start) = (observe(), DVector::from_vec(vec![2.0, 0.0, 0.0]));

    let lbfgs = LBFGS::new(MoreThuenteLineSearch::new(), 7).with_tolerance_grad(1e-7)?;
    let by_lbfgs = Executor::new(counts.clone(), lbfgs)
        .configure(|state| state.param(start.clone()).max_iters(50))
        .add_observer(Progress, ObserverMode::Always)
        .run()?;
    let by_newton = Executor::new(counts.clone(), Newton::<f64>::new())
        .configure(|state| state.param(start).max_iters(8))
        .add_observer(Progress, ObserverMode::Always)
        .run()?;
    let found = [
        by_lbfgs.state.param.ok_or("no result")?,
        by_newton.state.param.ok_or("no result")?,
    ];
    println!("true  {TRUTH:.6?}");

    let points = counts
        .design
        .column(1)
        .iter()
        .copied()
        .zip(counts.observed.iter().copied())
        .collect();
    let rate = |x: f64| (found[0][0] + found[0][1] * x + found[0][2] * x * x).exp();
    plot("argmin", "Poisson regression", &[Series::new(points, rate)])?;
    Ok(found)
}

fn main() -> ecosystem::Result<()> {
    fit().map(drop)
}

#[test]
fn both_methods_solve_the_likelihood_equations() {
    let Counts { design, observed } = observe();
    for weights in fit().unwrap() {
        let score = design.tr_mul(&((&design * &weights).map(f64::exp) - &observed));
        assert!(score.norm() < 1e-4, "{score}");
        assert!((weights - DVector::from_row_slice(&TRUTH)).amax() < 0.15);
    }
}
