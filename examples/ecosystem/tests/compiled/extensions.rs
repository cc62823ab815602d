//! Traits of the user's on a library's types, with names that the library or its model has too.
#![allow(
    dead_code,
    unused_variables,
    clippy::all,
    reason = "the loser of each choice is never called"
)]
use autodiff_runtime::prelude::*;

macro_rules! check {
    ($case:ident) => {
        #[test]
        fn $case() {
            ui_tests::check_both_modes(
                &[0.7, 1.3, 2.1],
                $case::function,
                $case::reverse,
                $case::forward,
            );
        }
    };
}

#[autodiff]
mod name_in_the_model {
    use nalgebra::Matrix3;
    trait E {
        fn minor(&self, a: usize, b: usize, c: usize, d: usize) -> f64;
    }
    impl E for Matrix3<f64> {
        fn minor(&self, a: usize, b: usize, c: usize, d: usize) -> f64 {
            self[(a, b)] * self[(c, d)]
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        Matrix3::from_fn(|i, j| x[i] + x[j] * 2.0).minor(0, 1, 1, 2)
    }
}

check!(name_in_the_model);

#[autodiff]
mod name_in_the_library {
    use nalgebra::Vector3;
    trait E {
        fn variance(&self) -> f64;
    }
    impl E for Vector3<f64> {
        fn variance(&self) -> f64 {
            let m = self.mean();
            self.map(|a| (a - m) * (a - m)).sum() / 2.0
        }
    }
    #[autodiff(Reverse, wrt(x), name = reverse)]
    #[autodiff(Forward, wrt(x), name = forward)]
    pub fn function(x: &[f64]) -> f64 {
        Vector3::new(x[0], x[1], x[2]).variance()
    }
}

check!(name_in_the_library);
