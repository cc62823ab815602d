use autodiff_runtime::prelude::*;

fn bump(x: f64) -> f64 {
    x + 1.0
}

fn total(x: &[f64]) -> f64 {
    x.iter().sum()
}

#[autodiff(Reverse, wrt(x))]
fn by_value(x: f64) -> f64 {
    let doubled = 2.0 * x;
    bump(doubled)
}

#[autodiff(Reverse, wrt(x))]
fn by_reference(x: &[f64]) -> f64 {
    total(&x[1..])
}

fn main() {}
