//! The logarithm of the normal distribution function Φ, and its slope, the *hazard* φ / Φ.
//!
//! Far to the left Φ underflows, and the hazard is nearly a line whose higher derivatives cancel.
//! Laplace's continued fraction serves there.

use super::primitives::{LN_SQRT_2_PI, gaussian};
use crate::scalar::Scalar;
use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

/// Left of this, values come from the continued fraction, which is then short.
const FAR_LEFT: f64 = -20.0;
/// Left of this, the derivatives of the hazard do.
const LEFT: f64 = -1.5;

pub(super) fn ln_cdf(x: f64) -> f64 {
    if x < FAR_LEFT {
        -0.5 * x * x - LN_SQRT_2_PI - Scalar::ln(hazard(x))
    } else if x < 0.0 {
        Scalar::ln(cdf(x))
    } else {
        Scalar::ln_1p(-cdf(-x))
    }
}

pub(super) fn hazard(x: f64) -> f64 {
    match x < FAR_LEFT {
        true => continued_fraction(-x).0,
        false => 0.5 * FRAC_1_SQRT_2 * FRAC_2_SQRT_PI * gaussian(x, 0.5) / cdf(x),
    }
}

pub(super) fn hazard_slope<S: Scalar>(x: S, hazard: S) -> S {
    match x.to_f64() < LEFT {
        true => -continued_fraction(-x).1,
        false => -hazard.scale(x + hazard),
    }
}

/// The left tail magnifies the rounding of `x / √2`, so what was rounded off is put back.
fn cdf(x: f64) -> f64 {
    const ROUNDED_OFF: f64 = -4.833646656726457e-17;
    let z = -x * FRAC_1_SQRT_2;
    let rounded = 0.5 * libm::erfc(z);
    if z < 1.0 {
        return rounded;
    }
    let lost = libm::fma(-x, FRAC_1_SQRT_2, -z) - x * ROUNDED_OFF;
    rounded - rounded.scale(2.0 * z * lost)
}

/// `t + 1 / (t + 2 / (t + ..))`, which is the hazard at `-t`, and its slope by `t`.
fn continued_fraction<S: Scalar>(t: S) -> (S, S) {
    let depth = 12 + (640.0 / (t.to_f64() * t.to_f64())) as u32;
    let one = S::from_f64(1.0);
    (1..=depth).rev().fold((t, one), |(value, slope), k| {
        let quotient = S::from_f64(k.into()) / value;
        (t + quotient, one - quotient / value * slope)
    })
}
