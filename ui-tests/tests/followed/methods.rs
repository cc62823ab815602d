//! A derivative of a method, where nothing else is marked.
use autodiff_runtime::prelude::*;

#[derive(Debug, PartialEq)]
pub struct Spring {
    stiffness: f64,
    rest: f64,
}

impl Spring {
    fn extension(&self, length: f64) -> f64 {
        length - self.rest
    }

    #[autodiff(Reverse, wrt(length), name = force)]
    #[autodiff(Reverse, wrt(self), name = sensitivity)]
    pub fn energy(&self, length: f64) -> f64 {
        0.5 * self.stiffness * self.extension(length).powi(2)
    }

    #[autodiff(Forward, wrt(x))]
    fn cube(x: f64) -> f64 {
        x * x * x
    }
}

#[autodiff]
impl Spring {
    #[autodiff(Forward, wrt(length))]
    fn strain(&self, length: f64) -> f64 {
        self.extension(length) / self.rest
    }
}

#[test]
fn in_an_unmarked_impl_of_an_unmarked_type() {
    let spring = |stiffness, rest| Spring { stiffness, rest };
    assert_eq!(spring(4.0, 2.0).force(5.0, 1.0), (18.0, 12.0));
    let mut gradient = spring(0.0, 0.0);
    spring(4.0, 2.0).sensitivity(&mut gradient, 5.0, 1.0);
    assert_eq!(gradient, spring(4.5, -12.0));
    assert_eq!(Spring::d_cube(2.0, 1.0), (8.0, 12.0));
    assert_eq!(spring(4.0, 2.0).d_strain(5.0, 1.0), (1.5, 0.5));
}
