//! Forward mode over a generated gradient with slice arguments gives the Hessian-vector product.
use autodiff_runtime::prelude::*;
use ui_tests::all_close;

#[autodiff_reverse(chain_rev, Duplicated, Const, Active)]
fn chain(x: &[f64], weight: &[u32]) -> f64 {
    let mut sum = 0.0;
    for i in 1..x.len() {
        sum += f64::from(weight[i - 1]) * x[i - 1] * x[i] * x[i];
    }
    sum
}

#[autodiff_forward(hessian_times, Dual, Const, Dual)]
fn gradient(x: &[f64], weight: &[u32], g: &mut [f64]) {
    g.fill(0.0);
    chain_rev(x, g, weight, 1.0);
}

#[test]
fn with_dirty_output_buffers() {
    // The Hessian is [[0, 4, 0], [4, 2, 12], [0, 12, 8]].
    let (mut g, mut hv) = ([9.0; 3], [9.0; 3]);
    hessian_times(
        &[1.0, 2.0, 3.0],
        &[1.0, -1.0, 2.0],
        &[1, 2],
        &mut g,
        &mut hv,
    );
    all_close(&g, &[4.0, 22.0, 24.0]);
    all_close(&hv, &[-4.0, 26.0, 4.0]);
}
