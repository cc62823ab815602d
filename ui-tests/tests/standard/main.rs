//! The compiled engine's models of std's iterators, collections, enums and pointers, held against std itself.
//!
//! Each row of a table is the body of a function of two slices `x` and `y` and an integer `k`. A row marked
//! `compiled` must stay in the numeric core. One marked `either` must be right whichever engine takes it.
#![allow(unused, clippy::all, reason = "the rows are awkward on purpose")]

use std::cell::RefCell;
use std::panic::catch_unwind;

/// Makes a test of one function.
macro_rules! case {
    (compiled $($function:tt)*) => { case!([, engine = compiled] $($function)*); };
    (either $($function:tt)*) => { case!([] $($function)*); };
    ([$($engine:tt)*] $name:ident |$x:ident, $y:ident, $k:ident| $($body:tt)*) => {
        mod $name {
            use crate::tick;
            use autodiff_runtime::prelude::*;

            #[autodiff(Reverse, wrt($x, $y), name = tested $($engine)*)]
            #[autodiff(Reverse, wrt($x, $y), name = lifted, engine = lifted)]
            fn f($x: &[f64], $y: &[f64], $k: usize) -> f64 {
                $($body)*
            }

            #[test]
            fn agrees() {
                crate::check(f, tested, lifted);
            }
        }
    };
}

/// Makes a test of each row.
macro_rules! table {
    (|$x:ident, $y:ident, $k:ident| $($engine:ident $name:ident { $($body:tt)* })*) => {
        $(case!($engine $name |$x, $y, $k| $($body)*);)*
    };
}

mod adaptors;
mod collections;
mod consumers;
mod enums;
mod pointers;
mod sharing;
mod slices;
mod sorting;
mod sources;
mod vectors;

thread_local!(static TICKS: RefCell<Vec<usize>> = RefCell::default());

/// A side effect, whose result depends on how many came before it.
fn tick(tag: usize) -> f64 {
    TICKS.with_borrow_mut(|ticks| {
        ticks.push(tag);
        1.0 + ticks.len() as f64 / 8.0
    })
}

type Derivative = fn(&[f64], &mut [f64], &[f64], &mut [f64], usize, f64) -> f64;

/// With a tie, so that it matters which of two equal items is chosen.
const X: [f64; 9] = [0.7, -1.3, 2.1, 0.4, 2.1, -1.3, 1.6, -0.9, 0.2];
const Y: [f64; 5] = [1.1, 0.3, -1.7, 0.8, -0.6];

/// The value, the side effects and whether it panics must be the function's, and the gradient the lifted engine's.
fn check(function: fn(&[f64], &[f64], usize) -> f64, tested: Derivative, lifted: Derivative) {
    let mut has_slope = false;
    for x in [0, 1, 2, 3, 4, 6, 9].map(|len| &X[..len]) {
        for y in [0, 1, 2, 3, 5].map(|len| &Y[..len]) {
            for k in [0, 1, 2, 3, 5, usize::MAX] {
                let at = format!("at lengths {} and {}, and k = {k}", x.len(), y.len());
                let wanted = (catch_unwind(|| function(x, y, k)).ok(), TICKS.take());
                let [got, reference] = [tested, lifted].map(|derivative| {
                    let outcome = catch_unwind(|| {
                        let mut gradient = vec![0.0; x.len() + y.len()];
                        let (dx, dy) = gradient.split_at_mut(x.len());
                        (derivative(x, dx, y, dy, k, 1.0), gradient)
                    });
                    let (value, gradient) = outcome.ok().unzip();
                    // The text of a float tells the two zeros apart.
                    let got = (value, TICKS.take());
                    assert_eq!(format!("{got:?}"), format!("{wanted:?}"), "{at}");
                    gradient.unwrap_or_default()
                });
                let near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-12 * (1.0 + b.abs());
                assert!(
                    got.iter().zip(&reference).all(near),
                    "{got:?} for {reference:?} {at}"
                );
                has_slope |= got.iter().any(|&slope| slope != 0.0);
            }
        }
    }
    assert!(has_slope, "a gradient of zeros tests nothing");
}
