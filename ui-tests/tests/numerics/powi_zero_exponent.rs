//! A polynomial written with `powi` keeps its derivatives at zero, constant term included.
use autodiff_runtime::prelude::*;
use ui_tests::{all_close, close};

#[autodiff_forward(poly_fwd, Const, Dual, Dual)]
#[autodiff_reverse(poly_rev, Duplicated, Active, Active)]
fn poly(c: &[f64], t: f64) -> f64 {
    let mut sum = 0.0;
    for k in 0..c.len() {
        sum += c[k] * t.powi(k as i32);
    }
    sum
}

#[autodiff_forward(acceleration, Const, Dual, Dual)]
fn velocity(c: &[f64], t: f64) -> f64 {
    poly_fwd(c, t, 1.0).1
}

const C: [f64; 4] = [4.0, -3.0, 2.5, 7.0];

#[test]
fn first_derivatives_at_zero() {
    let mut dc = [0.0; 4];
    close(poly_rev(&C, &mut dc, 0.0, 1.0).1, -3.0);
    all_close(&dc, &[1.0, 0.0, 0.0, 0.0]);
    close(poly_fwd(&C, 0.0, 1.0).1, -3.0);
}

#[test]
fn second_derivative_at_zero() {
    close(acceleration(&C, 0.0, 1.0).1, 5.0);
}
