//! The standard traits of floats, for lifted numbers.
//!
//! Arithmetic also mixes with plain floats, which come out of unmarked types. Comparisons do not:
//! a second `PartialEq` for `f64` would break type inference in every crate that links this one.

use super::{Engine, Real};

use crate::scalar::{Float, Scalar};

use core::fmt;
use core::iter::{Product, Sum};
use core::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};
use core::str::FromStr;

/// A float, a lifted number or a reference to either.
pub trait Operand<E: Engine, F: Float> {
    fn real(self) -> Real<E, F>;
}

impl<E: Engine, F: Float> Operand<E, F> for Real<E, F> {
    #[inline(always)]
    fn real(self) -> Real<E, F> {
        self
    }
}

impl<E: Engine, F: Float> Operand<E, F> for &Real<E, F> {
    #[inline(always)]
    fn real(self) -> Real<E, F> {
        *self
    }
}

impl<E: Engine, F: Float> Operand<E, F> for F {
    #[inline(always)]
    fn real(self) -> Real<E, F> {
        Real::constant(self)
    }
}

impl<E: Engine, F: Float> Operand<E, F> for &F {
    #[inline(always)]
    fn real(self) -> Real<E, F> {
        Real::constant(*self)
    }
}

macro_rules! operator {
    ($op:ident $method:ident, $assign:ident $assign_method:ident) => {
        operator!($op $method <F: Float> F: Real<E, F>, [Real<E, F>, &Real<E, F>, F, &F]);
        operator!($op $method <F: Float> F: &Real<E, F>, [Real<E, F>, &Real<E, F>, F, &F]);
        operator!(@assign $method $assign $assign_method [Real<E, F>, &Real<E, F>, F, &F]);
        operator!(@plain $op $method $assign $assign_method f32);
        operator!(@plain $op $method $assign $assign_method f64);
    };
    (@assign $method:ident $assign:ident $assign_method:ident [$($right:ty),*]) => {$(
        impl<E: Engine, F: Float> $assign<$right> for Real<E, F> {
            #[inline]
            fn $assign_method(&mut self, other: $right) {
                *self = (*self).$method(other);
            }
        }
    )*};
    (@plain $op:ident $method:ident $assign:ident $assign_method:ident $float:ident) => {
        operator!($op $method <> $float: $float, [Real<E, $float>, &Real<E, $float>]);
        operator!($op $method <> $float: &$float, [Real<E, $float>, &Real<E, $float>]);

        impl<E: Engine> $assign<Real<E, $float>> for $float {
            #[inline]
            #[track_caller]
            fn $assign_method(&mut self, other: Real<E, $float>) {
                self.$assign_method(other.passive("a float in an unmarked type, a passive field or a captured variable"));
            }
        }
    };
    ($op:ident $method:ident <$($generic:ident: $bound:ident)?> $float:ident: $left:ty, []) => {};
    ($op:ident $method:ident <$($generic:ident: $bound:ident)?> $float:ident: $left:ty, [$right:ty $(, $rest:ty)*]) => {
        impl<E: Engine $(, $generic: $bound)?> $op<$right> for $left {
            type Output = Real<E, $float>;
            #[inline]
            fn $method(self, other: $right) -> Real<E, $float> {
                let other: Real<E, $float> = other.real();
                Operand::<E, $float>::real(self).map(|a| a.$method(E::pack(other)))
            }
        }
        operator!($op $method <$($generic: $bound)?> $float: $left, [$($rest),*]);
    };
}

operator!(Add add, AddAssign add_assign);
operator!(Sub sub, SubAssign sub_assign);
operator!(Mul mul, MulAssign mul_assign);
operator!(Div div, DivAssign div_assign);
operator!(Rem rem, RemAssign rem_assign);

impl<E: Engine, F: Float> Neg for Real<E, F> {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        self.map(Neg::neg)
    }
}

impl<E: Engine, F: Float> Neg for &Real<E, F> {
    type Output = Real<E, F>;
    #[inline]
    fn neg(self) -> Real<E, F> {
        -*self
    }
}

macro_rules! folds {
    ($($item:ty $(, $lifetime:lifetime)?;)*) => {$(
        impl<$($lifetime,)? E: Engine, F: Float> Sum<$item> for Real<E, F> {
            #[inline]
            fn sum<I: Iterator<Item = $item>>(terms: I) -> Self {
                // The standard library starts from -0.0 too.
                terms.fold(Self::from_f64(-0.0), |sum, term| sum + term)
            }
        }

        impl<$($lifetime,)? E: Engine, F: Float> Product<$item> for Real<E, F> {
            #[inline]
            fn product<I: Iterator<Item = $item>>(factors: I) -> Self {
                factors.fold(Self::from_f64(1.0), |product, factor| product * factor)
            }
        }
    )*};
}

folds!(Real<E, F>; F; &'a Real<E, F>, 'a; &'a F, 'a;);

impl<E: Engine, F: Float> Default for Real<E, F> {
    #[inline]
    fn default() -> Self {
        Real::constant(F::ZERO)
    }
}

impl<E: Engine, F: Float + FromStr> FromStr for Real<E, F> {
    type Err = F::Err;
    fn from_str(text: &str) -> Result<Self, F::Err> {
        #[cfg(feature = "std")]
        super::text::refuse_if_written(text);
        text.parse().map(Real::constant)
    }
}

macro_rules! formats {
    ($($format:ident $rounded:literal)*) => {$(
        impl<E: Engine, F: Float> fmt::$format for Real<E, F> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                #[cfg(feature = "std")]
                self.note_text(|| match formatter.precision() {
                    Some(digits) => std::format!($rounded, digits, self.value),
                    None => std::format!("{:e}", self.value),
                });
                fmt::$format::fmt(&self.exposed(), formatter)
            }
        }
    )*};
}

formats!(Debug "{:.*?}" Display "{:.*}" LowerExp "{:.*e}" UpperExp "{:.*E}");

macro_rules! lossless {
    ($float:ident: $($from:ident)*) => {$(
        impl<E: Engine> From<$from> for Real<E, $float> {
            #[inline]
            fn from(value: $from) -> Self {
                Real::constant(value.into())
            }
        }
    )*};
}

lossless!(f32: bool i8 u8 i16 u16 f32);
lossless!(f64: bool i8 u8 i16 u16 i32 u32 f32 f64);

impl<E: Engine> From<Real<E, f32>> for Real<E, f64> {
    #[inline]
    fn from(number: Real<E, f32>) -> Self {
        number.cast()
    }
}

/// The left side of `as f64` or `as f32`.
pub trait AsFloat<E: Engine> {
    fn into_float<F: Float>(self) -> Real<E, F>;
}

impl<E: Engine, G: Float> AsFloat<E> for Real<E, G> {
    #[inline]
    fn into_float<F: Float>(self) -> Real<E, F> {
        self.cast()
    }
}

macro_rules! as_float {
    ($($from:ident)*) => {$(
        impl<E: Engine> AsFloat<E> for $from {
            #[inline]
            fn into_float<F: Float>(self) -> Real<E, F> {
                // Going through `f64` would round a large integer twice.
                let wide = if size_of::<F>() == size_of::<f32>() { self as f32 as f64 } else { self as f64 };
                Real::from_f64(wide)
            }
        }
    )*};
}

as_float!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64);
