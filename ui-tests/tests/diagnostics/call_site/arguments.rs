use autodiff_runtime::prelude::*;

fn main() {
    let x = [1.0, 2.0];
    gradient!(|x| x * x, 1.0);
    gradient!(|a: f64, b: f64| a * b, 1.0);
    gradient!(f64::sin, 1.0);
    jacobian!(|x: &[f64]| x[0]);
    hessian!(|x: &mut [f64]| x[0], &mut x);
    record!(async |x: f64| x, 1.0);
    check_rule!(x.dot(&x));
    check_derivative!(d_loss);
}

#[autodiff(Forward, wrt(a))]
fn nested(a: f64) -> f64 {
    gradient!(|x: f64| a * x, 2.0).1
}
