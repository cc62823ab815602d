//! The gradient of `hypot` is the unit direction at every magnitude and on the diagonal, and a subgradient at the origin.
use autodiff_runtime::prelude::*;
use ui_tests::{all_close, close};

#[autodiff_forward(reach_fwd, Dual, Dual, Dual)]
#[autodiff_reverse(reach_rev, Active, Active, Active)]
fn reach(x: f64, y: f64) -> f64 {
    x.hypot(y)
}

#[test]
fn tiny_and_huge_points() {
    for scale in [1e-250, 1.0, 1e250] {
        let (_, dx, dy) = reach_rev(5.0 * scale, -12.0 * scale, 1.0);
        all_close(&[dx, dy], &[5.0 / 13.0, -12.0 / 13.0]);
    }
}

#[test]
fn large_tangent_at_a_large_point() {
    close(reach_fwd(5e200, 1e200, -12e200, 0.0).1, 5e200 / 13.0);
}

#[test]
fn equal_legs() {
    let (_, dx, dy) = reach_rev(7.0, 7.0, 1.0);
    all_close(&[dx, dy], &[0.5_f64.sqrt(); 2]);
}

#[test]
fn origin() {
    let (_, dx, dy) = reach_rev(0.0, 0.0, 1.0);
    assert!(dx.hypot(dy) <= 1.0 + 1e-12, "{dx} {dy}");
}
