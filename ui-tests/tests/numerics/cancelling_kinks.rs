//! Where the kinks of `max` and `abs` cancel in a smooth function, their conventions must cancel too.
use autodiff_runtime::prelude::*;
use ui_tests::{all_close, close};

#[autodiff_forward(soft_ramp_fwd, Dual, Dual)]
#[autodiff_reverse(soft_ramp_rev, Active, Active)]
fn soft_ramp(z: f64) -> f64 {
    z.max(0.0) + (-z.abs()).exp().ln_1p()
}

#[autodiff_reverse(log_total_rev, Duplicated, Active)]
fn log_total(w: &[f64]) -> f64 {
    let top = w.iter().fold(f64::NEG_INFINITY, |m, &v| m.max(v));
    top + w.iter().map(|v| (v - top).exp()).sum::<f64>().ln()
}

#[test]
fn soft_ramp_at_zero() {
    close(soft_ramp_rev(0.0, 1.0).1, 0.5);
    close(soft_ramp_fwd(0.0, 1.0).1, 0.5);
}

#[test]
fn tied_weights_and_an_impossible_one() {
    let mut dw = [0.0; 3];
    log_total_rev(&[2.0, f64::NEG_INFINITY, 2.0], &mut dw, 1.0);
    all_close(&dw, &[0.5, 0.0, 0.5]);
}
