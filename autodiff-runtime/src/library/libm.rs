//! The functions of `libm` for any number, with that crate's own values.
//!
//! One function serves both precisions: `sin` of an `f32` is `libm::sinf`.
#![allow(non_camel_case_types)]

use super::special::primitives::{Digamma, Erf, Erfc};
use crate::scalar::primitive::{self, Binary, Unary};
use crate::scalar::{Partial, Scalar};
use core::f64::consts::LN_10;

/// Each entry gives the values at an `f64` and at an `f32`, and then the slopes from the operands and the result.
macro_rules! primitives {
    (
        unary { $($name:ident: $wide:expr, $narrow:expr, $slope:expr;)* }
        binary { $($binary:ident: $wide_2:expr, $narrow_2:expr, $by_a:ident = $slope_0:expr, $by_b:ident = $slope_1:expr;)* }
    ) => {
        $(pub enum $name {}

        impl Unary for $name {
            const NAME: &str = stringify!($name);

            #[inline]
            fn f32(x: f32) -> f32 {
                $narrow(x)
            }
            #[inline]
            fn f64(x: f64) -> f64 {
                $wide(x)
            }
            #[inline]
            fn slope<S: Scalar>(x: S, y: S) -> S {
                let slope: fn(S, S) -> S = $slope;
                slope(x, y)
            }
        }

        #[inline]
        pub fn $name<S: Scalar>(x: S) -> S {
            x.unary::<$name>()
        })*

        $(pub enum $binary {}

        impl Binary for $binary {
            const NAME: &str = stringify!($binary);

            #[inline]
            fn f32(a: f32, b: f32) -> f32 {
                $narrow_2(a, b)
            }
            #[inline]
            fn f64(a: f64, b: f64) -> f64 {
                $wide_2(a, b)
            }
            #[inline]
            fn slope_0<S: Scalar>(a: S, b: S, y: S) -> Partial<S> {
                let slope: fn(S, S, S) -> Partial<S> = $slope_0;
                slope(a, b, y)
            }
            #[inline]
            fn slope_1<S: Scalar>(a: S, b: S, y: S) -> Partial<S> {
                let slope: fn(S, S, S) -> Partial<S> = $slope_1;
                slope(a, b, y)
            }
        }

        #[inline]
        pub fn $binary<S: Scalar>(a: S, b: S) -> S {
            a.binary::<$binary>(b)
        })*

        /// The slopes, as the compiled engine calls them.
        pub mod slope {
            use super::{Binary, Scalar, Unary};

            $(#[inline]
            pub fn $name<S: Scalar>(x: S, y: S) -> S {
                super::$name::slope(x, y)
            })*

            $(#[inline]
            pub fn $by_a<S: Scalar>(a: S, b: S, y: S) -> S {
                super::$binary::slope_0(a, b, y).product()
            }

            #[inline]
            pub fn $by_b<S: Scalar>(a: S, b: S, y: S) -> S {
                super::$binary::slope_1(a, b, y).product()
            })*
        }
    };
}

// An integer operand or result of a primitive is a float.
primitives! {
    unary {
        acos: libm::acos, libm::acosf, primitive::acos::slope;
        acosh: libm::acosh, libm::acoshf, primitive::acosh::slope;
        asin: libm::asin, libm::asinf, primitive::asin::slope;
        asinh: libm::asinh, libm::asinhf, primitive::asinh::slope;
        atan: libm::atan, libm::atanf, primitive::atan::slope;
        atanh: libm::atanh, libm::atanhf, primitive::atanh::slope;
        cbrt: libm::cbrt, libm::cbrtf, primitive::cbrt::slope;
        cos: libm::cos, libm::cosf, primitive::cos::slope;
        cosh: libm::cosh, libm::coshf, primitive::cosh::slope;
        erf: libm::erf, libm::erff, Erf::slope;
        erfc: libm::erfc, libm::erfcf, Erfc::slope;
        exp: libm::exp, libm::expf, primitive::exp::slope;
        exp10: libm::exp10, libm::exp10f, |_, y| y * S::from_f64(LN_10);
        exp2: libm::exp2, libm::exp2f, primitive::exp2::slope;
        expm1: libm::expm1, libm::expm1f, primitive::exp_m1::slope;
        j0: libm::j0, libm::j0f, |x, _| -j1(x);
        j1: libm::j1, libm::j1f, |x, _| bessel_slope(bessel_j, S::from_f64(1.0), x);
        lgamma: libm::lgamma, libm::lgammaf, |x, _| x.unary::<Digamma>();
        log: libm::log, libm::logf, primitive::ln::slope;
        log10: libm::log10, libm::log10f, primitive::log10::slope;
        log1p: libm::log1p, libm::log1pf, primitive::ln_1p::slope;
        log2: libm::log2, libm::log2f, primitive::log2::slope;
        sin: libm::sin, libm::sinf, primitive::sin::slope;
        sinh: libm::sinh, libm::sinhf, primitive::sinh::slope;
        tan: libm::tan, libm::tanf, primitive::tan::slope;
        tanh: libm::tanh, libm::tanhf, primitive::tanh::slope;
        tgamma: libm::tgamma, libm::tgammaf, |x, y| y * x.unary::<Digamma>();
        y0: libm::y0, libm::y0f, |x, _| -y1(x);
        y1: libm::y1, libm::y1f, |x, _| bessel_slope(bessel_y, S::from_f64(1.0), x);
    }
    binary {
        atan2: libm::atan2, libm::atan2f, atan2_0 = primitive::atan2::slope_0, atan2_1 = primitive::atan2::slope_1;
        bessel_j: |n, x| libm::jn(n as i32, x), |n, x| libm::jnf(n as i32, x),
            bessel_j_0 = flat, bessel_j_1 = |n, x, _| bessel_slope(bessel_j, n, x).into();
        bessel_y: |n, x| libm::yn(n as i32, x), |n, x| libm::ynf(n as i32, x),
            bessel_y_0 = flat, bessel_y_1 = |n, x, _| bessel_slope(bessel_y, n, x).into();
        hypot: libm::hypot, libm::hypotf, hypot_0 = primitive::hypot::slope_0, hypot_1 = primitive::hypot::slope_1;
        nextafter: libm::nextafter, libm::nextafterf, nextafter_0 = primitive::rem::slope_0, nextafter_1 = flat;
        pow: libm::pow, libm::powf, pow_0 = primitive::powf::slope_0, pow_1 = primitive::powf::slope_1;
        remainder: libm::remainder, libm::remainderf, remainder_0 = primitive::rem::slope_0, remainder_1 = primitive::rem::slope_1;
        scaled: |x, n| libm::scalbn(x, n as i32), |x, n| libm::scalbnf(x, n as i32),
            scaled_0 = |_, n, _| scaled(S::from_f64(1.0), n).into(), scaled_1 = flat;
    }
}

fn flat<S: Scalar>(_: S, _: S, _: S) -> Partial<S> {
    S::from_f64(0.0).into()
}

/// Unlike the formula with `n / x`, this one holds at zero.
fn bessel_slope<S: Scalar>(function: fn(S, S) -> S, order: S, x: S) -> S {
    let one = S::from_f64(1.0);
    (function(order - one, x) - function(order + one, x)) * S::from_f64(0.5)
}

pub fn jn<S: Scalar>(order: i32, x: S) -> S {
    bessel_j(S::from_f64(order.into()), x)
}

pub fn yn<S: Scalar>(order: i32, x: S) -> S {
    bessel_y(S::from_f64(order.into()), x)
}

pub fn scalbn<S: Scalar>(x: S, exponent: i32) -> S {
    scaled(x, S::from_f64(exponent.into()))
}

pub use scalbn as ldexp;

pub fn sincos<S: Scalar>(x: S) -> (S, S) {
    (sin(x), cos(x))
}

/// The low bits of the quotient that `remainder` takes away.
#[inline]
pub fn quotient<S: Scalar>(a: S, b: S) -> S {
    S::from_f64(libm::remquo(a.to_f64(), b.to_f64()).1.into())
}

pub fn remquo<S: Scalar>(a: S, b: S) -> (S, i32) {
    (remainder(a, b), quotient(a, b).to_f64() as i32)
}

pub fn frexp<S: Scalar>(x: S) -> (S, i32) {
    let exponent = libm::frexp(x.to_f64()).1;
    (scalbn(x, -exponent), exponent)
}

pub fn ilogb<S: Scalar>(x: S) -> i32 {
    libm::ilogb(x.to_f64())
}

pub fn lgamma_r<S: Scalar>(x: S) -> (S, i32) {
    (lgamma(x), libm::lgamma_r(x.to_f64()).1)
}

pub fn modf<S: Scalar>(x: S) -> (S, S) {
    let fraction = S::from_f64(libm::modf(x.to_f64()).0);
    (x.with_value(fraction.value()), x.trunc())
}

pub fn fmod<S: Scalar>(a: S, b: S) -> S {
    a % b
}

pub fn fdim<S: Scalar>(a: S, b: S) -> S {
    match a.to_f64() <= b.to_f64() {
        true => S::from_f64(0.0).chosen_over(a - b),
        false => a - b,
    }
}

/// The choices that treat NaN and signed zeros otherwise than `max` and `min` do.
macro_rules! choices {
    ($($name:ident)*) => {$(
        pub fn $name<S: Scalar>(a: S, b: S) -> S {
            let (chosen, first) = (libm::$name(a.to_f64(), b.to_f64()), a.to_f64());
            match chosen.to_bits() == first.to_bits() || chosen.is_nan() && first.is_nan() {
                true => a.chosen_over(b),
                false => b.chosen_over(a),
            }
        }
    )*};
}

choices!(fmaximum fmaximum_num fminimum fminimum_num);
