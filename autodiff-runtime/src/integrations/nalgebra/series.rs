//! Power series for functions of an angle, which are smooth in its square.

use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};

/// Below this square of an angle the rules use series.
pub const SMALL: f64 = 1e-2;

/// A power series that starts with 1, from the ratio of coefficient `k` to the one before it.
pub fn series<E: Engine, F: Float>(x: Real<E, F>, ratio: impl Fn(f64) -> Real<E, F>) -> Real<E, F> {
    const TERMS: u8 = 10;
    let one = Real::from_f64(1.0);
    (1..=TERMS).rfold(one, |rest, k| one + ratio(k.into()) * x * rest)
}

/// `cosh(x)` from `x²`, and so `cos(x)` from `-x²`.
pub fn cosh_of_square<E: Engine, F: Float>(square: Real<E, F>) -> Real<E, F> {
    series(square, |k| Real::from_f64(0.5 / (k * (2.0 * k - 1.0))))
}

/// `sinh(x) / x` from `x²`, and so `sin(x) / x` from `-x²`.
pub fn sinhc_of_square<E: Engine, F: Float>(square: Real<E, F>) -> Real<E, F> {
    series(square, |k| Real::from_f64(0.5 / (k * (2.0 * k + 1.0))))
}
