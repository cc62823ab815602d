//! One attribute in a tree of files. Private helpers, constants and fields stay private.
use autodiff_runtime::prelude::*;

mod body;
mod vector;

#[autodiff(Reverse, wrt(speed))]
#[autodiff(Forward, wrt(speed), name = forward)]
fn distance(speed: f64, steps: usize) -> f64 {
    let mut body = body::Body::launched(speed);
    for _ in 0..steps {
        body.advance(0.01, body::Drag::Quadratic(0.05));
    }
    body.position().length()
}

fn difference(function: impl Fn(f64) -> f64) -> f64 {
    (function(1.1 + 1e-6) - function(1.1 - 1e-6)) / 2e-6
}

#[test]
fn first_order() {
    let want = difference(|speed| distance(speed, 200));
    for (value, slope) in [d_distance(1.1, 200, 1.0), forward(1.1, 1.0, 200)] {
        assert_eq!(value, distance(1.1, 200));
        assert!((slope - want).abs() < 1e-7, "{slope}, want {want}");
    }
    check_derivative!(d_distance(1.1, 200, 1.0)).unwrap();
}

#[autodiff(Forward, DuplicatedNoNeed, wrt(speed))]
fn slope(speed: f64) -> f64 {
    d_distance(speed, 200, 1.0).1
}

#[test]
fn second_order() {
    let want = difference(slope);
    let recorded = record!(|speed: f64| distance(speed, 200), 1.1)
        .hvp(&1.0)
        .unwrap();
    let (.., hessian) = hessian!(|speed: f64| distance(speed, 200), 1.1);
    for got in [recorded, hessian[(0, 0)], d_slope(1.1, 1.0)] {
        assert!((got - want).abs() < 1e-6, "{got}, want {want}");
    }
}
