//! What the symmetric eigenproblem and the SVD share: values, each with vectors that turn as the matrix changes.

use super::{Dense, Kernels};
use crate::integrations::precision::epsilon;
use crate::lifted::number::undefined::{self, UNDEFINED};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};
use std::ops::Range;

/// Values and their vectors, or the tangents or the seeds of those. The vectors are the columns of `N` matrices.
pub struct Spectrum<E: Engine, const N: usize> {
    pub values: Vec<Real<E>>,
    pub vectors: [Dense<E>; N],
}

impl<E: Engine, const N: usize> Spectrum<E, N> {
    /// An operation has one output, which holds each value above its vectors.
    pub fn joined(&self) -> Dense<E> {
        let heights = self.vectors.each_ref().map(|vectors| vectors.layout.rows);
        let shape = (1 + heights.iter().sum::<usize>(), self.values.len());
        Dense::from_fn(shape, |row, column| match row.checked_sub(1) {
            None => self.values[column],
            Some(row) if row < heights[0] => self.vectors[0].at(row, column),
            Some(row) => self.vectors[N - 1].at(row - heights[0], column),
        })
    }

    /// Undoes [`Spectrum::joined`]. The last vectors are as long as there are values.
    pub fn split(joined: &Dense<E>) -> Self {
        let (height, count) = joined.shape();
        let rows = |start: usize, end: usize| {
            Dense::from_fn((end - start, count), |row, column| {
                joined.at::<f64>(start + row, column)
            })
        };
        Spectrum {
            values: (0..count).map(|column| joined.at(0, column)).collect(),
            vectors: std::array::from_fn(|index| match index + 1 == N {
                true => rows(height - count, height),
                false => rows(1, height - count),
            }),
        }
    }

    /// Replaces the vectors of one side at these places.
    pub fn replace_vectors(&mut self, side: usize, places: &[usize], vectors: &Dense<E>) {
        let old = &self.vectors[side];
        self.vectors[side] = Dense::from_fn(old.shape(), |row, column| {
            match places.binary_search(&column) {
                Ok(k) => vectors.at::<f64>(row, k),
                Err(_) => old.at(row, column),
            }
        });
    }

    /// For each value, whether these seeds reach one of its vectors on these sides.
    pub fn used_vectors(&self, sides: Range<usize>) -> Vec<bool> {
        let is_used = |vectors: &Dense<E>, column| {
            (0..vectors.layout.rows).any(|row| !vectors.at::<f64>(row, column).vanishes())
        };
        (0..self.values.len())
            .map(|column| {
                self.vectors[sides.clone()]
                    .iter()
                    .any(|vectors| is_used(vectors, column))
            })
            .collect()
    }

    /// The pullback of seeds for the values alone. It leaves out the vectors of those that have none.
    pub fn pull_values(&self, kernels: impl Kernels, seeds: &[Real<E>]) -> Dense<E> {
        let used = Vec::from_iter((0..seeds.len()).filter(|&k| !seeds[k].vanishes()));
        let (left, right) = (&self.vectors[0], &self.vectors[N - 1]);
        let left = Dense::from_fn((left.layout.rows, used.len()), |row, k| {
            seeds[used[k]] * left.at(row, used[k])
        });
        let right = Dense::from_fn((used.len(), right.layout.rows), |k, row| {
            right.at::<f64>(row, used[k])
        });
        left.times(kernels, &right)
    }
}

/// Divides by the gaps between values, as the rates at which their vectors turn do.
#[derive(Clone, Copy)]
pub struct Gaps {
    /// The relative error of a decomposition.
    rounding: f64,
    /// Values that are no further apart count as repeated.
    resolution: f64,
}

impl Gaps {
    /// Those between values that were computed at the precision of `F`.
    pub fn between<F: Float>(values: &[f64]) -> Gaps {
        let rounding = 8.0 * epsilon::<F>() * values.len() as f64;
        let resolution = rounding * largest(values.iter().copied());
        Gaps {
            rounding,
            resolution,
        }
    }

    /// The places of the values that are not repeated.
    pub fn simple(self, values: &[f64]) -> Vec<usize> {
        let is_simple = |k: usize| {
            values
                .iter()
                .filter(|&other| self.is_closed(other - values[k]))
                .count()
                == 1
        };
        (0..values.len()).filter(|&k| is_simple(k)).collect()
    }

    pub fn is_closed(self, gap: f64) -> bool {
        gap.abs() <= self.resolution
    }

    pub fn divide_adjoint<E: Engine>(self, adjoint: Real<E>, gap: Real<E>) -> Real<E> {
        if self.is_closed(gap.value) {
            undefined::refuse();
        }
        adjoint / gap
    }

    /// The division for the parts of this tangent that couple two values.
    pub fn divide_tangent<E: Engine>(
        self,
        tangent: &Dense<E>,
    ) -> impl Fn(Real<E>, Real<E>) -> Real<E> + use<E> {
        let noise = self.rounding * largest(tangent.values().iter().copied());
        move |coupling, gap| {
            if !self.is_closed(gap.value) {
                return coupling / gap;
            }
            // Along a direction that does not mix two repeated values, their vectors need not turn.
            let is_absent = coupling.value.abs() <= noise && coupling.with_value(0.0).vanishes();
            Real::constant(if is_absent { 0.0 } else { UNDEFINED })
        }
    }
}

/// The product in a pushforward, whose factors hold vectors that may have no derivative.
///
/// A rule would refuse those at once. Number by number they are only refused if they reach a result.
pub fn lenient_product<E: Engine>(
    kernels: impl Kernels,
    is_degenerate: bool,
) -> impl Fn(&Dense<E>, &Dense<E>) -> Dense<E> {
    move |left, right| {
        if !is_degenerate || E::HIGHEST_ORDER == 0 {
            return left.times(kernels, right);
        }
        Dense::from_fn((left.layout.rows, right.layout.columns), |i, j| {
            (0..left.layout.columns)
                .map(|k| left.at::<f64>(i, k) * right.at::<f64>(k, j))
                .sum::<Real<E>>()
        })
    }
}

/// Whether some two values are close.
///
/// Their vectors then turn fast, or at no rate that exists. The rules' second derivatives of the other
/// vectors pass through those turns, and would lose their digits or be refused.
pub fn is_crowded(mut values: Vec<f64>) -> bool {
    let room = 1e-2 * largest(values.iter().copied());
    values.sort_by(f64::total_cmp);
    values.windows(2).any(|pair| pair[1] - pair[0] <= room)
}

/// The largest magnitude.
pub fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.map(f64::abs).fold(0.0, f64::max)
}
