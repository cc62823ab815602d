//! Looks for an entry of a derivative's Jacobian that finite differences contradict.
//!
//! A small Jacobian is compared whole. A large one is compared along a few random directions, and a
//! direction that fails is halved until one entry is left. Only that entry's own failure counts, so
//! the noise of a million terms raises no false alarm.

use super::differences::{Slope, Stepper, scale_of};
use super::unit;
use crate::lifted::number::level::Mode;
use crate::scalar::Scalar;
use std::iter::zip;
use std::ops::Range;

/// The largest Jacobian that is compared whole. Each input takes twelve runs of the function.
const MOST_INPUTS: usize = 256;
const MOST_OUTPUTS: usize = 1024;
const DIRECTIONS: u64 = 3;

/// A function of a list of floats, and its derivative.
pub trait Subject {
    fn values(&mut self, point: &[f64]) -> Vec<f64>;
    /// The Jacobian times `seeds` in forward mode, and its transpose times them in reverse.
    fn product(&mut self, lane: usize, seeds: &[f64]) -> Vec<f64>;
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub input: usize,
    pub output: usize,
    pub found: f64,
    pub expected: f64,
}

pub struct Search<'a> {
    pub subject: &'a mut dyn Subject,
    pub mode: Mode,
    pub width: usize,
    pub point: &'a [f64],
    pub stepper: Stepper,
}

fn failing(input: usize, output: usize, found: f64, slope: Slope) -> Option<Entry> {
    let expected = slope.value;
    let agrees = (found - expected).abs() <= slope.tolerance;
    (!agrees).then_some(Entry {
        input,
        output,
        found,
        expected,
    })
}

impl Search<'_> {
    /// `ends` are inputs at which mistakes gather, such as the first and the last of an array.
    pub fn run(mut self, ends: &[usize]) -> Option<Entry> {
        let count = self.point.len();
        if count <= MOST_INPUTS && self.stepper.rows <= MOST_OUTPUTS {
            return self.whole();
        }
        let all = (0..DIRECTIONS).map(|seed| (seed, 0..count));
        let mut tries = all.chain(ends.iter().map(|&end| (0, end..end + 1)));
        tries.find_map(|(seed, inputs)| self.along(seed, inputs))
    }

    fn column(&mut self, input: usize) -> Vec<Slope> {
        (self.stepper).column(self.point, input, |point| self.subject.values(point))
    }

    fn whole(&mut self) -> Option<Entry> {
        let (inputs, outputs) = (self.point.len(), self.stepper.rows);
        let columns = Vec::from_iter((0..inputs).map(|input| self.column(input)));
        let is_forward = self.mode == Mode::Forward;
        let seeded = if is_forward { inputs } else { outputs };
        let mut failures = Vec::new();
        for lane in 0..self.width {
            for along in 0..seeded {
                let found = self.subject.product(lane, &unit(seeded, along, 1.0));
                failures.extend(found.into_iter().enumerate().filter_map(|(across, found)| {
                    let (input, output) = if is_forward {
                        (along, across)
                    } else {
                        (across, along)
                    };
                    failing(input, output, found, columns[input][output])
                }));
            }
        }
        // What is not finite has a cause that is certain.
        failures
            .into_iter()
            .min_by_key(|it| (it.found.is_finite(), it.input, it.output))
    }

    /// What the derivative gives for the outputs with these weights, along this direction.
    fn found(&mut self, lane: usize, weights: &[f64], direction: &[f64]) -> f64 {
        match self.mode {
            Mode::Forward => dot(weights, &self.subject.product(lane, direction)),
            Mode::Reverse => dot(direction, &self.subject.product(lane, weights)),
        }
    }

    /// By every step, or by this one.
    fn differences(&mut self, direction: &[f64], step: Option<f64>) -> Vec<Slope> {
        let function = |distance: f64| {
            let moved = zip(self.point, direction).map(|(x, by)| x + distance * by);
            self.subject.values(&Vec::from_iter(moved))
        };
        match step {
            Some(step) => self.stepper.slopes_by(&[step], 1.0, function),
            None => self.stepper.slopes(1.0, function),
        }
    }

    /// Compares along a random direction in which these inputs move.
    fn along(&mut self, seed: u64, inputs: Range<usize>) -> Option<Entry> {
        let direction = zip(self.point, random(2 * seed)).map(|(&x, by)| by * scale_of(x));
        let direction = only(&Vec::from_iter(direction), inputs.clone());
        let slopes = self.differences(&direction, None);
        let (weights, tolerance) = weights(&slopes, 2 * seed + 1);
        let expected = Vec::from_iter(slopes.iter().map(|slope| slope.value));
        (0..self.width).find_map(|lane| {
            let mut by_outputs = |outputs| {
                let weights = only(&weights, outputs);
                self.found(lane, &weights, &direction) - dot(&weights, &expected)
            };
            let error = by_outputs(0..slopes.len());
            if error.abs() <= tolerance {
                return None;
            }
            let output = worst(0..slopes.len(), error, by_outputs);
            let (weights, slope) = (unit(slopes.len(), output, 1.0), slopes[output]);
            let error = self.found(lane, &weights, &direction) - slope.value;
            let input = worst(inputs.clone(), error, |inputs| {
                let direction = only(&direction, inputs);
                let expected = self.differences(&direction, Some(slope.step))[output].value;
                self.found(lane, &weights, &direction) - expected
            });
            let found = self.found(lane, &weights, &unit(direction.len(), input, 1.0));
            failing(input, output, found, self.column(input)[output])
        })
    }
}

/// Follows the larger half of an error down to one index. `error_of` is additive over ranges.
fn worst(
    mut range: Range<usize>,
    mut error: f64,
    mut error_of: impl FnMut(Range<usize>) -> f64,
) -> usize {
    while range.len() > 1 {
        let middle = range.start + range.len() / 2;
        let first = error_of(range.start..middle);
        let second = error - first;
        (range, error) = match !first.is_finite() || first.abs() >= second.abs() {
            true => (range.start..middle, first),
            false => (middle..range.end, second),
        };
    }
    range.start
}

/// Random weights under which no output's noise hides another's error, and the tolerance of their sum.
fn weights(slopes: &[Slope], seed: u64) -> (Vec<f64>, f64) {
    let tolerances = || slopes.iter().map(|it| it.tolerance);
    let largest = tolerances().filter(|it| it.is_finite()).fold(0.0, f64::max);
    // The weights must fit an `f32`.
    let least = (1e-12 * largest).max(f64::MIN_POSITIVE);
    let weight =
        |(tolerance, by): (f64, f64)| by * least / tolerance.clamp(least, largest.max(least));
    let weights = Vec::from_iter(zip(tolerances(), random(seed)).map(weight));
    let terms = zip(&weights, tolerances()).map(|(weight, tolerance)| weight * tolerance);
    let tolerance = terms.fold(0.0, f64::hypot);
    (weights, tolerance)
}

/// Numbers between a half and one in size, of either sign, and the same on every run.
fn random(seed: u64) -> impl Iterator<Item = f64> {
    let mut state = seed;
    std::iter::repeat_with(move || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        let centred = (state >> 40) as f64 / f64::from(1 << 24) - 0.5;
        centred + 0.5_f64.copysign(centred)
    })
}

/// The list with zeros outside the range.
fn only(list: &[f64], range: Range<usize>) -> Vec<f64> {
    let mut part = vec![0.0; list.len()];
    part[range.clone()].copy_from_slice(&list[range]);
    part
}

/// A zero weight leaves out its term, even if that is NaN.
fn dot(weights: &[f64], terms: &[f64]) -> f64 {
    zip(weights, terms)
        .map(|(weight, &term)| weight.scale(term))
        .sum()
}
