//! Comparisons look at values, and choose a branch.
use approx::{abs_diff_ne, assert_relative_eq, relative_eq, ulps_eq};
use autodiff_runtime::prelude::*;

#[autodiff(Reverse, wrt(x), engine = compiled)]
#[autodiff(Reverse, wrt(x), engine = lifted, name = on_tape)]
fn stepped(x: f64) -> f64 {
    assert_relative_eq!(x.exp().ln(), x, epsilon = 1e-9);
    if ulps_eq!(x, 1.0) {
        2.0 * x
    } else if relative_eq!(x, 2.0, max_relative = 0.1) {
        3.0 * x
    } else if abs_diff_ne!(x, 5.0, epsilon = 0.5) {
        4.0 * x
    } else {
        5.0 * x
    }
}

#[test]
fn each_comparison_chooses_its_branch() {
    for (x, slope) in [(1.0, 2.0), (2.125, 3.0), (3.0, 4.0), (5.25, 5.0)] {
        assert_eq!(
            [d_stepped(x, 1.0), on_tape(x, 1.0)],
            [(slope * x, slope); 2]
        );
    }
}

#[test]
#[should_panic(expected = "assert_relative_eq!")]
fn an_assertion_fails_in_the_derivative_too() {
    d_stepped(1000.0, 1.0);
}
