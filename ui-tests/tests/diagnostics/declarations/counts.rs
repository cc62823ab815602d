use autodiff_runtime::prelude::*;

#[autodiff(Reverse, Active)]
fn too_few(w: &[f64], data: &[f64]) -> f64 {
    w[0] * data[0]
}

#[autodiff(Forward, Duplicated, Duplicated)]
fn no_result(x: &mut f64) {
    *x *= 2.0;
}

#[autodiff_reverse(d_std, Active)]
fn std_order(x: f64) -> f64 {
    x
}

#[autodiff(Reverse, Active, Active, wrt(x))]
fn both_forms(x: f64) -> f64 {
    x
}

// One mistake gives one error: the function is still there, and so is the derivative's name.
mod caller {
    pub fn call() -> f64 {
        super::too_few(&[1.0], &[2.0]) + super::d_too_few(&[1.0], &mut [0.0], &[2.0], 1.0)
    }
}

fn main() {
    caller::call();
}
