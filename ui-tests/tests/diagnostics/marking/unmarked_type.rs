use autodiff_runtime::prelude::*;

struct Spring {
    stiffness: f64,
}

impl Spring {
    fn force(&self, stretch: f64) -> f64 {
        self.stiffness * stretch
    }
}

#[autodiff(Reverse, wrt(x))]
fn into_a_method(x: f64, spring: &Spring) -> f64 {
    spring.force(x)
}

#[autodiff(Reverse, wrt(x))]
fn into_a_field(x: f64) -> f64 {
    Spring { stiffness: x }.force(1.0)
}

fn main() {}
