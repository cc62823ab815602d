//! At a tie the partials of `max`, `min` and `clamp` are weights that sum to one, the same in both modes.
use autodiff_runtime::prelude::*;
use ui_tests::close;

#[autodiff_forward(peak_fwd, Dual, Dual)]
#[autodiff_reverse(peak_rev, Duplicated, Active)]
fn peak(x: &[f64; 3]) -> f64 {
    x[0].max(x[1]).max(x[2])
}

#[autodiff_forward(trough_fwd, Dual, Dual)]
#[autodiff_reverse(trough_rev, Duplicated, Active)]
fn trough(x: &[f64; 3]) -> f64 {
    x.iter().fold(f64::INFINITY, |low, &v| low.min(v))
}

#[autodiff_forward(limited_fwd, Dual, Dual)]
#[autodiff_reverse(limited_rev, Duplicated, Active)]
fn limited(x: &[f64; 3]) -> f64 {
    x[0].clamp(x[1], x[2])
}

type Forward = fn(&[f64; 3], &[f64; 3]) -> (f64, f64);
type Reverse = fn(&[f64; 3], &mut [f64; 3], f64) -> f64;

fn check(forward: Forward, reverse: Reverse, x: [f64; 3]) {
    let mut dx = [0.0; 3];
    let value = reverse(&x, &mut dx, 1.0);
    close(dx.iter().sum(), 1.0);
    for i in 0..3 {
        assert!(dx[i] >= 0.0 && (x[i] == value || dx[i] == 0.0), "{dx:?}");
        let mut direction = [0.0; 3];
        direction[i] = 1.0;
        close(forward(&x, &direction).1, dx[i]);
    }
}

#[test]
fn two_way_ties() {
    check(peak_fwd, peak_rev, [5.0, 1.0, 5.0]);
    check(trough_fwd, trough_rev, [4.0, -2.0, -2.0]);
}

#[test]
fn three_way_ties() {
    check(peak_fwd, peak_rev, [5.0; 3]);
    check(trough_fwd, trough_rev, [5.0; 3]);
}

#[test]
fn on_either_bound() {
    check(limited_fwd, limited_rev, [1.0, 1.0, 3.0]);
    check(limited_fwd, limited_rev, [3.0, 1.0, 3.0]);
}
