//! Where the pattern does depend on the point, an evaluation is right or an error.

use crate::harness::{assert_agrees, checked_jacobian, point, tick};
use autodiff_runtime::{Error, SparseJacobian, prelude::*};
use std::cell::Cell;

#[autodiff]
mod model {
    pub fn look_up(x: &[f64]) -> Vec<f64> {
        vec![1e-30 * x[x[0] as usize].powi(2), x[1].sin()]
    }

    pub fn sorted(x: &[f64]) -> Vec<f64> {
        let mut all = x.to_vec();
        all.sort_by(|a, b| a.total_cmp(b));
        all.windows(2).map(|w| w[0] * w[1]).collect()
    }

    pub fn roots(x: &[f64]) -> Vec<f64> {
        let root = |&x: &f64| {
            let (square, mut root) = (1.0 + x * x, 1.0_f64);
            while (root * root - square).abs() > 1e-13 {
                root = (root + square / root) / 2.0;
            }
            root * x
        };
        x.iter().map(root).collect()
    }

    pub fn positive(x: &[f64]) -> Vec<f64> {
        x.iter().filter(|&&it| it > 0.0).map(|it| it * it).collect()
    }

    pub fn shortened(x: &[f64]) -> Vec<f64> {
        let mut all = Vec::from_iter(x.iter().map(|it| it * it));
        all.truncate(x[0] as usize);
        all
    }

    pub struct Picked {
        pub values: Vec<f64>,
        pub at: usize,
    }
}

#[track_caller]
fn assert_stale(plan: &SparseJacobian, x: &[f64], entry: (usize, usize)) {
    let mut values = vec![9.0; plan.pattern().len()];
    let error = plan.evaluate(x, &mut values).unwrap_err();
    assert!(matches!(error, Error::StalePattern { row, column, .. } if (row, column) == entry));
    assert!(error.to_string().contains("make a new plan") && values.iter().all(|&it| it == 9.0));
}

#[test]
fn a_missing_entry_is_found_however_small_it_is() {
    let (runs, start, moved) = (Cell::new(0), [2.5, 0.0, 2.0, 3.0], [3.5, 0.0, 2.0, 3.0]);
    let compiled = sparse_jacobian!(|x: &[f64]| model::look_up(x), &start);
    let lifted = sparse_jacobian!(
        |x: &[f64]| {
            tick(&runs);
            model::look_up(x)
        },
        &start
    );
    for mut plan in [compiled, lifted] {
        assert_stale(&plan, &moved, (0, 3));
        let mut values = [0.0; 3];
        plan.evaluate(&start, &mut values[..2]).unwrap();
        assert_eq!(values[..2], [1.0, 4e-30]);

        plan.cover(&moved).unwrap();
        plan.evaluate(&moved, &mut values).unwrap();
        assert_eq!(values, [1.0, 0.0, 6.0 * 1e-30]);
        plan.evaluate(&start, &mut values).unwrap();
        assert_eq!(values, [1.0, 4e-30, 0.0]);
    }
    assert_eq!(runs.get(), 6, "a side effect happens once in each call");
}

#[test]
fn a_sort_is_right_or_an_error() {
    let mut plan = sparse_jacobian!(|x: &[f64]| model::sorted(x), &point(0, 5));
    for x in (0..20).map(|seed| point(seed, 5)) {
        if plan
            .evaluate(&x, &mut vec![0.0; plan.pattern().len()])
            .is_err()
        {
            plan.cover(&x).unwrap();
        }
        let mut values = vec![0.0; plan.pattern().len()];
        plan.evaluate(&x, &mut values).unwrap();
        let dense = jacobian!(|x: &[f64]| model::sorted(x), &x).1;
        assert_agrees(plan.pattern(), &values, &dense, false);
    }
}

#[test]
fn another_count_of_iterations_keeps_the_pattern() {
    assert_eq!(
        checked_jacobian(
            sparse_jacobian!(|x: &[f64]| model::roots(x), &[0.0; 5]),
            |x| jacobian!(|x: &[f64]| model::roots(x), x).1
        )
        .len(),
        5
    );
}

#[test]
fn a_result_of_another_length_is_an_error() {
    let filtered = sparse_jacobian!(|x: &[f64]| model::positive(x), &[2.0, 1.0, -1.0]);
    let shortened = sparse_jacobian!(|x: &[f64]| model::shortened(x), &[2.0, 1.0, -1.0]);
    for plan in [filtered, shortened] {
        let error = plan.evaluate(&[3.0; 3], &mut vec![0.0; plan.pattern().len()]);
        let error = error.unwrap_err().to_string();
        assert!(
            error.contains("the result has length 3 where the plan has 2"),
            "{error}"
        );
    }
}

#[test]
fn an_integer_in_the_point_may_change() {
    let at = |at| model::Picked {
        values: vec![2.0, 3.0],
        at,
    };
    let plan = sparse_jacobian!(|it: &model::Picked| it.values[it.at].powi(2), &at(0));
    assert!(matches!(
        plan.evaluate(&at(1), &mut [0.0]),
        Err(Error::StalePattern { column: 1, .. })
    ));
}

#[test]
fn a_captured_cell_may_change() {
    let at = Cell::new(0);
    let plan = sparse_jacobian!(|x: &[f64]| x[at.get()].powi(2), &[2.0, 3.0]);
    at.set(1);
    assert_stale(&plan, &[2.0, 3.0], (0, 1));
}
