//! The derivative of every float method, written once for both engines and every order.
//!
//! `NAME(x, y)` is the slope of `y = x.NAME()`; `NAME_0(a, b, y)` and `NAME_1(a, b, y)` are the
//! partials of `y = a.NAME(b)`. Each is accurate wherever the result is representable, which is
//! why several avoid the textbook formula.

use super::ties::{max_is_first, min_is_first};
use super::{Float, Partial, Scalar};
use core::f64::consts::{LN_2, LOG2_E, LOG10_E, PI};

/// Each entry becomes `#[inline(always)] pub fn NAME<S: Scalar>(ARGUMENT: S, ..) -> S`.
macro_rules! slopes {
    ($($(#[$doc:meta])* $name:ident($($argument:ident),*) = $slope:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<S: Scalar>($($argument: S),*) -> S {
            $slope
        }
    )*};
}

slopes! {
    sqrt(_x, y) = c::<S>(0.5) / y;
    cbrt(_x, y) = (c::<S>(3.0) * y * y).recip();

    exp(_x, y) = y;
    exp2(_x, y) = y * c(LN_2);
    exp_m1(x, y) = if x.to_f64() > -1.0 { y + c(1.0) } else { x.exp() };
    ln(x, _y) = x.recip();
    ln_1p(x, _y) = (x + c(1.0)).recip();
    log2(x, _y) = c::<S>(LOG2_E) / x;
    log10(x, _y) = c::<S>(LOG10_E) / x;

    sin(x, _y) = x.cos();
    cos(x, _y) = -x.sin();
    tan(_x, y) = y * y + c(1.0);
    asin(x, _y) = one_minus_square(x).sqrt().recip();
    acos(x, _y) = -one_minus_square(x).sqrt().recip();
    atan(x, _y) = if is_large(x) { x.recip() * x.recip() } else { (x * x + c(1.0)).recip() };

    sinh(x, _y) = x.cosh();
    cosh(x, _y) = x.sinh();
    tanh(x, y) = if x.to_f64().abs() < 2.0 { c::<S>(1.0) - y * y } else { tanh_tail(x) };
    asinh(x, _y) = if is_large(x) { x.abs() } else { (x * x + c(1.0)).sqrt() }.recip();
    acosh(x, _y) = ((x - c(1.0)).sqrt() * (x + c(1.0)).sqrt()).recip();
    atanh(x, _y) = one_minus_square(x).recip();

    /// At zero it has the zero's sign, as `signum` has, and as `x.max(-x)` has for its slope.
    abs(x, _y) = c(1.0_f64.copysign(x.to_f64()));
    fract(_x, _y) = c(1.0);
    next_up(_x, _y) = c(1.0);
    next_down(_x, _y) = c(1.0);
    to_degrees(_x, _y) = c(180.0 / PI);
    to_radians(_x, _y) = c(PI / 180.0);

    ceil(_x, _y) = c(0.0);
    floor(_x, _y) = c(0.0);
    round(_x, _y) = c(0.0);
    round_ties_even(_x, _y) = c(0.0);
    signum(_x, _y) = c(0.0);
    trunc(_x, _y) = c(0.0);

    div_0(_a, b, _y) = b.recip();
    rem_0(_a, _b, _y) = c(1.0);
    rem_1(a, b, y) = -((a - y) / b).round();
    rem_euclid_0(_a, _b, _y) = c(1.0);
    rem_euclid_1(a, b, y) = rem_1(a, b, y);
    div_euclid_0(_a, _b, _y) = c(0.0);
    div_euclid_1(_a, _b, _y) = c(0.0);
    midpoint_0(_a, _b, _y) = c(0.5);
    midpoint_1(_a, _b, _y) = c(0.5);
    copysign_0(a, b, _y) = abs(a, a) * c(1.0_f64.copysign(b.to_f64()));
    copysign_1(_a, _b, _y) = c(0.0);

    // Differentiating `y / a` again would cancel, so only the last level takes the shortcut.
    powf_0(a, b, y) = if S::ORDER == 0 && is_normal(y) && is_normal(y / a) {
        b * (y / a)
    } else {
        b.scale(a.powf(b - c(1.0)))
    };
    powf_1(a, _b, y) = y.scale(a.ln());
    log_0(a, b, _y) = b.ln().recip() / a;
    log_1(_a, b, y) = -(y / b.ln()) / b;

    hypot_0(a, b, y) = if is_normal(y) { a / y } else { extreme_cosine(a, b) };
    hypot_1(a, b, y) = hypot_0(b, a, y);
    atan2_0(a, b, _y) = over_squared_length(b, a);
    atan2_1(a, b, _y) = -over_squared_length(a, b);

    max_0(a, b, _y) = weight(max_is_first(a.to_f64(), b.to_f64()));
    max_1(a, b, _y) = weight(!max_is_first(a.to_f64(), b.to_f64()));
    min_0(a, b, _y) = weight(min_is_first(a.to_f64(), b.to_f64()));
    min_1(a, b, _y) = weight(!min_is_first(a.to_f64(), b.to_f64()));
}

#[inline(always)]
pub fn div_1<S: Scalar>(_a: S, b: S, y: S) -> Partial<S> {
    Partial::Factors(b.recip(), -y)
}

/// The slope of `y = x.powi(n)`.
#[inline(always)]
pub fn powi<S: Scalar>(x: S, n: i32, y: S) -> S {
    match n {
        0 => c(0.0),
        1 => c(1.0),
        2 => x + x,
        i32::MIN => y / x * c(f64::from(n)),
        _ => x.powi(n - 1) * c(f64::from(n)),
    }
}

/// [`powi`], in factors if it is out of range.
#[inline(always)]
pub fn powi_partial<S: Scalar>(x: S, n: i32, y: S) -> Partial<S> {
    match n {
        0..=2 => powi(x, n, y).into(),
        _ => power_partial(powi(x, n, y), x, c(f64::from(n)), y),
    }
}

/// [`powf_0`], in factors if it is out of range.
#[inline(always)]
pub fn powf_partial<S: Scalar>(a: S, b: S, y: S) -> Partial<S> {
    power_partial(powf_0(a, b, y), a, b, y)
}

#[inline(always)]
fn power_partial<S: Scalar>(slope: S, base: S, exponent: S, y: S) -> Partial<S> {
    match !is_normal(slope) && is_normal(base) && is_normal(y) {
        true => Partial::Factors(base.recip(), exponent * y),
        false => Partial::Whole(slope),
    }
}

/// A constant.
#[inline(always)]
fn c<S: Scalar>(value: f64) -> S {
    S::from_f64(value)
}

#[inline(always)]
fn weight<S: Scalar>(chosen: bool) -> S {
    c(if chosen { 1.0 } else { 0.0 })
}

#[inline(always)]
pub(crate) fn is_normal<S: Scalar>(x: S) -> bool {
    (S::Float::TINY..=S::Float::HUGE).contains(&x.to_f64().abs())
}

/// Whether `1 + x²` rounds to `x²`, which may overflow.
#[inline(always)]
fn is_large<S: Scalar>(x: S) -> bool {
    x.to_f64().abs() > 1e9
}

/// The product keeps the value's digits near 1, and the square keeps the slope's near 0.
#[inline(always)]
fn one_minus_square<S: Scalar>(x: S) -> S {
    let one = c::<S>(1.0);
    if x.to_f64().abs() < 0.5 {
        one - x * x
    } else {
        (one - x) * (one + x)
    }
}

/// `1 / cosh²(x)`, where `1 - tanh²(x)` would cancel and `cosh` may overflow.
#[inline]
fn tanh_tail<S: Scalar>(x: S) -> S {
    let decay = (x.abs() * c(-2.0)).exp();
    let sum = decay + c(1.0);
    decay * c(4.0) / (sum * sum)
}

/// `a / hypot(a, b)` where the length is zero, subnormal or infinite.
#[cold]
fn extreme_cosine<S: Scalar>(a: S, b: S) -> S {
    let (x, y) = (a.to_f64(), b.to_f64());
    let size = x.abs().max(y.abs());
    if size == 0.0 {
        return c(0.0);
    }
    let shrink = |leg: S| match leg.to_f64().is_infinite() {
        true => leg.signum(),
        false => leg / c(size),
    };
    shrink(a) / shrink(a).hypot(shrink(b))
}

/// `a / (a² + b²)`, and zero at the origin.
#[inline(always)]
fn over_squared_length<S: Scalar>(a: S, b: S) -> S {
    let square = a * a + b * b;
    if S::ORDER == 0 && is_normal(square) {
        return a / square;
    }
    let length = a.hypot(b);
    if length.to_f64() == 0.0 {
        return c(0.0);
    }
    hypot_0(a, b, length) / length
}
