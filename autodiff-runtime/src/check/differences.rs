//! Finite differences that know their own error.

use super::Expectation;
use crate::Matrix;
use std::f64::consts::FRAC_PI_3;

/// Relative to the input. The first suits `f32`, and the last a function that turns sharply.
/// Round steps from a round point would give results that fit an `f32`, and pass for single precision.
const STEPS: [f64; 3] = [1e-2 * FRAC_PI_3, 1e-4 * FRAC_PI_3, 1e-6 * FRAC_PI_3];

pub struct Differences {
    pub expectation: Expectation,
    /// Whether the function seems to compute in `f32`.
    pub single_precision: bool,
}

/// The Jacobian of `function`, which has `rows` outputs, at `point`.
pub fn jacobian(
    point: &[f64],
    rows: usize,
    mut function: impl FnMut(&[f64]) -> Vec<f64>,
) -> Differences {
    let mut values = Matrix::from_fn(rows, point.len(), |_, _| f64::NAN);
    let mut tolerances = Matrix::from_fn(rows, point.len(), |_, _| f64::INFINITY);
    let mut single_precision = false;
    for (column, &x) in point.iter().enumerate() {
        for step in STEPS.map(|step| step * if x == 0.0 { 1.0 } else { x.abs() }) {
            let samples = [-1.0, -0.5, 0.5, 1.0].map(|offset| {
                let mut moved = point.to_vec();
                moved[column] += offset * step;
                function(&moved)
            });
            for row in 0..rows {
                let samples = samples
                    .each_ref()
                    .map(|outputs| outputs.get(row).copied().unwrap_or(f64::NAN));
                let single =
                    samples[0] != samples[3] && samples.iter().all(|&y| f64::from(y as f32) == y);
                single_precision |= single;
                let (value, tolerance) = estimate(samples, x, step, single || single_precision);
                if tolerance < tolerances[(row, column)] {
                    (values[(row, column)], tolerances[(row, column)]) = (value, tolerance);
                }
            }
        }
    }
    let expectation = Expectation { values, tolerances };
    Differences {
        expectation,
        single_precision,
    }
}

/// Extrapolates from two central differences, whose disagreement shows how far to trust them.
fn estimate(
    [far_left, left, right, far_right]: [f64; 4],
    x: f64,
    step: f64,
    single: bool,
) -> (f64, f64) {
    let (coarse, fine) = ((far_right - far_left) / (2.0 * step), (right - left) / step);
    let value = fine + (fine - coarse) / 3.0;
    let epsilon = if single {
        f32::EPSILON.into()
    } else {
        f64::EPSILON
    };
    let rounding = epsilon * (left.abs() + right.abs() + (x * value).abs()) / step;
    (
        value,
        10.0 * ((fine - coarse).abs() + rounding) + 100.0 * epsilon.sqrt() * value.abs(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tolerance_holds_the_true_slope_and_little_more() {
        for x in [1e-6, 0.3, 40.0] {
            let Expectation { values, tolerances } =
                jacobian(&[x], 1, |x| vec![x[0].ln() * x[0].sin()]).expectation;
            let slope = x.sin() / x + x.ln() * x.cos();
            assert!((values[(0, 0)] - slope).abs() <= tolerances[(0, 0)]);
            assert!(tolerances[(0, 0)] < 1e-5 * slope.abs());
        }
    }
}
