//! The logarithm of the beta function and its derivatives.
//!
//! Each is a difference of two nearly equal numbers where one argument is much the larger, so that
//! difference is taken term by term in Stirling's series.

use super::polygamma::{BERNOULLI, LARGE, polygamma, signed_factorial};
use super::primitives::LN_SQRT_2_PI;
use crate::scalar::Scalar;

pub(super) fn ln_beta(a: f64, b: f64) -> f64 {
    let (small, large) = if a < b { (a, b) } else { (b, a) };
    let (sum, threshold) = (a + b, f64::from(LARGE));
    if !(small > 0.0 && large >= threshold) {
        return libm::lgamma(small) + (libm::lgamma(large) - libm::lgamma(sum));
    }
    if large.is_infinite() {
        return f64::NEG_INFINITY;
    }
    let (share, rest) = (small / sum, remainder(large) - remainder(sum));
    let shrinking = (large - 0.5) * Scalar::ln_1p(-share);
    if small < threshold {
        return libm::lgamma(small) + (rest + (small + shrinking) - small * Scalar::ln(sum));
    }
    let constant = LN_SQRT_2_PI + remainder(small) + rest;
    constant - 0.5 * Scalar::ln(small) + small * Scalar::ln(share) + shrinking
}

/// What Stirling's formula lacks of `lgamma(x)`, for a large `x`.
fn remainder(x: f64) -> f64 {
    let terms = BERNOULLI.iter().enumerate().rev();
    let series = terms.fold(0.0, |sum, (index, bernoulli)| {
        sum / (x * x) + bernoulli / ((2 * index + 2) * (2 * index + 1)) as f64
    });
    series / x
}

/// `polygamma(n, a) - polygamma(n, a + b)`.
pub(super) fn polygamma_gap(n: i32, a: f64, b: f64) -> f64 {
    if !(a > 0.0 && b > 0.0 && (b / a).is_finite()) {
        return polygamma(n, a) - polygamma(n, a + b);
    }
    // `x⁻ᵖ - (x + b)⁻ᵖ`
    let gap = |x: f64, p: i32| {
        -Scalar::powi(x.recip(), p) * Scalar::exp_m1(-f64::from(p) * Scalar::ln_1p(b / x))
    };
    let s = f64::from(n + 1);
    let shift = (f64::from(LARGE) + 2.0 * s - a).max(0.0) as u32;
    let far = a + f64::from(shift);
    let (mut factor, mut series) = (0.5 * s, 0.5 * gap(far, n + 1));
    for (power, bernoulli) in (2..).step_by(2).zip(BERNOULLI) {
        let k = f64::from(power);
        series += bernoulli * factor * gap(far, n + power);
        factor *= (s + k - 1.0) * (s + k) / ((k + 1.0) * (k + 2.0));
    }
    let integral = match n {
        0 => Scalar::ln_1p(b / far),
        _ => gap(far, n) / f64::from(n),
    };
    let terms = (0..shift).rev().map(|k| gap(a + f64::from(k), n + 1));
    -signed_factorial(n) * terms.fold(integral + series, |sum, term| sum + term)
}
