//! The first two derivatives of every float method, against differences of the method itself.
use autodiff_runtime::prelude::*;

#[autodiff_forward(method_fwd, Const, Dual, Dual, Dual)]
#[autodiff_reverse(method_rev, Const, Active, Active, Active)]
fn method(which: usize, a: f64, b: f64) -> f64 {
    match which {
        0 => a.abs(),
        1 => a.acos(),
        2 => (a + 2.0).acosh(),
        3 => a.asin(),
        4 => a.asinh(),
        5 => a.atan(),
        6 => a.atanh(),
        7 => a.cbrt(),
        8 => a.cos(),
        9 => a.cosh(),
        10 => a.exp(),
        11 => a.exp2(),
        12 => (3.0 * a).exp_m1(),
        13 => (7.0 * a).fract(),
        14 => b.ln(),
        15 => a.ln_1p(),
        16 => b.log10(),
        17 => b.log2(),
        18 => a.recip(),
        19 => a.sin(),
        20 => a.sinh(),
        21 => b.sqrt(),
        22 => a.tan(),
        23 => (4.0 * a).tanh(),
        24 => a.to_degrees(),
        25 => a.to_radians(),
        26 => a.atan2(b),
        27 => b.copysign(a),
        28 => a.hypot(b),
        29 => (a + 2.0).log(b),
        30 => a.midpoint(b),
        31 => b.powf(a),
        32 => (9.0 * a).rem_euclid(b),
        33 => 9.0 * a % b,
        34 => a.powi(-3),
        35 => a.mul_add(b, a),
        36 => a.sin_cos().0 * b.sin_cos().1,
        37 => a.clamp(-0.5, b),
        _ => a / b,
    }
}

#[autodiff_forward(diagonal_fwd, Const, Dual, Dual, Dual)]
fn diagonal(which: usize, a: f64, b: f64) -> f64 {
    let (_, by_a, by_b) = method_rev(which, a, b, 1.0);
    by_a + 2.0 * by_b
}

#[track_caller]
fn matches_differences(which: usize, got: f64, along: impl Fn(f64) -> f64) {
    let estimate = (along(1e-6) - along(-1e-6)) / 2e-6;
    assert!(
        (got - estimate).abs() <= 1e-7 * estimate.abs().max(1.0),
        "method {which}: {got} against {estimate}"
    );
}

#[test]
fn first_and_second_derivatives() {
    for (which, (a, b)) in (0..=38).flat_map(|which| [(which, (0.31, 1.7)), (which, (-0.83, 0.6))])
    {
        let (value, by_a, by_b) = method_rev(which, a, b, 1.0);
        assert_eq!(value, method(which, a, b));
        matches_differences(which, by_a, |h| method(which, a + h, b));
        matches_differences(which, by_b, |h| method(which, a, b + h));
        matches_differences(which, method_fwd(which, a, 1.0, b, -0.5).1, |h| {
            method(which, a + h, b - 0.5 * h)
        });
        matches_differences(which, diagonal_fwd(which, a, 1.0, b, -0.5).1, |h| {
            diagonal(which, a + h, b - 0.5 * h)
        });
    }
}

#[test]
fn slopes_keep_their_digits_at_the_ends_of_the_range() {
    let near_one = 1.0 - 2.0_f64.powi(-40);
    let gap = 2.0_f64.powi(-39) - 2.0_f64.powi(-80);
    for (which, a, b, want) in [
        (3, near_one, 0.0, gap.sqrt().recip()),
        (4, -1e200, 0.0, 1e-200),
        (5, 1e150, 0.0, 1e-300),
        (6, near_one, 0.0, gap.recip()),
        (12, -100.0, 0.0, 3.0 * (-300.0_f64).exp()),
        (26, 3e200, 4e200, 0.16e-200),
        (26, 3e-200, 4e-200, 0.16e200),
        (28, 1.2e308, 1.6e308, 0.6),
    ] {
        ui_tests::close(method_rev(which, a, b, 1.0).1, want);
        ui_tests::close(method_fwd(which, a, 1.0, b, 0.0).1, want);
    }
}
