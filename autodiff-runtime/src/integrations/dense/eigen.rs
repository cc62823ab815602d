//! The symmetric eigenproblem.

use super::attach::{Point, Unary, attach};
use super::spectrum::{Gaps, Spectrum};
use super::{Dense, Floats, Kernels};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};

/// The eigenvalues and eigenvectors, whose values are known, of the symmetric matrix with this lower triangle.
pub fn symmetric_eigen<E: Engine, F: Float>(
    kernels: impl Kernels,
    lower: &Dense<E>,
    eigenvalues: &[F],
    eigenvectors: &Floats,
) -> (Vec<Real<E, F>>, Dense<E>) {
    let value = Spectrum {
        values: eigenvalues
            .iter()
            .map(|value| Real::constant(value.widen()))
            .collect(),
        vectors: [eigenvectors.clone()],
    };
    let gaps = Gaps::between(eigenvalues);
    let joined = attach(Eigen { kernels, gaps }, [&lower.mirrored()], value.joined());
    let Spectrum {
        values,
        vectors: [vectors],
    } = Spectrum::split(&joined);
    (values.into_iter().map(Scalar::cast).collect(), vectors)
}

#[derive(Clone)]
struct Eigen<K> {
    kernels: K,
    gaps: Gaps,
}

impl<K: Kernels> Unary for Eigen<K> {
    fn pull<E: Engine>(&self, at: &Point<E, 1>, seed: Dense<E>) -> Dense<E> {
        let (eigen, seeds) = (
            Spectrum::<E, 1>::split(&at.output),
            Spectrum::<E, 1>::split(&seed),
        );
        let is_used = seeds.used_vectors();
        if !is_used.contains(&true) {
            return eigen.pull_values(self.kernels, &seeds.values);
        }
        let Spectrum {
            values,
            vectors: [vectors],
        } = &eigen;
        let overlaps = vectors.transposed().times(self.kernels, &seeds.vectors[0]);
        let middle = Dense::from_fn(overlaps.shape(), |i, j| match is_used[j] {
            _ if i == j => seeds.values[i],
            true => self
                .gaps
                .divide_adjoint(overlaps.at(i, j), values[j] - values[i]),
            false => Real::default(),
        });
        vectors
            .times(self.kernels, &middle)
            .times(self.kernels, &vectors.transposed())
    }

    fn push<E: Engine>(&self, at: &Point<E, 1>, tangent: Dense<E>) -> Dense<E> {
        let Spectrum {
            values,
            vectors: [vectors],
        } = Spectrum::split(&at.output);
        let rotated = vectors
            .transposed()
            .times(self.kernels, &tangent)
            .times(self.kernels, &vectors);
        let divide = self.gaps.divide_tangent(&rotated);
        let turns = Dense::from_fn(rotated.shape(), |i, j| match i == j {
            true => Real::default(),
            false => divide(rotated.at(i, j), values[j] - values[i]),
        });
        let tangents = Spectrum {
            values: rotated.diagonal(),
            vectors: [vectors.times(self.kernels, &turns)],
        };
        tangents.joined()
    }
}
