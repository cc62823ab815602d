//! A Newton loop that runs to convergence, with the residual passed in, gives the implicit derivative in both modes.
use autodiff_runtime::prelude::*;
use ui_tests::{all_close, close};

#[autodiff]
fn root(residual: impl Fn(f64) -> (f64, f64), mut x: f64) -> f64 {
    loop {
        let (value, slope) = residual(x);
        let change = value / slope;
        x -= change;
        if change.abs() < 1e-13 {
            break x;
        }
    }
}

#[autodiff_forward(deflection_fwd, Dual, Dual, Dual)]
#[autodiff_reverse(deflection_rev, Active, Active, Active)]
fn deflection(k: f64, force: f64) -> f64 {
    root(|u| (u * u * u + k * u - force, 3.0 * u * u + k), 1.0)
}

#[test]
fn hardening_spring() {
    let (u, dk, df) = deflection_rev(3.0, 14.0, 1.0);
    all_close(&[u, dk, df], &[2.0, -2.0 / 15.0, 1.0 / 15.0]);
    close(deflection_fwd(3.0, 1.0, 14.0, 0.0).1, -2.0 / 15.0);
}

#[test]
fn first_guess_is_already_the_root() {
    close(deflection_rev(3.0, 4.0, 1.0).2, 1.0 / 6.0);
}
