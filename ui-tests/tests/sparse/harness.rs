//! Holds plans against the dense macros.

use autodiff_runtime::{Matrix, Pattern, SparseHessian, SparseJacobian};
use std::cell::Cell;

/// Points with both signs and no ties.
pub fn point(seed: usize, len: usize) -> Vec<f64> {
    Vec::from_iter((0..len).map(|i| 2.0 * ((seed * 131 + i * i + 1) as f64 * 12.9898).sin()))
}

/// A side effect. It leaves the closure that has it to the lifted engine.
pub fn tick(runs: &Cell<usize>) {
    runs.set(runs.get() + 1);
}

pub fn entries(pattern: &Pattern) -> Vec<(usize, usize)> {
    pattern.entries().collect()
}

/// Each entry of the dense matrix must be in the sparse one, or be zero. Of a Hessian, only the lower triangle.
#[track_caller]
pub fn assert_agrees(pattern: &Pattern, values: &[f64], dense: &Matrix, is_lower: bool) {
    assert_eq!(
        (pattern.nrows(), pattern.ncols()),
        (dense.nrows(), dense.ncols())
    );
    assert!(
        pattern
            .entries()
            .is_sorted_by(|a, b| (a.1, a.0) < (b.1, b.0))
    );
    for row in 0..dense.nrows() {
        for column in 0..dense.ncols() {
            let got = pattern.position(row, column).map_or(0.0, |it| values[it]);
            let want = if is_lower && row < column {
                0.0
            } else {
                dense[(row, column)]
            };
            assert!(
                got == want || (got - want).abs() <= 1e-10 * (1.0 + want.abs()),
                "({row}, {column}) is {got}, not {want}"
            );
        }
    }
}

/// Evaluates a plan at several points, and gives its pattern.
#[track_caller]
pub fn checked_jacobian(plan: SparseJacobian, dense: impl Fn(&[f64]) -> Matrix) -> Pattern {
    let pattern = plan.pattern();
    for x in (0..8).map(|seed| point(seed, pattern.ncols())) {
        let mut values = vec![f64::NAN; pattern.len()];
        plan.evaluate(&x, &mut values).unwrap();
        assert_agrees(pattern, &values, &dense(&x), false);
    }
    pattern.clone()
}

#[track_caller]
pub fn checked_hessian(plan: SparseHessian, dense: impl Fn(&[f64]) -> Matrix) -> Pattern {
    let pattern = plan.pattern();
    for x in (0..8).map(|seed| point(seed, pattern.ncols())) {
        let mut values = vec![f64::NAN; pattern.len()];
        plan.evaluate(&x, &1.0, &mut values).unwrap();
        assert_agrees(pattern, &values, &dense(&x), true);
    }
    pattern.clone()
}
