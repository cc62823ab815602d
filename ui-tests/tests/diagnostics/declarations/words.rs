use autodiff_runtime::prelude::*;

#[autodiff(reverse, active, Duplicate, Constant)]
fn near_misses(w: &[f64], a: f64) -> f64 {
    w[0] * a
}

#[autodiff(Backward, Active)]
#[autodiff(Reverse, Frozen, name = unknown_activity)]
#[autodiff(Active, Active)]
#[autodiff(Reverse, wrt(xs), name = unknown_parameter)]
#[autodiff(Reverse, wrt(rate), name = distant_parameter)]
#[autodiff(Reverse, wrt = x, name = list_as_option)]
#[autodiff(gradient, Reverse, Active, Active)]
fn f(x: f64) -> f64 {
    x
}

#[autodiff(Passive)]
fn exempt() {}

fn main() {
    d_near_misses(&[1.0], &mut [0.0], 2.0, 1.0);
}
