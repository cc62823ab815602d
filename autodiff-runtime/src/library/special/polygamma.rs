//! The derivatives of `lgamma`: a recurrence moves the argument up to where Stirling's series holds.

use crate::scalar::Scalar;
use core::f64::consts::PI;

/// The Bernoulli numbers B₂, B₄, ..
pub(super) const BERNOULLI: [f64; 8] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
    -3617.0 / 510.0,
];

/// From here on, the series of the digamma function is exact to rounding.
pub(super) const LARGE: u8 = 10;

/// The positive zero of the digamma function, as the sum of two floats.
const ZERO: [f64; 2] = [1.4616321449683622, 9.549995429965697e-17];

/// Derivative number `n` of the digamma function.
pub(super) fn polygamma(n: i32, x: f64) -> f64 {
    if n == 0 {
        return digamma(x);
    }
    -signed_factorial(n) * zeta(n + 1, x)
}

/// `(-1)ⁿ n!`
pub(super) fn signed_factorial(n: i32) -> f64 {
    (1..=n).map(|k| -f64::from(k)).product()
}

fn digamma(x: f64) -> f64 {
    if x < 0.0 {
        return digamma(1.0 - x) - PI * cot_pi(x);
    }
    if x < f64::from(LARGE) {
        return digamma_from_its_zero(x);
    }
    let u = (x * x).recip();
    Scalar::ln(x) - 0.5 / x - stirling(u, u).0
}

/// `ψ(x) - ψ(ZERO)`, with `x - ZERO` factored out of each term so that none cancel.
fn digamma_from_its_zero(x: f64) -> f64 {
    let distance = (x - ZERO[0]) - ZERO[1];
    let recurrence: f64 = (0..LARGE)
        .rev()
        .map(|k| distance / (ZERO[0] + f64::from(k)) / (x + f64::from(k)))
        .sum();
    let (a, b) = (x + f64::from(LARGE), ZERO[0] + f64::from(LARGE));
    let (u, v) = ((a * a).recip(), (b * b).recip());
    let series = distance * (0.5 / (a * b) + (a + b) * u * v * stirling(u, v).1);
    series + Scalar::ln_1p(distance / b) + recurrence
}

/// The polynomial `p(u) = Σ B₂ₖ uᵏ / 2k`, and `(p(u) - p(v)) / (u - v)`.
fn stirling(u: f64, v: f64) -> (f64, f64) {
    let terms = BERNOULLI.iter().enumerate().rev();
    terms.fold((0.0, 0.0), |(value, quotient), (index, bernoulli)| {
        let value = value + bernoulli / (2 * index + 2) as f64;
        (value * u, quotient * v + value)
    })
}

/// `cot(πx)`, reduced exactly before it is multiplied by π.
fn cot_pi(x: f64) -> f64 {
    let offset = x - libm::round(x);
    if offset.abs() < 0.25 {
        Scalar::tan(PI * offset).recip()
    } else {
        Scalar::tan(PI * (0.5_f64.copysign(offset) - offset))
    }
}

/// Hurwitz's `Σ (x + k)⁻ˢ` over `k = 0, 1, ..`.
fn zeta(s: i32, x: f64) -> f64 {
    let power = |x: f64| Scalar::powi(x.recip(), s);
    if x < 0.0 {
        // The sum over all integers has period one, and its terms for negative `k` are taken out.
        let (offset, sign) = (x - libm::round(x), power(-1.0));
        let periodic = match offset < 0.0 {
            true => zeta(s, 1.0 + offset) + sign * zeta(s, -offset),
            false => zeta(s, offset) + sign * zeta(s, 1.0 - offset),
        };
        return periodic - sign * zeta(s, 1.0 - x);
    }
    let s = f64::from(s);
    let shift = (f64::from(LARGE) + 2.0 * s - x).max(0.0) as u32;
    let far = x + f64::from(shift);
    let (mut factor, mut series) = (0.5 * s / far, 0.5);
    for (k, bernoulli) in (1..).map(|k| f64::from(2 * k)).zip(BERNOULLI) {
        series += bernoulli * factor;
        factor *= (s + k - 1.0) * (s + k) / ((k + 1.0) * (k + 2.0) * far * far);
    }
    let tail = Scalar::powf(far, 1.0 - s) * ((s - 1.0).recip() + series / far);
    let terms = (0..shift).rev().map(|k| power(x + f64::from(k)));
    terms.fold(tail, |sum, term| sum + term)
}
