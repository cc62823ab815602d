use autodiff_runtime::prelude::*;

#[autodiff]
trait Weight {
    fn weight(&self) -> f64;
}

struct Stone;

impl Weight for Stone {
    fn weight(&self) -> f64 {
        14.0
    }
}

#[autodiff]
fn scaled(x: f64, thing: &impl Weight) -> f64 {
    x * thing.weight()
}

#[autodiff]
fn stones(x: f64) -> f64 {
    scaled(x, &Stone)
}

fn main() {}
