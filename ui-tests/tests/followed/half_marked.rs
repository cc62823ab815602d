//! Types of which only some parts are marked.
use autodiff_runtime::prelude::*;

#[autodiff]
trait Law {
    fn force(&self, stretch: f64) -> f64;
}

#[autodiff]
struct Rubber(f64);

#[autodiff]
impl Law for Rubber {
    fn force(&self, stretch: f64) -> f64 {
        self.0 * stretch
    }
}

impl Rubber {
    fn force(&self, stretch: f64) -> f64 {
        self.0 * stretch * stretch
    }
}

#[autodiff(Reverse, wrt(x))]
fn load(x: f64, rubber: &Rubber) -> f64 {
    rubber.force(x) + Law::force(rubber, x)
}

#[test]
fn an_unmarked_method_wins_over_that_of_a_marked_trait() {
    assert_eq!(d_load(3.0, &Rubber(2.0), 1.0), (24.0, 14.0));
}

struct Steel {
    stiffness: f64,
}

#[autodiff]
impl Steel {
    #[autodiff(Reverse, wrt(x))]
    fn work(&self, x: f64) -> f64 {
        self.stiffness * x * x
    }
}

#[test]
fn a_marked_impl_of_an_unmarked_type() {
    assert_eq!(Steel { stiffness: 2.0 }.d_work(3.0, 1.0), (18.0, 12.0));
}
