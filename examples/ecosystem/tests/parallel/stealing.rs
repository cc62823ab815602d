//! Derivatives that run inside rayon's tasks, and loops that hold more than arithmetic.

use crate::{POOLS, numbers, on_any_pool};
use autodiff_runtime::checkpoint;
use autodiff_runtime::prelude::*;
use rayon::prelude::*;
use std::sync::Mutex;
use ui_tests::{assert_refused, close};

#[autodiff(Reverse, wrt(mean))]
#[autodiff(Reverse, wrt(mean), name = taped, engine = lifted)]
fn misfit(mean: f64, data: &[f64]) -> f64 {
    data.par_iter().map(|y| (mean - y) * (mean - y).sin()).sum()
}

/// A thread that waits for its own pieces takes up other derivatives, and their pieces.
#[test]
fn chains_that_share_a_pool_do_not_disturb_each_other() {
    for (derivative, len) in [(d_misfit as fn(_, &_, _) -> _, 20_000), (taped, 200)] {
        let data = numbers(len, 0.37);
        let run = |chain: u32| derivative(f64::from(chain % 4), &data, 1.0);
        let alone = [0, 1, 2, 3].map(run);
        let slope = |y: &f64| (1.0 - y).sin() + (1.0 - y) * (1.0 - y).cos();
        close(alone[1].1, data.iter().map(slope).sum());
        let chains = (0..100).into_par_iter().with_max_len(1);
        assert!(POOLS[2].install(|| chains.all(|chain| run(chain) == alone[chain as usize % 4])));
    }
}

#[test]
fn an_empty_loop_is_a_constant() {
    assert_eq!(
        [d_misfit(1.0, &[], 1.0), taped(1.0, &[], 1.0)],
        [(0.0, 0.0); 2]
    );
}

#[autodiff]
extern "autodiff" {
    fn cube(x: f64) -> f64 {
        x.powi(3)
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active)]
    fn cube_rev(x: f64, seed: f64) -> f64 {
        3.0 * x * x * seed
    }
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn with_calls(x: f64, steps: usize) -> f64 {
    let term = |k: usize| {
        let power = checkpoint(1.0, &x, steps, |state, x, _| *state *= x);
        cube(x * k as f64) + power
    };
    (0..4).into_par_iter().map(term).sum()
}

#[test]
fn rules_and_checkpoints_work_in_a_loop() {
    // 36 x³ + 4 x⁹
    assert_eq!(on_any_pool(|| d_with_calls(2.0, 9, 1.0)), (2336.0, 9648.0));
}

#[autodiff(Reverse, wrt(x))]
#[autodiff(Forward, wrt(x), name = scoped_along)]
fn scoped(x: f64) -> f64 {
    let mut square = 0.0;
    rayon::scope(|scope| scope.spawn(|_| square = x * x));
    square
}

/// In a pool of one thread the task would otherwise find its tape.
#[test]
fn reverse_mode_refuses_a_scope_on_any_pool() {
    for pool in &*POOLS {
        assert_refused("use rayon's iterators", || {
            pool.install(|| d_scoped(3.0, 1.0))
        });
        assert_eq!(pool.install(|| scoped_along(3.0, 1.0)), (9.0, 6.0));
    }
}

#[autodiff]
fn add_to(total: &Mutex<f64>, term: f64) {
    *total.lock().unwrap() += term;
}

#[autodiff(Reverse, wrt(x))]
fn behind_a_hidden_lock(x: f64) -> f64 {
    let total = Mutex::new(0.0);
    (0..9).into_par_iter().for_each(|_| add_to(&total, x * x));
    total.into_inner().unwrap()
}

#[test]
fn numbers_that_pass_between_iterations_are_refused_on_any_pool() {
    for pool in &*POOLS {
        let run = || pool.install(|| d_behind_a_hidden_lock(3.0, 1.0));
        assert_refused("pass results out", run);
    }
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn picked(x: &[f64], indices: &[usize]) -> f64 {
    indices.par_iter().map(|&i| x[i] * x[i]).sum()
}

#[test]
fn a_panic_in_a_piece_leaves_every_thread_usable() {
    for pool in &*POOLS {
        let run = |indices: &[usize]| {
            let mut gradient = [0.0; 2];
            pool.install(|| d_picked(&[2.0, 3.0], &mut gradient, indices, 1.0));
            gradient
        };
        assert_refused("out of bounds", || run(&[0, 1, 2, 1]));
        assert_eq!(run(&[0, 1, 1]), [4.0, 12.0]);
    }
}

#[autodiff]
mod nested {
    use super::*;

    #[autodiff(Reverse, wrt(scale))]
    pub fn cancelling(scale: f64, data: &[f64]) -> f64 {
        data.par_iter().map(|y| scale * y).sum()
    }
}

/// The sum is all rounding, which a debug build must not hold against the function's own.
#[test]
fn a_sum_that_cancels_is_not_refused() {
    let mut data = numbers(5000, 0.37);
    data.extend(data.clone().iter().rev().map(|y| -y));
    let (value, slope) = on_any_pool(|| nested::d_cancelling(3.0, &data, 1.0));
    assert!(value.abs() < 1e-10 && slope.abs() < 1e-10);
}
