//! Iterator adaptors and capturing closures differentiate like the loops they stand for, in every batch lane.
use autodiff_runtime::prelude::*;
use ui_tests::all_close;

#[autodiff_forward(springs_fwd, 2, Dual, Const, Dual)]
#[autodiff_reverse(springs_rev, 2, Duplicated, Const, Duplicated)]
fn springs(x: &[f64], k: &[f64], out: &mut [f64; 2]) {
    out[0] = x
        .windows(2)
        .zip(k)
        .map(|(w, k)| k * (w[1] - w[0]).powi(2))
        .sum();
    let anchor = x[0];
    out[1] = x
        .iter()
        .enumerate()
        .skip(1)
        .rev()
        .fold(0.0, |m, (i, v)| m + i as f64 * v * anchor);
}

const X: [f64; 3] = [1.0, 3.0, 4.0];
const K: [f64; 2] = [2.0, 5.0];

#[test]
fn two_rows() {
    let (mut a, mut b) = ([0.0; 3], [0.0; 3]);
    springs_rev(
        &X,
        &mut a,
        &mut b,
        &K,
        &mut [0.0; 2],
        &mut [1.0, 0.0],
        &mut [0.0, 1.0],
    );
    all_close(&a, &[-8.0, -2.0, 10.0]);
    all_close(&b, &[11.0, 1.0, 2.0]);
}

#[test]
fn two_columns() {
    let (mut a, mut b) = ([0.0; 2], [0.0; 2]);
    springs_fwd(
        &X,
        &[1.0, 0.0, 0.0],
        &[0.0, 0.0, 1.0],
        &K,
        &mut [0.0; 2],
        &mut a,
        &mut b,
    );
    all_close(&a, &[-8.0, 11.0]);
    all_close(&b, &[10.0, 2.0]);
}
