//! A compiled derivative's buffers survive panics, re-entry and threads.
use autodiff_runtime::prelude::*;
use std::panic::catch_unwind;
use std::thread;

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn product(x: &[f64], order: &[usize]) -> f64 {
    let mut running = x.to_vec();
    for (step, &at) in order.iter().enumerate().skip(1) {
        running[step] = running[step - 1] * x[at];
    }
    running.last().copied().unwrap_or(1.0)
}

fn gradient(x: f64, order: &[usize]) -> [f64; 3] {
    let mut dx = [0.0; 3];
    d_product(&[x, 3.0, 5.0], &mut dx, order, 1.0);
    dx
}

#[test]
fn a_panic_leaves_the_next_call_right() {
    assert!(catch_unwind(|| gradient(2.0, &[0, 1, 7])).is_err());
    assert_eq!(gradient(2.0, &[0, 1, 2]), [15.0, 10.0, 6.0]);
}

#[test]
fn empty_slices() {
    assert_eq!(d_product(&[], &mut [], &[], 1.0), 1.0);
}

#[test]
fn threads_share_nothing() {
    thread::scope(|scope| {
        for x in (1..=8).map(f64::from) {
            let want = [15.0, 5.0 * x, 3.0 * x];
            scope.spawn(move || (0..1000).for_each(|_| assert_eq!(gradient(x, &[0, 1, 2]), want)));
        }
    });
}

fn six() -> f64 {
    gradient(2.0, &[0, 1, 2])[2]
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn reentrant(x: f64, steps: usize) -> f64 {
    let mut power = 1.0;
    for _ in 0..steps {
        power *= x * six();
    }
    power
}

#[test]
fn unmarked_code_may_take_a_derivative_while_a_tape_is_open() {
    assert_eq!(d_reentrant(0.5, 3, 1.0), (27.0, 162.0));
}

#[test]
fn a_tape_too_large_for_memory_is_refused_at_once() {
    let refusal = catch_unwind(|| d_reentrant(0.5, usize::MAX / 64, 1.0)).unwrap_err();
    assert!(
        refusal
            .downcast::<String>()
            .unwrap()
            .contains("use `checkpoint`")
    );
    assert_eq!(d_reentrant(0.5, 1, 1.0), (3.0, 6.0));
}
