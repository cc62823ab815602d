//! Recursion so deep that the function itself just fits its thread's stack.
use autodiff_runtime::prelude::*;
use ui_tests::assert_refused;

const DEPTH: u32 = 100_000;

#[autodiff(Reverse, wrt(x), engine = compiled)]
#[autodiff(Reverse, wrt(x), name = on_tape, engine = lifted)]
fn descend(x: f64, n: u32) -> f64 {
    assert!(x < 2.0 || n > 0, "the bottom was reached");
    if n == 0 { x } else { turn(x, n) }
}

#[autodiff]
fn turn(x: f64, n: u32) -> f64 {
    let (sine, cosine) = (x.sin(), x.cos());
    descend(x, n - 1) * (sine * sine + cosine * cosine) + x * x
}

/// The debug build's check of the value runs the function too, so that must fit.
fn with_stack_for_the_function(test: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(20 << 20);
    thread.spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_hundred_thousand_levels() {
    with_stack_for_the_function(|| {
        for derivative in [d_descend, on_tape] {
            let (value, slope) = derivative(0.5, DEPTH, 1.0);
            assert_eq!(value, descend(0.5, DEPTH));
            assert!((slope - (1.0 + f64::from(DEPTH))).abs() < 1e-4, "{slope}");
        }
    });
}

#[test]
fn a_panic_comes_back_from_the_bottom() {
    with_stack_for_the_function(|| {
        for derivative in [d_descend, on_tape] {
            assert_refused("the bottom was reached", || derivative(3.0, DEPTH, 1.0));
            assert!((derivative(0.5, 10, 1.0).1 - 11.0).abs() < 1e-12);
        }
    });
}
