//! Where kinks cancel in a smooth function, the sides that they take must cancel too.
use autodiff_runtime::prelude::*;
use ui_tests::all_close;

/// Each function has this slope and curvature at both zeros, where fits start.
macro_rules! smooth {
    ($($name:ident: |$z:ident| $body:expr => $slope:expr, $curvature:expr;)*) => {$(
        #[autodiff]
        mod $name {
            use super::*;

            #[autodiff(Reverse, DuplicatedNoNeed, wrt($z), name = reverse)]
            #[autodiff(Forward, DuplicatedNoNeed, wrt($z), name = forward)]
            fn f($z: f64) -> f64 { $body }

            #[autodiff(Reverse, DuplicatedNoNeed, wrt(z), name = reverse_twice)]
            #[autodiff(Forward, DuplicatedNoNeed, wrt(z), name = forward_over_reverse)]
            fn slope(z: f64) -> f64 { reverse(z, 1.0) }

            #[test]
            fn at_both_zeros() {
                for z in [0.0, -0.0] {
                    assert_eq!([slope(z), forward(z, 1.0)], [$slope; 2], "at {z:?}");
                    let recorded = record!(|z: f64| f(z), z).hvp(&1.0).unwrap();
                    let hessian = hessian!(|z: f64| f(z), z).2[(0, 0)];
                    let curvatures = [reverse_twice(z, 1.0), forward_over_reverse(z, 1.0), hessian, recorded];
                    assert_eq!(curvatures, [$curvature; 4], "at {z:?}");
                }
            }
        }
    )*};
}

#[autodiff]
fn log_add_exp(a: f64, b: f64) -> f64 {
    a.max(b) + (-(a - b).abs()).exp().ln_1p()
}

#[autodiff]
fn log_add_exp_by_gap(a: f64, b: f64) -> f64 {
    let gap = b - a;
    f64::max(a, b) + (-gap.abs()).exp().ln_1p()
}

#[autodiff]
fn log_add_exp_in_order(a: f64, b: f64) -> f64 {
    let (high, low) = (a.max(b), a.min(b));
    high + (low - high).exp().ln_1p()
}

#[autodiff]
fn softplus_above(floor: f64, z: f64) -> f64 {
    floor.max(z) + (-(z - floor).abs()).exp().ln_1p()
}

#[autodiff]
fn odd_by_branch(z: f64) -> f64 {
    let sign = if z < 0.0 { -1.0 } else { 1.0 };
    let z = z.abs();
    sign * z.tanh()
}

smooth! {
    sign_by_branch: |z| odd_by_branch(z) => 1.0, 0.0;
    sigmoid_by_halves: |z| { let e = (-z.abs()).exp(); if z >= 0.0 { 1.0 / (1.0 + e) } else { e / (1.0 + e) } } => 0.25, 0.0;
    zero_among_the_negatives: |z| if 0.0 < z { z.abs().sinh() } else { -f64::abs(z).sinh() } => 1.0, 0.0;
    softplus: |z| z.max(0.0) + (-z.abs()).exp().ln_1p() => 0.5, 0.25;
    softplus_with_zero_first: |z| f64::max(0.0, z) + (-z.abs()).exp().ln_1p() => 0.5, 0.25;
    softplus_of_the_negative: |z| (-z).max(0.0) + (-z.abs()).exp().ln_1p() => -0.5, 0.25;
    softplus_above_one: |z| softplus_above(1.0, 1.0 + z) => 0.5, 0.25;
    log_sigmoid: |z| z.min(0.0) - (-z.abs()).exp().ln_1p() => 0.5, -0.25;
    log_sigmoid_with_zero_first: |z| 0.0_f64.min(z) - (-z.abs()).exp().ln_1p() => 0.5, -0.25;
    both_halves: |z| z.max(0.0) + z.min(0.0) => 1.0, 0.0;
    both_halves_of_two: |z| (1.0 + z).max(1.0 + 2.0 * z) + (1.0 + z).min(1.0 + 2.0 * z) => 3.0, 0.0;
    sign_times_magnitude: |z| z.signum() * z.abs().sinh() => 1.0, 0.0;
    magnitude_with_a_sign: |z| z.abs().tanh().copysign(z) => 1.0, 0.0;
    elu: |z| z.max(0.0) + z.min(0.0).sinh() => 1.0, 0.0;
    constant_first: |z| log_add_exp(0.0, z) => 0.5, 0.25;
    constant_second: |z| log_add_exp(z, 0.0) => 0.5, 0.25;
    both_vary: |z| log_add_exp(-z, 3.0 * z) => 1.0, 4.0;
    gap_from_a_constant: |z| log_add_exp_by_gap(z, 0.0) + log_add_exp_by_gap(0.0, z) => 1.0, 0.5;
    gap_between_two: |z| log_add_exp_by_gap(-z, 3.0 * z) => 1.0, 4.0;
    sorted_first: |z| log_add_exp_in_order(0.0, z) + log_add_exp_in_order(-z, 3.0 * z) => 1.5, 4.25;
}

#[autodiff(Forward, wrt(values))]
fn flip_negatives(values: &mut [f64]) {
    for z in values.iter_mut() {
        if *z < 0.0 {
            *z = z.abs();
        }
    }
}

#[test]
fn a_sign_may_be_tested_through_a_reference() {
    let mut slopes = [1.0; 2];
    d_flip_negatives(&mut [-2.0, 3.0], &mut slopes);
    assert_eq!(slopes, [-1.0, 1.0]);
}

#[autodiff_reverse(log_total_rev, Duplicated, Active)]
fn log_total(w: &[f64]) -> f64 {
    let top = w.iter().fold(f64::NEG_INFINITY, |m, &v| m.max(v));
    top + w.iter().map(|v| (v - top).exp()).sum::<f64>().ln()
}

#[test]
fn tied_weights_and_an_impossible_one() {
    let mut dw = [0.0; 3];
    log_total_rev(&[2.0, f64::NEG_INFINITY, 2.0], &mut dw, 1.0);
    all_close(&dw, &[0.5, 0.0, 0.5]);
}

#[autodiff(Reverse, wrt(weights))]
fn logistic_loss(weights: &[f32], labels: &[f32]) -> f32 {
    let terms = weights.iter().zip(labels).map(|(w, label)| {
        let margin = w * label;
        0.0_f32.max(-margin) + (-margin.abs()).exp().ln_1p()
    });
    terms.sum()
}

#[test]
fn in_a_loop_over_labels_of_both_signs() {
    let labels = [1.0, -1.0].repeat(20);
    let mut gradient = [0.0; 40];
    d_logistic_loss(&[0.0; 40], &mut gradient, &labels, 1.0);
    assert_eq!(gradient[..], [-0.5, 0.5].repeat(20));
}
