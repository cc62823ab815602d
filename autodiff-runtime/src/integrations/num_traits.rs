//! The traits of `num-traits`, on which all the other crates build, for lifted numbers.

use super::short_cuts;
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};
use core::num::FpCategory;
use num_traits::{
    AsPrimitive, Bounded, ConstOne, ConstZero, Euclid, FloatConst, FromPrimitive, Inv, MulAdd,
    MulAddAssign, Num, NumCast, One, Pow, Signed, ToPrimitive, Zero,
};

/// Implements a trait's methods by the inherent ones of the same names.
macro_rules! inherent {
    ($($name:ident($($argument:ident),*))*) => {$(
        #[inline]
        fn $name(self $(, $argument: Self)*) -> Self {
            Real::$name(self $(, $argument)*)
        }
    )*};
}
pub(super) use inherent;

/// Implements a trait's constants by their plain values.
macro_rules! constants {
    ($($name:ident = $value:expr),* $(,)?) => {$(
        #[inline]
        fn $name() -> Self {
            Real::constant($value)
        }
    )*};
}
pub(super) use constants;

impl<E: Engine, F: Float> Zero for Real<E, F> {
    #[inline]
    #[track_caller]
    fn zero() -> Self {
        short_cuts::notice_zero();
        Self::default()
    }

    #[inline]
    #[track_caller]
    fn is_zero(&self) -> bool {
        short_cuts::is_zero(*self)
    }
}

impl<E: Engine, F: Float> One for Real<E, F> {
    constants!(one = F::narrow(1.0));
}

impl<E: Engine, F: Float + ConstZero> ConstZero for Real<E, F> {
    const ZERO: Self = Real::constant(<F as ConstZero>::ZERO);
}

impl<E: Engine, F: Float + ConstOne> ConstOne for Real<E, F> {
    const ONE: Self = Real::constant(<F as ConstOne>::ONE);
}

impl<E: Engine, F: Float + Bounded> Bounded for Real<E, F> {
    constants!(
        min_value = <F as Bounded>::min_value(),
        max_value = <F as Bounded>::max_value()
    );
}

impl<E: Engine, F: Float> Euclid for Real<E, F> {
    fn div_euclid(&self, divisor: &Self) -> Self {
        Real::div_euclid(*self, *divisor)
    }
    fn rem_euclid(&self, divisor: &Self) -> Self {
        Real::rem_euclid(*self, *divisor)
    }
}

impl<E: Engine, F: Float> MulAddAssign for Real<E, F> {
    fn mul_add_assign(&mut self, factor: Self, term: Self) {
        *self = Real::mul_add(*self, factor, term);
    }
}

impl<E: Engine, F: Float> Pow<Self> for Real<E, F> {
    type Output = Self;

    fn pow(self, exponent: Self) -> Self {
        self.powf(exponent)
    }
}

macro_rules! integer_powers {
    ($($integer:ty)*) => {$(
        impl<E: Engine, F: Float> Pow<$integer> for Real<E, F> {
            type Output = Self;

            fn pow(self, exponent: $integer) -> Self {
                Real::powi(self, exponent.into())
            }
        }
    )*};
}

integer_powers!(i8 u8 i16 u16 i32);

impl<E: Engine, F: Float, To: Float> AsPrimitive<Real<E, To>> for Real<E, F> {
    fn as_(self) -> Real<E, To> {
        self.cast()
    }
}

macro_rules! integer_casts {
    ($($integer:ty)*) => {$(
        impl<E: Engine, F: Float> AsPrimitive<$integer> for Real<E, F> {
            fn as_(self) -> $integer {
                self.value.widen() as $integer
            }
        }

        impl<E: Engine, F: Float> AsPrimitive<Real<E, F>> for $integer {
            fn as_(self) -> Real<E, F> {
                crate::lifted::number::AsFloat::into_float(self)
            }
        }
    )*};
}

integer_casts!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

impl<E: Engine, F: Float> Num for Real<E, F> {
    type FromStrRadixErr = num_traits::ParseFloatError;

    fn from_str_radix(text: &str, radix: u32) -> Result<Self, Self::FromStrRadixErr> {
        f64::from_str_radix(text, radix).map(<Self as Scalar>::from_f64)
    }
}

impl<E: Engine, F: Float> Signed for Real<E, F> {
    fn abs(&self) -> Self {
        Real::abs(*self)
    }
    fn abs_sub(&self, other: &Self) -> Self {
        if self <= other {
            Self::zero()
        } else {
            self - other
        }
    }
    fn signum(&self) -> Self {
        Real::signum(*self)
    }
    fn is_positive(&self) -> bool {
        self.is_sign_positive()
    }
    fn is_negative(&self) -> bool {
        self.is_sign_negative()
    }
}

impl<E: Engine, F: Float> Inv for Real<E, F> {
    type Output = Self;

    fn inv(self) -> Self {
        self.recip()
    }
}

impl<E: Engine, F: Float> MulAdd for Real<E, F> {
    type Output = Self;
    inherent!(mul_add(factor, term));
}

impl<E: Engine, F: Float> ToPrimitive for Real<E, F> {
    fn to_i64(&self) -> Option<i64> {
        self.value.widen().to_i64()
    }
    fn to_u64(&self) -> Option<u64> {
        self.value.widen().to_u64()
    }
    #[track_caller]
    fn to_f64(&self) -> Option<f64> {
        Some(
            self.passive("`to_f64`, `to_f32` or `NumCast::from`")
                .widen(),
        )
    }
}

impl<E: Engine, F: Float> FromPrimitive for Real<E, F> {
    fn from_i64(number: i64) -> Option<Self> {
        Some(crate::lifted::number::AsFloat::into_float(number))
    }
    fn from_u64(number: u64) -> Option<Self> {
        Some(crate::lifted::number::AsFloat::into_float(number))
    }
    fn from_f64(number: f64) -> Option<Self> {
        Some(Scalar::from_f64(number))
    }
}

impl<E: Engine, F: Float> NumCast for Real<E, F> {
    #[track_caller]
    fn from<T: ToPrimitive>(number: T) -> Option<Self> {
        number.to_f64().map(Scalar::from_f64)
    }
}

macro_rules! named_constants {
    ($($name:ident)*) => {
        constants!($($name = F::narrow(core::f64::consts::$name)),*);
    };
}

impl<E: Engine, F: Float> FloatConst for Real<E, F> {
    named_constants!(
        E FRAC_1_PI FRAC_1_SQRT_2 FRAC_2_PI FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6
        FRAC_PI_8 LN_10 LN_2 LOG10_E LOG2_E PI SQRT_2 TAU LOG10_2 LOG2_10
    );
}

macro_rules! of_the_value {
    ($($name:ident -> $result:ty),*) => {$(
        #[inline]
        fn $name(self) -> $result {
            self.value.$name()
        }
    )*};
}

impl<E: Engine, F: Float + num_traits::Float> num_traits::Float for Real<E, F> {
    constants! {
        nan = F::nan(), infinity = F::infinity(), neg_infinity = F::neg_infinity(),
        neg_zero = F::neg_zero(), min_value = F::min_value(), max_value = F::max_value(),
        min_positive_value = F::min_positive_value(), epsilon = F::epsilon(),
    }
    of_the_value! {
    is_nan -> bool, is_infinite -> bool, is_finite -> bool, is_normal -> bool,
    is_sign_positive -> bool, is_sign_negative -> bool, classify -> FpCategory
    }

    fn integer_decode(self) -> (u64, i16, i8) {
        self.exposed().integer_decode()
    }

    inherent! {
        floor() ceil() round() trunc() fract() abs() signum() recip() sqrt() cbrt() exp() exp2()
        exp_m1() ln() ln_1p() log2() log10() sin() cos() tan() asin() acos() atan() sinh() cosh()
        tanh() asinh() acosh() atanh() to_degrees() to_radians() powf(exponent) log(base) max(other)
        min(other) hypot(other) copysign(sign) mul_add(factor, term) clamp(min, max)
    }

    #[track_caller]
    fn atan2(self, other: Self) -> Self {
        short_cuts::notice_angle(self, other);
        Real::atan2(self, other)
    }
    fn powi(self, exponent: i32) -> Self {
        Real::powi(self, exponent)
    }
    fn sin_cos(self) -> (Self, Self) {
        Real::sin_cos(self)
    }
    fn abs_sub(self, other: Self) -> Self {
        Signed::abs_sub(&self, &other)
    }
}

impl<E: Engine, F: Float + num_traits::Float> num_traits::float::FloatCore for Real<E, F> {
    constants! {
        nan = F::nan(), infinity = F::infinity(), neg_infinity = F::neg_infinity(),
        neg_zero = F::neg_zero(), min_value = F::min_value(), max_value = F::max_value(),
        min_positive_value = F::min_positive_value(), epsilon = F::epsilon(),
    }
    of_the_value!(is_sign_positive -> bool, is_sign_negative -> bool, classify -> FpCategory);
    inherent! {
        floor() ceil() round() trunc() fract() abs() signum() recip() to_degrees() to_radians() max(other)
        min(other) clamp(min, max)
    }

    fn powi(self, exponent: i32) -> Self {
        Real::powi(self, exponent)
    }
    fn integer_decode(self) -> (u64, i16, i8) {
        self.exposed().integer_decode()
    }
}
