use autodiff_runtime::prelude::*;

struct Spring {
    stiffness: f64,
}

#[autodiff(Reverse, wrt(spring))]
fn stiffness(spring: &Spring) -> f64 {
    spring.stiffness
}

fn main() {}
