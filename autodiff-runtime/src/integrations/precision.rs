//! The precision and the range of floats.

use crate::scalar::Float;

/// The distance from 1 to the next number.
pub fn epsilon<F: Float>() -> f64 {
    (F::narrow(1.0).next_up() - F::narrow(1.0)).widen()
}
