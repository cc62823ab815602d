//! A quotient's partials are right whenever they are representable, even if the divisor's square is not.
use autodiff_runtime::prelude::*;
use ui_tests::{all_close, close};

#[autodiff_forward(odds_fwd, Dual, Dual, Dual)]
#[autodiff_reverse(odds_rev, Active, Active, Active)]
fn odds(a: f64, b: f64) -> f64 {
    a / b
}

#[autodiff_reverse(odds32_rev, Active, Active, Active)]
fn odds32(a: f32, b: f32) -> f32 {
    a / b
}

#[test]
fn tiny_and_huge_operands() {
    for scale in [1e-200, 1.0, 1e200] {
        let (_, da, db) = odds_rev(6.0 * scale, 2.0 * scale, 1.0);
        all_close(&[da, db], &[0.5 / scale, -1.5 / scale]);
        close(odds_fwd(6.0 * scale, 0.0, 2.0 * scale, 1.0).1, -1.5 / scale);
    }
}

#[test]
fn single_precision() {
    let (_, _, db) = odds32_rev(6e-25, 2e-25, 1.0);
    assert!((db / -1.5e25 - 1.0).abs() < 1e-5, "{db}");
}
