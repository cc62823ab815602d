//! Derivatives through published crates that know nothing of this one.

mod with_approx;
mod with_glam;
mod with_libm;
mod with_rand;
mod with_statrs;

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!(
        (found - expected).abs() <= 1e-8 * expected.abs().max(1.0),
        "{found} is not {expected}"
    );
}

/// The slope by five points, which is good to about ten digits.
fn slope(f: impl Fn(f64) -> f64, x: f64) -> f64 {
    let h = 1e-3;
    (8.0 * (f(x + h) - f(x - h)) - (f(x + 2.0 * h) - f(x - 2.0 * h))) / (12.0 * h)
}
