//! The caller of a solver stays compiled, and so does a checkpointed step that calls a rule or a twin.

use crate::implicit::monomial;
use crate::modes::near;
use autodiff_runtime::checkpoint;
use autodiff_runtime::implicit::{fixed_point, root};
use autodiff_runtime::prelude::*;

#[autodiff]
extern "autodiff" {
    #[autodiff]
    fn times(a: f64, b: f64) -> f64 {
        a * b
    }

    #[autodiff]
    #[autodiff(Reverse, DuplicatedNoNeed, Active, Active)]
    fn times_rev(a: f64, b: f64, seed: f64) -> (f64, f64) {
        (seed * b, seed * a)
    }
}

autodiff_runtime::autodiff! {
    fn listed_times(a: f64, b: f64) -> f64 {
        std::collections::LinkedList::from([a, b]).into_iter().product()
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    fn square_roots(x: &[f64], scales: &[f64]) -> f64 {
        let mut total = 0.0;
        for (i, a) in x.iter().enumerate() {
            total += root(1.0, a, |y, a| times(*y, *y) - scales[i] * a).unwrap();
        }
        total
    }

    /// `x[0]` to the power `2 steps + 2`, times `x[1]` to the power `2 steps`.
    #[autodiff(Reverse, wrt(x), engine = compiled)]
    fn powers(x: &[f64], steps: usize) -> f64 {
        let mut y = listed_times(x[0], 1.0);
        for _ in 0..2 {
            y = checkpoint(y, x, steps, |y, x, _| *y = listed_times(times(*y, x[0]), x[1]));
        }
        listed_times(y, x[0])
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    fn drifting(x: f64) -> f64 {
        checkpoint(x, &(), 50, |x, _, _| *x = times(*x, 1.0 + 1e-9 * tick()))
    }
}

fn tick() -> f64 {
    thread_local!(static CALLS: std::cell::Cell<f64> = const { std::cell::Cell::new(0.0) });
    CALLS.replace(CALLS.get() + 1.0)
}

#[test]
fn a_loop_around_a_solver() {
    let mut gradient = [0.0; 2];
    near(
        "value",
        d_square_roots(&[4.0, 1.0], &mut gradient, &[1.0, 9.0], 1.0),
        5.0,
        1e-15,
    );
    near("first", gradient[0], 0.25, 1e-15);
    near("second", gradient[1], 1.5, 1e-15);
}

#[test]
fn a_solver_under_a_jacobian_and_a_hessian() {
    let x = [2.0, 0.0, 0.0, 0.0, 0.0, 3.0];
    let (gradient, hessian) = monomial([2.0, 3.0], [0.5, 1.5]);
    let (_, j) = jacobian!(
        |x: &[f64]| [root(1.0, x, |y, x| y * y - x[0] * x[5]).unwrap() * x[5]],
        &x
    );
    let (_, _, h) = hessian!(
        |x: &[f64]| fixed_point(1.0, &(x[0] * x[5]), |y, square| 0.5 * (y + square / y)).unwrap()
            * x[5],
        &x
    );
    for (i, row) in [0, 5].into_iter().enumerate() {
        near("jacobian", j[(0, row)], gradient[i], 1e-14);
        near("hessian", h[(row, 0)], hessian[i][0], 1e-13);
        near("hessian", h[(row, 5)], hessian[i][1], 1e-13);
    }
}

#[test]
fn checkpoints_between_other_calls() {
    for steps in [0, 1, 2, 17, 100] {
        let (x, mut found) = ([1.01, 0.98], [0.0; 2]);
        let power = 2.0 * steps as f64;
        let (gradient, _) = monomial(x, [power + 2.0, power]);
        d_powers(&x, &mut found, steps, 1.0);
        (0..2).for_each(|i| near("gradient", found[i], gradient[i], 1e-12));
    }
}

#[test]
#[should_panic(expected = "gave other numbers when they ran again")]
fn an_impure_step_is_refused() {
    d_drifting(1.0, 1.0);
}

mod nested {
    use super::*;

    #[autodiff]
    fn f(x: &[f64]) -> f64 {
        checkpoint(1.0, x, 7, |y, x, _| {
            *y = checkpoint(times(*y, x[0]), &x[1], 10, |y, by, _| {
                *y = listed_times(*y, *by)
            });
        })
    }

    every_mode!();

    #[test]
    fn have_the_derivatives_of_their_closed_form() {
        let (gradient, hessian) = monomial([1.1, 0.99], [7.0, 70.0]);
        check([1.1, 0.99], gradient, hessian, 1e-12);
    }
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn chain(x: &[f64]) -> f64 {
    let last = checkpoint(x.to_vec(), &(), 9, |y, _, _| {
        let rate = times(y[0], y[0]);
        for i in 1..y.len() {
            y[i] = 0.5 * y[i] + 0.1 * rate * y[i - 1];
        }
    });
    last.iter().sum()
}

#[test]
fn a_rule_in_a_step_with_a_list_for_its_state() {
    check_derivative!(d_chain(&[0.9, 0.4, 1.3], &mut [0.0; 3], 1.0)).unwrap();
}

/// The square root of `a`, or `-a` if it has none.
#[autodiff(Reverse, wrt(a), engine = compiled)]
fn root_or_negation(a: f64) -> f64 {
    let solution = root(1.0, &a, |y, a| y * y - a);
    match solution {
        Ok(y) => y,
        Err(_) => -a,
    }
}

#[test]
fn a_caller_handles_the_error_of_a_solver() {
    assert_eq!(d_root_or_negation(4.0, 1.0), (2.0, 0.25));
    assert_eq!(d_root_or_negation(-4.0, 1.0), (4.0, -1.0));
}

/// `x` to the power `5 depth + 1`.
#[autodiff(Reverse, wrt(x), engine = compiled)]
fn recurring(x: f64, depth: usize) -> f64 {
    match depth {
        0 => x,
        _ => checkpoint(recurring(x, depth - 1), &x, 5, |y, x, _| *y = times(*y, *x)),
    }
}

#[test]
fn a_checkpoint_in_a_recursion() {
    assert_eq!(d_recurring(2.0, 3, 1.0), (65_536.0, 524_288.0));
}
