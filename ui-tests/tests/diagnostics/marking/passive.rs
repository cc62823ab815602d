use autodiff_runtime::prelude::*;

#[autodiff]
struct Filter {
    #[autodiff(passive)]
    peak: f64,
}

#[autodiff]
fn scaled(x: f64, #[autodiff(passive)] gain: f64) -> f64 {
    gain * x
}

#[autodiff(Reverse, wrt(x))]
fn into_a_parameter(x: f64) -> f64 {
    scaled(x, x)
}

#[autodiff(Reverse, wrt(x))]
fn into_a_field(x: f64, filter: &mut Filter) -> f64 {
    filter.peak = x;
    filter.peak += x;
    x
}

fn main() {}
