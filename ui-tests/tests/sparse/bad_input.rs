//! Mistakes are errors, and write nothing.

use autodiff_runtime::prelude::*;
use ui_tests::assert_refused;

#[autodiff]
fn chain(x: &[f64]) -> Vec<f64> {
    x.windows(2).map(|w| w[0] * w[1]).collect()
}

#[test]
fn wrong_lengths() {
    let plan = sparse_hessian!(|x: &[f64]| (chain(x), chain(&x[1..])), &[0.0; 3]);
    let (weights, mut values) = ((vec![1.0; 2], vec![1.0]), [9.0; 2]);
    let errors = [
        plan.evaluate(&[1.0; 4], &weights, &mut values),
        plan.evaluate(&[1.0; 3], &weights, &mut values[..1]),
        plan.evaluate(&[1.0; 3], &(vec![1.0], vec![1.0; 2]), &mut values),
    ];
    let expected = [
        "the point has length 4 where the plan has 3",
        "the list of values has length 1 where the plan has 2",
        "the weight has length 1 where the plan has 2",
    ];
    for (error, expected) in errors.into_iter().zip(expected) {
        assert!(error.unwrap_err().to_string().starts_with(expected));
    }
    assert_eq!(values, [9.0; 2]);
}

#[test]
fn nothing_at_all() {
    let plan = sparse_jacobian!(|x: &[f64]| chain(x), &[]);
    assert_eq!(
        (plan.pattern().nrows(), plan.pattern().column_starts()),
        (0, &[0][..])
    );
    plan.evaluate(&[], &mut []).unwrap();
}

#[test]
fn a_dense_matrix_that_cannot_be_allocated_points_here() {
    let x = vec![0.0; 5_000_000];
    assert_refused("use `sparse_jacobian!` or `sparse_hessian!`", || {
        hessian!(|x: &[f64]| x[0] * x[1], &x)
    });
}
