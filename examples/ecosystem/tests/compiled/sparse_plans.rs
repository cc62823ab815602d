//! Sparse plans over other crates' code.

use autodiff_runtime::{Matrix, SparseJacobian, prelude::*};
use nalgebra::{DVector, Isometry3, Vector3};
use rayon::prelude::*;

#[autodiff]
fn pose(p: &[f64]) -> Isometry3<f64> {
    Isometry3::new(
        Vector3::new(p[0], p[1], p[2]),
        Vector3::new(p[3], p[4], p[5]),
    )
}

#[autodiff]
fn steps(x: &[f64]) -> Vec<f64> {
    let mut all = Vec::new();
    for i in 1..x.len() / 6 {
        let step = pose(&x[6 * i - 6..]).inverse() * pose(&x[6 * i..]);
        all.extend(step.translation.vector.iter().copied());
        all.extend(step.rotation.scaled_axis().iter().copied());
    }
    all
}

#[autodiff]
fn products(x: &[f64]) -> Vec<f64> {
    (1..x.len())
        .into_par_iter()
        .map(|i| x[i - 1] * x[i])
        .collect()
}

fn point(len: usize) -> Vec<f64> {
    Vec::from_iter((1..=len).map(|i| ((i * i) as f64).sin()))
}

#[track_caller]
fn assert_agrees(plan: &SparseJacobian, x: &[f64], dense: Matrix) {
    let (pattern, mut values) = (plan.pattern(), vec![0.0; plan.pattern().len()]);
    plan.evaluate(x, &mut values).unwrap();
    for (at, want) in dense.as_slice().iter().enumerate() {
        let got = pattern
            .position(at / x.len(), at % x.len())
            .map_or(0.0, |it| values[it]);
        assert!((got - want).abs() < 1e-12, "{at}: {got}, not {want}");
    }
}

#[test]
fn poses_that_are_planned_at_the_identity() {
    let (plan, x) = (
        sparse_jacobian!(|x: &[f64]| steps(x), &[0.0; 18], engine = compiled),
        point(18),
    );
    assert_eq!(plan.pattern().len(), 2 * (3 * 9 + 3 * 6));
    assert_agrees(&plan, &x, jacobian!(|x: &[f64]| steps(x), &x).1);
}

#[test]
#[should_panic(expected = "a zero norm or angle has no second")]
fn the_curvature_of_a_zero_norm_is_refused_as_by_the_dense_macro() {
    let plan = sparse_hessian!(
        |x: &[f64]| Vector3::new(x[0], x[1], 0.0).norm().powi(2),
        &[0.0; 2],
        engine = compiled
    );
    let mut values = [0.0; 3];
    plan.evaluate(&[3.0, 4.0], &1.0, &mut values).unwrap();
    assert!((values[0] - 2.0).abs() < 1e-12 && values[1].abs() < 1e-12);
    plan.evaluate(&[0.0; 2], &1.0, &mut values).unwrap();
}

#[test]
fn a_parallel_loop() {
    let (plan, x) = (
        sparse_jacobian!(|x: &[f64]| products(x), &[0.0; 9]),
        point(9),
    );
    assert_agrees(&plan, &x, jacobian!(|x: &[f64]| products(x), &x).1);
}

#[test]
fn a_vector_as_the_point_and_the_result() {
    let plan = sparse_jacobian!(|x: &DVector<f64>| x.component_mul(x), &DVector::zeros(3));
    let mut values = [0.0; 3];
    plan.evaluate(&DVector::from_vec(vec![1.0, 2.0, 3.0]), &mut values)
        .unwrap();
    assert_eq!(values, [2.0, 4.0, 6.0]);
}
