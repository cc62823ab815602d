//! Code in other files.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use autodiff_runtime::prelude::*;

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn types_and_functions_from_other_files(x: &[f64]) -> f64 {
    use crate::geometry::{self, Point};
    let points: Vec<Point> = x.chunks(2).map(|c| Point::new(c[0], c[1])).collect();
    points
        .windows(2)
        .map(|w| geometry::spring(w[0], w[1]))
        .sum::<f64>()
}

ui_tests::cases! {
    types_and_functions_from_other_files by d_types_and_functions_from_other_files,
}
