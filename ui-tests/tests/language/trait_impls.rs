//! Marked traits on types that hold no floats, and unmarked traits on marked types.
use autodiff_runtime::prelude::*;

trait Objective {
    fn cost(&self, x: f64) -> f64;
}

#[autodiff]
mod model {
    use std::ops::{Add, Mul};

    trait Ring: Copy + Add<Output = Self> + Mul<Output = Self> {
        fn square(self) -> Self {
            self * self
        }
    }
    impl<T: Copy + Add<Output = T> + Mul<Output = T>> Ring for T {}

    trait Scales: Mul<f64, Output = f64> {}
    impl<T: Mul<f64, Output = f64>> Scales for T {}

    trait Observer {
        fn see(&mut self, value: f64);
    }
    impl Observer for () {
        fn see(&mut self, _: f64) {}
    }

    trait Units {
        fn halves(self) -> f64;
    }
    impl Units for u8 {
        fn halves(self) -> f64 {
            f64::from(self) / 2.0
        }
    }

    pub struct Bowl(pub f64);

    impl super::Objective for Bowl {
        fn cost(&self, x: f64) -> f64 {
            self.0 * x
        }
    }

    fn norm<T: Ring>(a: T, b: T) -> T {
        a.square() + b.square()
    }

    fn doubled(x: impl Scales, observer: &mut impl Observer) -> f64 {
        let result = x * 2.0;
        observer.see(result);
        result
    }

    #[autodiff(Forward, wrt(x))]
    pub fn mixed(x: f64) -> f64 {
        let mut gain = 3.halves();
        gain *= norm(x, doubled(x, &mut ()));
        gain * f64::from(norm(1, 1))
    }
}

#[test]
fn integers_units_and_blanket_impls_meet_bounds() {
    assert_eq!(model::d_mixed(2.0, 1.0), (60.0, 60.0));
}

#[test]
fn a_marked_type_may_implement_an_unmarked_trait_with_floats() {
    assert_eq!(model::Bowl(2.0).cost(3.0), 6.0);
}

#[autodiff(Forward, wrt(x))]
fn with_own_trait(x: f64) -> f64 {
    trait Cube {
        fn cube(&self) -> f64;
    }
    impl Cube for f64 {
        fn cube(&self) -> f64 {
            self.powi(3)
        }
    }
    x.cube()
}

#[test]
fn a_trait_inside_a_function() {
    assert_eq!(d_with_own_trait(2.0, 1.0), (8.0, 12.0));
}
