//! Three standard problems, with the counts and checksums that CasADi gives for them.

use crate::problems::model;
use autodiff_runtime::{Pattern, prelude::*};

#[track_caller]
fn assert_matches(pattern: &Pattern, values: &[f64], count: usize, checksum: f64) {
    let term =
        |((row, column), value): ((usize, usize), &f64)| value * ((row + 2 * column) as f64).cos();
    let found: f64 = pattern.entries().zip(values).map(term).sum();
    assert!(
        values.len() == count && (found / checksum - 1.0).abs() < 1e-7,
        "{} entries, checksum {found:e}",
        values.len()
    );
}

#[test]
fn rosenbrock() {
    let x = Vec::from_iter((0..10_000).map(|i| [-1.2, 1.0][i % 2] + 0.01 * (i as f64).sin()));
    let plan = sparse_hessian!(|x: &[f64]| model::rosenbrock(x), &vec![0.0; x.len()]);
    let mut values = vec![0.0; plan.pattern().len()];
    plan.evaluate(&x, &1.0, &mut values).unwrap();
    assert_matches(plan.pattern(), &values, 19_999, 4.5191843914e3);
}

#[test]
fn cart_pole() {
    let (x, zeros) = (
        Vec::from_iter((1..=5005).map(|i| f64::from(i).sin())),
        vec![0.0; 5005],
    );
    let plan = sparse_jacobian!(|x: &[f64]| model::defects(x), &zeros);
    let mut values = vec![0.0; plan.pattern().len()];
    plan.evaluate(&x, &mut values).unwrap();
    assert_matches(plan.pattern(), &values, 22_000, -5.9620915076e-2);

    let plan = sparse_hessian!(|x: &[f64]| (model::effort(x), model::defects(x)), &zeros);
    let weights = (1.0, Vec::from_iter((0..4000).map(|j| f64::from(j).cos())));
    let mut values = vec![0.0; plan.pattern().len()];
    plan.evaluate(&x, &weights, &mut values).unwrap();
    assert_matches(plan.pattern(), &values, 5005, -3.3236025496e-2);
}

#[test]
fn bratu() {
    let n = 100;
    let arch = |i: usize| (std::f64::consts::PI * (i + 1) as f64 / 101.0).sin();
    let u = Vec::from_iter((0..n * n).map(|at| arch(at % n) * arch(at / n)));
    let plan = sparse_jacobian!(|u: &[f64]| model::bratu(u, n), &vec![0.0; n * n]);
    let mut values = vec![0.0; plan.pattern().len()];
    plan.evaluate(&u, &mut values).unwrap();
    assert_matches(plan.pattern(), &values, 49_600, 1.1599636270);
}
