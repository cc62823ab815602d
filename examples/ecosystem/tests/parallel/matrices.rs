//! Matrix rules and compiled calls inside the pieces of a lifted loop.

use autodiff_runtime::prelude::*;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

const LENGTHS: [usize; 1] = [40];

#[autodiff]
fn smoothed(x: &[f64], rate: f64) -> Vec<f64> {
    let mut y = x.to_vec();
    for _ in 0..2 {
        for i in 1..y.len() {
            y[i] += rate * (y[i - 1] * y[i]).sin();
        }
    }
    y
}

#[autodiff]
fn pairs(x: &[f64], rate: f64) -> f64 {
    x.iter()
        .map(|a| x.iter().map(|b| (rate * a * b).cos()).sum::<f64>())
        .sum()
}

table! { lifted, |x|
    factors_that_the_pieces_share {
        let matrix = DMatrix::from_fn(4, 4, |r, c| x[4 * r + c] + if r == c { 3.0 } else { 0.0 });
        let lu = matrix.clone().lu();
        let solved: Vec<DVector<f64>> = x
            .par_chunks(4)
            .map(|load| lu.solve(&DVector::from_column_slice(load)).unwrap())
            .collect();
        solved.iter().map(|u| (&matrix * &matrix * u).norm()).sum()
    }
    calls_with_a_bridge {
        x[..3].par_iter().map(|&rate| pairs(x, rate) * smoothed(x, rate)[30]).sum()
    }
}
