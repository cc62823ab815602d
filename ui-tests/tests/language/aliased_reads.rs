//! Two names for the same storage both contribute, whether overlapping slices or equal indices.
use autodiff_runtime::prelude::*;
use ui_tests::all_close;

#[autodiff]
fn inner(a: &[f64], b: &[f64]) -> f64 {
    let mut sum = 0.0;
    for i in 0..a.len() {
        sum += a[i] * b[i];
    }
    sum
}

#[autodiff_reverse(lagged_rev, Duplicated, Const, Active)]
fn lagged(x: &[f64], lag: usize) -> f64 {
    inner(&x[..x.len() - lag], &x[lag..])
}

#[autodiff_reverse(scaled_rev, Duplicated, Const, Const, Active)]
fn scaled(x: &[f64; 2], to: usize, from: usize) -> f64 {
    let mut y = *x;
    y[to] *= y[from];
    y[to] = y[from] - 3.0 * y[to];
    y[to]
}

#[test]
fn identical_and_overlapping_slices() {
    for (lag, want) in [(0, [2.0, 4.0, 10.0]), (1, [2.0, 6.0, 2.0])] {
        let mut d = [0.0; 3];
        lagged_rev(&[1.0, 2.0, 5.0], &mut d, lag, 1.0);
        all_close(&d, &want);
    }
}

#[test]
fn target_is_also_the_source() {
    for (from, want) in [(0, [-12.0, 0.0]), (1, [-15.0, -8.0])] {
        let mut d = [0.0; 2];
        scaled_rev(&[3.0, 5.0], &mut d, 0, from, 1.0);
        all_close(&d, &want);
    }
}

#[autodiff]
fn bumped(scale: f64, #[autodiff(passive)] counts: &mut [f64]) -> f64 {
    counts[0] += 1.0;
    scale * counts[0]
}

struct Doubler;

impl Doubler {
    fn double_first(&self, counts: &mut [f64]) -> f64 {
        counts[0] *= 2.0;
        counts[0]
    }
}

#[autodiff(Reverse, wrt(scale), engine = lifted)]
fn read_after_lending(scale: f64) -> f64 {
    let mut counts = [1.0, 2.0];
    bumped(scale, &mut counts) * counts[0] + Doubler.double_first(&mut counts) * counts[0]
}

#[test]
fn a_variable_is_free_again_within_the_expression_that_lent_it() {
    assert_eq!(d_read_after_lending(3.0, 1.0), (28.0, 4.0));
}
