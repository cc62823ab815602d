use autodiff_runtime::prelude::*;

#[autodiff(Forward, Duplicated, wrt(x))]
fn nothing(x: &mut [f64]) {
    x[0] *= 2.0;
}

#[autodiff(Forward, Duplicated, Duplicated)]
fn borrowed(x: &[f64]) -> &f64 {
    &x[0]
}

fn main() {}
