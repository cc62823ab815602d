//! A NaN that never reaches the seeded output does not reach the gradient.
use autodiff_runtime::prelude::*;
use ui_tests::close;

#[autodiff_reverse(report_rev, Active, Duplicated)]
fn report(ratio: f64, out: &mut [f64; 2]) {
    let _for_the_log = (-ratio).ln();
    out[0] = ratio * ratio * ratio;
    out[1] = ratio.asin();
}

#[test]
fn unseeded_output_is_nan() {
    let mut out = [0.0; 2];
    close(report_rev(2.0, &mut out, &mut [1.0, 0.0]), 12.0);
    assert!(out[1].is_nan());
}
