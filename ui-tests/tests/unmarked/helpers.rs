//! Unmarked types and functions for the cases to use.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use std::ops::Mul;
use ui_tests::note;

#[derive(Clone, Copy, Debug)]
pub struct Pair(pub f64, pub f64);

impl Pair {
    pub fn total(self) -> f64 {
        self.0 + self.1
    }
}

impl Mul<f64> for Pair {
    type Output = Pair;
    fn mul(self, by: f64) -> Pair {
        Pair(self.0 * by, self.1 * by)
    }
}

pub fn total(pair: Pair) -> f64 {
    pair.total()
}

pub struct Settings {
    pub rate: f64,
    pub steps: usize,
    pub pair: Pair,
    pub weights: Vec<f64>,
    pub limit: Option<f64>,
    pub name: String,
}

pub fn settings() -> Settings {
    Settings {
        rate: 0.3,
        steps: 3,
        pair: Pair(1.0, 2.0),
        weights: vec![0.5, 1.5, 2.5],
        limit: Some(1.0),
        name: "run".into(),
    }
}

pub struct Logger;

impl Logger {
    pub fn log(&self, value: f64) {
        note(value);
    }
}

/// Notes when it is dropped.
pub struct Guard(pub f64);

impl Drop for Guard {
    fn drop(&mut self) {
        note(self.0);
    }
}
