//! A state that relaxes forgets its start, and the tiny slope that is left is still accurate.
use autodiff_runtime::prelude::*;

#[autodiff(Reverse, wrt(start))]
fn relaxed(start: f64, steps: usize) -> f64 {
    let mut state = start;
    for _ in 0..steps {
        state += 0.75 * (3.0 - state);
    }
    state
}

#[test]
fn the_slope_is_a_power_of_the_decay() {
    assert_eq!(d_relaxed(1.0, 40, 1.0).1, 0.25_f64.powi(40));
}
