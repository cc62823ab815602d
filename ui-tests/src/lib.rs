//! What the tests share.

mod against_primal;
mod differences;
pub mod generator;
pub mod ledger;
#[cfg(doctest)]
mod manual;
pub mod remote_fluids;
pub mod remote_models;
pub mod remote_rules;

pub use against_primal::{check_against_primal, note};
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

/// Asserts that `run` panics with a message that holds `advice`.
#[track_caller]
pub fn assert_refused<T>(advice: &str, run: impl FnOnce() -> T) {
    let Err(panic) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)) else {
        panic!("it was not refused with `{advice}`");
    };
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied());
    assert!(text.is_some_and(|it| it.contains(advice)), "{text:?}");
}
