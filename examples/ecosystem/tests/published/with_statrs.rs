use crate::assert_close;
use autodiff_runtime::prelude::*;
use statrs::distribution::{Continuous, ContinuousCDF, Gamma, Normal};
use statrs::function::gamma::{digamma, ln_gamma};

#[autodiff(Reverse, wrt(mean, spread))]
#[autodiff(Reverse, wrt(mean, spread), engine = lifted, name = on_tape)]
fn likelihood(mean: f64, spread: f64, data: &[f64]) -> f64 {
    let normal = Normal::new(mean, spread).unwrap();
    data.iter().map(|&x| normal.ln_pdf(x)).sum()
}

#[test]
fn the_score_of_a_normal_sample() {
    let data = [0.0, 4.0];
    for (value, by_mean, by_spread) in [
        d_likelihood(1.0, 2.0, &data, 1.0),
        on_tape(1.0, 2.0, &data, 1.0),
    ] {
        assert_close(value, likelihood(1.0, 2.0, &data));
        assert_close(by_mean, 2.0 / 4.0);
        assert_close(by_spread, -2.0 / 2.0 + 10.0 / 8.0);
    }
}

#[test]
fn the_slope_of_a_distribution_function_is_its_density() {
    let normal = Normal::new(1.0, 2.0).unwrap();
    let (_, slope) = gradient!(|x: f64| Normal::new(1.0, 2.0).unwrap().cdf(x), 0.3);
    assert_close(slope, normal.pdf(0.3));
}

#[test]
fn the_score_of_a_gamma_shape_has_a_digamma() {
    let (_, score) = gradient!(
        |shape: f64| Gamma::new(shape, 2.0).unwrap().ln_pdf(3.0),
        2.5
    );
    assert_close(score, 6.0_f64.ln() - digamma(2.5));
    assert_close(gradient!(|x: f64| ln_gamma(x), 0.2).1, digamma(0.2));
}
