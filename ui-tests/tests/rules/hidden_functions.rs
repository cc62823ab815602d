//! A variable around a call-site macro may have the name of a marked function.
use autodiff_runtime::prelude::*;

#[autodiff]
fn loss(x: f64) -> f64 {
    x * x
}

#[autodiff]
fn other(x: f64) -> f64 {
    3.0 * x
}

#[test]
fn the_result_may_take_the_name() {
    let (loss, slope) = gradient!(|x: f64| loss(x), 3.0);
    assert_eq!((loss, slope), (9.0, 6.0));
}

#[test]
#[should_panic(expected = "hides the marked")]
fn another_function_is_not_taken_for_it() {
    let loss = other;
    gradient!(|x: f64| loss(x), 3.0);
}

#[test]
#[should_panic(expected = "hides the marked")]
fn nor_is_a_closure() {
    let loss = |x: f64| x + 1.0;
    hessian!(|x: f64| loss(2.0) * x * x, 3.0);
}
