//! The largest expressions and widths that are promised to work, on a new thread's stack.
use autodiff_runtime::prelude::*;
use ui_tests::{all_close, close};

/// Doubles the terms once for each bit. Each copy adds its bit to its own coefficient.
macro_rules! polynomial {
    ([] $x:ident $([$($coefficient:tt)*])*) => {
        #[autodiff(Reverse, wrt($x), engine = compiled)]
        fn polynomial($x: &[f64; 2]) -> f64 {
            0.0 $(+ ($($coefficient)*) * $x[0] * $x[1].powi(2))*
        }
    };
    ([$bit:literal $($bits:literal)*] $x:ident $([$($sum:tt)*])*) => {
        polynomial!([$($bits)*] $x $([$($sum)*])* $([$($sum)* + $bit])*);
    };
}
polynomial!([1.0 2.0 4.0 8.0 16.0 32.0 64.0 128.0 256.0 512.0 1024.0] x [1.0]);

#[test]
fn two_thousand_distinct_terms() {
    let (total, mut gradient) = (2048.0 * 2049.0 / 2.0, [0.0; 2]);
    close(d_polynomial(&[2.0, 3.0], &mut gradient, 1.0), 18.0 * total);
    all_close(&gradient, &[9.0 * total, 12.0 * total]);
}

/// Doubles the terms once for each token.
macro_rules! long_sums {
    ([] $x:ident $($terms:tt)*) => {
        #[autodiff]
        mod series {
            pub struct Series;

            impl Series {
                pub fn at(&self, $x: f64) -> f64 { 0.0 $($terms)* }
            }

            #[autodiff(Reverse, wrt($x))]
            pub fn in_a_method($x: f64) -> f64 { Series.at($x) }
        }

        fn slope_of_a_closure(at: f64) -> (f64, f64) {
            gradient!(|$x: f64| 0.0 $($terms)*, at)
        }
    };
    ([$first:tt $($more:tt)*] $x:ident $($terms:tt)*) => {
        long_sums!([$($more)*] $x $($terms)* $($terms)*);
    };
}
long_sums!([1 2 3 4 5 6 7 8 9 10 11] x + x * x);

#[test]
fn two_thousand_terms_in_a_method_and_a_closure() {
    let expected = (2048.0 * 9.0, 2048.0 * 6.0);
    assert_eq!(series::d_in_a_method(3.0, 1.0), expected);
    assert_eq!(slope_of_a_closure(3.0), expected);
}

#[autodiff_forward(cubes_along, 256, Dualv, Dual)]
fn cubes(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x * x).sum()
}

#[test]
fn the_greatest_width() {
    let directions = Vec::from_iter((0..256).flat_map(|lane| [f64::from(lane), 1.0]));
    let [value, tangents @ ..] = cubes_along(&[1.0, 2.0], &directions);
    assert_eq!(value, 9.0);
    assert_eq!(
        tangents,
        std::array::from_fn(|lane| 3.0 * lane as f64 + 12.0)
    );
}

/// Horner's form, with ten pairs of brackets for each token.
macro_rules! horner {
    ([] $x:ident $nested:tt) => {
        #[autodiff(Reverse, wrt($x))]
        fn horner($x: f64) -> f64 { $x * $nested }
    };
    ([$ten:tt $($tens:tt)*] $x:ident $nested:tt) => {
        horner!([$($tens)*] $x (1.0 + $x * (1.0 + $x * (1.0 + $x * (1.0 + $x * (1.0 + $x *
            (1.0 + $x * (1.0 + $x * (1.0 + $x * (1.0 + $x * (1.0 + $x * $nested)))))))))));
    };
}
horner!([1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25] x 1.0);

#[test]
fn brackets_two_hundred_and_fifty_deep() {
    assert_eq!(d_horner(1.0, 1.0), (251.0, 251.0 * 252.0 / 2.0));
}
