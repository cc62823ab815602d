use autodiff_runtime::prelude::*;

#[autodiff]
fn scaled(x: &[f64]) -> f64 {
    let gain = x[0];
    macro_rules! amplified {
        ($value:expr) => {
            gain * $value
        };
    }
    let first = amplified!(x[1]);
    let gain = x[2];
    first + gain + amplified!(x[3])
}

fn main() {}
