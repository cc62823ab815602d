//! A forward derivative of a derivative stays compiled around calls to rules and twins.
use autodiff_runtime::prelude::*;
use std::collections::LinkedList;
use ui_tests::{all_close, close};

#[autodiff]
fn by_table(x: f64, count: u32) -> f64 {
    let table: LinkedList<f64> = (1..=count).map(|n| x.powi(n as i32)).collect();
    table.iter().sum()
}

#[autodiff(Reverse, wrt(x))]
#[autodiff(Forward, wrt(x), name = series_along)]
fn series(x: f64) -> f64 {
    x * by_table(x, 2)
}

#[autodiff(Forward, wrt(x), engine = compiled)]
fn slopes(x: f64) -> [f64; 2] {
    [d_series(x, x).1, series_along(x, x * x).1]
}

#[autodiff(Forward, wrt(x))]
fn curvature(x: f64) -> f64 {
    d_slopes(x, 1.0).1[0]
}

#[autodiff(Reverse, wrt(x))]
fn slope(x: f64) -> f64 {
    d_series(x, 1.0).1
}

/// `series` is x² + x³, so the slopes are 2x² + 3x³ and 2x³ + 3x⁴.
#[test]
fn seeds_and_directions_have_tangents_too() {
    assert_eq!(d_slopes(2.0, 1.0), ([32.0, 64.0], [44.0, 120.0]));
}

#[test]
fn other_nestings_drop_nothing() {
    close(d_curvature(2.0, 1.0).1, 40.0);
    close(d_slope(2.0, 1.0).1, 14.0);
}

#[autodiff]
extern "autodiff" {
    #[autodiff]
    fn cube_all(x: &mut [f64], gain: f64) {
        x.iter_mut().for_each(|v| *v = gain * v.powi(3));
    }

    #[autodiff]
    #[autodiff(Reverse, Duplicated, Active)]
    fn cube_all_back(x: &mut [f64], dx: &mut [f64], gain: f64) -> f64 {
        let mut by_gain = 0.0;
        for (d, v) in dx.iter_mut().zip(x.iter()) {
            by_gain += *d * v.powi(3);
            *d *= 3.0 * gain * v * v;
        }
        by_gain
    }
}

#[autodiff(Reverse, wrt(x))]
fn cascade(x: &[f64]) -> f64 {
    let (mut state, mut total) = (x.to_vec(), 0.0);
    for step in 0..3 {
        cube_all(&mut state[step..], if step == 1 { x[0] } else { 1.5 });
        total += by_table(state[2].sin(), 2) * state[step] + by_table(0.5, 2);
    }
    total
}

#[autodiff(Forward, Duplicated, Duplicated, name = products, engine = compiled, width = 2)]
#[autodiff(Forward, Duplicated, Duplicated, name = lifted_product, engine = lifted)]
fn cascade_gradient(x: &[f64]) -> Vec<f64> {
    let mut gradient = vec![0.0; x.len()];
    d_cascade(x, &mut gradient, 1.0);
    gradient
}

#[test]
fn a_marked_rule_in_a_loop() {
    let (x, first, second) = ([0.9, 0.8, 0.85], [1.0, 0.0, -2.0], [0.0, 1.0, 0.0]);
    let [gradient, along_first, along_second] = products(&x, &first, &second);
    all_close(&gradient, &cascade_gradient(&x));
    all_close(&along_first, &lifted_product(&x, &first).1);
    all_close(&along_second, &lifted_product(&x, &second).1);
    check_derivative!(products(&x, &first, &second)).unwrap();
}

#[autodiff]
extern "autodiff" {
    fn opaque(x: f64) -> f64 {
        x * x * x
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active)]
    fn opaque_back(x: f64, seed: f64) -> f64 {
        3.0 * x * x * seed
    }
}

#[autodiff(Reverse, wrt(x))]
fn scaled(x: f64, scale: f64) -> f64 {
    scale * opaque(x)
}

#[autodiff(Forward, wrt(x), name = by_point, engine = compiled)]
#[autodiff(Forward, wrt(scale), name = by_scale, engine = compiled)]
fn scaled_slope(x: f64, scale: f64) -> f64 {
    d_scaled(x, scale, 1.0).1
}

#[test]
fn an_opaque_rule_is_linear_in_its_seed() {
    assert_eq!(by_scale(2.0, 5.0, 1.0), (60.0, 12.0));
}

#[test]
#[should_panic(expected = "`opaque`")]
fn an_opaque_rule_has_no_curvature() {
    by_point(2.0, 1.0, 5.0);
}
