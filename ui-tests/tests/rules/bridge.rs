//! Lifted code that calls a compiled kernel gets the derivatives that the lifted engine alone gives.

use autodiff_runtime::prelude::*;
use std::cell::Cell;
use std::collections::BTreeMap;

thread_local!(static RUNS: Cell<u32> = const { Cell::new(0) });

fn count() {
    RUNS.set(RUNS.get() + 1);
}

#[autodiff]
fn convolve(signal: &[f64], taps: &[f64], gain: f64) -> Vec<f64> {
    let window = |window: &[f64]| window.iter().zip(taps).map(|(s, t)| s * t).sum::<f64>();
    signal
        .windows(taps.len())
        .map(|part| (gain * window(part)).tanh())
        .collect()
}

#[autodiff]
fn relax(cells: &mut [f64], sweeps: usize) {
    for _ in 0..sweeps {
        for i in 1..cells.len() {
            cells[i] += 0.1 * cells[i - 1] * cells[i];
        }
    }
}

#[autodiff]
fn noisy(x: &[f64]) -> f64 {
    count();
    let mut sum = 0.0;
    for a in x {
        for b in x {
            sum += a * b;
        }
    }
    sum
}

/// The map keeps this function itself on the lifted engine.
#[autodiff(Reverse, wrt(x, gain), name = bridged, width = 2)]
#[autodiff(Reverse, wrt(x, gain), name = unbridged, width = 2, engine = lifted)]
#[autodiff(Forward, wrt(gain), name = forward)]
fn model(x: &[f64], gain: f64) -> f64 {
    let mut layers = BTreeMap::new();
    layers.insert("first", convolve(x, &x[..5], gain));
    let mut cells = convolve(&layers["first"], &[0.5, -0.25], 1.0);
    relax(&mut cells, 3);
    cells.iter().sum::<f64>() * noisy(&cells)
}

fn point() -> Vec<f64> {
    (0..60).map(|i| f64::from(i).sin()).collect()
}

#[test]
fn both_ways_agree_and_side_effects_happen_once() {
    let gradients = [bridged, unbridged].map(|derivative| {
        let (mut first, mut second) = (vec![0.0; 60], vec![0.0; 60]);
        let (value, by_gain) = derivative(&point(), &mut first, &mut second, 0.7, [1.0, -2.0]);
        assert_eq!(RUNS.take(), 1);
        assert_eq!(value, model(&point(), 0.7));
        RUNS.take();
        [first, second, by_gain.to_vec()].concat()
    });
    let near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-12 * b.abs().max(1.0);
    assert!(
        gradients[0].iter().zip(&gradients[1]).all(near),
        "{gradients:?}"
    );
    assert!(near((&forward(&point(), 0.7, 1.0).1, &gradients[0][120])));
    check_derivative!(bridged(
        &point(),
        &mut [0.0; 60],
        &mut [0.0; 60],
        0.7,
        [0.0; 2]
    ))
    .unwrap();
}

/// These compile only if the bridges were built.
#[test]
fn the_kernels_have_compiled_pullbacks() {
    let (mut by_signal, mut by_taps) = ([0.0; 2], [0.0]);
    __convolve_pullback(
        &[0.0, 0.0],
        &mut by_signal,
        &[3.0],
        &mut by_taps,
        1.0,
        vec![1.0, 2.0],
    );
    assert_eq!(by_signal, [3.0, 6.0]);
    let mut seeds = [0.0, 1.0];
    __relax_pullback(&mut [10.0, 5.0], &mut seeds, 1);
    assert_eq!(seeds, [0.5, 2.0]);
}
