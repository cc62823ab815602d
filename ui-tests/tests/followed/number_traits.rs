//! A crate's own traits for its numbers, which active numbers must have too.
use autodiff_runtime::prelude::*;

mod algebra {
    use std::ops::{Add, Div};

    pub trait One {
        fn one() -> Self;
    }

    impl One for f64 {
        fn one() -> f64 {
            1.0
        }
    }

    pub trait Exact {}

    impl Exact for f64 {}

    pub trait Field: Copy + One + Exact + Add<Output = Self> + Div<Output = Self> {}

    impl<T: Copy + One + Exact + Add<Output = T> + Div<Output = T>> Field for T {}

    pub fn inverse<T: One + Div<Output = T>>(x: T) -> T {
        T::one() / x
    }

    pub fn doubled<T: Field>(x: T) -> T {
        x + x
    }

    pub struct Pair<T: Field>(pub T, pub T);

    impl<T: Field> Pair<T> {
        pub fn total(&self) -> T {
            self.0 + self.1
        }
    }
}

#[autodiff(Reverse, wrt(x))]
#[autodiff(Reverse, wrt(x), name = on_tape, engine = lifted)]
fn mixed(x: f64) -> f64 {
    algebra::inverse(x) + algebra::doubled(x) + algebra::Pair(x, 3.0 * x).total()
}

#[test]
fn bounds_hold_though_no_method_is_called_on_an_active_number() {
    assert_eq!(d_mixed(2.0, 1.0), (12.5, 5.75));
    assert_eq!(on_tape(2.0, 1.0), (12.5, 5.75));
    assert_eq!(hessian!(|x: f64| algebra::inverse(x), 2.0).2[(0, 0)], 0.25);
}
