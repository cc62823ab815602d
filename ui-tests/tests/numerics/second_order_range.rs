//! A second derivative is right where it is representable, even if a second partial on the way is not.
use autodiff_runtime::{prelude::*, special::erfc};

#[track_caller]
fn near(got: &[f64], want: f64) {
    let is_near = |got: &f64| (got - want).abs() <= 1e-8 * want.abs().max(1.0);
    assert!(got.iter().all(is_near), "got {got:?}, want {want}");
}

/// Each entry gives a function, points at which `exp` or `erfc` is extreme, and both derivatives.
macro_rules! in_range {
    ($($name:ident: |$z:ident| $body:expr, at $points:expr => $slope:expr, $curvature:expr;)*) => {$(
        #[autodiff]
        mod $name {
            use super::*;

            #[autodiff(Reverse, DuplicatedNoNeed, wrt($z), name = reverse)]
            #[autodiff(Forward, DuplicatedNoNeed, wrt($z), name = forward)]
            fn f($z: f64) -> f64 { $body }

            #[autodiff(Reverse, DuplicatedNoNeed, wrt(z), name = reverse_twice)]
            #[autodiff(Forward, DuplicatedNoNeed, wrt(z), name = forward_over_reverse)]
            fn reverse_slope(z: f64) -> f64 { reverse(z, 1.0) }

            #[autodiff(Reverse, DuplicatedNoNeed, wrt(z), name = reverse_over_forward)]
            #[autodiff(Forward, DuplicatedNoNeed, wrt(z), name = forward_twice)]
            fn forward_slope(z: f64) -> f64 { forward(z, 1.0) }

            #[test]
            fn in_every_nesting() {
                for $z in $points {
                    near(&[reverse_slope($z), forward_slope($z)], $slope);
                    let nestings = [reverse_twice, forward_over_reverse, reverse_over_forward, forward_twice];
                    near(&nestings.map(|second| second($z, 1.0)), $curvature);
                    near(&[hessian!(|z: f64| f(z), $z).2[(0, 0)]], $curvature);
                    near(&[record!(|z: f64| f(z), $z).hvp(&1.0).unwrap()], $curvature);
                }
            }
        }
    )*};
}

/// The normal density over its distribution function, by Laplace's continued fraction.
fn hazard(z: f64) -> f64 {
    (1..200).rfold(-z, |rest, k| -z + f64::from(k) / rest)
}

const BOTH_ENDS: [f64; 4] = [-690.0, -400.0, 400.0, 690.0];

in_range! {
    normal_log_cdf: |z| (0.5 * erfc(-z * std::f64::consts::FRAC_1_SQRT_2)).ln(),
        at [-6.0, -27.0, -37.0] => hazard(z), -hazard(z) * (z + hazard(z));
    plain_softplus: |z| z.exp().ln_1p(), at [400.0, 690.0] => 1.0, 0.0;
    plain_log_sigmoid: |z| (1.0 / (1.0 + (-z).exp())).ln(), at [-400.0, -690.0] => 1.0, 0.0;
    logarithms: |z| z.exp().log2() * z.exp().log10(), at BOTH_ENDS
        => 2.0 * z / 2_f64.ln() / 10_f64.ln(), 2.0 / 2_f64.ln() / 10_f64.ln();
    quotient: |z| z * z * z.exp() / (2.0 * z.exp()), at [-600.0, -400.0, 400.0, 600.0] => z, 1.0;
    square_root: |z| z.exp().sqrt().ln(), at BOTH_ENDS => 0.5, 0.0;
    inverse_root: |z| (1.0 / z.exp().sqrt()).ln(), at BOTH_ENDS => -0.5, 0.0;
    cube_root: |z| z.exp().cbrt().ln(), at BOTH_ENDS => 1.0 / 3.0, 0.0;
    power: |z| z.exp().powf(0.25).ln(), at BOTH_ENDS => 0.25, 0.0;
    length: |z| z.exp().hypot(2.0 * z.exp()).ln(), at BOTH_ENDS => 1.0, 0.0;
    angle: |z| (z * z.exp()).atan2(z.exp()), at [-600.0, 600.0]
        => 1.0 / (1.0 + z * z), -2.0 * z / (1.0 + z * z).powi(2);
}

#[test]
fn an_infinite_tangent_stays_out_of_other_entries() {
    let recording = record!(
        |x: &[f64; 3]| 2.0 * (x[0].sqrt() + x[1] * x[1]) / 4.0 - -x[2].powi(3),
        &[0.0, 1.0, 2.0]
    );
    let product = recording.hvp(&[1.0; 3]).unwrap();
    assert_eq!(product[1..], [1.0, 12.0]);
}
