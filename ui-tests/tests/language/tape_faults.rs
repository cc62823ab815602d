//! The tape survives panics, re-entry and threads, and refuses values that are not its own.
use autodiff_runtime::prelude::*;
use std::panic::catch_unwind;
use std::thread;

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn cubes(x: &[f64]) -> f64 {
    x.iter()
        .inspect(|v| assert!(**v >= 0.0))
        .map(|v| v * v * v)
        .sum()
}

fn gradient(x: f64) -> f64 {
    let mut dx = [0.0];
    d_cubes(&[x], &mut dx, 1.0);
    dx[0]
}

#[test]
fn a_panic_writes_nothing_and_leaves_the_tape_usable() {
    let mut dx = [7.0; 2];
    assert!(
        catch_unwind(std::panic::AssertUnwindSafe(|| d_cubes(
            &[1.0, -1.0],
            &mut dx,
            1.0
        )))
        .is_err()
    );
    assert_eq!((dx, gradient(2.0)), ([7.0; 2], 12.0));
}

fn gradient_or_zero(x: f64) -> f64 {
    catch_unwind(|| gradient(x)).unwrap_or(0.0)
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn reentrant(x: f64) -> f64 {
    let square = x * x;
    square * (gradient_or_zero(2.0) + gradient_or_zero(-1.0)) * x
}

#[test]
fn unmarked_code_may_take_a_derivative_of_its_own() {
    assert_eq!(d_reentrant(2.0, 1.0), (96.0, 144.0));
}

#[test]
fn threads_share_nothing() {
    thread::scope(|scope| {
        for x in (1..=8).map(f64::from) {
            scope.spawn(move || (0..1000).for_each(|_| assert_eq!(gradient(x), 3.0 * x * x)));
        }
    });
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
#[autodiff(Forward, wrt(x), name = elsewhere_along, engine = lifted)]
fn elsewhere(x: f64) -> f64 {
    let square = thread::scope(|scope| scope.spawn(move || x * x).join());
    square.unwrap_or_else(|cause| std::panic::resume_unwind(cause)) + x
}

#[test]
#[should_panic(expected = "on another thread")]
fn reverse_mode_refuses_a_value_on_another_thread() {
    d_elsewhere(3.0, 1.0);
}

#[test]
fn forward_mode_follows_it() {
    assert_eq!(elsewhere_along(3.0, 1.0), (12.0, 7.0));
}

#[test]
fn nothing_to_differentiate_and_memory_released() {
    assert_eq!(d_cubes(&[], &mut [], 1.0), 0.0);
    autodiff_runtime::release_memory();
    assert_eq!(gradient(2.0), 12.0);
}
