use autodiff_runtime::prelude::*;

#[autodiff]
trait Law {
    fn force(&self, stretch: f64) -> f64;
}

#[autodiff]
struct Spring(f64);

#[autodiff]
impl Law for Spring {
    fn force(&self, stretch: f64) -> f64 {
        self.0 * stretch
    }
}

// Plain code calls this one, so the trait's must not run in its place.
impl Spring {
    fn force(&self, stretch: f64) -> f64 {
        self.0 * stretch * stretch
    }
}

#[autodiff(Reverse, wrt(x))]
fn load(x: f64, spring: &Spring) -> f64 {
    spring.force(x)
}

fn main() {}
