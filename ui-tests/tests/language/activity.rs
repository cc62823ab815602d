//! A value is active by how it was made, even where its tangent is zero.
use autodiff_runtime::prelude::*;
use std::panic::catch_unwind;

#[autodiff(passive)]
fn unmarked(x: f64) -> f64 {
    x
}

#[autodiff]
fn combined(which: u8, x: f64, c: f64) -> f64 {
    let single = x as f32;
    [
        x - x,
        -x,
        x * -c,
        c - x,
        x * c * c,
        -(x + c),
        (single * 1e-30 * -1e-30) as f64,
        x.min(c + 1.0),
        x.powi(0),
    ][usize::from(which)]
}

#[autodiff(Forward, wrt(x), engine = lifted)]
#[autodiff(Reverse, wrt(x), name = leak_reverse, engine = lifted)]
fn leak(which: u8, x: f64, c: f64, from_x: bool) -> f64 {
    unmarked(combined(which, if from_x { x } else { c }, c))
}

#[test]
fn a_zero_tangent_of_either_sign_is_still_active() {
    for which in 0..9 {
        for tangent in [0.0, -0.0, -1.0] {
            assert!(
                catch_unwind(|| d_leak(which, 0.0, tangent, 0.0, true)).is_err(),
                "case {which}"
            );
        }
        assert!(
            catch_unwind(|| leak_reverse(which, 0.0, 0.0, true, 1.0)).is_err(),
            "case {which}"
        );
    }
}

#[test]
fn constants_stay_passive_and_give_a_positive_zero() {
    for which in 0..9 {
        assert_eq!(d_leak(which, 1.0, 1.0, -2.0, false).1.to_bits(), 0);
        assert_eq!(leak_reverse(which, 1.0, -2.0, false, 1.0).1, 0.0);
    }
}
