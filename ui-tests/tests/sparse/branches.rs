//! A pattern has the entries of both arms of a branch on the point, and of one arm of any other.

use crate::harness::{checked_hessian, checked_jacobian, entries};
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    pub fn upwind(x: &[f64]) -> Vec<f64> {
        let flux = |w: &[f64]| {
            if w[1] > 0.0 {
                w[1] * (w[1] - w[0])
            } else {
                w[1] * (w[2] - w[1])
            }
        };
        x.windows(3).map(flux).collect()
    }

    pub fn pushed_in_each_arm(x: &[f64]) -> Vec<f64> {
        let (n, mut out) = (x.len(), Vec::new());
        for i in 0..n {
            if x[i] > 1.0 {
                out.push(x[(i + 1) % n].sin());
            } else if x[i] > 0.0 {
                out.push(x[i] * x[i]);
            } else {
                out.push(x[(i + n - 1) % n].cos());
            }
        }
        out
    }

    pub fn upwind_by_index(x: &[f64]) -> Vec<f64> {
        let flux = |i: usize| {
            let from = if x[i] > 0.0 { i - 1 } else { i + 1 };
            x[i] * x[from]
        };
        (1..x.len() - 1).map(flux).collect()
    }

    /// An arm that is not taken may be out of bounds, divide by zero, wrap a count or panic.
    #[allow(clippy::needless_range_loop)]
    pub fn guarded(x: &[f64]) -> Vec<f64> {
        let mut out = vec![0.0; x.len()];
        for i in 0..x.len() {
            if x[i] * i as f64 > 0.0 {
                assert!(x[i] > 0.0, "{} is not positive", x[i]);
                out[i - 1] += x[i].sqrt() * x[5 / i];
                for k in 0..i - 1 {
                    out[i] += x[k];
                }
            }
        }
        out
    }

    pub fn reused_buffer(x: &[f64], width: usize) -> Vec<f64> {
        let (mut buffer, mut out) = (vec![0.0; width], Vec::new());
        for block in x.chunks_exact(width) {
            for k in 0..width {
                if block[k] > 0.0 {
                    buffer[k] = block[k].exp();
                } else {
                    buffer[k] = block[k];
                }
            }
            out.push(buffer.iter().sum());
        }
        out
    }

    pub fn contact(x: &[f64]) -> f64 {
        let mut energy = 0.0;
        for i in 1..x.len() {
            let gap = x[i] - x[i - 1];
            if gap <= 0.0 {
                continue;
            }
            energy += gap.ln() * penalty(x[i]);
        }
        energy
    }

    fn penalty(x: f64) -> f64 {
        if x < 0.5 {
            return 1.0;
        }
        x * x
    }

    pub fn by_regime(x: &[f64]) -> Vec<f64> {
        let mut out = vec![0.0; x.len() - 1];
        if x[0] > 0.0 {
            (0..out.len()).for_each(|i| out[i] = x[i] * x[i]);
        } else {
            (0..out.len()).for_each(|i| out[i] = x[i + 1].sin());
        }
        out
    }

    pub fn limited(x: &[f64]) -> Vec<f64> {
        let largest = x.iter().copied().fold(f64::MIN, f64::max);
        vec![
            x[0].max(x[1]),
            x[2].min(-0.5),
            x[3].clamp(x[4] - 9.0, 1.0),
            x[5].abs(),
            largest,
        ]
    }

    pub fn masked(x: &[f64], mask: &[bool]) -> Vec<f64> {
        let (first, last) = (x[0], x[x.len() - 1]);
        mask.iter()
            .map(|&it| if it { first } else { last })
            .collect()
    }
}

#[test]
fn an_upwind_scheme_has_both_neighbours() {
    assert_eq!(
        checked_jacobian(
            sparse_jacobian!(|x: &[f64]| model::upwind(x), &[0.0; 8]),
            |x| jacobian!(|x: &[f64]| model::upwind(x), x).1
        )
        .len(),
        18
    );
    assert_eq!(
        checked_jacobian(
            sparse_jacobian!(|x: &[f64]| model::pushed_in_each_arm(x), &[0.0; 8]),
            |x| jacobian!(|x: &[f64]| model::pushed_in_each_arm(x), x).1
        )
        .len(),
        24
    );
    assert_eq!(
        checked_jacobian(
            sparse_jacobian!(|x: &[f64]| model::upwind_by_index(x), &[0.0; 8]),
            |x| jacobian!(|x: &[f64]| model::upwind_by_index(x), x).1
        )
        .len(),
        18
    );
}

#[test]
fn an_arm_that_is_not_taken_does_no_harm() {
    assert_eq!(
        checked_jacobian(
            sparse_jacobian!(|x: &[f64]| model::guarded(x), &[0.0; 6]),
            |x| jacobian!(|x: &[f64]| model::guarded(x), x).1
        )
        .nrows(),
        6
    );
    assert_eq!(
        checked_hessian(
            sparse_hessian!(|x: &[f64]| model::contact(x), &[0.0; 6]),
            |x| hessian!(|x: &[f64]| model::contact(x), x).2
        )
        .len(),
        11
    );
}

#[test]
fn what_both_arms_overwrite_is_forgotten() {
    let width = 3;
    assert_eq!(
        checked_jacobian(
            sparse_jacobian!(|x: &[f64]| model::reused_buffer(x, width), &[0.0; 12]),
            |x| jacobian!(|x: &[f64]| model::reused_buffer(x, width), x).1
        )
        .len(),
        12
    );
}

#[test]
fn arms_may_hold_loops() {
    assert_eq!(
        checked_jacobian(
            sparse_jacobian!(|x: &[f64]| model::by_regime(x), &[0.0; 6]),
            |x| jacobian!(|x: &[f64]| model::by_regime(x), x).1
        )
        .len(),
        10
    );
}

#[test]
fn the_loser_of_a_choice_counts_in_both_engines() {
    let compiled = checked_jacobian(
        sparse_jacobian!(|x: &[f64]| model::limited(x), &[0.0; 6]),
        |x| jacobian!(|x: &[f64]| model::limited(x), x).1,
    );
    let lifted = checked_jacobian(
        sparse_jacobian!(|x: &[f64]| model::limited(x), &[0.0; 6], engine = lifted),
        |x| jacobian!(|x: &[f64]| model::limited(x), x).1,
    );
    assert_eq!((compiled.len(), &compiled), (12, &lifted));
}

#[test]
fn a_branch_on_constant_data_has_one_arm() {
    let mask = [true, false, true];
    let pattern = checked_jacobian(
        sparse_jacobian!(|x: &[f64]| model::masked(x, &mask), &[0.0; 4]),
        |x| jacobian!(|x: &[f64]| model::masked(x, &mask), x).1,
    );
    assert_eq!(entries(&pattern), [(0, 0), (2, 0), (1, 3)]);
}
