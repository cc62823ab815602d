//! Formulas for small rotations, where the library's return a constant or divide by the angle.
//!
//! They lend their derivatives to the library's values. Each is a power series in a square, and is
//! long enough for three derivatives to be exact to rounding.

use super::{Quaternion, Vector3, Vector4};
use num_traits::Float;

pub fn number<T: Float>(value: f64) -> T {
    T::from(value).unwrap()
}

/// Below this square of an angle the series take over.
pub const SMALL: f64 = 1e-2;

pub fn is_small<T: Float>(square: T) -> bool {
    square < number::<T>(SMALL)
}

/// A series that starts with 1, from the ratio of coefficient `k` to the one before it.
fn series<T: Float>(x: T, terms: usize, ratio: impl Fn(f64) -> T) -> T {
    (0..terms).fold(T::one(), |rest, k| {
        T::one() + ratio((terms - k) as f64) * x * rest
    })
}

/// The rotation with this scaled axis.
pub fn exponential<T: Float>(axis: Vector3<T>) -> Quaternion<T> {
    let square = axis.norm_squared();
    let cosine = series(square, 6, |k| number::<T>(-0.125 / (k * (2.0 * k - 1.0))));
    let sinc = series(square, 6, |k| number::<T>(-0.125 / (k * (2.0 * k + 1.0))));
    Quaternion::from_parts(cosine, axis * (sinc * number::<T>(0.5)))
}

/// An axis times an angle, from that axis times the angle's tangent.
pub fn arctangent<T: Float>(tangent: Vector3<T>) -> Vector3<T> {
    tangent
        * series(tangent.norm_squared(), 10, |k| {
            number::<T>((1.0 - 2.0 * k) / (1.0 + 2.0 * k))
        })
}

/// An axis times an angle, from that axis times the angle's sine.
pub fn arcsine<T: Float>(sine: Vector3<T>) -> Vector3<T> {
    let ratio =
        |k: f64| number::<T>((2.0 * k - 1.0) * (2.0 * k - 1.0) / (2.0 * k * (2.0 * k + 1.0)));
    sine * series(sine.norm_squared(), 10, ratio)
}

/// The point at `t` on the arc between two directions.
pub fn arc<T: Float>(from: Vector4<T>, to: Vector4<T>, t: T) -> Vector4<T> {
    let shortfall = from.dot(&to) - T::one();
    // This is `sin(t angle) / sin(angle)`, in powers of `cos(angle) - 1`.
    let weight = |t: T| {
        t * series(shortfall, 10, |k| {
            (t * t - number::<T>(k * k)) / number::<T>(k * (2.0 * k + 1.0))
        })
    };
    from * weight(T::one() - t) + to * weight(t)
}
