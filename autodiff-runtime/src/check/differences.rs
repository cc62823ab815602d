//! Finite differences that know their own error.

use super::Expectation;
use crate::Matrix;
use std::f64::consts::FRAC_PI_3;

/// Relative to the input. The first suits `f32`, and the last a function that turns sharply.
/// Round steps from a round point would give results that fit an `f32`, and pass for single precision.
const STEPS: [f64; 3] = [1e-2 * FRAC_PI_3, 1e-4 * FRAC_PI_3, 1e-6 * FRAC_PI_3];

pub const LARGEST_STEP: f64 = STEPS[0];

/// What the steps from `x` are relative to.
pub fn scale_of(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { x.abs() }
}

pub struct Differences {
    pub expectation: Expectation,
    /// Whether the function seems to compute in `f32`.
    pub single_precision: bool,
}

/// The slope of one output, from the step that gave it best.
#[derive(Clone, Copy)]
pub struct Slope {
    pub value: f64,
    pub tolerance: f64,
    pub step: f64,
}

/// Takes differences of a function with `rows` outputs.
pub struct Stepper {
    pub rows: usize,
    pub single_precision: bool,
}

impl Stepper {
    /// The slopes at `x` of a function of how far `x` has moved.
    pub fn slopes(&mut self, x: f64, function: impl FnMut(f64) -> Vec<f64>) -> Vec<Slope> {
        self.slopes_by(&STEPS, x, function)
    }

    pub fn slopes_by(
        &mut self,
        steps: &[f64],
        x: f64,
        mut function: impl FnMut(f64) -> Vec<f64>,
    ) -> Vec<Slope> {
        let unknown = Slope {
            value: f64::NAN,
            tolerance: f64::INFINITY,
            step: steps[0],
        };
        let mut slopes = vec![unknown; self.rows];
        for &step in steps {
            let length = step * scale_of(x);
            let samples = [-1.0, -0.5, 0.5, 1.0].map(|offset| function(offset * length));
            for (row, best) in slopes.iter_mut().enumerate() {
                let samples = samples
                    .each_ref()
                    .map(|outputs| outputs.get(row).copied().unwrap_or(f64::NAN));
                self.single_precision |=
                    samples[0] != samples[3] && samples.iter().all(|&y| f64::from(y as f32) == y);
                let (value, tolerance) = estimate(samples, x, length, self.single_precision);
                if tolerance < best.tolerance {
                    *best = Slope {
                        value,
                        tolerance,
                        step,
                    };
                }
            }
        }
        slopes
    }

    /// The slopes by one input.
    pub fn column(
        &mut self,
        point: &[f64],
        column: usize,
        mut function: impl FnMut(&[f64]) -> Vec<f64>,
    ) -> Vec<Slope> {
        self.slopes(point[column], |distance| {
            let mut moved = point.to_vec();
            moved[column] += distance;
            function(&moved)
        })
    }
}

/// The Jacobian of `function`, which has `rows` outputs, at `point`.
pub fn jacobian(
    point: &[f64],
    rows: usize,
    mut function: impl FnMut(&[f64]) -> Vec<f64>,
) -> Differences {
    let mut stepper = Stepper {
        rows,
        single_precision: false,
    };
    let columns =
        Vec::from_iter((0..point.len()).map(|at| stepper.column(point, at, &mut function)));
    let matrix = |part: fn(Slope) -> f64| {
        Matrix::from_fn(rows, point.len(), |row, at| part(columns[at][row]))
    };
    Differences {
        expectation: Expectation {
            values: matrix(|it| it.value),
            tolerances: matrix(|it| it.tolerance),
        },
        single_precision: stepper.single_precision,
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
