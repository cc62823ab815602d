//! What happens when no rule covers the active arguments, and when a tape cannot be reused.

use autodiff_runtime::{Error, prelude::*};

struct Token(Box<f64>);

autodiff_runtime::autodiff! {
    extern "autodiff" {
        #[autodiff]
        fn open(a: f64, b: f64) -> f64 {
            a * b
        }

        /// Ten times too large, so that the tests can tell when it ran.
        #[autodiff(Reverse, DuplicatedNoNeed, Active, Const)]
        fn open_by_a(_a: f64, b: f64, seed: f64) -> f64 {
            10.0 * seed * b
        }
    }

    extern "autodiff" {
        fn closed(a: f64, b: f64) -> f64 {
            a * b
        }

        #[autodiff(Reverse, DuplicatedNoNeed, Active, Const)]
        fn closed_by_a(_a: f64, b: f64, seed: f64) -> f64 {
            seed * b
        }
    }

    #[autodiff_custom_tape = Token]
    extern "autodiff" {
        fn once(x: f64) -> (Token, f64) {
            (Token(Box::new(2.0 * x)), x * x)
        }

        #[autodiff(Reverse, DuplicatedNoNeed, Active)]
        fn once_rev(_x: f64, seed: f64, tape: Token) -> f64 {
            seed * *tape.0
        }
    }

    extern "autodiff" {
        fn root(x: f64) -> f64 {
            x.sqrt()
        }

        #[autodiff(Reverse, DuplicatedNoNeed, Active)]
        fn root_rev(x: f64, seed: f64) -> f64 {
            assert!(x >= 0.0, "a negative radicand");
            seed * 0.5 / x.sqrt()
        }
    }
}

#[autodiff(Reverse, wrt(a), name = by_a)]
#[autodiff(Reverse, wrt(a, b), name = by_both)]
fn calls_open(a: f64, b: f64) -> f64 {
    open(a, b)
}

#[autodiff(Reverse, wrt(b), engine = lifted)]
fn calls_closed(a: f64, b: f64) -> f64 {
    closed(a, b)
}

#[autodiff(Forward, wrt(x), name = one_lane)]
#[autodiff(Reverse, wrt(x), name = two_seeds, width = 2, engine = lifted)]
fn calls_once(x: f64) -> f64 {
    once(x)
}

#[autodiff(Reverse, wrt(x, y), name = roots_rev)]
#[autodiff(Forward, wrt(x, y), name = roots_fwd)]
fn roots(x: f64, y: f64) -> f64 {
    let _unused = root(0.0 * x);
    root(y) + x
}

#[test]
fn the_marked_body_comes_after_the_rules() {
    assert_eq!(by_a(2.0, 3.0, 1.0), (6.0, 30.0));
    assert_eq!(by_both(2.0, 3.0, 1.0), (6.0, 3.0, 2.0));
}

#[test]
#[should_panic(expected = "no rule of `closed` covers `b`")]
fn without_a_marked_body_the_missing_rule_is_named() {
    d_calls_closed(2.0, 3.0, 1.0);
}

#[test]
fn a_consumed_tape_serves_one_use() {
    assert_eq!(one_lane(3.0, 1.0), (9.0, 6.0));
}

#[test]
#[should_panic(expected = "take `&Token`")]
fn a_second_lane_cannot_have_it() {
    two_seeds(3.0, [1.0, 2.0]);
}

#[test]
fn nor_can_a_second_sweep_of_a_recording() {
    let recording = record!(|x: f64| once(x), 3.0);
    assert_eq!(recording.gradient(), 6.0);
    assert_eq!(recording.gradient(), 6.0, "the gradient is kept");
    assert!(matches!(
        recording.hvp(&1.0),
        Err(Error::TapeConsumed { .. })
    ));
    let second = std::panic::AssertUnwindSafe(|| recording.pullback(2.0));
    let message = *std::panic::catch_unwind(second)
        .unwrap_err()
        .downcast::<String>()
        .unwrap();
    assert!(message.contains("take `&Token`"), "{message}");
}

#[test]
fn a_zero_seed_or_tangent_never_meets_an_infinite_rule() {
    assert_eq!(roots_rev(1.0, 4.0, 1.0), (3.0, 1.0, 0.25));
    assert_eq!(roots_fwd(1.0, 1.0, 0.0, 0.0), (1.0, 1.0));
}

#[test]
fn a_panic_in_a_rule_leaves_the_next_call_right() {
    assert!(std::panic::catch_unwind(|| roots_rev(1.0, -1.0, 1.0)).is_err());
    assert_eq!(roots_rev(1.0, 4.0, 1.0), (3.0, 1.0, 0.25));
}
