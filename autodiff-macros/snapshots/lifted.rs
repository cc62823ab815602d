#[autodiff(Forward, wrt(x), engine = lifted)]
fn norm(x: &[f64]) -> f64 {
    x.iter().map(|v| v * v).sum::<f64>().sqrt()
}
