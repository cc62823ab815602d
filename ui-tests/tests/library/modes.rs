//! Takes the gradient and the Hessian of a function of two variables in every way there is.

pub type Gradient = [f64; 2];
pub type Hessian = [[f64; 2]; 2];

pub const UNITS: [[f64; 2]; 2] = [[1.0, 0.0], [0.0, 1.0]];

/// Panics unless `found` is within `tolerance` of `expected`, relative to it.
#[track_caller]
pub fn near(what: &str, found: f64, expected: f64, tolerance: f64) {
    assert!(
        found == expected || (found - expected).abs() <= tolerance * expected.abs(),
        "{what}: found {found:e}, expected {expected:e}"
    );
}

/// Declares `check(x, gradient, hessian, tolerance)` for the marked `fn f(x: &[f64]) -> f64` in scope.
macro_rules! every_mode {
    () => {
        autodiff_runtime::autodiff! {
            #[autodiff(Forward, wrt(x), name = along)]
            #[autodiff(Forward, wrt(x), name = along_two, width = 2)]
            #[autodiff(Reverse, wrt(x), name = back)]
            #[autodiff(Reverse, wrt(x), name = back_twice, width = 2)]
            fn outer(x: &[f64]) -> f64 {
                f(x)
            }

            #[autodiff(Forward, wrt(x), name = forward_over_forward)]
            #[autodiff(Reverse, wrt(x), name = reverse_over_forward)]
            fn by_forward(x: &[f64], i: usize) -> f64 {
                let mut direction = [0.0; 2];
                direction[i] = 1.0;
                along(x, &direction).1
            }

            #[autodiff(Forward, wrt(x), name = forward_over_reverse)]
            #[autodiff(Reverse, wrt(x), name = reverse_over_reverse)]
            fn by_reverse(x: &[f64], i: usize) -> f64 {
                let mut gradient = [0.0; 2];
                back(x, &mut gradient, 1.0);
                gradient[i]
            }
        }

        #[track_caller]
        pub fn check(
            x: [f64; 2],
            gradient: crate::modes::Gradient,
            hessian: crate::modes::Hessian,
            tolerance: f64,
        ) {
            use crate::modes::{UNITS, near};
            let (mut once, mut doubled) = ([0.0; 2], [0.0; 2]);
            let value = back_twice(&x, &mut once, &mut doubled, [1.0, 2.0]);
            assert_eq!(value.to_bits(), outer(&x).to_bits());
            let lanes = along_two(&x, &UNITS[0], &UNITS[1]);
            assert_eq!(lanes[0].to_bits(), value.to_bits());
            let recording = record!(|x: &[f64]| f(x), &x);
            for i in 0..2 {
                let first = |what, found| near(what, found, gradient[i], tolerance);
                first("forward", by_forward(&x, i));
                first("forward lanes", lanes[1 + i]);
                first("reverse", by_reverse(&x, i));
                first("reverse lane 0", once[i]);
                first("reverse lane 1", doubled[i] / 2.0);
                first("recording", recording.gradient()[i]);
                first("pushforward", recording.pushforward(&UNITS[i]));
                let (mut of_forward, mut of_reverse) = ([0.0; 2], [0.0; 2]);
                reverse_over_forward(&x, &mut of_forward, i, 1.0);
                reverse_over_reverse(&x, &mut of_reverse, i, 1.0);
                for (j, unit) in UNITS.iter().enumerate() {
                    let second = |what, found| near(what, found, hessian[i][j], tolerance);
                    second("forward over forward", forward_over_forward(&x, unit, i).1);
                    second("forward over reverse", forward_over_reverse(&x, unit, i).1);
                    second("reverse over forward", of_forward[j]);
                    second("reverse over reverse", of_reverse[j]);
                    second("hvp", recording.hvp(unit).unwrap()[i]);
                }
            }
        }
    };
}
