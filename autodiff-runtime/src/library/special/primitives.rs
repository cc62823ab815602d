//! The special functions as primitives. Where a slope's own formula would lose digits when it is
//! differentiated, it is a primitive too.

use super::polygamma::polygamma;
use crate::scalar::Scalar;
use crate::scalar::primitive::Unary;
use core::f64::consts::FRAC_2_SQRT_PI;
use core::marker::PhantomData;

/// Each entry gives the value at an `f64`, and the slope from the argument and the result.
macro_rules! primitives {
    ($($(#[$doc:meta])* $name:ident { $value:expr, |$x:pat_param, $y:pat_param| $slope:expr })*) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl Unary for $name {
            fn f32(x: f32) -> f32 {
                Self::f64(x.into()) as f32
            }
            #[inline]
            fn f64(x: f64) -> f64 {
                $value(x)
            }
            #[inline]
            fn slope<S: Scalar>($x: S, $y: S) -> S {
                $slope
            }
        }
    )*};
}

primitives! {
    Erf { libm::erf, |x, _| x.unary::<Gaussian>() * S::from_f64(FRAC_2_SQRT_PI) }
    Erfc { libm::erfc, |x, y| -Erf::slope(x, y) }
    /// `exp(-x²)`.
    Gaussian { gaussian, |x, y| y.scale(x) * S::from_f64(-2.0) }
    Lgamma { libm::lgamma, |x, _| x.unary::<Polygamma<Zero>>() }
    Softplus { softplus, |x, _| x.unary::<Sigmoid>() }
    Sigmoid { sigmoid, |x, _| x.unary::<SigmoidSlope>() }
    SigmoidSlope { sigmoid_slope, |x, y| -y * (x * S::from_f64(0.5)).tanh() }
}

/// The exponential magnifies the rounding of `x²`, so what was rounded off is put back.
fn gaussian(x: f64) -> f64 {
    let square = x * x;
    let rounded = Scalar::exp(-square);
    rounded - rounded.scale(libm::fma(x, x, -square))
}

#[inline]
fn decay(x: f64) -> f64 {
    Scalar::exp(-x.abs())
}

#[inline]
fn softplus(x: f64) -> f64 {
    x.max(0.0) + Scalar::ln_1p(decay(x))
}

#[inline]
fn sigmoid(x: f64) -> f64 {
    let decay = decay(x);
    (if x < 0.0 { decay } else { 1.0 }) / (1.0 + decay)
}

#[inline]
fn sigmoid_slope(x: f64) -> f64 {
    let decay = decay(x);
    decay / ((1.0 + decay) * (1.0 + decay))
}

/// A count as a type, because a const parameter cannot be incremented.
trait Count {
    const COUNT: i32;
}

enum Zero {}
struct Next<N>(PhantomData<N>);

impl Count for Zero {
    const COUNT: i32 = 0;
}

impl<N: Count> Count for Next<N> {
    const COUNT: i32 = N::COUNT + 1;
}

/// Derivative number `N + 1` of `lgamma`.
struct Polygamma<N>(PhantomData<N>);

impl<N: Count> Unary for Polygamma<N> {
    fn f32(x: f32) -> f32 {
        Self::f64(x.into()) as f32
    }
    fn f64(x: f64) -> f64 {
        polygamma(N::COUNT, x)
    }
    fn slope<S: Scalar>(x: S, _: S) -> S {
        x.unary::<Polygamma<Next<N>>>()
    }
}
