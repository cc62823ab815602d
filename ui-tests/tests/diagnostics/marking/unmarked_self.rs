use autodiff_runtime::prelude::*;

struct Spring {
    stiffness: f64,
}

#[autodiff]
impl Spring {
    #[autodiff(Reverse, wrt(x))]
    fn energy(&self, x: f64) -> f64 {
        self.stiffness * x * x
    }
}

fn main() {}
