//! Numbers that carry derivatives, and the slope of each float method.

mod dual;
mod float;
#[cfg(not(feature = "std"))]
mod no_std;
mod partial;
pub mod primitive;
pub mod slope;
pub mod ties;

pub use dual::Dual;
pub use float::Float;
pub use partial::Partial;

use core::ops::{Add, Div, Mul, Neg, Rem, Sub};
use primitive::{Binary, Unary};

/// Calls `$then!` with the names of the float methods, by kind.
macro_rules! with_float_methods {
    ($then:ident) => {
        $then! {
            unary: abs acos acosh asin asinh atan atanh cbrt cos cosh exp exp2 exp_m1 fract ln ln_1p
                log10 log2 next_down next_up sin sinh sqrt tan tanh to_degrees to_radians;
            binary: atan2 copysign hypot log midpoint powf rem_euclid;
            steps: ceil floor round round_ties_even signum trunc;
        }
    };
}
pub(crate) use with_float_methods;

macro_rules! provided_methods {
    (unary: $($unary:ident)*; binary: $($binary:ident)*; steps: $($step:ident)*;) => {
        $(#[inline(always)]
        fn $unary(self) -> Self {
            self.unary::<primitive::$unary>()
        })*
        $(#[inline(always)]
        fn $binary(self, other: Self) -> Self {
            self.binary::<primitive::$binary>(other)
        })*
        $(#[inline(always)]
        fn $step(self) -> Self {
            Self::from_float(self.value().unary::<primitive::$step>())
        })*
    };
}

/// A float, or a float with derivatives of any order attached.
///
/// Its value is always what plain floats would give, bit for bit.
pub trait Scalar:
    Copy
    + Send
    + Sync
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + Neg<Output = Self>
{
    /// The precision: `f32` or `f64`.
    type Float: Float;
    /// The same kind of number at another precision.
    type Cast<F: Float>: Scalar<Float = F>;
    /// How many levels of derivative the number carries.
    const ORDER: usize;

    /// A number without derivatives.
    fn from_float(value: Self::Float) -> Self;
    fn value(self) -> Self::Float;
    /// Replaces the value and keeps the derivatives.
    fn with_value(self, value: Self::Float) -> Self;
    /// Whether the number was computed from a variable, at any level and whatever its derivatives are.
    fn is_active(self) -> bool;
    /// Whether the value and all its derivatives are known to be zero.
    fn vanishes(self) -> bool;
    /// Multiplies a seed or tangent by a partial. A zero `self` gives zero, even for an infinite or NaN partial.
    fn scale(self, partial: Self) -> Self;
    fn cast<F: Float>(self) -> Self::Cast<F>;
    fn unary<P: Unary>(self) -> Self;
    fn binary<P: Binary>(self, other: Self) -> Self;
    fn powi(self, n: i32) -> Self;

    /// A number without derivatives, rounded to this precision.
    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        Self::from_float(Float::narrow(value))
    }

    /// The value, widened.
    #[inline(always)]
    fn to_f64(self) -> f64 {
        self.value().widen()
    }

    /// The same number, where another point might have given `loser`. A sparse pattern has both.
    #[inline(always)]
    fn chosen_over(self, _loser: Self) -> Self {
        self
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        let (a, b) = (self.value(), other.value());
        let is_first = match a == b {
            true => Self::ORDER == 0 || ties::first_is_larger(self, other),
            false => ties::max_is_first(a.widen(), b.widen()),
        };
        let (winner, loser) = if is_first {
            (self, other)
        } else {
            (other, self)
        };
        (winner.chosen_over(loser)).with_value(a.binary::<primitive::max>(b))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        let (a, b) = (self.value(), other.value());
        let is_first = match a == b {
            true => Self::ORDER == 0 || !ties::first_is_larger(self, other),
            false => ties::min_is_first(a.widen(), b.widen()),
        };
        let (winner, loser) = if is_first {
            (self, other)
        } else {
            (other, self)
        };
        (winner.chosen_over(loser)).with_value(a.binary::<primitive::min>(b))
    }

    #[inline(always)]
    fn recip(self) -> Self {
        Self::from_f64(1.0) / self
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        (self * factor + term).with_value(self.value().fused(factor.value(), term.value()))
    }

    with_float_methods!(provided_methods);
}
