//! A stencil: nonlinear diffusion on a square grid, compared with a target.

use autodiff_runtime::prelude::*;

#[autodiff]
fn diffuse(now: &[f64], next: &mut [f64], n: usize) {
    for i in 1..n - 1 {
        for j in 1..n - 1 {
            let at = i * n + j;
            let laplacian = now[at - n] + now[at + n] + now[at - 1] + now[at + 1] - 4.0 * now[at];
            next[at] = now[at] + 0.1 * (1.0 + now[at] * now[at]) * laplacian;
        }
    }
}

/// The squared error after 50 steps, with the edges held fixed.
#[autodiff(Reverse, wrt(start))]
pub fn objective(start: &[f64], target: &[f64], n: usize) -> f64 {
    let (mut even, mut odd) = (start.to_vec(), start.to_vec());
    for _ in 0..25 {
        diffuse(&even, &mut odd, n);
        diffuse(&odd, &mut even, n);
    }
    let mut total = 0.0;
    for at in 0..n * n {
        total += (even[at] - target[at]).powi(2);
    }
    total
}
