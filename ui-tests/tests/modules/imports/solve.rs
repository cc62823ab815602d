use autodiff_runtime::prelude::*;

#[autodiff]
pub fn solve(x: f64) -> f64 {
    3.0 * x
}
