use crate::modes::near;
use crate::reference;
use autodiff_runtime::prelude::*;
use autodiff_runtime::special::{erf, erfc, lgamma, log_sum_exp, sigmoid, softplus};
use std::f64::consts::PI;

/// Checks `x[1] * function(x[0])` against a table.
macro_rules! tabulated {
    ($($test:ident: $function:ident, $table:ident;)*) => {$(
        mod $test {
            use super::*;

            #[autodiff]
            fn f(x: &[f64]) -> f64 {
                x[1] * $function(x[0])
            }

            every_mode!();

            #[test]
            fn matches_its_table() {
                for &[x, value, slope, curvature] in reference::$table {
                    let hessian = [[2.0 * curvature, slope], [slope, 0.0]];
                    check([x, 2.0], [2.0 * slope, value], hessian, 3e-15);
                }
            }
        }
    )*};
}

tabulated! {
    error_function: erf, ERF;
    complement: erfc, ERFC;
    log_gamma: lgamma, LGAMMA;
    logistic: sigmoid, SIGMOID;
    soft_ramp: softplus, SOFTPLUS;
}

mod soft_maximum {
    use super::*;

    #[autodiff]
    fn f(x: &[f64]) -> f64 {
        log_sum_exp(&[x[0], f64::NEG_INFINITY, x[1]])
    }

    every_mode!();

    #[test]
    fn has_the_softmax_for_gradient() {
        for x in [
            [0.5, 0.5],
            [1000.0, 1001.0],
            [-1e4, -10_050.0],
            [-600.0, 0.0],
        ] {
            let (p, q) = (sigmoid(x[0] - x[1]), sigmoid(x[1] - x[0]));
            near("value", f(&x), x[1] + softplus(x[0] - x[1]), 1e-15);
            check(x, [p, q], [[p * q, -p * q], [-p * q, p * q]], 2e-15);
        }
    }

    #[test]
    fn takes_infinities_and_nothing() {
        assert_eq!(log_sum_exp(&[]), f64::NEG_INFINITY);
        assert_eq!(log_sum_exp(&[f64::NEG_INFINITY; 2]), f64::NEG_INFINITY);
        assert!(log_sum_exp(&[f64::NAN, f64::INFINITY]).is_nan());
        assert!(log_sum_exp(&[f64::INFINITY, f64::NAN, 1.0]).is_nan());
        check([1.0, f64::INFINITY], [0.0, 1.0], [[0.0; 2]; 2], 0.0);
    }
}

autodiff_runtime::autodiff! {
    #[autodiff(Forward, wrt(x))]
    fn saturating(x: f64) -> f64 {
        erf(x) + sigmoid(x) + softplus(-x.abs())
    }

    #[autodiff(Forward, wrt(x))]
    fn saturating_slope(x: f64) -> f64 {
        d_saturating(x, 1.0).1
    }

    #[autodiff(Forward, wrt(x))]
    fn log_gamma_of(x: f64) -> f64 {
        autodiff_runtime::special::lgamma(x)
    }

    #[autodiff(Reverse, wrt(x))]
    fn digamma(x: f64) -> f64 {
        d_log_gamma_of(x, 1.0).1
    }

    #[autodiff(Forward, wrt(x))]
    fn trigamma(x: f64) -> f64 {
        d_digamma(x, 1.0).1
    }

    #[autodiff(Forward, wrt(x))]
    fn tetragamma(x: f64) -> f64 {
        d_trigamma(x, 1.0).1
    }
}

#[test]
fn slopes_are_zero_far_out() {
    for x in [f64::NEG_INFINITY, -1e300, 1e300, f64::INFINITY] {
        assert_eq!(d_saturating_slope(x, 1.0), (0.0, 0.0));
    }
}

#[test]
fn lgamma_has_higher_derivatives() {
    const APERY: f64 = 1.2020569031595942;
    let (third, fourth) = d_tetragamma(1.0, 1.0);
    near("third", third, -2.0 * APERY, 1e-15);
    near("fourth", fourth, PI.powi(4) / 15.0, 1e-15);
    // The recurrence takes the values at 1/2 to -1/2.
    let (third, fourth) = d_tetragamma(-0.5, 1.0);
    near("third", third, 16.0 - 14.0 * APERY, 1e-14);
    near("fourth", fourth, PI.powi(4) + 96.0, 1e-15);
}

#[test]
fn lgamma_has_no_slope_at_a_pole() {
    assert!(!digamma(0.0).is_finite() && !digamma(-3.0).is_finite());
}
