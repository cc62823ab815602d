//! The special functions as primitives. Where a slope's own formula would lose digits when it is
//! differentiated, it is a primitive too.

use super::polygamma::polygamma;
use super::{beta, normal};
use crate::scalar::primitive::{Binary, Unary};
use crate::scalar::{Partial, Scalar};
use core::f64::consts::FRAC_2_SQRT_PI;
use core::marker::PhantomData;

pub(super) const LN_SQRT_2_PI: f64 = 0.9189385332046728;

/// Each entry gives the public function that it serves, the value at an `f64`, and the slope from the argument and the result.
macro_rules! primitives {
    ($($(#[$doc:meta])* $name:ident $public:literal { $value:expr, |$x:pat_param, $y:pat_param| $slope:expr })*) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl Unary for $name {
            const NAME: &str = $public;

            fn f32(x: f32) -> f32 {
                Self::f64(x.into()) as f32
            }
            #[inline]
            fn f64(x: f64) -> f64 {
                let value: fn(f64) -> f64 = $value;
                value(x)
            }
            #[inline]
            fn slope<S: Scalar>($x: S, $y: S) -> S {
                $slope
            }
        }
    )*};
}

primitives! {
    Erf "erf" { libm::erf, |x, _| x.unary::<Gaussian>() * S::from_f64(FRAC_2_SQRT_PI) }
    Erfc "erfc" { libm::erfc, |x, y| -Erf::slope(x, y) }
    /// `exp(-x²)`.
    Gaussian "erf" { |x| gaussian(x, 1.0), |x, y| y.scale(x) * S::from_f64(-2.0) }
    Lgamma "lgamma" { libm::lgamma, |x, _| x.unary::<Digamma>() }
    LnNormalCdf "ln_normal_cdf" { normal::ln_cdf, |x, _| x.unary::<NormalHazard>() }
    NormalHazard "ln_normal_cdf" { normal::hazard, |x, y| normal::hazard_slope(x, y) }
    Softplus "softplus" { softplus, |x, _| x.unary::<Sigmoid>() }
    Sigmoid "sigmoid" { sigmoid, |x, _| x.unary::<SigmoidSlope>() }
    SigmoidSlope "sigmoid" { sigmoid_slope, |x, y| -y * (x * S::from_f64(0.5)).tanh() }
}

/// `exp(-rate x²)`. The exponential magnifies the rounding of `x²`, so what was rounded off is put back.
pub(super) fn gaussian(x: f64, rate: f64) -> f64 {
    let square = x * x;
    let rounded = Scalar::exp(-rate * square);
    rounded - rounded.scale(rate * libm::fma(x, x, -square))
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
pub trait Count {
    const COUNT: i32;
}

pub enum Zero {}
struct Next<N>(PhantomData<N>);

impl Count for Zero {
    const COUNT: i32 = 0;
}

impl<N: Count> Count for Next<N> {
    const COUNT: i32 = N::COUNT + 1;
}

/// Derivative number `N + 1` of `lgamma`.
pub struct Polygamma<N>(PhantomData<N>);

pub type Digamma = Polygamma<Zero>;

impl<N: Count> Unary for Polygamma<N> {
    const NAME: &str = "digamma";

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

/// The same with the value at two `f64`s, and the partial by each.
macro_rules! binary_primitives {
    ($([$($generics:tt)*] $name:ty: $public:literal { $value:expr, |$a:ident, $b:ident| $by_a:expr, $by_b:expr })*) => {$(
        #[allow(unused_variables, reason = "a partial may read one operand only")]
        impl<$($generics)*> Binary for $name {
            const NAME: &str = $public;

            fn f32(a: f32, b: f32) -> f32 {
                Self::f64(a.into(), b.into()) as f32
            }
            #[inline]
            fn f64(a: f64, b: f64) -> f64 {
                let value: fn(f64, f64) -> f64 = $value;
                value(a, b)
            }
            #[inline]
            fn slope_0<S: Scalar>($a: S, $b: S, _: S) -> Partial<S> {
                $by_a.into()
            }
            #[inline]
            fn slope_1<S: Scalar>($a: S, $b: S, _: S) -> Partial<S> {
                $by_b.into()
            }
        }
    )*};
}

pub enum LnBeta {}
pub enum Xlogy {}

/// `Polygamma<N>` at `a`, less the same at `a + b`.
struct Gap<N>(PhantomData<N>);

binary_primitives! {
    [] LnBeta: "ln_beta" { beta::ln_beta, |a, b| a.binary::<Gap<Zero>>(b), b.binary::<Gap<Zero>>(a) }
    [N: Count] Gap<N>: "ln_beta" {
        |a, b| beta::polygamma_gap(N::COUNT, a, b),
        |a, b| a.binary::<Gap<Next<N>>>(b), -(a + b).unary::<Polygamma<Next<N>>>()
    }
    [] Xlogy: "xlogy" { xlogy, |x, y| y.ln(), if x.to_f64() == 0.0 { x.scale(y.recip()) } else { x / y } }
}

#[inline]
fn xlogy(x: f64, y: f64) -> f64 {
    match x == 0.0 && !y.is_nan() {
        true => 0.0,
        false => x * Scalar::ln(y),
    }
}
