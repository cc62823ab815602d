//! The symmetric eigenproblem.

use super::attach::{Point, Unary, attach};
use super::spectrum::{Gaps, Spectrum, is_crowded, lenient_product};
use super::subspaces::Diagonalized;
use super::{Dense, Floats, Kernels};
use crate::lifted::number::linear::constants;
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};

/// The eigenvalues and eigenvectors, whose values are known, of the symmetric matrix with this lower triangle.
pub fn symmetric_eigen<E: Engine, F: Float>(
    kernels: impl Kernels,
    lower: &Dense<E>,
    eigenvalues: &[F],
    eigenvectors: &Floats,
) -> (Vec<Real<E, F>>, Dense<E>) {
    let (matrix, values) = (
        lower.mirrored(),
        Vec::from_iter(eigenvalues.iter().map(|value| value.widen())),
    );
    let value = Spectrum {
        values: constants(&values),
        vectors: [eigenvectors.clone()],
    };
    let gaps = Gaps::between::<F>(&values);
    let simple = gaps.simple(&values);
    let is_degenerate = simple.len() < values.len();
    let mut spectrum = Spectrum::split(&attach(
        Eigen {
            kernels,
            gaps,
            is_degenerate,
        },
        [&matrix],
        value.joined(),
    ));

    if E::HIGHEST_ORDER > 1 && !simple.is_empty() && is_crowded(values.clone()) {
        let basis = eigenvectors.embedded();
        let rotated = basis
            .transposed()
            .times(kernels, &matrix.times(kernels, &basis));
        let (values, vectors) = Diagonalized::new(&rotated, values).eigenpairs(kernels, &simple);
        simple
            .iter()
            .zip(values)
            .for_each(|(&place, value)| spectrum.values[place] = value);
        spectrum.replace_vectors(0, &simple, &basis.times(kernels, &vectors));
    }
    let Spectrum {
        values,
        vectors: [vectors],
    } = spectrum;
    (values.into_iter().map(Scalar::cast).collect(), vectors)
}

#[derive(Clone)]
struct Eigen<K> {
    kernels: K,
    gaps: Gaps,
    /// Whether some value is repeated.
    is_degenerate: bool,
}

impl<K: Kernels> Unary for Eigen<K> {
    fn pull<E: Engine>(&self, at: &Point<E, 1>, seed: Dense<E>) -> Dense<E> {
        let (eigen, seeds) = (
            Spectrum::<E, 1>::split(&at.output),
            Spectrum::<E, 1>::split(&seed),
        );
        let is_used = seeds.used_vectors(0..1);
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
        let times = lenient_product(self.kernels, self.is_degenerate);
        let rotated = times(&times(&vectors.transposed(), &tangent), &vectors);
        let divide = self.gaps.divide_tangent(&rotated);
        let turns = Dense::from_fn(rotated.shape(), |i, j| match i == j {
            true => Real::default(),
            false => divide(rotated.at(i, j), values[j] - values[i]),
        });
        let tangents = Spectrum {
            values: rotated.diagonal(),
            vectors: [times(&vectors, &turns)],
        };
        tangents.joined()
    }
}
