use autodiff_runtime::prelude::*;

fn main() {
    let x = [1.0, 2.0];
    sparse_jacobian!(|x: &[f64]| x[0]);
    sparse_jacobian!(|x: &[f64], t| t * x[0], &x, 1.0);
    sparse_jacobian!(|x: &[f64], out: &mut [f64]| out[0] = x[0], &x);
    sparse_jacobian!(|x: &[f64], out: &mut Vec<f64>| out.push(x[0]), &x, 1);
    sparse_jacobian!(|x: &[f64], a: &mut [f64], b: &mut [f64]| a[0] = b[0] * x[0], &x, 1, 1);
    sparse_hessian!(|x: &[f64], a: f64, b: f64| a * b * x[0], &x, 1.0, 2.0);
    sparse_hessian!(|out: &mut [f64], x: &[f64]| out[0] = x[0], 1, &x);
    sparse_hessian!(|x: &[f64]| x[0], &x, engine = fast);
    sparse_jacobian!(|x: &[f64]| { println!("here"); x[0] }, &x, engine = compiled);
}
