//! Rules and the library inside a sparse derivative.

use crate::harness::{checked_hessian, checked_jacobian, point};
use autodiff_runtime::{Error, ReverseRule, checkpoint, implicit, prelude::*};

#[autodiff]
extern "autodiff" {
    #[autodiff]
    fn cube(x: f64) -> f64 {
        x * x * x
    }

    #[autodiff]
    #[autodiff(Reverse, DuplicatedNoNeed, Active)]
    fn cube_rev(x: f64, seed: f64) -> f64 {
        3.0 * x * x * seed
    }
}

#[autodiff]
extern "autodiff" {
    /// Opaque, with two outputs, and only a forward rule.
    fn polar(radius: f64, angle: f64) -> [f64; 2] {
        [radius * angle.cos(), radius * angle.sin()]
    }

    #[autodiff(Forward, DuplicatedNoNeed, Duplicated, Duplicated)]
    fn polar_along(radius: f64, by_radius: f64, angle: f64, by_angle: f64) -> [f64; 2] {
        let (sin, cos) = angle.sin_cos();
        [
            by_radius * cos - radius * sin * by_angle,
            by_radius * sin + radius * cos * by_angle,
        ]
    }
}

/// The tape of `differences`, and how many inputs of each output it admits to.
struct Differences {
    len: usize,
    stated: usize,
}

#[autodiff_custom_tape(Differences: ReverseRule)]
extern "autodiff" {
    fn differences(stated: usize, x: &[f64]) -> (Differences, Vec<f64>) {
        let len = x.len();
        (
            Differences { len, stated },
            x.windows(2).map(|w| w[1] - w[0]).collect(),
        )
    }
}

impl ReverseRule for Differences {
    fn pullback(&self, seeds: &[f64], adjoints: &mut [&mut [f64]]) {
        for (i, seed) in seeds.iter().enumerate() {
            adjoints[1][i] -= seed;
            adjoints[1][i + 1] += seed;
        }
    }

    fn pattern(&self) -> Option<Vec<(usize, usize, usize)>> {
        let row = |i| (0..self.stated).map(move |k| (i, 1, i + k));
        (self.stated > 0).then(|| (0..self.len - 1).flat_map(row).collect())
    }
}

#[autodiff]
mod model {
    use super::*;

    pub fn cubes(x: &[f64]) -> f64 {
        x.windows(2).map(|w| cube(w[0] - w[1])).sum()
    }

    /// The rule is under a branch, is given one number twice, and is given a constant.
    pub fn spiral(x: &[f64]) -> Vec<f64> {
        let mut all = Vec::new();
        for w in x.windows(2) {
            let [a, b] = if w[0] > 0.0 {
                polar(w[0], w[1])
            } else {
                polar(w[1], w[0])
            };
            all.extend([a, b * polar(w[1], w[1])[0], polar(2.0, w[0])[1]]);
        }
        all
    }

    pub fn roots(x: &[f64]) -> Vec<f64> {
        let root = |a: &f64| implicit::root(0.5, a, |y, a| y * y * y + y - a).unwrap();
        x.iter().map(root).collect()
    }

    pub fn decayed(x: &[f64]) -> Vec<f64> {
        checkpoint(x.to_vec(), &(), 20, |state, _, _| {
            state.iter_mut().for_each(|it| *it -= 0.1 * it.sin())
        })
    }
}

#[test]
fn a_rule_for_each_element_is_as_sparse_as_its_calls() {
    assert_eq!(
        checked_hessian(
            sparse_hessian!(|x: &[f64]| model::cubes(x), &[0.0; 6], engine = compiled),
            |x| hessian!(|x: &[f64]| model::cubes(x), x).2
        )
        .len(),
        11
    );
    assert_eq!(
        checked_jacobian(
            sparse_jacobian!(|x: &[f64]| model::roots(x), &[0.0; 6]),
            |x| jacobian!(|x: &[f64]| model::roots(x), x).1
        )
        .len(),
        6
    );
}

#[test]
fn the_caller_of_a_rule_stays_compiled() {
    let pattern = checked_jacobian(
        sparse_jacobian!(
            |x: &[f64]| model::spiral(x),
            &[0.0; 6],
            engine = fully_compiled
        ),
        |x| jacobian!(|x: &[f64]| model::spiral(x), x, engine = lifted).1,
    );
    assert_eq!(pattern.len(), 5 * (2 + 2 + 1));
}

#[test]
fn an_opaque_rule_has_no_curvature() {
    let plan = sparse_hessian!(|x: &[f64]| polar(x[0], x[1])[0], &[1.0; 2]);
    let mut values = [9.0; 3];
    let error = plan.evaluate(&[2.0, 3.0], &1.0, &mut values);
    assert!(matches!(error, Err(Error::HvpNotSupported { .. })) && values == [9.0; 3]);
}

#[test]
fn a_checkpoint_is_seen_through() {
    assert_eq!(
        checked_jacobian(
            sparse_jacobian!(|x: &[f64]| model::decayed(x), &[0.0; 6]),
            |x| jacobian!(|x: &[f64]| model::decayed(x), x).1
        )
        .len(),
        6
    );
}

#[test]
fn a_rule_is_dense_unless_it_states_its_pattern() {
    for (stated, size, entries) in [(0, 12, 11 * 12), (0, 40, 39 * 40), (2, 12, 11 * 2)] {
        assert_eq!(
            checked_jacobian(
                sparse_jacobian!(|x: &[f64]| differences(stated, x), &vec![0.0; size]),
                |x| jacobian!(|x: &[f64]| differences(stated, x), x).1
            )
            .len(),
            entries
        );
    }
}

#[test]
fn a_pattern_that_leaves_out_an_entry_is_an_error() {
    let plan = sparse_jacobian!(|x: &[f64]| differences(1, x), &[0.0; 12]);
    let mut values = [9.0; 11];
    let error = plan.evaluate(&point(0, 12), &mut values);
    assert!(matches!(error, Err(Error::WrongPattern { .. })) && values == [9.0; 11]);
}
