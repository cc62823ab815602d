//! `f32` and `f64` as the scalars of order zero.

use super::Scalar;
use super::primitive::{self, Binary, Unary};
use core::fmt::{Debug, Display, LowerExp, UpperExp};

/// `f32` or `f64`.
pub trait Float:
    Scalar<Float = Self> + Unpin + PartialOrd + Default + Debug + Display + LowerExp + UpperExp
{
    #[doc(hidden)]
    const ZERO: Self;
    #[doc(hidden)]
    const NEGATIVE_ZERO: Self;
    /// The smallest positive normal number.
    #[doc(hidden)]
    const TINY: f64;
    /// The largest finite number.
    #[doc(hidden)]
    const HUGE: f64;

    #[doc(hidden)]
    fn narrow(value: f64) -> Self;
    #[doc(hidden)]
    fn widen(self) -> f64;
    /// `self * factor + term`, rounded once.
    #[doc(hidden)]
    fn fused(self, factor: Self, term: Self) -> Self;
}

macro_rules! float {
    ($float:ident, $powi:ident, $fused:ident) => {
        impl Float for $float {
            const ZERO: Self = 0.0;
            const NEGATIVE_ZERO: Self = -0.0;
            const TINY: f64 = $float::MIN_POSITIVE as f64;
            const HUGE: f64 = $float::MAX as f64;

            #[inline(always)]
            fn narrow(value: f64) -> Self {
                value as $float
            }
            #[inline(always)]
            fn widen(self) -> f64 {
                self as f64
            }
            #[inline(always)]
            fn fused(self, factor: Self, term: Self) -> Self {
                primitive::$fused(self, factor, term)
            }
        }

        impl Scalar for $float {
            type Float = Self;
            type Cast<F: Float> = F;
            const ORDER: usize = 0;

            #[inline(always)]
            fn from_float(value: Self) -> Self {
                value
            }
            #[inline(always)]
            fn value(self) -> Self {
                self
            }
            #[inline(always)]
            fn with_value(self, value: Self) -> Self {
                value
            }
            #[inline(always)]
            fn is_active(self) -> bool {
                false
            }
            #[inline(always)]
            fn vanishes(self) -> bool {
                self == 0.0
            }
            #[inline(always)]
            fn scale(self, partial: Self) -> Self {
                if self == 0.0 { 0.0 } else { self * partial }
            }
            #[inline(always)]
            fn cast<F: Float>(self) -> F {
                F::narrow(self.widen())
            }
            #[inline(always)]
            fn unary<P: Unary>(self) -> Self {
                P::$float(self)
            }
            #[inline(always)]
            fn binary<P: Binary>(self, other: Self) -> Self {
                P::$float(self, other)
            }
            #[inline(always)]
            fn powi(self, n: i32) -> Self {
                primitive::$powi(self, n)
            }
            #[inline(always)]
            fn mul_add(self, factor: Self, term: Self) -> Self {
                self.fused(factor, term)
            }
        }
    };
}

float!(f32, powi_f32, mul_add_f32);
float!(f64, powi_f64, mul_add_f64);
