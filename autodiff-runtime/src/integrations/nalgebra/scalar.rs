//! The traits of simba, which nalgebra asks of its scalars, for lifted numbers.

use super::nalgebra::allocator::Allocator;
use super::nalgebra::{
    DefaultAllocator, Dim, DimName, Matrix, OMatrix, OPoint, Quaternion, Storage,
};
use super::series::{SMALL, sinhc_of_square};
use super::simba::scalar::{ComplexField, Field, RealField, SubsetOf};
use super::simba::simd::{PrimitiveSimdValue, SimdValue};
use crate::integrations::num_traits::{constants, inherent};
use crate::integrations::short_cuts::{self, Test};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};
use core::ops::Mul;

// The trait declares two methods `unsafe`. Their bodies are safe.
#[allow(unsafe_code)]
impl<E: Engine, F: Float> SimdValue for Real<E, F> {
    const LANES: usize = 1;
    type Element = Self;
    type SimdBool = bool;

    fn splat(value: Self) -> Self {
        value
    }
    fn extract(&self, _: usize) -> Self {
        *self
    }
    unsafe fn extract_unchecked(&self, _: usize) -> Self {
        *self
    }
    fn replace(&mut self, _: usize, value: Self) {
        *self = value;
    }
    unsafe fn replace_unchecked(&mut self, _: usize, value: Self) {
        *self = value;
    }
    fn select(self, condition: bool, other: Self) -> Self {
        if condition { self } else { other }
    }
}

impl<E: Engine, F: Float> PrimitiveSimdValue for Real<E, F> {}
impl<E: Engine, F: Float> Field for Real<E, F> {}

impl<E: Engine, F: Float, G: Float> SubsetOf<Real<E, G>> for Real<E, F> {
    fn to_superset(&self) -> Real<E, G> {
        E::cast(*self)
    }
    fn from_superset_unchecked(number: &Real<E, G>) -> Self {
        E::cast(*number)
    }
    fn is_in_subset(_: &Real<E, G>) -> bool {
        true
    }
}

macro_rules! plain_subsets {
    ($($float:ident)*) => {$(
        impl<E: Engine, F: Float> SubsetOf<Real<E, F>> for $float {
            fn to_superset(&self) -> Real<E, F> {
                Real::constant(F::narrow(self.widen()))
            }
            #[track_caller]
            fn from_superset_unchecked(number: &Real<E, F>) -> Self {
                Self::narrow(number.passive("nalgebra's conversion to a plain float").widen())
            }
            fn is_in_subset(_: &Real<E, F>) -> bool {
                true
            }
        }
    )*};
}

plain_subsets!(f32 f64);

macro_rules! integer_subsets {
    ($($integer:ident)*) => {$(
        impl<E: Engine, F: Float> SubsetOf<Real<E, F>> for $integer {
            fn to_superset(&self) -> Real<E, F> {
                crate::lifted::number::AsFloat::into_float(*self)
            }
            fn from_superset_unchecked(number: &Real<E, F>) -> Self {
                number.value.widen() as $integer
            }
            fn is_in_subset(_: &Real<E, F>) -> bool {
                true
            }
        }
    )*};
}

integer_subsets!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

/// Implements methods that take `self` and return a number.
macro_rules! formulas {
    ($($name:ident($x:ident $(, $argument:ident)?) = $formula:expr;)*) => {$(
        #[inline]
        fn $name(self $(, $argument: Self)?) -> Self {
            let $x = self;
            $formula
        }
    )*};
}

impl<E: Engine, F: Float + RealField> ComplexField for Real<E, F> {
    type RealField = Self;

    inherent! {
        floor() ceil() round() trunc() fract() abs() signum() recip() cbrt() exp() exp2()
        exp_m1() ln() ln_1p() log2() log10() sin() cos() tan() asin() atan() sinh() cosh()
        tanh() asinh() acosh() atanh() powf(exponent) log(base) hypot(other) mul_add(factor, term)
    }
    formulas! {
        real(x) = x;
        conjugate(x) = x;
        imaginary(_x) = Self::default();
        modulus(x) = x.abs();
        norm1(x) = x.abs();
        modulus_squared(x) = x * x;
        argument(x) = Real::constant(x.value.argument());
        scale(x, factor) = x * factor;
        powc(x, exponent) = x.powf(exponent);
    }

    fn from_real(real: Self) -> Self {
        real
    }
    fn to_exp(self) -> (Self, Self) {
        let sign = self.value.to_exp().1;
        (self * sign, Real::constant(sign))
    }
    fn sin_cos(self) -> (Self, Self) {
        Real::sin_cos(self)
    }
    fn powi(self, exponent: i32) -> Self {
        Real::powi(self, exponent)
    }
    fn is_finite(&self) -> bool {
        Real::is_finite(*self)
    }
    #[inline]
    fn unscale(self, factor: Self) -> Self {
        short_cuts::notice(Test::Normalization, factor, factor.value == F::ZERO);
        self / factor
    }
    #[inline]
    #[track_caller]
    fn sqrt(self) -> Self {
        short_cuts::notice(Test::Singularity, self, self.value == F::ZERO);
        Real::sqrt(self)
    }
    #[track_caller]
    fn try_sqrt(self) -> Option<Self> {
        let root = ComplexField::sqrt(self);
        (self.value >= F::ZERO).then_some(root)
    }
    #[track_caller]
    fn acos(self) -> Self {
        short_cuts::notice(Test::Singularity, self, self.to_f64().abs() >= 1.0);
        Real::acos(self)
    }

    // simba's quotients give a constant at zero, and lose the derivatives' digits near it.
    fn sinc(self) -> Self {
        match self.to_f64().powi(2) < SMALL {
            true => sinhc_of_square(-(self * self)).with_value(self.value.sinc()),
            false => self.sin() / self,
        }
    }
    #[track_caller]
    fn sinhc(self) -> Self {
        short_cuts::notice(Test::Singularity, self, self.value == F::ZERO);
        match self.to_f64().powi(2) < SMALL {
            true => sinhc_of_square(self * self).with_value(self.value.sinhc()),
            false => self.sinh() / self,
        }
    }
}

macro_rules! named_constants {
    ($($name:ident)*) => {
        constants!($($name = F::$name()),*);
    };
}

impl<E: Engine, F: Float + RealField> RealField for Real<E, F> {
    inherent!(copysign(sign) max(other) min(other));
    named_constants! {
        pi two_pi frac_pi_2 frac_pi_3 frac_pi_4 frac_pi_6 frac_pi_8 frac_1_pi frac_2_pi
        frac_2_sqrt_pi e log2_e log10_e ln_2 ln_10
    }

    #[track_caller]
    fn atan2(self, other: Self) -> Self {
        short_cuts::notice_angle(self, other);
        Real::atan2(self, other)
    }
    // Unlike the inherent method, this one accepts bounds that cross.
    fn clamp(self, min: Self, max: Self) -> Self {
        match (self < min, self > max) {
            (true, _) => min,
            (_, true) => max,
            _ => self,
        }
    }
    fn is_sign_positive(&self) -> bool {
        Real::is_sign_positive(*self)
    }
    fn is_sign_negative(&self) -> bool {
        Real::is_sign_negative(*self)
    }
    fn min_value() -> Option<Self> {
        F::min_value().map(Real::constant)
    }
    fn max_value() -> Option<Self> {
        F::max_value().map(Real::constant)
    }
}

// nalgebra has these for each primitive.
macro_rules! scalar_on_the_left {
    ($([$($generics:tt)*] $right:ty => $output:ty, [$($bounds:tt)*];)*) => {$(
        scalar_on_the_left!(@one [$($generics)*] $right => $output, [$($bounds)*]);
        scalar_on_the_left!(@one [$($generics)*] &$right => $output, [$($bounds)*]);
    )*};
    (@one [$($generics:tt)*] $right:ty => $output:ty, [$($bounds:tt)*]) => {
        impl<E: Engine, F: Float + RealField, $($generics)*> Mul<$right> for Real<E, F>
        where
            $($bounds)*
        {
            type Output = $output;

            fn mul(self, right: $right) -> $output {
                right * self
            }
        }
    };
}

scalar_on_the_left! {
    [R: Dim, C: Dim, S: Storage<Real<E, F>, R, C>] Matrix<Real<E, F>, R, C, S> => OMatrix<Real<E, F>, R, C>,
        [DefaultAllocator: Allocator<R, C>];
    [D: DimName] OPoint<Real<E, F>, D> => OPoint<Real<E, F>, D>, [DefaultAllocator: Allocator<D>];
    [] Quaternion<Real<E, F>> => Quaternion<Real<E, F>>, [];
}
