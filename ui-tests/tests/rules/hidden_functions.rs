//! A variable around a call-site macro may have the name of a marked function.
use autodiff_runtime::prelude::*;

#[autodiff]
fn loss(x: f64) -> f64 {
    x * x
}

#[test]
fn the_result_may_take_the_name() {
    let (loss, slope) = gradient!(|x: f64| loss(x), 3.0);
    assert_eq!((loss, slope), (9.0, 6.0));
}

#[test]
fn a_closure_is_not_taken_for_it() {
    let loss = |x: f64| x + 1.0;
    let (value, slope, curvature) = hessian!(|x: f64| loss(2.0) * x * x, 3.0);
    assert_eq!((value, slope, curvature[(0, 0)]), (27.0, 18.0, 6.0));
}
