//! A function pointer is told from the crate's marked functions by its address.
use autodiff_runtime::prelude::*;

#[autodiff]
mod laws {
    pub fn cubic(x: f64, k: f64) -> f64 {
        k * x * x * x
    }

    pub fn linear(x: f64, k: f64) -> f64 {
        k * x
    }
}

#[autodiff(Reverse, wrt(x))]
fn work(law: fn(f64, f64) -> f64, x: f64) -> f64 {
    x * law(x, 3.0)
}

#[test]
fn each_pointer_has_its_own_derivative() {
    assert_eq!(d_work(laws::cubic, 2.0, 1.0), (48.0, 96.0));
    assert_eq!(d_work(laws::linear, 2.0, 1.0), (12.0, 12.0));
}

#[test]
#[should_panic(expected = "it must be a function of this crate that has `#[autodiff]`")]
fn any_other_pointer_is_refused() {
    d_work(|x, k| x + k, 2.0, 1.0);
}
