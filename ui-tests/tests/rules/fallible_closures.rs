//! `gradient!` of a closure that gives a `Result` or an `Option`, with a zero gradient for a failure.

use autodiff_runtime::prelude::*;
use std::{error::Error, sync::Mutex};

#[autodiff]
#[derive(Debug, PartialEq)]
enum Fault {
    Negative(f64),
}

#[autodiff]
fn density(x: &[f64]) -> Result<f64, String> {
    match x[0] > 0.0 {
        true => Ok(x[0].ln()),
        false => Err("not positive".into()),
    }
}

#[autodiff]
fn root(x: f64) -> Result<f64, Fault> {
    if x < 0.0 {
        Err(Fault::Negative(2.0 * x))
    } else {
        Ok(x.sqrt())
    }
}

#[autodiff]
fn scaled(x: f64, factor: &str) -> Result<f64, Box<dyn Error>> {
    Ok(x * f64::from(factor.parse::<i32>()?))
}

#[test]
fn a_result() {
    let at = |x| gradient!(|x: &[f64]| density(x), &[x]);
    assert_eq!(at(2.0), (Ok(2.0_f64.ln()), vec![0.5]));
    assert_eq!(at(-2.0), (Err("not positive".into()), vec![0.0]));
}

#[test]
fn an_option() {
    let at = |x: &[f32]| gradient!(|x: &[f32]| x.get(1).map(|y| x[0] * y), x);
    assert_eq!(at(&[2.0, 3.0]), (Some(6.0), vec![3.0, 2.0]));
    assert_eq!(at(&[2.0]), (None, vec![0.0]));
}

#[test]
fn floats_in_an_error_add_nothing() {
    let at = |x| gradient!(|x: f64| -> Result<f64, Fault> { Ok(x * root(x)?) }, x);
    assert_eq!(at(4.0), (Ok(8.0), 3.0));
    assert_eq!(at(-4.0), (Err(Fault::Negative(-8.0)), 0.0));
}

#[test]
fn an_error_that_cannot_be_cloned() {
    let at = |factor: &str| gradient!(|x: f64| scaled(x, factor), 2.0);
    assert!(matches!(at("3"), (Ok(6.0), 3.0)));
    assert!(matches!(at("three"), (Err(_), 0.0)));
}

/// A `Mutex` is outside the numeric core, so these closures run on the tape.
#[test]
fn on_the_lifted_engine() {
    let at = |x| gradient!(|x: f64| root(Mutex::new(x).into_inner().unwrap()), x);
    assert_eq!(at(4.0), (Ok(2.0), 0.25));
    assert_eq!(at(-4.0), (Err(Fault::Negative(-8.0)), 0.0));
    let at = |x| {
        gradient!(
            |x: f64| Mutex::new(x * x).into_inner().ok().filter(|y| *y < 10.0),
            x
        )
    };
    assert_eq!([at(3.0), at(4.0)], [(Some(9.0), 6.0), (None, 0.0)]);
    let at = |factor: &str| {
        gradient!(
            |x: f64| scaled(Mutex::new(x).into_inner().unwrap(), factor),
            2.0
        )
    };
    assert!(matches!(
        [at("3"), at("three")],
        [(Ok(6.0), 3.0), (Err(_), 0.0)]
    ));
}
