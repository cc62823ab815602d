#![deny(deprecated)]
use autodiff_runtime::prelude::*;

#[autodiff(Forward, Duplicated, Const)]
fn frozen(a: f64) -> f64 {
    a * a
}

fn main() {}
