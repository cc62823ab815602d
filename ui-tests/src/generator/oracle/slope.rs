//! A program's slope by differences, where rounding leaves its derivative close to that.
//!
//! A derivative is the chain rule at the values that the program computed. If the program magnifies rounding, as by
//! resting on an unstable fixed point, those values are far from the true ones, and the derivative from the slope,
//! through no fault of an engine. The result need not show it, since later steps may damp the error again. So the test
//! moves every expression at random by a few roundings, and watches every expression.

use super::{Float, Point, Trial, agree, evaluate, largest};
use crate::generator::program::Random;
use std::cell::RefCell;

/// How many roundings each expression is moved by, at most.
const ROUNDINGS: f64 = 4.0;
/// The share of the tolerance for differences by which a value may change.
const SHARE: f64 = 0.1;

/// One run of a model.
struct Shaking {
    /// The largest relative error.
    size: f64,
    /// The errors vary, or they would only shift a fixed point.
    random: Random,
    /// The value of each expression so far.
    trace: Vec<f64>,
}

thread_local!(static SHAKING: RefCell<Option<Shaking>> = const { RefCell::new(None) });

/// What a model makes of the value of each expression.
pub fn shaken(value: f64) -> f64 {
    SHAKING.with_borrow_mut(|shaking| match shaking {
        Some(Shaking {
            size,
            random,
            trace,
        }) => {
            trace.push(value);
            value * (1.0 + *size * random.real())
        }
        None => value,
    })
}

impl<T: Float> Trial<'_, T> {
    /// Whether no value moves far when every expression errs by a few roundings.
    /// No derivative has a say in that, so a wrong one cannot excuse itself.
    pub(super) fn is_steady(&self) -> bool {
        let trace = |size: f64| {
            let (random, trace) = (Random::new(self.case.seed), Vec::new());
            SHAKING.set(Some(Shaking {
                size,
                random,
                trace,
            }));
            evaluate(self.case.model, &self.point);
            SHAKING.take().expect("it was just set").trace
        };
        self.are_near(
            &trace(ROUNDINGS * self.case.tolerances.epsilon),
            &trace(0.0),
        )
    }

    /// Whether the values differ by no more than rounding can make them at a steady point.
    pub(super) fn are_near(&self, got: &[f64], wanted: &[f64]) -> bool {
        let tolerance = SHARE * self.case.tolerances.differences;
        let is_near = |(a, b): (&f64, &f64)| {
            a == b || a.is_nan() && b.is_nan() || (a - b).abs() <= tolerance * b.abs().max(1.0)
        };
        got.len() == wanted.len() && got.iter().zip(wanted).all(is_near)
    }

    /// The slope of the outputs, unless the program magnifies rounding at this point.
    pub(super) fn steady_slope(&self, direction: &Point) -> Option<Vec<f64>> {
        let with_y = self.case.active[2];
        let outputs = |step: f64| {
            evaluate(self.case.model, &self.point.moved(step, direction)).outputs(with_y)
        };
        // A program in `f32` may also take another branch than its model.
        if self.is_steady() && self.are_near(&self.after.outputs(with_y), &outputs(0.0)) {
            difference(outputs)
        } else {
            None
        }
    }
}

/// The slope of `f` at zero, unless differences from the two sides or over two steps show a kink or a jump there.
pub(super) fn difference(f: impl Fn(f64) -> Vec<f64>) -> Option<Vec<f64>> {
    let slope = |from: f64, to: f64| {
        f(to)
            .iter()
            .zip(f(from))
            .map(|(b, a)| (b - a) / (to - from))
            .collect::<Vec<_>>()
    };
    let fine = slope(-1e-6, 1e-6);
    let size = largest(&fine);
    let smooth = agree("", &slope(-7e-6, 7e-6), &fine, 1e-6 * size).is_ok()
        && agree("", &slope(0.0, 1e-7), &fine, 5e-6 * size).is_ok();
    smooth.then_some(fine)
}
