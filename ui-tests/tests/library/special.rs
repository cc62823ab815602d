use crate::modes::near;
use crate::reference;
use autodiff_runtime::prelude::*;
use autodiff_runtime::special::{
    erf, erfc, lgamma, ln_beta, ln_normal_cdf, log_sum_exp, sigmoid, softplus, xlogy,
};
use std::f64::consts::PI;

/// Checks `x[1] * function(x[0])` against a table.
macro_rules! tabulated {
    ($($test:ident: $function:path, $table:ident;)*) => {$(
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
    psi: autodiff_runtime::special::digamma, DIGAMMA;
    probit: ln_normal_cdf, LN_NORMAL_CDF;
}

mod beta {
    use super::*;

    #[autodiff]
    fn f(x: &[f64]) -> f64 {
        ln_beta(x[0], x[1])
    }

    every_mode!();

    #[test]
    fn matches_its_table() {
        for &[a, b, value, by_a, by_b, aa, ab, bb] in reference::LN_BETA {
            near("value", ln_beta(a, b), value, 3e-15);
            check([a, b], [by_a, by_b], [[aa, ab], [ab, bb]], 3e-15);
        }
        assert_eq!(ln_beta(2.0, f64::INFINITY), f64::NEG_INFINITY);
        assert!(ln_beta(f64::NAN, 20.0).is_nan() && ln_beta(20.0, f64::NAN).is_nan());
    }
}

mod weighted_logarithm {
    use super::*;

    #[autodiff]
    fn f(x: &[f64]) -> f64 {
        xlogy(x[0], x[1])
    }

    every_mode!();

    #[test]
    fn is_the_product_with_its_derivatives() {
        for [x, y] in [[3.0, 0.7], [0.0, 4.0], [1e-100, 1e-180]] {
            assert_eq!(xlogy(x, y), x * y.ln());
            let hessian = [[0.0, 1.0 / y], [1.0 / y, -x / y / y]];
            check([x, y], [y.ln(), x / y], hessian, 1e-15);
        }
    }

    #[test]
    fn a_zero_count_of_an_impossible_event_adds_nothing() {
        let mut gradient = [0.0; 2];
        assert_eq!(back(&[0.0, 0.0], &mut gradient, 1.0), 0.0);
        assert_eq!(gradient, [f64::NEG_INFINITY, 0.0]);
        assert_eq!(along(&[0.0, 0.0], &[0.0, 1.0]), (0.0, 0.0));
        let (_, slope, curvature) = hessian!(|p: f64| xlogy(0.0, p), 0.0);
        assert_eq!((slope, curvature[(0, 0)]), (0.0, 0.0));
        assert!(xlogy(0.0, f64::NAN).is_nan());
    }
}

/// Declares a module whose `d_third` gives the third and fourth derivatives of `$value`.
macro_rules! fourth_order {
    ($name:ident, $engine:ident, |$x:ident| $value:expr) => {
        #[autodiff]
        mod $name {
            use super::*;

            #[autodiff(Reverse, wrt($x), engine = $engine)]
            fn value($x: f64) -> f64 {
                $value
            }

            #[autodiff(Forward, wrt(x), engine = $engine)]
            fn first(x: f64) -> f64 {
                d_value(x, 1.0).1
            }

            #[autodiff(Forward, wrt(x), engine = $engine)]
            fn second(x: f64) -> f64 {
                d_first(x, 1.0).1
            }

            #[autodiff(Forward, wrt(x), engine = $engine)]
            pub fn third(x: f64) -> f64 {
                d_second(x, 1.0).1
            }
        }
    };
}

fourth_order!(compiled_probit, compiled, |x| ln_normal_cdf(x));
fourth_order!(lifted_probit, lifted, |x| ln_normal_cdf(x));
// B(x, 2) = 1 / (x (x + 1))
fourth_order!(compiled_beta, compiled, |x| ln_beta(2.0, x) + xlogy(3.0, x));
fourth_order!(lifted_beta, lifted, |x| ln_beta(2.0, x) + xlogy(3.0, x));

#[test]
fn the_log_of_the_normal_distribution_keeps_its_digits_at_higher_orders() {
    for &[x, third, fourth] in reference::LN_NORMAL_CDF_HIGHER {
        for found in [
            compiled_probit::d_third(x, 1.0),
            lifted_probit::d_third(x, 1.0),
        ] {
            near("third", found.0, third, 1e-13);
            near("fourth", found.1, fourth, 1e-13);
        }
    }
    assert_eq!(ln_normal_cdf(f64::NEG_INFINITY), f64::NEG_INFINITY);
    let (value, slope, curvature) = hessian!(|x: f64| ln_normal_cdf(x), f64::INFINITY);
    assert_eq!([value, slope, curvature[(0, 0)]], [0.0; 3]);
}

#[test]
fn functions_of_two_arguments_have_higher_derivatives() {
    for x in [0.3_f64, 7.0, 1e9] {
        for found in [compiled_beta::d_third(x, 1.0), lifted_beta::d_third(x, 1.0)] {
            near(
                "third",
                found.0,
                4.0 / x.powi(3) - 2.0 / (x + 1.0).powi(3),
                1e-14,
            );
            near(
                "fourth",
                found.1,
                6.0 / (x + 1.0).powi(4) - 12.0 / x.powi(4),
                1e-14,
            );
        }
    }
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
