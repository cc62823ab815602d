//! A smooth function of a vector's length keeps its gradient when the vector is zero.
use autodiff_runtime::prelude::*;
use ui_tests::{all_close, close};

#[autodiff]
fn length(v: &[f64; 3]) -> f64 {
    (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]).sqrt()
}

#[autodiff_forward(energy_fwd, Dual, Dual)]
#[autodiff_reverse(energy_rev, Duplicated, Active)]
fn energy(u: &[f64; 3]) -> f64 {
    let stretch = length(u);
    20.0 * stretch * stretch - 9.0 * u[2]
}

#[test]
fn at_rest() {
    let mut du = [0.0; 3];
    energy_rev(&[0.0; 3], &mut du, 1.0);
    all_close(&du, &[0.0, 0.0, -9.0]);
    close(energy_fwd(&[0.0; 3], &[1.0, 1.0, 1.0]).1, -9.0);
}

#[test]
fn displaced() {
    let mut du = [0.0; 3];
    energy_rev(&[1.0, 2.0, 2.0], &mut du, 1.0);
    all_close(&du, &[40.0, 80.0, 71.0]);
}
