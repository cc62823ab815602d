//! The precision and the range of floats.

use crate::scalar::{Float, Scalar};

/// The distance from 1 to the next number.
pub fn epsilon<F: Float>() -> f64 {
    (F::narrow(1.0).next_up() - F::narrow(1.0)).widen()
}

/// The power of two in a finite number that is not zero.
pub fn exponent(number: f64) -> Option<i32> {
    (number.is_finite() && number != 0.0).then(|| libm::ilogb(number))
}

/// Scales a number and its derivatives without rounding, by a factor that need not be in range itself.
pub fn times_power_of_two<S: Scalar<Float = f64>>(number: S, exponent: i32) -> S {
    const STEP: i32 = 1000;
    let (mut scaled, mut rest) = (number, exponent.clamp(-3 * STEP, 3 * STEP));
    while rest != 0 {
        let step = rest.clamp(-STEP, STEP);
        (scaled, rest) = (scaled * S::from_f64(libm::scalbn(1.0, step)), rest - step);
    }
    scaled
}
