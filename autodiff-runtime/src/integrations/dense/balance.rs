//! Balancing: a change of units that brings a square matrix's elements together, and keeps its eigenvalues.

use super::{Dense, Floats, largest};
use crate::integrations::precision::{exponent, times_power_of_two};
use crate::lifted::number::Engine;

impl<E: Engine> Dense<E> {
    /// `D⁻¹ A D` for a diagonal `D` of powers of two, which makes each row about as large as its column.
    pub fn balanced(&self) -> Self {
        let units = units(&self.floats());
        Dense::from_fn(self.shape(), |i, j| {
            times_power_of_two(self.at::<f64>(i, j), units[j] - units[i])
        })
    }
}

/// The exponents of `D`. The diagonal counts among the elements, so that a triangular matrix settles too.
fn units(matrix: &Floats) -> Vec<i32> {
    const SWEEPS: usize = 100;
    let size = matrix.layout.rows;
    let mut units = vec![0; size];
    for _ in 0..SWEEPS {
        let before = units.clone();
        for k in 0..size {
            let at = |i: usize, j: usize| {
                times_power_of_two(matrix.at::<f64>(i, j).value, units[j] - units[i])
            };
            let row = exponent(largest((0..size).map(|j| at(k, j))));
            let column = exponent(largest((0..size).map(|i| at(i, k))));
            units[k] += row
                .zip(column)
                .map_or(0, |(row, column)| (row - column) / 2);
        }
        if units == before {
            break;
        }
    }
    units
}
