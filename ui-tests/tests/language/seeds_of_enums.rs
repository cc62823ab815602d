//! A seed has its result's variant, unless that is an error.
use autodiff_runtime::prelude::*;

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn square(x: f64) -> Result<f64, f64> {
    if x > 0.0 { Ok(x * x) } else { Err(3.0 * x) }
}

#[test]
fn an_error_adds_nothing() {
    assert_eq!(d_square(2.0, Ok(1.0)), (Ok(4.0), 4.0));
    assert_eq!(d_square(-2.0, Ok(1.0)), (Err(-6.0), 0.0));
    assert_eq!(d_square(-2.0, Err(1.0)), (Err(-6.0), 0.0));
}

#[test]
#[should_panic(expected = "different enum variants")]
fn a_success_needs_a_seed() {
    let _ = d_square(2.0, Err(1.0));
}
