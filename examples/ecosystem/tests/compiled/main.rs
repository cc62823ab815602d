//! Code on nalgebra, ndarray and num-complex in the compiled engine, which has a model of each.

/// Makes a test of each row, which is the body of a function of twelve numbers.
macro_rules! table {
    (|$x:ident| $($name:ident { $($body:tt)* })*) => {$(
        #[autodiff_runtime::prelude::autodiff]
        mod $name {
            use super::*;

            #[autodiff(Reverse, wrt($x), name = reverse, engine = compiled)]
            #[autodiff(Forward, wrt($x), name = forward, engine = compiled)]
            pub fn function($x: &[f64]) -> f64 {
                $($body)*
            }
        }

        #[test]
        fn $name() {
            let point = Vec::from_iter((1..=12).map(|i| f64::from(i * i).sin()));
            ui_tests::check_both_modes(&point, $name::function, $name::reverse, $name::forward);
        }
    )*};
}

mod extensions;
mod generic_numbers;
mod singularities;
mod sparse_plans;
mod with_complex;
mod with_nalgebra;
mod with_ndarray;
