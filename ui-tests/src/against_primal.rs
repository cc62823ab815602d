//! Holds a gradient against its own primal: the value, the side effects and finite differences.

use std::cell::RefCell;

/// Makes a test of each function with its derivative, or of each module's `f` and `d_f`.
#[macro_export]
macro_rules! cases {
    ($($name:ident $(by $derivative:ident)? $(in $($module:ident)::+)?,)*) => {
        mod agrees {
            $(#[test]
            fn $name() {
                $($crate::check_against_primal(super::$name, super::$derivative);)?
                $($crate::check_against_primal(super::$($module)::+::f, super::$($module)::+::d_f);)?
            })*
        }
    };
}

thread_local!(static NOTES: RefCell<Vec<f64>> = RefCell::default());

/// A side effect, whose result depends on how many came before it.
pub fn note(value: f64) -> f64 {
    NOTES.with_borrow_mut(|notes| {
        notes.push(value);
        value + notes.len() as f64 / 8.0
    })
}

/// The value and the side effects must be the primal's, and the gradient that of finite differences.
pub fn check_against_primal(
    primal: fn(&[f64]) -> f64,
    derivative: fn(&[f64], &mut [f64], f64) -> f64,
) {
    const STEP: f64 = 1e-6;
    let with_notes = |value: f64| (value, NOTES.take());
    for x in [
        [0.7, -1.3, 2.1, 0.4, 1.6, -0.9],
        [-0.6, 1.1, 0.3, 2.4, -1.7, 0.8],
    ] {
        let mut gradient = [0.0; 6];
        assert_eq!(
            with_notes(derivative(&x, &mut gradient, 1.0)),
            with_notes(primal(&x))
        );
        for (index, slope) in gradient.into_iter().enumerate() {
            let at = |offset: f64| {
                let mut moved = x;
                moved[index] += offset;
                with_notes(primal(&moved)).0
            };
            let expected = (at(STEP) - at(-STEP)) / (2.0 * STEP);
            let error = (slope - expected).abs() / (1.0 + expected.abs());
            assert!(
                error < 1e-5,
                "x[{index}]: {slope} where {expected} was expected"
            );
        }
    }
}
