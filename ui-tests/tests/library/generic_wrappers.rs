//! Generic code around recordings, solvers and shadows needs public names alone.

use autodiff_runtime::{Differentiable, Float, Recording, Seed, implicit, prelude::*, zeros_like};

fn pulled<X, Y>(recording: &Recording<X, Y>, seed: impl Seed<Y>) -> X::Owned
where
    X: Differentiable + ?Sized,
    Y: Differentiable<Owned = Y>,
{
    recording.pullback(seed)
}

fn value_and_gradient<X, Y>(recording: &Recording<X, Y>) -> (Y, X::Owned)
where
    X: Differentiable + ?Sized,
    Y: Float + Differentiable<Owned = Y>,
{
    (recording.value(), recording.gradient())
}

#[test]
fn around_recordings() {
    let several = record!(|x: &[f64]| vec![x[0] * x[1], x[1]], &[2.0, 3.0]);
    assert_eq!(pulled(&several, [1.0, 10.0]), [3.0, 12.0]);
    assert_eq!(
        value_and_gradient(&record!(|x: f32| x * x, 3.0)),
        (9.0, 6.0)
    );
}

#[autodiff]
fn solve_from_zero<X: Differentiable<Owned = X>, P: Differentiable + ?Sized>(
    shape: &X,
    parameters: &P,
    residual: impl Fn(&X, &P) -> X,
) -> X {
    implicit::root(zeros_like(shape), parameters, residual).expect("it has a root")
}

#[autodiff(Reverse, wrt(a))]
fn logarithm(a: f64) -> f64 {
    solve_from_zero(&a, &a, |x, a| x.exp() - a)
}

#[test]
fn around_a_solver_in_marked_code() {
    let (value, slope) = d_logarithm(2.0, 1.0);
    assert!((value - 2.0_f64.ln()).abs() + (slope - 0.5).abs() < 1e-15);
}

#[autodiff]
#[derive(Debug, PartialEq)]
enum Boundary {
    Fixed(f64),
    Cooled { rate: f32, cells: usize },
}

#[test]
fn zeros_keep_all_but_the_floats() {
    let walls = |heat, rate| vec![Boundary::Fixed(heat), Boundary::Cooled { rate, cells: 7 }];
    assert_eq!(zeros_like(&walls(3.0, f32::NAN)), walls(0.0, 0.0));
    assert_eq!(zeros_like(&[1.0, 2.0][..]), vec![0.0; 2]);
}

#[autodiff(Reverse, wrt(x))]
fn cubic(x: &[f64]) -> f64 {
    x[0] * x[0] * x[1]
}

#[autodiff(Forward, wrt(x))]
fn slopes(x: &[f64]) -> Vec<f64> {
    let mut gradient = zeros_like(x);
    d_cubic(x, &mut gradient, 1.0);
    gradient
}

#[test]
fn zeros_are_the_shadow_of_an_inner_derivative() {
    let found = d_slopes(&[3.0, 5.0], &[1.0, 0.0]);
    assert_eq!(found, (vec![30.0, 9.0], vec![10.0, 6.0]));
}
