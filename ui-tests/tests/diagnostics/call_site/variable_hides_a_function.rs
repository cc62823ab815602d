use autodiff_runtime::prelude::*;

#[autodiff]
fn loss<T: Copy + std::ops::Mul<Output = T>>(x: T) -> T {
    x * x
}

fn main() {
    let loss = |x: f64| 3.0 * x;
    gradient!(|x: f64| loss(x), 3.0);
}
