//! Small tensor algebra: the Mooney–Rivlin energy of many deformation gradients.

use autodiff_runtime::prelude::*;
use std::array::from_fn;

#[autodiff]
fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a.iter().zip(&b).map(|(a, b)| a * b).sum()
}

#[autodiff]
fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [
        a[1] * b[2] - a[2] * b[1],
        a[2] * b[0] - a[0] * b[2],
        a[0] * b[1] - a[1] * b[0],
    ]
}

/// The product of a tensor with its own transpose.
#[autodiff]
fn gram(rows: [[f64; 3]; 3]) -> [[f64; 3]; 3] {
    let mut product = [[0.0; 3]; 3];
    for (row, &a) in product.iter_mut().zip(&rows) {
        row.iter_mut()
            .zip(&rows)
            .for_each(|(entry, &b)| *entry = dot(a, b));
    }
    product
}

#[autodiff]
fn trace(rows: [[f64; 3]; 3]) -> f64 {
    rows.iter().enumerate().map(|(i, row)| row[i]).sum()
}

#[autodiff]
fn energy(deformation: [[f64; 3]; 3], shear: f64, bulk: f64) -> f64 {
    let [a, b, c] = deformation;
    let (stretch, dilation) = (gram(deformation), dot(a, cross(b, c)).ln());
    let first = trace(stretch);
    let second = 0.5 * (first * first - trace(gram(stretch)));
    shear * (first + second - 6.0 - 6.0 * dilation) + bulk * dilation * dilation
}

/// Each of `n` elements has a 3 by 3 deformation and two moduli.
#[autodiff(Reverse, wrt(deformations))]
pub fn objective(deformations: &[f64], moduli: &[f64], n: usize) -> f64 {
    let elements = deformations.chunks_exact(9).zip(moduli.chunks_exact(2));
    elements
        .take(n)
        .map(|(flat, moduli)| {
            let rows = from_fn(|i| from_fn(|j| flat[3 * i + j]));
            energy(rows, moduli[0], moduli[1])
        })
        .sum()
}
