//! A recording answers any number of questions about one evaluation.

use autodiff_runtime::{Error, Recording, prelude::*};
use ui_tests::all_close;

#[test]
fn pullbacks_and_pushforwards_of_a_vector_function() {
    let recording = record!(|x: &[f64]| [x[0] * x[1], x[1], 7.0], &[2.0, 5.0]);
    assert_eq!(recording.value(), [10.0, 5.0, 7.0]);
    assert_eq!(recording.pullback([1.0, 0.0, 0.0]), [5.0, 2.0]);
    assert_eq!(recording.pullback([1.0, 10.0, 100.0]), [5.0, 12.0]);
    assert_eq!(recording.pushforward(&[1.0, 10.0]), [25.0, 10.0, 0.0]);
}

fn recorded(at: &[f64]) -> Recording<[f64], f64> {
    record!(
        |x: &[f64]| x[0].powf(x[1]) / x[1].exp() + x[0].hypot(x[1]).max(1.0),
        at
    )
}

#[test]
fn recordings_are_independent_and_match_the_hessian() {
    let (first, second) = (recorded(&[2.0, 3.0]), recorded(&[0.5, 0.25]));
    for (recording, at) in [(second, [0.5, 0.25]), (first, [2.0, 3.0])] {
        let (value, gradient, h) = hessian!(
            |x: &[f64]| x[0].powf(x[1]) / x[1].exp() + x[0].hypot(x[1]).max(1.0),
            &at
        );
        assert_eq!(recording.value(), value);
        all_close(&recording.gradient(), &gradient);
        all_close(&recording.hvp(&[1.0, 0.0]).unwrap(), h.row(0));
        all_close(&recording.hvp(&[0.0, 1.0]).unwrap(), h.row(1));
    }
}

#[test]
fn a_direction_of_the_wrong_length_is_an_error_and_no_more() {
    let recording = record!(|x: &[f64]| x[0] * x[1], &[2.0, 3.0]);
    let error = recording.hvp(&[1.0]).unwrap_err();
    assert!(matches!(
        error,
        Error::WrongLength {
            expected: 2,
            found: 1,
            ..
        }
    ));
    assert_eq!(recording.hvp(&[1.0, 0.0]).unwrap(), [0.0, 1.0]);
}

#[test]
#[should_panic(expected = "the direction has 3 numbers, but the point has 2")]
fn without_a_result_to_return_it_is_a_panic() {
    record!(|x: &[f64]| x[0] * x[1], &[2.0, 3.0]).pushforward(&[1.0; 3]);
}

#[test]
#[should_panic(expected = "the result has length 1 where its seed has length 2")]
fn a_seed_needs_the_shape_of_the_result_and_not_only_its_count() {
    record!(|x: f64| (vec![x], vec![x * x, x]), 2.0).pullback((vec![1.0, 2.0], vec![3.0]));
}

#[test]
fn discarded_values_add_nothing() {
    let recording = record!(
        |x: &[f64]| {
            let _unused = (x[0] - 2.0).sqrt().ln();
            x[0].powi(3).max(f64::NAN * x[1])
        },
        &[2.0, 1.0]
    );
    assert_eq!(recording.gradient(), [12.0, 0.0]);
    assert_eq!(recording.hvp(&[1.0, 1.0]).unwrap(), [12.0, 0.0]);
}

#[autodiff(Reverse, wrt(x))]
fn fifth(x: f64) -> f64 {
    x.powi(5)
}

#[test]
fn a_recorded_derivative_gives_third_order() {
    let recording = record!(|x: f64| d_fifth(x, 1.0).1, 2.0);
    let got = [
        recording.value(),
        recording.gradient(),
        recording.hvp(&1.0).unwrap(),
    ];
    assert_eq!(got, [80.0, 160.0, 240.0]);
}

#[test]
fn a_panic_while_recording_leaves_the_next_one_right() {
    assert!(std::panic::catch_unwind(|| record!(|x: &[f64]| x[0] * x[5], &[1.0]).value()).is_err());
    assert_eq!(record!(|x: f32| x * x, 3.0).hvp(&1.0).unwrap(), 2.0_f32);
}
