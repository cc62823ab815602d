//! What `check_rule!` and `check_derivative!` run: Jacobians, held against each other.

mod arguments;
mod derivative;
mod differences;
mod parts;
mod rule;
mod search;
mod trial;
mod value;
mod watch;

pub use watch::Watch;

/// This module's share of `__private`.
pub mod exports {
    pub use super::arguments::{Argument, by_kind};
    pub use super::derivative::check_derivative;
    pub use super::parts::{Swap, WithFloats, WithoutFloats};
    pub use super::rule::{Probe, check_rule};
    pub use super::trial::{Role, Signature, Trial};
    pub use super::value::{Floats, Numeric, Opaque, same_value};
    pub use super::watch::{Watch, Watcher};
    pub use std::borrow::ToOwned;
}

use crate::{Error, Matrix};

/// The names of a Jacobian's columns and rows.
struct Labels {
    inputs: Vec<String>,
    outputs: Vec<String>,
}

/// `x` for a lone float, else `x[0]`, `x[1]` and so on.
fn element(name: &str, index: usize, count: usize) -> String {
    match count {
        1 => name.to_owned(),
        _ => format!("{name}[{index}]"),
    }
}

fn elements(name: &str, count: usize) -> impl Iterator<Item = String> {
    (0..count).map(move |index| element(name, index, count))
}

/// What a Jacobian should be, and how far from it each element may lie.
struct Expectation {
    values: Matrix,
    tolerances: Matrix,
}

impl Expectation {
    /// For another way of computing `values`, which differs by rounding alone.
    fn rounding(values: Matrix, single_precision: bool) -> Self {
        let finite = values.as_slice().iter().filter(|value| value.is_finite());
        let largest = finite.fold(0.0, |largest: f64, value| largest.max(value.abs()));
        let tolerance = largest * if single_precision { 1e-4 } else { 1e-9 };
        let tolerances = Matrix::from_fn(values.nrows(), values.ncols(), |_, _| tolerance);
        Expectation { values, tolerances }
    }

    /// Compares the listed columns.
    fn hold(
        &self,
        found: &Matrix,
        columns: &[usize],
        labels: &Labels,
        rule: &'static str,
        against: &str,
    ) -> Result<(), Error> {
        for &column in columns {
            for row in 0..found.nrows() {
                let (found, expected) = (found[(row, column)], self.values[(row, column)]);
                let alike = found == expected || found.is_nan() && expected.is_nan();
                if !(alike || (found - expected).abs() <= self.tolerances[(row, column)]) {
                    return Err(Error::Mismatch {
                        rule,
                        against: against.to_owned(),
                        input: labels.inputs[column].clone(),
                        output: labels.outputs[row].clone(),
                        found,
                        expected,
                        causes: Box::default(),
                    });
                }
            }
        }
        Ok(())
    }
}

fn unit(length: usize, index: usize, size: f64) -> Vec<f64> {
    (0..length)
        .map(|at| if at == index { size } else { 0.0 })
        .collect()
}
