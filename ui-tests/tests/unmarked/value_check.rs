//! Code that can tell a lifted number from a float must not give another value in silence.
use autodiff_runtime::prelude::*;
use std::marker::PhantomData;
use std::mem::size_of as width;
use std::ops::Add;
use std::sync::atomic::{AtomicUsize, Ordering};
use ui_tests::assert_refused;

fn is_double<F>() -> bool {
    width::<F>() == 8
}

fn by_size<F: Copy + Add<Output = F>>(a: F) -> F {
    if is_double::<F>() { a + a } else { a }
}

#[autodiff(Forward, wrt(y), name = sized_constant)]
fn asks_for_a_size(x: f64, y: f64) -> f64 {
    by_size(x) * y
}

#[test]
fn a_generic_helper_that_asks_for_a_size_gets_plain_floats() {
    assert_eq!(sized_constant(1.0, 3.0, 1.0), (6.0, 2.0));
}

fn by_name<F: Copy + Add<Output = F>>(a: F) -> F {
    let is_float = format!("{:?}", PhantomData::<F>) == "PhantomData<f64>";
    if is_float { a + a } else { a }
}

#[autodiff(Reverse, wrt(x))]
fn sly(x: f64, scale: &[f64]) -> f64 {
    by_name(x) * scale[0]
}

#[autodiff(Forward, wrt(state))]
fn sly_in_place(state: &mut [f64]) {
    state[1] = by_name(state[0]);
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only debug builds check values")]
fn another_value_than_the_functions_own_is_refused() {
    let scale = vec![3.0];
    assert_refused("`d_sly` computes 3.0 where `sly` gives 6.0", || {
        d_sly(1.0, &scale, 1.0)
    });
    assert_refused("where `sly_in_place` gives 2.0", || {
        d_sly_in_place(&mut [1.0; 2], &mut [1.0; 2])
    });
    assert_refused("`gradient!` computes 3.0 where `sly` gives 6.0", || {
        gradient!(|x: f64| sly(x, &scale), 1.0)
    });
}

#[autodiff(Forward, wrt(x))]
fn stepped(x: f64, count: u8) -> f64 {
    x * f64::from(count + 1)
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "integers wrap in release builds")]
fn an_overflow_panics_as_it_does_in_the_function() {
    assert_refused("overflow", || d_stepped(1.0, 1.0, 255));
}

static CALLS: AtomicUsize = AtomicUsize::new(0);

#[autodiff]
#[derive(Clone, Copy)]
struct Counted(f64);

#[autodiff]
impl Add for Counted {
    type Output = f64;
    fn add(self, other: Counted) -> f64 {
        CALLS.fetch_add(1, Ordering::Relaxed);
        self.0 + other.0
    }
}

#[autodiff(Reverse, wrt(x))]
fn counted(x: f64) -> f64 {
    Counted(x) + Counted(1.0)
}

#[test]
fn a_side_effect_behind_an_operator_happens_once() {
    assert_eq!(d_counted(1.0, 1.0), (2.0, 1.0));
    assert_eq!(gradient!(|x: f64| counted(x), 1.0), (2.0, 1.0));
    assert_eq!(CALLS.load(Ordering::Relaxed), 2);
}
