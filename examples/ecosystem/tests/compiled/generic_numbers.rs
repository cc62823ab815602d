//! A derivative that is generic over its number type is compiled for `f64`, and lifted for `f32`.

use autodiff_runtime::prelude::*;
use num_traits::{Float, FloatConst, NumCast, Zero};

#[autodiff(Reverse, wrt(radii), engine = compiled)]
fn area<T: Float + FloatConst>(radii: &[T]) -> T {
    let (none, two): (T, T) = (Zero::zero(), NumCast::from(2).unwrap());
    radii
        .iter()
        .fold(none, |sum, &radius| sum + T::PI() * radius * radius / two)
}

#[test]
fn both_precisions() {
    let (mut double, mut single) = ([0.0; 2], [0.0; 2]);
    d_area(&[1.0, 2.0], &mut double, 1.0);
    d_area(&[1.0, 2.0], &mut single, 1.0);
    assert_eq!(double, [f64::PI(), f64::TAU()]);
    assert_eq!(single, [f32::PI(), f32::TAU()]);
}
