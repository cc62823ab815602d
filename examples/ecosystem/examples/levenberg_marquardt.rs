//! Fits a peak on a sloping background with levenberg-marquardt, and estimates the errors.
//!
//! Run it with `cargo run -p ecosystem --example levenberg_marquardt`.

use autodiff_runtime::prelude::*;
use ecosystem::{Result, Series, noise, plot};
use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt};
use nalgebra_0_34::{DMatrix, DVector, Dyn, U1, storage::Owned};

const NAMES: [&str; 5] = ["height", "centre", "width", "offset", "slope"];
const TRUTH: [f64; 5] = [3.0, 4.2, 0.6, 1.0, -0.08];
const NOISE: f64 = 0.1;

fn model(p: &[f64], x: f64) -> f64 {
    p[0] / (1.0 + ((x - p[1]) / p[2]).powi(2)) + p[3] + p[4] * x
}

fn residuals(p: &[f64], data: &[(f64, f64)]) -> Vec<f64> {
    data.iter().map(|&(x, y)| model(p, x) - y).collect()
}

struct Fit {
    params: DVector<f64>,
    data: Vec<(f64, f64)>,
}

impl LeastSquaresProblem<f64, Dyn, Dyn> for Fit {
    type ParameterStorage = Owned<f64, Dyn, U1>;
    type ResidualStorage = Owned<f64, Dyn, U1>;
    type JacobianStorage = Owned<f64, Dyn, Dyn>;

    fn set_params(&mut self, params: &DVector<f64>) {
        self.params.copy_from(params);
    }

    fn params(&self) -> DVector<f64> {
        self.params.clone()
    }

    fn residuals(&self) -> Option<DVector<f64>> {
        Some(residuals(self.params.as_slice(), &self.data).into())
    }

    fn jacobian(&self) -> Option<DMatrix<f64>> {
        let (_, jacobian) = jacobian!(|p: &[f64]| residuals(p, &self.data), self.params.as_slice());
        Some(jacobian.into())
    }
}

/// The parameters and their standard errors.
fn fit() -> Result<(DVector<f64>, DVector<f64>)> {
    let xs = (0..200).map(|i| f64::from(i) / 20.0);
    let data = xs
        .zip(noise(2))
        .map(|(x, noise)| (x, model(&TRUTH, x) + NOISE * noise))
        .collect();
    let params = DVector::from_vec(vec![1.0, 5.0, 1.0, 0.0, 0.0]);

    let (fit, report) = LevenbergMarquardt::new().minimize(Fit { params, data });
    if !report.termination.was_successful() {
        return Err(format!("the fit failed: {:?}", report.termination).into());
    }
    let jacobian = fit.jacobian().ok_or("no Jacobian")?;
    let covariance = jacobian
        .tr_mul(&jacobian)
        .try_inverse()
        .ok_or("the fit is degenerate")?;
    let errors = covariance
        .diagonal()
        .map(|variance| NOISE * variance.sqrt());

    println!(
        "converged after {} evaluations",
        report.number_of_evaluations
    );
    for (i, name) in NAMES.iter().enumerate() {
        println!(
            "{name:>6} = {:6.3} ± {:.3} (true {})",
            fit.params[i], errors[i], TRUTH[i]
        );
    }
    plot(
        "levenberg-marquardt",
        "A peak on a background",
        &[Series::new(fit.data, |x| model(fit.params.as_slice(), x))],
    )?;
    Ok((fit.params, errors))
}

fn main() -> Result<()> {
    fit().map(drop)
}

#[test]
fn finds_each_parameter_within_its_error() {
    let (params, errors) = fit().unwrap();
    for (i, truth) in TRUTH.iter().enumerate() {
        assert!(
            errors[i] < 0.06 && (params[i] - truth).abs() < 3.0 * errors[i],
            "{}",
            NAMES[i]
        );
    }
}
