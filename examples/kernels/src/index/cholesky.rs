//! A factorisation: the negative log density of a Gaussian, through the Cholesky factor of its covariance.

use autodiff_runtime::prelude::*;

#[autodiff]
fn factorise(a: &mut [f64], n: usize) {
    for i in 0..n {
        for j in 0..=i {
            let mut sum = 0.0;
            for k in 0..j {
                sum += a[i * n + k] * a[j * n + k];
            }
            let rest = a[i * n + j] - sum;
            a[i * n + j] = if j == i {
                rest.sqrt()
            } else {
                rest / a[j * n + j]
            };
        }
    }
}

#[autodiff]
fn substitute(factor: &[f64], b: &mut [f64], n: usize) {
    for i in 0..n {
        let mut sum = 0.0;
        for k in 0..i {
            sum += factor[i * n + k] * b[k];
        }
        b[i] = (b[i] - sum) / factor[i * n + i];
    }
}

/// Only the lower triangle of `covariance` is read.
#[autodiff(Reverse, wrt(covariance))]
pub fn objective(covariance: &[f64], sample: &[f64], n: usize) -> f64 {
    let (mut factor, mut whitened) = (covariance.to_vec(), sample.to_vec());
    factorise(&mut factor, n);
    substitute(&factor, &mut whitened, n);
    let mut total = 0.0;
    for i in 0..n {
        total += factor[i * n + i].ln() + 0.5 * whitened[i] * whitened[i];
    }
    total
}
