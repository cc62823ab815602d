//! A stencil: nonlinear diffusion on a square grid, compared with a target.

use autodiff_runtime::prelude::*;

#[autodiff]
fn diffuse_row(above: &[f64], row: &[f64], below: &[f64], out: &mut [f64]) {
    let vertical = above[1..].iter().zip(&below[1..]);
    for ((out, line), (up, down)) in out[1..].iter_mut().zip(row.windows(3)).zip(vertical) {
        let laplacian = up + down + line[0] + line[2] - 4.0 * line[1];
        *out = line[1] + 0.1 * (1.0 + line[1] * line[1]) * laplacian;
    }
}

#[autodiff]
fn diffuse(now: &[f64], next: &mut [f64], n: usize) {
    for (band, out) in now
        .windows(3 * n)
        .step_by(n)
        .zip(next.chunks_mut(n).skip(1))
    {
        diffuse_row(&band[..n], &band[n..2 * n], &band[2 * n..], out);
    }
}

/// The squared error after 50 steps, with the edges held fixed.
#[autodiff(Reverse, wrt(start))]
pub fn objective(start: &[f64], target: &[f64], n: usize) -> f64 {
    let (mut even, mut odd) = (start.to_vec(), start.to_vec());
    (0..25).for_each(|_| {
        diffuse(&even, &mut odd, n);
        diffuse(&odd, &mut even, n);
    });
    even.iter()
        .zip(target)
        .map(|(u, target)| (u - target).powi(2))
        .sum()
}
