//! Marked and unmarked code that call each other.
use autodiff_runtime::prelude::*;
use autodiff_runtime::special::softplus;
use autodiff_runtime::{checkpoint, implicit};
use ui_tests::close;

#[autodiff]
extern "autodiff" {
    fn rounded(x: f64) -> f64 {
        x.round()
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active)] // A rule has no engine.
    fn straight_through(_x: f64, seed: f64) -> f64 {
        seed
    }
}

#[autodiff]
fn outer(x: f64) -> f64 {
    2.0 * middle(x)
}

fn middle(x: f64) -> f64 {
    inner(x) + rounded(x) + softplus(x - detach(x))
}

#[autodiff]
fn inner(x: f64) -> f64 {
    x * x
}

#[autodiff(Reverse, wrt(x))]
fn through_all(x: f64) -> f64 {
    outer(x)
}

#[test]
fn rules_and_the_library_count_behind_unmarked_code() {
    assert_eq!(d_through_all(1.25, 1.0).1, 2.0 * (2.5 + 1.0 + 0.5));
}

fn residual(y: f64, a: f64) -> f64 {
    y * y - a
}

fn root(a: f64) -> f64 {
    implicit::root(detach(a).sqrt(), &a, |y: &f64, a: &f64| residual(*y, *a)).unwrap()
}

fn grown(rate: f64) -> f64 {
    checkpoint(1.0, &rate, 3, |state: &mut f64, rate: &f64, _| {
        *state = step(*state, *rate)
    })
}

fn step(state: f64, rate: f64) -> f64 {
    state * rate
}

#[autodiff(Reverse, wrt(a))]
fn solved(a: f64) -> f64 {
    root(a) + grown(a)
}

#[test]
fn solvers_take_unmarked_functions() {
    close(d_solved(4.0, 1.0).1, 0.25 + 48.0);
}

#[autodiff(passive)]
fn level(x: f64) -> f64 {
    x.floor()
}

fn stepped(x: f64) -> f64 {
    x * level(x)
}

#[autodiff(Reverse, wrt(x))]
fn into_passive(x: f64) -> f64 {
    stepped(x)
}

#[test]
fn a_passive_function_stops_the_following() {
    ui_tests::assert_refused("`level`", || d_into_passive(2.5, 1.0));
}
