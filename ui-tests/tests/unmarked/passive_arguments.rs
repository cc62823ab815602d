//! An argument that crosses to a twin without derivatives must have none.
use autodiff_runtime::prelude::*;
use std::collections::LinkedList;

#[autodiff]
extern "autodiff" {
    fn dot(a: &[f64], b: &[f64], scale: f64) -> f64 {
        scale * a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>()
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Duplicated, Const, Const)]
    fn dot_by_first(_a: &[f64], da: &mut [f64], b: &[f64], scale: f64, seed: f64) {
        (da.iter_mut().zip(b)).for_each(|(da, b)| *da += seed * scale * b);
    }
}

#[autodiff(Reverse, wrt(a), name = by_first, engine = compiled)]
#[autodiff(Reverse, wrt(b), name = by_second)]
#[autodiff(Reverse, wrt(scale), name = by_scale)]
fn product(a: &[f64], b: &[f64], scale: f64) -> f64 {
    dot(a, b, scale)
}

#[test]
fn what_is_covered_is_compiled() {
    let mut slopes = [0.0];
    assert_eq!(by_first(&[2.0], &mut slopes, &[3.0], 5.0, 1.0), 30.0);
    assert_eq!(slopes, [15.0]);
}

#[test]
#[should_panic(expected = "no rule of `dot` covers `b`")]
fn a_slice_that_no_rule_covers() {
    by_second(&[2.0], &[3.0], &mut [0.0], 5.0, 1.0);
}

#[test]
#[should_panic(expected = "no rule of `dot` covers `scale`")]
fn a_float_that_no_rule_covers() {
    by_scale(&[2.0], &[3.0], 5.0, 1.0);
}

#[autodiff]
fn tabled(x: f64, #[autodiff(passive)] factor: f64) -> f64 {
    LinkedList::from([x * factor]).into_iter().sum()
}

#[autodiff]
fn relay(x: f64, factor: f64) -> f64 {
    tabled(x, factor)
}

#[autodiff(Reverse, wrt(x))]
fn square(x: f64) -> f64 {
    relay(x, x)
}

#[test]
#[should_panic(expected = "an active value was given to")]
fn a_passive_parameter() {
    d_square(3.0, 1.0);
}

fn doubled(value: f64) -> f64 {
    2.0 * value
}

#[autodiff(Reverse, wrt(x))]
fn from_either_arm(x: f64, is_tied: bool) -> f64 {
    let mut gain = std::env::consts::OS.len().min(1) as f64;
    if is_tied {
        gain = x;
    } else {
        gain = doubled(gain);
    }
    gain * x
}

#[test]
fn what_one_arm_makes_active_is_passive_in_the_other() {
    assert_eq!(d_from_either_arm(3.0, true, 1.0), (9.0, 6.0));
    assert_eq!(d_from_either_arm(3.0, false, 1.0), (6.0, 2.0));
}
