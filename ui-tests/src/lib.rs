//! What the tests share.

mod differences;
pub mod generator;
#[cfg(doctest)]
mod manual;
pub mod remote_fluids;
pub mod remote_models;
pub mod remote_rules;

pub use differences::check_both_modes;

/// Asserts agreement to a relative 1e-12, so an expected zero must be exact.
#[track_caller]
pub fn close(got: f64, want: f64) {
    all_close(&[got], &[want]);
}

#[track_caller]
pub fn all_close(got: &[f64], want: &[f64]) {
    let near = |(g, w): (&f64, &f64)| (g - w).abs() <= 1e-12 * w.abs();
    assert!(
        got.len() == want.len() && got.iter().zip(want).all(near),
        "got {got:?}, want {want:?}"
    );
}
