//! Derivatives inside derivatives, in ways that the compiled engine must leave to the lifted one.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use autodiff_runtime::prelude::*;
use std::collections::LinkedList;

#[autodiff]
fn by_table(x: f64) -> f64 {
    let table: LinkedList<f64> = (1..=2).map(|n| x.powi(n)).collect();
    table.iter().sum()
}

#[autodiff(Reverse, wrt(x), width = 2)]
#[autodiff(Forward, wrt(x), width = 2, name = series_along)]
fn series(x: f64) -> f64 {
    x * by_table(x)
}

#[autodiff(Forward, wrt(x))]
fn two_seeds(x: f64) -> f64 {
    let (_, [first, second]) = d_series(x, [1.0, 2.0]);
    first + second
}

#[autodiff(Forward, wrt(x))]
#[autodiff(Reverse, wrt(gain), name = by_gain)]
fn two_directions(x: f64, gain: f64) -> f64 {
    let [_, first, second] = series_along(x, 1.0, 2.0);
    gain * (first + second)
}

/// `series` is x² + x³, so each sum is 6x + 9x².
#[test]
fn a_wide_derivative_that_calls_a_twin() {
    assert_eq!(d_two_seeds(2.0, 1.0), (48.0, 42.0));
    assert_eq!(d_two_directions(2.0, 1.0, 1.0), (48.0, 42.0));
    assert_eq!(by_gain(2.0, 1.0, 1.0), (48.0, 48.0));
}

#[autodiff]
fn staged(x: f64, stage: u32) -> f64 {
    match stage {
        0 => x * x * x,
        1 => d_doubled(x, 1.0).1,
        _ => staged(x, stage - 1),
    }
}

#[autodiff(Forward, wrt(x))]
fn doubled(x: f64) -> f64 {
    2.0 * staged(x, 0)
}

#[autodiff(Reverse, wrt(x))]
#[autodiff(Forward, wrt(x), name = last_stage_along)]
fn last_stage(x: f64, stage: u32) -> f64 {
    staged(x, stage)
}

/// From stage 1 on it is 6x².
#[test]
fn a_recursion_that_passes_through_a_derivative() {
    assert_eq!(d_last_stage(2.0, 2, 1.0), (24.0, 24.0));
    assert_eq!(last_stage_along(2.0, 1.0, 2), (24.0, 24.0));
}
