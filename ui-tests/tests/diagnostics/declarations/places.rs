use autodiff_runtime::prelude::*;

#[autodiff(Reverse, Active)]
struct Spring {
    #[autodiff(Const)]
    stiffness: f64,
}

#[autodiff(passive)]
#[autodiff(Reverse, wrt(x))]
fn both(x: f64) -> f64 {
    x
}

#[autodiff(Reverse, wrt(x))]
async fn later(x: f64) -> f64 {
    x
}

#[autodiff(passive)]
extern "autodiff" {}

fn main() {
    Spring { stiffness: 1.0 }.d_energy(2.0, 1.0);
}
