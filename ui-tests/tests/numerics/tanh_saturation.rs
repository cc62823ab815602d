//! The derivatives of `tanh` neither cancel to zero early nor overflow to NaN late.
use autodiff_runtime::prelude::*;
use ui_tests::close;

#[autodiff_forward(friction_fwd, Dual, Dual)]
#[autodiff_reverse(friction_rev, Active, Active)]
fn friction(slip: f64) -> f64 {
    slip.tanh()
}

#[autodiff_forward(stiffness_fwd, Dual, Dual)]
fn stiffness(slip: f64) -> f64 {
    friction_rev(slip, 1.0).1
}

#[test]
fn tail_keeps_its_digits() {
    for slip in [0.0_f64, 0.5, 12.0, -25.0] {
        let want = slip.cosh().powi(-2);
        close(friction_rev(slip, 1.0).1, want);
        close(friction_fwd(slip, 1.0).1, want);
    }
}

#[test]
fn far_tail_is_zero_to_second_order() {
    for slip in [500.0, -900.0] {
        let (first, second) = stiffness_fwd(slip, 1.0);
        close(first, 0.0);
        close(second, 0.0);
    }
}
