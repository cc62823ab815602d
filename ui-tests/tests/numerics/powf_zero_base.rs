//! At a zero base, `powf` has the one-sided slopes of the power law, never NaN.
use autodiff_runtime::prelude::*;
use ui_tests::close;

#[autodiff_forward(uptake_fwd, Dual, Dual, Dual)]
#[autodiff_reverse(uptake_rev, Active, Active, Active)]
fn uptake(dose: f64, order: f64) -> f64 {
    let p = dose.powf(order);
    3.0 * p / (2.0 + p)
}

#[autodiff_forward(curvature, Dual, Const, Dual)]
fn slope(dose: f64, order: f64) -> f64 {
    uptake_rev(dose, order, 1.0).1
}

#[test]
fn slope_in_the_base() {
    for (order, want) in [(0.0, 0.0), (1.0, 1.5), (2.0, 0.0), (2.5, 0.0)] {
        close(uptake_rev(0.0, order, 1.0).1, want);
        close(uptake_fwd(0.0, 1.0, order, 0.0).1, want);
    }
}

#[test]
fn slope_in_a_positive_exponent_is_zero() {
    close(uptake_rev(0.0, 2.5, 1.0).2, 0.0);
    close(uptake_fwd(0.0, 0.0, 2.5, 1.0).1, 0.0);
}

#[test]
fn second_derivative_in_the_base() {
    for (order, want) in [(1.0, -1.5), (2.0, 3.0), (3.0, 0.0)] {
        close(curvature(0.0, 1.0, order).1, want);
    }
}
