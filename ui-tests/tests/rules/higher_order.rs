//! Marked rules give every order; an opaque one gives second order through `ReverseRule`, or says that it cannot.

use autodiff_runtime::{Error, ReverseRule, prelude::*};
use std::cell::Cell;
use ui_tests::all_close;

thread_local!(static RUNS: Cell<u32> = const { Cell::new(0) });

fn count() {
    RUNS.set(RUNS.get() + 1);
}

/// The tape of `a * sin(x[0] * x[1])`.
struct Wave {
    x: [f64; 2],
    a: f64,
}

autodiff_runtime::autodiff! {
    struct Saved {
        value: f64,
    }

    #[autodiff_custom_tape = Saved]
    extern "autodiff" {
        #[autodiff]
        fn taped_exp(x: f64) -> (Saved, f64) {
            count();
            let value = x.exp();
            (Saved { value }, value)
        }

        #[autodiff]
        #[autodiff(Reverse, DuplicatedNoNeed, Active)]
        fn taped_exp_rev(_x: f64, seed: f64, tape: &Saved) -> f64 {
            seed * tape.value
        }
    }

    extern "autodiff" {
        #[autodiff]
        fn cubes(x: &mut [f64]) {
            x.iter_mut().for_each(|x| *x = x.powi(3));
        }

        #[autodiff]
        #[autodiff(Forward, Duplicated)]
        fn cubes_fwd(x: &mut [f64], dx: &mut [f64]) {
            for i in 0..x.len() {
                dx[i] *= 3.0 * x[i] * x[i];
            }
        }
    }

    extern "autodiff" {
        fn opaque_square(x: f64) -> f64 {
            x * x
        }

        #[autodiff(Reverse, DuplicatedNoNeed, Active)]
        fn opaque_square_rev(x: f64, seed: f64) -> f64 {
            2.0 * x * seed
        }
    }
}

#[autodiff_custom_tape(Wave: ReverseRule)]
extern "autodiff" {
    fn wave(x: &[f64], a: f64) -> (Wave, f64) {
        count();
        (Wave { x: [x[0], x[1]], a }, a * (x[0] * x[1]).sin())
    }
}

impl ReverseRule for Wave {
    fn pullback(&self, seeds: &[f64], adjoints: &mut [&mut [f64]]) {
        let (sin, cos) = (self.x[0] * self.x[1]).sin_cos();
        adjoints[0][0] += seeds[0] * self.a * cos * self.x[1];
        adjoints[0][1] += seeds[0] * self.a * cos * self.x[0];
        adjoints[1][0] += seeds[0] * sin;
    }

    fn pullback_with_tangents(
        &self,
        seeds: &[f64],
        seed_tangents: &[f64],
        input_tangents: &dyn Fn(usize) -> Vec<f64>,
        out: &mut [&mut [f64]],
    ) -> Result<(), Error> {
        let (Wave { x, a }, dx, da) = (self, input_tangents(0), input_tangents(1)[0]);
        let (sin, cos) = (x[0] * x[1]).sin_cos();
        let d_phase = dx[0] * x[1] + x[0] * dx[1];
        let d_slope = da * cos - a * sin * d_phase;
        self.pullback(seed_tangents, out);
        out[0][0] += seeds[0] * (d_slope * x[1] + a * cos * dx[1]);
        out[0][1] += seeds[0] * (d_slope * x[0] + a * cos * dx[0]);
        out[1][0] += seeds[0] * cos * d_phase;
        Ok(())
    }
}

/// Declares the derivatives of `$f` to third order, in every pairing of modes at second.
macro_rules! tower {
    ($module:ident, |$x:ident| $body:expr) => {
        #[autodiff]
        mod $module {
            use super::*;

            #[autodiff(Forward, wrt($x), name = f_fwd)]
            #[autodiff(Reverse, wrt($x), name = f_rev)]
            fn f($x: f64) -> f64 {
                $body
            }

            #[autodiff(Forward, wrt(x), name = fwd_fwd)]
            #[autodiff(Reverse, wrt(x), name = rev_fwd)]
            pub fn by_forward(x: f64) -> f64 {
                f_fwd(x, 1.0).1
            }

            #[autodiff(Forward, wrt(x), name = fwd_rev)]
            #[autodiff(Reverse, wrt(x), name = rev_rev)]
            pub fn by_reverse(x: f64) -> f64 {
                f_rev(x, 1.0).1
            }

            #[autodiff(Reverse, wrt(x), name = third)]
            pub fn second(x: f64) -> f64 {
                fwd_rev(x, 1.0).1
            }

            #[autodiff(passive)]
            #[allow(dead_code)]
            pub fn seconds(x: f64) -> [f64; 4] {
                [fwd_fwd, rev_fwd, fwd_rev, rev_rev].map(|second| second(x, 1.0).1)
            }
        }
    };
}
tower!(taped, |x| taped_exp(2.0 * x).powi(2));
tower!(in_place, |x| {
    let mut y = [x, 2.0];
    cubes(&mut y);
    y[0] * y[1] * x
});
tower!(by_trait, |x| wave(&[x, 2.0], x).powi(2));
tower!(opaque, |x| opaque_square(x));

#[autodiff(Reverse, wrt(x))]
fn squared(x: f64) -> f64 {
    opaque_square(x)
}

#[autodiff(Forward, wrt(seed))]
fn by_seed(x: f64, seed: f64) -> f64 {
    d_squared(x, seed * seed).1
}

#[test]
fn marked_rules_reach_third_order() {
    let growth = 2.0_f64.exp();
    all_close(&taped::seconds(0.5), &[16.0 * growth; 4]);
    assert_eq!(RUNS.get(), 4, "the augmented primal runs once per call");
    all_close(&[taped::third(0.5, 1.0).1], &[64.0 * growth]);
    // 8 x⁴.
    assert_eq!(in_place::seconds(2.0), [384.0; 4]);
    assert_eq!(in_place::third(2.0, 1.0), (384.0, 384.0));
}

/// Of `(x sin 2x)²`.
fn second_of_wave(x: f64) -> f64 {
    let (sin, cos) = (2.0 * x).sin_cos();
    2.0 * (sin + 2.0 * x * cos).powi(2) + 2.0 * x * sin * (4.0 * cos - 4.0 * x * sin)
}

#[test]
fn the_trait_gives_second_order_everywhere() {
    let want = second_of_wave(0.3);
    all_close(&by_trait::seconds(0.3), &[want; 4]);
    let recording = record!(|x: f64| wave(&[x, 2.0], x).powi(2), 0.3);
    all_close(
        &[recording.hvp(&1.0).unwrap(), recording.hvp(&2.0).unwrap()],
        &[want, 2.0 * want],
    );
    assert_eq!(RUNS.get(), 5);
    let (_, _, hessian) = hessian!(|x: f64| wave(&[x, 2.0], x).powi(2), 0.3);
    all_close(&[hessian[(0, 0)]], &[want]);
    check_rule!(wave(&[0.3, 2.0], 0.7)).unwrap();
}

#[test]
#[should_panic(expected = "Wave` has no derivative of this order")]
fn the_trait_stops_at_second_order() {
    by_trait::third(0.3, 1.0);
}

#[test]
fn an_opaque_rule_never_drops_a_second_order_term() {
    for second in [
        opaque::fwd_fwd,
        opaque::rev_fwd,
        opaque::fwd_rev,
        opaque::rev_rev,
    ] {
        let panic = std::panic::catch_unwind(|| second(3.0, 1.0)).unwrap_err();
        let message = panic.downcast::<String>().unwrap();
        assert!(
            message.contains("`opaque_square` has no derivative of this order"),
            "{message}"
        );
    }
}

#[test]
fn an_opaque_rule_is_linear_in_its_seed_at_any_order() {
    assert_eq!(d_by_seed(3.0, 5.0, 1.0), (150.0, 60.0));
}

#[test]
fn a_recording_goes_through_marked_rules() {
    let recording = record!(
        |x: &[f64]| {
            let mut y = x.to_vec();
            cubes(&mut y);
            y[0] * taped_exp(y[1] - 1.0)
        },
        &[2.0, 1.0]
    );
    assert_eq!(recording.gradient(), [12.0, 24.0]);
    assert_eq!(recording.hvp(&[1.0, 0.0]).unwrap(), [12.0, 36.0]);
    assert_eq!(recording.hvp(&[0.0, 1.0]).unwrap(), [36.0, 120.0]);
    assert_eq!(recording.pushforward(&[1.0, 1.0]), 36.0);
    assert_eq!(RUNS.get(), 1);
}
