#[autodiff(Reverse, wrt(x))]
fn damped(x: f64, rate: f64) -> f64 {
    x * (-rate * x).exp()
}
