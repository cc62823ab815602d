use autodiff_runtime::prelude::*;

#[autodiff]
fn mean(x: &[f64]) -> f64 {
    let count: f64 = x.len();
    x.iter().sum::<f64>() / count
}

fn main() {}
