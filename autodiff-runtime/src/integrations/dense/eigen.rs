//! The symmetric eigenproblem.

use super::attach::{Operation, Point, attach};
use super::{Dense, Floats, Kernels};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};

/// The eigenvalues and eigenvectors of a [mirrored](Dense::mirrored) matrix, whose values are known.
pub fn symmetric_eigen<E: Engine, F: Float>(
    kernels: impl Kernels,
    matrix: &Dense<E>,
    eigenvalues: &[F],
    eigenvectors: &Floats,
) -> (Vec<Real<E, F>>, Dense<E>) {
    let largest = eigenvalues
        .iter()
        .fold(0.0, |largest, value| f64::max(largest, value.widen().abs()));
    let epsilon = (F::narrow(1.0).next_up() - F::narrow(1.0)).widen();
    let resolution = 8.0 * epsilon * eigenvalues.len() as f64 * largest;
    let value = join(eigenvectors, |k| Real::constant(eigenvalues[k].widen()));
    let (eigenvalues, eigenvectors) = split(&attach(
        Eigen {
            kernels,
            resolution,
        },
        [matrix],
        value,
    ));
    (
        eigenvalues.into_iter().map(Scalar::cast).collect(),
        eigenvectors,
    )
}

/// The operation has one output: the eigenvectors, then a column of eigenvalues.
fn join<E: Engine>(vectors: &Dense<E>, value: impl Fn(usize) -> Real<E>) -> Dense<E> {
    let size = vectors.layout.rows;
    Dense::from_fn((size, size + 1), |row, column| {
        if column < size {
            vectors.at(row, column)
        } else {
            value(row)
        }
    })
}

fn split<E: Engine>(joined: &Dense<E>) -> (Vec<Real<E>>, Dense<E>) {
    let size = joined.layout.rows;
    let vectors = Dense::from_fn((size, size), |row, column| joined.at::<f64>(row, column));
    ((0..size).map(|row| joined.at(row, size)).collect(), vectors)
}

#[derive(Clone)]
struct Eigen<K> {
    kernels: K,
    /// Eigenvalues that are no further apart count as repeated. Their eigenvectors have no derivative.
    resolution: f64,
}

impl<K: Kernels> Operation<1> for Eigen<K> {
    fn pullback<E: Engine>(
        &self,
        at: &Point<E, 1>,
        seed: Dense<E>,
        _: [bool; 1],
    ) -> [Option<Dense<E>>; 1] {
        let ((values, vectors), (value_seeds, vector_seeds)) = (split(&at.output), split(&seed));
        let size = values.len();
        let is_used =
            Vec::from_iter((0..size).map(|column| {
                (0..size).any(|row| !vector_seeds.at::<f64>(row, column).vanishes())
            }));
        let left = if is_used.contains(&true) {
            let overlaps = vectors.transposed().times(self.kernels, &vector_seeds);
            let middle = Dense::from_fn((size, size), |row, column| {
                if row == column {
                    return value_seeds[row];
                } else if !is_used[column] {
                    return Real::constant(0.0);
                }
                let gap = values[column] - values[row];
                assert!(
                    gap.value.abs() > self.resolution || gap.is_nan(),
                    "the eigenvectors of the repeated eigenvalue {} have no derivative: use the eigenvalues alone, or separate them",
                    values[row]
                );
                overlaps.at::<f64>(row, column) / gap
            });
            vectors.times(self.kernels, &middle)
        } else {
            Dense::from_fn((size, size), |row, column| {
                value_seeds[column].scale(vectors.at(row, column))
            })
        };
        [Some(left.times(self.kernels, &vectors.transposed()))]
    }

    fn pushforward<E: Engine>(
        &self,
        at: &Point<E, 1>,
        [tangent]: [Option<Dense<E>>; 1],
    ) -> Dense<E> {
        let (values, vectors) = split(&at.output);
        let rotated = vectors
            .transposed()
            .times(self.kernels, &Dense::total([tangent, None]))
            .times(self.kernels, &vectors);
        let turns = Dense::from_fn(rotated.shape(), |row, column| {
            match values[column] - values[row] {
                _ if row == column => Real::constant(0.0),
                // Nobody knows yet whether the eigenvector will be used. If it is not, this is discarded.
                gap if gap.value.abs() <= self.resolution => Real::constant(f64::NAN),
                gap => rotated.at::<f64>(row, column) / gap,
            }
        });
        join(&vectors.times(self.kernels, &turns), |k| rotated.at(k, k))
    }
}
