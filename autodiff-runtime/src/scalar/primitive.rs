//! Each float method as a type that pairs its value with its slope, so that a scalar
//! implements the chain rule once for all of them.
#![allow(non_camel_case_types)]

#[cfg(not(feature = "std"))]
use super::no_std::Libm as _;
use super::{Partial, slope};
use core::ops::{Div as _, Rem as _};

/// A function of one float.
pub trait Unary {
    /// For messages.
    const NAME: &str;

    fn f32(x: f32) -> f32;
    fn f64(x: f64) -> f64;
    /// The derivative at `x`, where the result is `y`.
    fn slope<S: super::Scalar>(x: S, y: S) -> S;
}

/// A function of two floats.
pub trait Binary {
    const NAME: &str;

    fn f32(a: f32, b: f32) -> f32;
    fn f64(a: f64, b: f64) -> f64;
    /// The partials by `a` and by `b`, where the result is `y`.
    fn slope_0<S: super::Scalar>(a: S, b: S, y: S) -> Partial<S>;
    fn slope_1<S: super::Scalar>(a: S, b: S, y: S) -> Partial<S>;
}

macro_rules! unary {
    (unary: $($unary:ident)*; binary: $($binary:ident)*; steps: $($step:ident)*;) => {
        unary!($($unary)* $($step)*);
    };
    ($($name:ident)*) => {$(
        pub enum $name {}

        impl Unary for $name {
            const NAME: &str = stringify!($name);

            #[inline(always)]
            fn f32(x: f32) -> f32 {
                x.$name()
            }
            #[inline(always)]
            fn f64(x: f64) -> f64 {
                x.$name()
            }
            #[inline(always)]
            fn slope<S: super::Scalar>(x: S, y: S) -> S {
                slope::$name(x, y)
            }
        }
    )*};
}

super::with_float_methods!(unary);

macro_rules! binary {
    ($($name:ident: $slope_0:ident, $slope_1:ident;)*) => {$(
        pub enum $name {}

        impl Binary for $name {
            const NAME: &str = stringify!($name);

            #[inline(always)]
            fn f32(a: f32, b: f32) -> f32 {
                a.$name(b)
            }
            #[inline(always)]
            fn f64(a: f64, b: f64) -> f64 {
                a.$name(b)
            }
            #[inline(always)]
            fn slope_0<S: super::Scalar>(a: S, b: S, y: S) -> Partial<S> {
                slope::$slope_0(a, b, y).into()
            }
            #[inline(always)]
            fn slope_1<S: super::Scalar>(a: S, b: S, y: S) -> Partial<S> {
                slope::$slope_1(a, b, y).into()
            }
        }
    )*};
}

binary! {
    atan2: atan2_0, atan2_1;
    copysign: copysign_0, copysign_1;
    div: div_0, div_1;
    div_euclid: div_euclid_0, div_euclid_1;
    hypot: hypot_0, hypot_1;
    log: log_0, log_1;
    max: max_0, max_1;
    midpoint: midpoint_0, midpoint_1;
    min: min_0, min_1;
    powf: powf_partial, powf_1;
    rem: rem_0, rem_1;
    rem_euclid: rem_euclid_0, rem_euclid_1;
}

macro_rules! irregular {
    ($float:ident, $powi:ident, $mul_add:ident) => {
        #[inline(always)]
        pub(super) fn $powi(x: $float, n: i32) -> $float {
            x.powi(n)
        }

        #[inline(always)]
        pub(super) fn $mul_add(x: $float, factor: $float, term: $float) -> $float {
            x.mul_add(factor, term)
        }
    };
}

irregular!(f32, powi_f32, mul_add_f32);
irregular!(f64, powi_f64, mul_add_f64);
