//! A partial derivative that may be out of range though its product with a tangent is not.
//!
//! The slope of `1 / x` at `1e-200` overflows, but `dx / x / x` does not where `dx` is as small as
//! `x`. That is the usual case at second order, in the logarithm of a tiny likelihood.

use super::Scalar;

#[derive(Clone, Copy)]
pub enum Partial<S> {
    Whole(S),
    /// Two factors, which multiply a tangent in this order.
    Factors(S, S),
}

impl<S: Scalar> From<S> for Partial<S> {
    #[inline(always)]
    fn from(slope: S) -> Self {
        Partial::Whole(slope)
    }
}

impl<S: Scalar> Partial<S> {
    /// The partial as one number, in range or not.
    #[inline(always)]
    pub fn product(self) -> S {
        match self {
            Partial::Whole(slope) => slope,
            Partial::Factors(first, second) => first * second,
        }
    }

    /// `derivative` times this partial. `times` multiplies by one number.
    #[inline(always)]
    pub fn apply<D>(self, derivative: D, times: impl Fn(D, S) -> D) -> D {
        match self {
            Partial::Whole(slope) => times(derivative, slope),
            Partial::Factors(first, second) => times(times(derivative, first), second),
        }
    }
}
