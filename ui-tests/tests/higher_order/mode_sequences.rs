//! Derivatives of derivatives, in every sequence of modes, to third order and beyond.
use autodiff_runtime::prelude::*;
use ui_tests::close;

#[autodiff]
mod tower {
    #[autodiff(Forward, wrt(x), name = f_forward)]
    #[autodiff(Reverse, wrt(x), name = f_reverse)]
    fn f(x: f64) -> f64 {
        // The linked list keeps it outside the numeric core.
        let sine: f64 = std::collections::LinkedList::from([x.sin()]).iter().sum();
        x.powi(5) + sine + (x as f32 * 2.0) as f64
    }

    #[autodiff(Forward, wrt(x), name = first_forward)]
    #[autodiff(Reverse, wrt(x), name = first_reverse)]
    fn first(x: f64, modes: [bool; 3]) -> f64 {
        if modes[0] {
            f_forward(x, 1.0).1
        } else {
            f_reverse(x, 1.0).1
        }
    }

    #[autodiff(Forward, wrt(x), name = second_forward)]
    #[autodiff(Reverse, wrt(x), name = second_reverse)]
    pub fn second(x: f64, modes: [bool; 3]) -> f64 {
        if modes[1] {
            first_forward(x, 1.0, modes).1
        } else {
            first_reverse(x, modes, 1.0).1
        }
    }

    pub fn third(x: f64, modes: [bool; 3]) -> f64 {
        if modes[2] {
            second_forward(x, 1.0, modes).1
        } else {
            second_reverse(x, modes, 1.0).1
        }
    }
}

#[test]
fn all_eight_sequences() {
    let x = 0.75_f64;
    for bits in 0..8 {
        let modes = [1, 2, 4].map(|bit| bits & bit != 0);
        close(tower::second(x, modes), 20.0 * x.powi(3) - x.sin());
        close(tower::third(x, modes), 60.0 * x * x - x.cos());
    }
}

#[autodiff(Reverse, wrt(x))]
fn frozen_square(x: f64) -> f64 {
    x * x * detach(x)
}

#[autodiff(Forward, wrt(x))]
fn frozen_slope(x: f64) -> f64 {
    d_frozen_square(x, 1.0).1
}

#[test]
fn detach_holds_at_every_order() {
    assert_eq!(d_frozen_slope(3.0, 1.0), (18.0, 6.0));
}

#[autodiff(Reverse, wrt(x, state))]
fn step(x: f64, state: &mut [f64]) {
    state.swap(0, 1);
    state[0] *= x * x;
}

#[autodiff(Reverse, wrt(x, weight))]
fn pulled_back(x: f64, weight: f64) -> f64 {
    let mut adjoint = [weight, 1.0];
    d_step(x, &mut [5.0, x], &mut adjoint) + adjoint[1]
}

#[test]
fn reverse_over_an_update_in_place_and_its_seed() {
    // 2 w x² + w x².
    assert_eq!(d_pulled_back(2.0, 3.0, 1.0), (36.0, 36.0, 12.0));
}

#[autodiff(Forward, wrt(x), engine = lifted)]
fn taylor(x: f64, order: u32) -> f64 {
    if order == 0 {
        x + x
    } else {
        d_taylor(x, 1.0, order - 1).1
    }
}

#[test]
fn a_function_may_call_its_own_derivative() {
    assert_eq!([0, 1, 6].map(|order| taylor(3.0, order)), [6.0, 2.0, 0.0]);
}

#[test]
#[should_panic(expected = "nested more than 6 deep")]
fn up_to_the_limit() {
    taylor(1.0, 7);
}
