//! Which operand of `max` or `min` gives the result its derivative.
//!
//! Kinks cancel in smooth functions such as `z.max(0.0) + (-z.abs()).exp().ln_1p()`, but only if
//! each takes the same side. So a tie is decided as if one operand, the *leader*, were a hair
//! larger, or a hair smaller where it is `-0.0`. `abs`, `signum` and `copysign` read the same sign.

use super::Scalar;

/// Whether `a.max(b)` takes its derivative from `a`, which leads. A NaN loses.
#[inline(always)]
pub fn max_is_first(a: f64, b: f64) -> bool {
    (a > b) | ((a == b) & !is_negative_zero(a)) | b.is_nan()
}

/// Whether `a.min(b)` takes its derivative from `a`, which leads. A NaN loses.
#[inline(always)]
pub fn min_is_first(a: f64, b: f64) -> bool {
    (a < b) | ((a == b) & is_negative_zero(a)) | b.is_nan()
}

#[inline(always)]
pub fn is_negative_zero(x: f64) -> bool {
    x.to_bits() == (-0.0_f64).to_bits()
}

/// Whether `a` counts as the larger of two equal numbers. The first that varies leads.
#[cold]
pub(super) fn first_is_larger<S: Scalar>(a: S, b: S) -> bool {
    let (x, y) = (a.to_f64(), b.to_f64());
    match Difference::current() {
        Some(Difference::FirstMinusSecond) => !is_negative_zero(x - y),
        Some(Difference::SecondMinusFirst) => is_negative_zero(y - x),
        None if a.is_active() => !is_negative_zero(x),
        None => is_negative_zero(y),
    }
}

/// A difference of the two operands that the function takes to another kink, as in
/// `a.max(b) + (-(b - a).abs()).exp().ln_1p()`. Its sign then decides the tie.
#[derive(Clone, Copy)]
pub enum Difference {
    FirstMinusSecond,
    SecondMinusFirst,
}

// A twin cannot pass this as an argument, because the operands may be of any type that has a `max`.
#[cfg(feature = "std")]
thread_local!(static CURRENT: core::cell::Cell<Option<Difference>> = const { core::cell::Cell::new(None) });

impl Difference {
    /// `difference.decides().over(a.max(b))` holds for that one call.
    #[inline]
    pub fn decides(self) -> Deciding {
        Deciding(Difference::replace(Some(self)))
    }

    fn current() -> Option<Difference> {
        let current = Difference::replace(None);
        Difference::replace(current);
        current
    }

    #[cfg(feature = "std")]
    #[inline]
    fn replace(difference: Option<Difference>) -> Option<Difference> {
        CURRENT.replace(difference)
    }

    #[cfg(not(feature = "std"))]
    fn replace(_: Option<Difference>) -> Option<Difference> {
        None
    }
}

pub struct Deciding(Option<Difference>);

impl Deciding {
    #[inline]
    pub fn over<T>(self, result: T) -> T {
        result
    }
}

impl Drop for Deciding {
    #[inline]
    fn drop(&mut self) {
        Difference::replace(self.0);
    }
}
