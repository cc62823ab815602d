use autodiff_runtime::prelude::*;

#[autodiff]
extern "autodiff" {
    fn product(a: f64, b: f64) -> f64 {
        a * b
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active, Const)]
    fn by_a(_a: f64, b: f64, seed: f64) -> f64 {
        seed * b
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active, Active)]
    fn by_both(a: f64, b: f64, seed: f64) -> (f64, f64);
}

fn main() {}
