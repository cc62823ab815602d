//! Zeros, infinities and NaN stay in their own entries.

use crate::harness::{checked_hessian, entries};
use autodiff_runtime::prelude::*;
use ui_tests::all_close;

#[autodiff]
mod model {
    pub fn roots(x: &[f64]) -> Vec<f64> {
        let roots = Vec::from_iter(x.iter().map(|it| it.sqrt()));
        roots.iter().map(|it| 2.0 * it).collect()
    }

    pub fn floored(x: &[f64]) -> Vec<f64> {
        roots(x).iter().map(|it| it.max(1.0)).collect()
    }

    pub fn log_likelihood(x: &[f64], scale: f64) -> f64 {
        let mut product = scale;
        for it in x {
            product *= it;
        }
        product.ln()
    }

    pub fn flat_at_zero(x: &[f64]) -> f64 {
        x[0].hypot(x[1]) + x[2].sin() + x[3].powi(3) + (x[4] + x[5]).abs() + x[6].atan2(x[7])
    }
}

#[test]
fn a_bad_element_spoils_only_its_own_entry() {
    let compiled = sparse_jacobian!(|x: &[f64]| (model::roots(x), model::floored(x)), &[0.0; 4]);
    let lifted = sparse_jacobian!(
        |x: &[f64]| (model::roots(x), model::floored(x)),
        &[0.0; 4],
        engine = lifted
    );
    for plan in [compiled, lifted] {
        let mut values = [0.0; 8];
        plan.evaluate(&[4.0, 0.0, -1.0, 16.0], &mut values).unwrap();
        assert_eq!(
            format!("{:?}", values.map(f64::abs)),
            "[0.5, 0.5, inf, 0.0, NaN, 0.0, 0.25, 0.25]"
        );
    }
}

#[test]
fn a_zero_weight_wins() {
    let compiled = sparse_hessian!(|x: &[f64]| model::roots(x), &[0.0; 3]);
    let lifted = sparse_hessian!(|x: &[f64]| model::roots(x), &[0.0; 3], engine = lifted);
    for plan in [compiled, lifted] {
        let mut values = [9.0; 3];
        (plan.evaluate(&[0.0, -1.0, 1.0], &vec![0.0, 0.0, 2.0], &mut values)).unwrap();
        assert_eq!(values, [0.0, 0.0, -1.0]);
    }
    let (single, mut values) = (sparse_hessian!(|x: f64| x.sqrt(), 0.0), [9.0]);
    single.evaluate(&0.0, &0.0, &mut values).unwrap();
    assert_eq!(values, [0.0]);
}

#[test]
fn a_tiny_or_huge_intermediate_keeps_its_curvature() {
    let plan = sparse_hessian!(
        |x: &[f64], scale: f64| model::log_likelihood(x, scale),
        &[1.0; 2],
        1.0
    );
    for scale in [1.0, 1e-200, 1e200] {
        let mut values = [0.0; 3];
        plan.evaluate_with(&[2.0, 4.0], &scale, &1.0, &mut values)
            .unwrap();
        all_close(&[values[0], values[2]], &[-0.25, -0.0625]);
        assert!(values[1].abs() < 1e-15);
    }
}

#[test]
fn curvature_that_vanishes_at_the_start_is_in_the_pattern() {
    let compiled = checked_hessian(
        sparse_hessian!(|x: &[f64]| model::flat_at_zero(x), &[0.0; 8]),
        |x| hessian!(|x: &[f64]| model::flat_at_zero(x), x).2,
    );
    let lifted = checked_hessian(
        sparse_hessian!(
            |x: &[f64]| model::flat_at_zero(x),
            &[0.0; 8],
            engine = lifted
        ),
        |x| hessian!(|x: &[f64]| model::flat_at_zero(x), x).2,
    );
    let expected = [
        (0, 0),
        (1, 0),
        (1, 1),
        (2, 2),
        (3, 3),
        (6, 6),
        (7, 6),
        (7, 7),
    ];
    assert_eq!([entries(&compiled), entries(&lifted)], [expected; 2]);
}
