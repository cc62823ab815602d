//! Special functions, and stable forms of common ones, with derivatives of every order.
//!
//! ```
//! use autodiff_runtime::prelude::*;
//! use autodiff_runtime::special::softplus;
//!
//! #[autodiff(Reverse, wrt(score))]
//! fn logistic_loss(score: f64) -> f64 {
//!     softplus(-score)
//! }
//!
//! assert_eq!(d_logistic_loss(-1000.0, 1.0), (1000.0, -1.0));
//! ```

mod beta;
mod normal;
mod polygamma;
pub(super) mod primitives;

use crate::lifted::number::Real;
use crate::scalar::Scalar;
use primitives::{Digamma, Erf, Erfc, Lgamma, LnBeta, LnNormalCdf, Sigmoid, Softplus, Xlogy};

macro_rules! functions {
    (
        unary { $($(#[$doc:meta])* $name:ident = $primitive:ty;)* }
        binary { $($(#[$binary_doc:meta])* $binary:ident($a:ident, $b:ident) = $of_two:ty, $by_a:ident, $by_b:ident;)* }
    ) => {
        /// The slopes, as the compiled engine calls them.
        pub(crate) mod slope {
            use super::*;
            use crate::scalar::primitive::{Binary, Unary};

            $(#[inline]
            pub fn $name<S: Scalar>(x: S, y: S) -> S {
                <$primitive>::slope(x, y)
            })*

            $(#[inline]
            pub fn $by_a<S: Scalar>(a: S, b: S, y: S) -> S {
                <$of_two>::slope_0(a, b, y).product()
            }

            #[inline]
            pub fn $by_b<S: Scalar>(a: S, b: S, y: S) -> S {
                <$of_two>::slope_1(a, b, y).product()
            })*
        }

        $(functions!($(#[$doc])* $name(x) = x.unary::<$primitive>());)*
        $(functions!($(#[$binary_doc])* $binary($a, $b) = $a.binary::<$of_two>($b));)*
    };
    ($(#[$doc:meta])* $name:ident($($argument:ident),*) = $value:expr) => {
        $(#[$doc])*
        #[inline]
        #[must_use]
        pub fn $name($($argument: f64),*) -> f64 {
            $value
        }

        carrier!($name<E> {
            #[inline]
            pub fn twin($($argument: Real<E>),*) -> Real<E> {
                $value
            }
        });
    };
}

functions! {
    unary {
        /// The slope of [`lgamma()`]. At the poles, zero and the negative integers, it is not finite.
        digamma = Digamma;
        /// The error function.
        erf = Erf;
        /// `1 - erf(x)`, accurate where that is tiny.
        erfc = Erfc;
        /// `ln |Γ(x)|`. At the poles, zero and the negative integers, the derivatives are not finite.
        lgamma = Lgamma;
        /// The logarithm of the standard normal distribution function, accurate in both tails.
        ln_normal_cdf = LnNormalCdf;
        /// `1 / (1 + exp(-x))`, without overflow.
        sigmoid = Sigmoid;
        /// `ln(1 + exp(x))`, without overflow, and accurate where it is tiny.
        softplus = Softplus;
    }
    binary {
        /// `lgamma(a) + lgamma(b) - lgamma(a + b)`, accurate where one argument is much the larger.
        ln_beta(a, b) = LnBeta, ln_beta_0, ln_beta_1;
        /// `x * y.ln()`, but zero where `x` is zero, as is its slope by `y`.
        xlogy(x, y) = Xlogy, xlogy_0, xlogy_1;
    }
}

/// `ln(exp(x[0]) + exp(x[1]) + ..)`, without overflow. Its gradient is the softmax of `x`.
///
/// An empty slice gives `-∞`. If the largest element is infinite it is the result, and takes the
/// whole derivative.
#[inline]
#[must_use]
pub fn log_sum_exp(x: &[f64]) -> f64 {
    shifted_log_sum_exp(x)
}

carrier!(log_sum_exp<E> {
    #[inline]
    pub fn twin(x: &[Real<E>]) -> Real<E> {
        shifted_log_sum_exp(x)
    }
});

/// The largest term stays out of the sum, where it would swamp the others and their derivatives.
fn shifted_log_sum_exp<S: Scalar<Float = f64>>(x: &[S]) -> S {
    let beats = |a: f64, b: f64| a > b || a.is_nan();
    let larger = |best: usize, index: usize| match beats(x[index].value(), x[best].value()) {
        true => index,
        false => best,
    };
    let Some(at) = (0..x.len()).reduce(larger) else {
        return S::from_f64(f64::NEG_INFINITY);
    };
    let largest = x[at];
    if largest.value().is_infinite() {
        return largest;
    }
    let others = x[..at].iter().chain(&x[at + 1..]);
    let sum = others.fold(S::from_f64(0.0), |sum, &x| sum + (x - largest).exp());
    largest + sum.ln_1p()
}
