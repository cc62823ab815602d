//! The number that takes the place of `f64` and `f32` in twins, with all of their methods.

use super::{Engine, Link};
use crate::lifted::observer::observe;
use crate::scalar::primitive::{self, Binary, Unary};
use crate::scalar::{Float, Scalar, with_float_methods};
use core::cmp::Ordering;
use core::num::FpCategory;

/// An `F` in `#[autodiff]` code. Functions that receive one must be marked `#[autodiff]` too.
#[derive(Clone, Copy)]
pub struct Real<E: Engine, F: Float = f64> {
    /// Public so that a float pattern can match it.
    pub value: F,
    pub link: E::Link<F>,
}

impl<E: Engine, F: Float> Real<E, F> {
    #[inline(always)]
    pub const fn constant(value: F) -> Self {
        Real {
            value,
            link: Link::NONE,
        }
    }

    /// The value of a number that must not carry a derivative, because `place` would lose it.
    #[inline]
    #[track_caller]
    pub fn passive(self, place: &str) -> F {
        if self.is_active() {
            lost_derivative(place);
        }
        self.value
    }

    #[inline(always)]
    pub(super) fn map(self, operation: impl FnOnce(E::Scalar<F>) -> E::Scalar<F>) -> Self {
        E::unpack(operation(E::pack(self)))
    }
}

#[cold]
#[track_caller]
pub(crate) fn lost_derivative(place: impl core::fmt::Display) -> ! {
    panic!(
        "an active value was given to {place}. Its derivative would be lost: \
         mark that code with #[autodiff], give it a rule if it has no source, or write `detach(..)` if the value is meant to be a constant"
    )
}

impl<E: Engine, F: Float> Scalar for Real<E, F> {
    type Float = F;
    type Cast<G: Float> = Real<E, G>;
    const ORDER: usize = <E::Scalar<F>>::ORDER;

    #[inline(always)]
    fn from_float(value: F) -> Self {
        Real::constant(value)
    }
    #[inline(always)]
    fn value(self) -> F {
        self.value
    }
    #[inline(always)]
    fn with_value(self, value: F) -> Self {
        Real { value, ..self }
    }
    #[inline]
    fn is_active(self) -> bool {
        E::pack(self).is_active()
    }
    #[inline]
    fn vanishes(self) -> bool {
        E::pack(self).vanishes()
    }
    #[inline]
    fn scale(self, partial: Self) -> Self {
        self.map(|seed| seed.scale(E::pack(partial)))
    }
    #[inline]
    fn cast<G: Float>(self) -> Real<E, G> {
        E::cast(self)
    }
    #[inline]
    fn unary<P: Unary>(self) -> Self {
        self.map(Scalar::unary::<P>)
    }
    #[inline]
    fn binary<P: Binary>(self, other: Self) -> Self {
        self.map(|a| a.binary::<P>(E::pack(other)))
    }
    #[inline]
    fn powi(self, n: i32) -> Self {
        self.map(|x| x.powi(n))
    }
    #[inline(always)]
    fn chosen_over(self, loser: Self) -> Self {
        self.map(|it| it.chosen_over(E::pack(loser)))
    }
}

// Inherent, so that they need no import and win over the numeric traits of other crates.
macro_rules! inherent_methods {
    (unary: $($unary:ident)*; binary: $($binary:ident)*; steps: $($step:ident)*;) => {
        inherent_methods!($($unary())* $($binary(other))* recip() mul_add(factor, term));
        inherent_methods!(@observed $(Rounded $step())* Compared max(other) Compared min(other));
    };
    (@observed $($event:ident $name:ident($($other:ident)?))*) => {
        impl<E: Engine, F: Float> Real<E, F> {
            $(#[inline]
            pub fn $name(self $(, $other: Self)?) -> Self {
                observe!(E, $event(stringify!($name)), self $(, $other)?);
                Scalar::$name(self $(, $other)?)
            })*
        }
    };
    ($($name:ident($($argument:ident),*))*) => {
        impl<E: Engine, F: Float> Real<E, F> {
            $(#[inline]
            pub fn $name(self $(, $argument: Self)*) -> Self {
                Scalar::$name(self $(, $argument)*)
            })*
        }
    };
}

with_float_methods!(inherent_methods);

macro_rules! predicates {
    ($($name:ident)*) => {$(
        #[inline]
        pub fn $name(self) -> bool {
            self.value.widen().$name()
        }
    )*};
}

impl<E: Engine, F: Float> Real<E, F> {
    predicates!(is_nan is_infinite is_finite is_sign_positive is_sign_negative);

    #[inline]
    pub fn powi(self, n: i32) -> Self {
        Scalar::powi(self, n)
    }

    #[inline]
    pub fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    #[inline]
    pub fn div_euclid(self, divisor: Self) -> Self {
        Real::constant(self.value.binary::<primitive::div_euclid>(divisor.value))
    }

    #[inline]
    #[track_caller]
    pub fn clamp(self, min: Self, max: Self) -> Self {
        assert!(
            min.value <= max.value,
            "min > max, or either was NaN. min = {min:?}, max = {max:?}"
        );
        observe!(E, Compared("clamp"), self, min);
        observe!(E, Compared("clamp"), self, max);
        match (self.value < min.value, self.value > max.value) {
            (true, _) => min.chosen_over(self).chosen_over(max),
            (_, true) => max.chosen_over(self.chosen_over(min)),
            _ => self.chosen_over(min).chosen_over(max),
        }
    }

    #[inline]
    pub fn total_cmp(&self, other: &Self) -> Ordering {
        observe!(E, Compared("total_cmp"), *self, *other);
        self.value.widen().total_cmp(&other.value.widen())
    }
}

macro_rules! by_precision {
    ($float:ident, $bits:ident, $bytes:literal) => {
        impl<E: Engine> Real<E, $float> {
            by_precision!($float: MIN MAX MIN_POSITIVE EPSILON INFINITY NEG_INFINITY NAN);
            by_precision!($float: to_bits from_bits $bits, to_le_bytes from_le_bytes [u8; $bytes],
                to_be_bytes from_be_bytes [u8; $bytes], to_ne_bytes from_ne_bytes [u8; $bytes]);

            pub fn classify(self) -> FpCategory {
                self.value.classify()
            }
            pub fn is_normal(self) -> bool {
                self.value.is_normal()
            }
            pub fn is_subnormal(self) -> bool {
                self.value.is_subnormal()
            }
        }
    };
    ($float:ident: $($constant:ident)*) => {
        $(pub const $constant: Self = Real::constant($float::$constant);)*
    };
    ($float:ident: $($to:ident $from:ident $raw:ty),*) => {$(
        #[inline]
        pub fn $to(self) -> $raw {
            self.exposed().$to()
        }
        #[inline]
        pub fn $from(raw: $raw) -> Self {
            Real::constant($float::$from(raw))
        }
    )*};
}

by_precision!(f32, u32, 4);
by_precision!(f64, u64, 8);
