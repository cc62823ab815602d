use autodiff_runtime::prelude::*;

#[autodiff(Forward, Active, Active)]
fn wrong_mode(x: f64) -> f64 {
    x
}

#[autodiff(Reverse, Active, Active, Duplicated, ActiveOnly)]
fn wrong_passing(w: &[f64], a: f64, b: f64) -> f64 {
    w[0] * a * b
}

#[autodiff(Reverse, wrt(x, n))]
fn integer(x: f64, n: i32) -> f64 {
    x.powi(n)
}

#[autodiff(Forward, wrt(x))]
fn counts(x: &mut [f64]) -> usize {
    x.len()
}

#[autodiff(Forward, wrt(x, a))]
fn exempt(x: f64, #[autodiff(passive)] a: f64) -> f64 {
    x * a
}

#[autodiff(Forward, wrt(x, g, p))]
fn unnameable(x: f64, g: impl Fn(f64) -> f64, p: *const f64) -> f64 {
    assert!(!p.is_null());
    g(x)
}

fn main() {}
