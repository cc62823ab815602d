//! What a plan takes, and how it can be kept.

use crate::harness::{assert_agrees, checked_hessian, checked_jacobian, entries, tick};
use autodiff_runtime::{SparseHessian, SparseJacobian, prelude::*};
use std::cell::Cell;

#[autodiff]
mod model {
    pub fn chain(x: &[f64]) -> Vec<f64> {
        x.windows(2).map(|w| w[0] * w[1]).collect()
    }

    pub struct Truss {
        pub bars: Vec<[usize; 2]>,
        pub stiffness: f64,
    }

    impl Truss {
        pub fn energy(&self, joints: &[[f64; 2]]) -> f64 {
            let stretch = |&[a, b]: &[usize; 2]| {
                (joints[a][0] - joints[b][0]).hypot(joints[a][1] - joints[b][1]) - 1.0
            };
            self.bars
                .iter()
                .map(|it| self.stiffness * stretch(it).powi(2))
                .sum()
        }
    }

    /// A valve opens at time 1.
    pub fn tanks(level: &[f64], time: f64, rate: &mut [f64]) {
        for i in 0..level.len() {
            rate[i] = -time * level[i] * level[i];
            if time >= 1.0 && i > 0 {
                rate[i] += level[i - 1];
            }
        }
    }

    pub fn tree(x: &[f64]) -> f64 {
        match x.len() {
            1 => x[0].sin(),
            n => tree(&x[..n / 2]) + tree(&x[n / 2..]) * x[0],
        }
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn chain_energy(x: &[f64]) -> f64 {
        x.windows(2)
            .map(|w| {
                if w[0] > w[1] {
                    (w[0] - w[1]).powi(3)
                } else {
                    w[0].cos()
                }
            })
            .sum()
    }

    pub fn forces(x: &[f64]) -> Vec<f64> {
        let mut forces = vec![0.0; x.len()];
        d_chain_energy(x, &mut forces, -1.0);
        forces
    }
}

#[test]
fn a_start_at_zero_gives_compressed_columns() {
    let plan = sparse_jacobian!(|x: &[f64]| model::chain(x), &[0.0; 3]);
    let pattern = plan.pattern();
    assert_eq!((pattern.nrows(), pattern.ncols(), pattern.len()), (2, 3, 4));
    assert_eq!(pattern.column_starts(), [0, 1, 3, 4]);
    assert_eq!(pattern.row_indices(), [0, 0, 1, 1]);
    let mut values = [f64::NAN; 4];
    plan.evaluate(&[2.0, 3.0, 5.0], &mut values).unwrap();
    assert_eq!(values, [3.0, 2.0, 5.0, 3.0]);
}

#[test]
fn a_lagrangian_is_weighted_like_its_result() {
    let plan = sparse_hessian!(|x: &[f64]| (x[0].powi(3), model::chain(x)), &[0.0; 3]);
    assert_eq!(entries(plan.pattern()), [(0, 0), (1, 0), (2, 1)]);
    let mut values = [0.0; 3];
    (plan.evaluate(&[2.0, 3.0, 5.0], &(0.5, vec![7.0, 11.0]), &mut values)).unwrap();
    assert_eq!(values, [6.0, 7.0, 11.0]);
}

#[test]
fn a_plan_owns_its_data_and_is_kept_in_a_struct() {
    struct Problem {
        stiffness: SparseHessian<'static, [[f64; 2]]>,
    }
    let new_truss = || model::Truss {
        bars: vec![[0, 2], [2, 3], [3, 1]],
        stiffness: 3.0,
    };
    let problem = {
        let truss: model::Truss = new_truss();
        let stiffness = sparse_hessian!(move |x: &[[f64; 2]]| truss.energy(x), &[[0.0; 2]; 4]);
        Problem { stiffness }
    };
    let (plan, x) = (
        &problem.stiffness,
        [[0.0, 0.1], [3.0, 0.2], [0.9, 1.0], [2.1, 1.3]],
    );
    let mut values = [0.0; 4 * 3 + 3 * 4];
    plan.evaluate(&x, &1.0, &mut values).unwrap();
    let truss: model::Truss = new_truss();
    let dense = hessian!(|x: &[[f64; 2]]| truss.energy(x), &x).2;
    assert_agrees(plan.pattern(), &values, &dense, true);
}

#[test]
fn a_closure_writes_into_a_slice_at_a_time_that_changes() {
    let plan: SparseJacobian<[f64], f64> = sparse_jacobian!(
        |x: &[f64], t: f64, out: &mut [f64]| model::tanks(x, t, out),
        &[0.0; 2],
        0.0,
        2
    );
    let mut values = [0.0; 3];
    plan.evaluate_with(&[2.0, 3.0], &0.5, &mut values).unwrap();
    assert_eq!(values, [-2.0, 0.0, -3.0]);
    plan.evaluate_with(&[2.0, 3.0], &2.0, &mut values).unwrap();
    assert_eq!(values, [-8.0, 1.0, -12.0]);
}

#[test]
fn the_lifted_engine_takes_the_same_forms() {
    let runs = Cell::new(0);
    let plan = sparse_hessian!(
        |x: &[f64], out: &mut [f64], scales: &[f64]| {
            tick(&runs);
            if scales.is_empty() {
                return;
            }
            out[1] = scales[0] * x[0] * x[1];
        },
        &[0.0; 2],
        2,
        &[0.0]
    );
    let mut values = [0.0];
    (plan.evaluate_with(&[2.0, 3.0], &[5.0], &vec![1.0, 7.0], &mut values)).unwrap();
    assert_eq!(values, [35.0]);
}

#[test]
fn a_point_by_value_in_single_precision() {
    let plan = sparse_jacobian!(|(a, b): (f32, [f32; 2])| [a * b[1], b[0]], (0.0, [0.0; 2]));
    let mut values = [0.0; 3];
    plan.evaluate(&(2.0, [3.0, 5.0]), &mut values).unwrap();
    assert_eq!(
        (entries(plan.pattern()), values),
        (vec![(0, 0), (1, 1), (0, 2)], [5.0, 1.0, 2.0])
    );
}

#[test]
fn recursion() {
    assert_eq!(
        checked_hessian(
            sparse_hessian!(|x: &[f64]| model::tree(x), &[0.0; 4]),
            |x| hessian!(|x: &[f64]| model::tree(x), x).2
        )
        .len(),
        8
    );
}

#[test]
fn a_declared_derivative_inside() {
    assert_eq!(
        checked_jacobian(
            sparse_jacobian!(|x: &[f64]| model::forces(x), &[0.0; 6]),
            |x| jacobian!(|x: &[f64]| model::forces(x), x).1
        )
        .len(),
        16
    );
}

#[test]
fn a_closure_may_change_what_it_captures() {
    let (mut runs, mut values) = (0, [0.0; 2]);
    let plan = sparse_jacobian!(
        |x: &[f64]| {
            runs += 1;
            model::chain(x)
        },
        &[0.0; 2]
    );
    plan.evaluate(&[2.0, 3.0], &mut values).unwrap();
    drop(plan);
    assert_eq!((runs, values), (2, [3.0, 2.0]));
}
mod unmarked {
    pub struct Line {
        pub conductances: Vec<f64>,
    }

    impl Line {
        pub fn flows(&self, u: &[f64], time: f64, out: &mut [f64]) {
            for (i, k) in self.conductances.iter().enumerate() {
                out[i] = k * time * if u[i] > u[i + 1] { u[i] } else { u[i + 1] };
            }
        }
    }
}

#[test]
fn unmarked_code_is_followed() {
    let line = unmarked::Line {
        conductances: vec![2.0, 3.0],
    };
    let plan = sparse_jacobian!(
        move |u: &[f64], t: f64, out: &mut [f64]| line.flows(u, t, out),
        &[0.0; 3],
        0.0,
        2
    );
    let mut values = [9.0; 4];
    plan.evaluate_with(&[1.0, 0.0, 1.0], &5.0, &mut values)
        .unwrap();
    assert_eq!(values, [10.0, 0.0, 0.0, 15.0]);
}

#[test]
fn the_constant_may_be_of_an_unmarked_type() {
    let line = |conductances: [f64; 2]| unmarked::Line {
        conductances: conductances.into(),
    };
    let plan = sparse_jacobian!(
        |u: &[f64], line: &unmarked::Line, out: &mut [f64]| line.flows(u, 1.0, out),
        &[0.0; 3],
        &line([0.0; 2]),
        2
    );
    let mut values = [9.0; 4];
    (plan.evaluate_with(&[1.0, 0.0, 1.0], &line([2.0, 3.0]), &mut values)).unwrap();
    assert_eq!(values, [2.0, 0.0, 0.0, 3.0]);
}

#[test]
fn a_tuple_of_constants_by_value() {
    let plan = sparse_hessian!(
        |x: &[f64], (weights, mode): (Vec<f64>, u8)| if mode == 0 {
            weights[0] * x[0] * x[0]
        } else {
            x[0] * x[1]
        },
        &[0.0; 2],
        (vec![0.0], 0)
    );
    for (mode, expected) in [(0, [6.0, 0.0]), (1, [0.0, 1.0])] {
        let mut values = [9.0; 2];
        (plan.evaluate_with(&[1.0; 2], &(vec![3.0], mode), &1.0, &mut values)).unwrap();
        assert_eq!(values, expected);
    }
}
