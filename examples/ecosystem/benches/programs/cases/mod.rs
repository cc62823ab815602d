//! Programs that were written as plain Rust, with no thought for the engines, and then marked.
//!
//! They measure what a new user gets, so a slow one calls for a change to the engine, not to it.

use rand::{RngExt, SeedableRng, rngs::StdRng};
use std::ops::Range;

/// A function of a vector, and where to evaluate it.
pub struct Case {
    pub point: Vec<f64>,
    /// Returns the value. Given a shadow, it runs the derivative, which adds the gradient to that.
    pub run: Box<Run>,
}

type Run = dyn Fn(&[f64], Option<&mut [f64]>) -> f64;

/// The case of the `model::objective` in scope, from its point and its other arguments.
macro_rules! case {
    ($point:expr $(, $constant:expr)*) => {
        Case {
            point: $point,
            run: Box::new(move |x, shadow| match shadow {
                None => model::objective(x $(, $constant)*),
                Some(shadow) => model::d_objective(x, shadow $(, $constant)*, 1.0),
            }),
        }
    };
}

/// Uniform numbers, the same on every run.
fn numbers(count: usize, range: Range<f64>) -> Vec<f64> {
    let mut random = StdRng::seed_from_u64(count as u64);
    (0..count)
        .map(|_| random.random_range(range.clone()))
        .collect()
}

mod attention;
mod barnes_hut;
mod coating;
mod lens;
mod power_market;
mod reactor;
mod robot_arm;
mod sinkhorn;
mod volatility;
mod yield_curve;

pub fn all() -> [(&'static str, Case); 10] {
    [
        ("attention", attention::case()),
        ("barnes_hut", barnes_hut::case()),
        ("coating", coating::case()),
        ("lens", lens::case()),
        ("power_market", power_market::case()),
        ("reactor", reactor::case()),
        ("robot_arm", robot_arm::case()),
        ("sinkhorn", sinkhorn::case()),
        ("volatility", volatility::case()),
        ("yield_curve", yield_curve::case()),
    ]
}
