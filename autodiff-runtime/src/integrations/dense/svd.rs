//! The thin singular value decomposition.

use super::attach::{Point, Unary, attach};
use super::spectrum::{Gaps, Spectrum, is_crowded, largest, lenient_product};
use super::subspaces::Diagonalized;
use super::{Dense, Floats, Kernels};
use crate::lifted::number::linear::constants;
use crate::lifted::number::{Engine, Real};
use crate::scalar::Float;

/// The value of an SVD.
pub struct Decomposition {
    pub values: Vec<f64>,
    /// The left and the right vectors, as columns.
    pub vectors: [Floats; 2],
    pub gaps: Gaps,
}

impl Decomposition {
    pub fn new<F: Float>(values: &[F], vectors: [Floats; 2]) -> Self {
        let values = Vec::from_iter(values.iter().map(|value| value.widen()));
        Decomposition {
            gaps: Gaps::between::<F>(&values),
            values,
            vectors,
        }
    }

    /// The matrix that it is a decomposition of.
    pub fn product(&self, kernels: impl Kernels) -> Floats {
        let [left, right] = &self.vectors;
        left.scaled_columns(|k| self.values[k])
            .times(kernels, &right.transposed())
    }

    pub fn transposed(&self) -> Self {
        let [left, right] = self.vectors.clone();
        Decomposition {
            values: self.values.clone(),
            vectors: [right, left],
            gaps: self.gaps,
        }
    }

    /// The values as a row, and the left and right vectors, with the derivatives by `matrix`.
    pub fn attach<E: Engine>(&self, kernels: impl Kernels, matrix: &Dense<E>) -> [Dense<E>; 3] {
        let (rows, columns) = matrix.shape();
        if rows < columns {
            let [values, right, left] = self.transposed().attach(kernels, &matrix.transposed());
            return [values, left, right];
        }
        let (gaps, simple) = (self.gaps, self.gaps.simple(&self.values));
        let has_zero = self.values.iter().any(|&value| gaps.is_closed(value));
        let is_degenerate = simple.len() < columns || (rows > columns && has_zero);
        let value = Spectrum {
            values: constants(&self.values),
            vectors: self.vectors.clone(),
        };
        let mut spectrum = Spectrum::split(&attach(
            Tall {
                kernels,
                gaps,
                is_degenerate,
            },
            [matrix],
            value.joined(),
        ));
        if E::HIGHEST_ORDER > 1
            && !simple.is_empty()
            && is_crowded([&self.values[..], &[0.0]].concat())
        {
            self.refine(kernels, matrix, &simple, &mut spectrum);
        }
        let Spectrum {
            values,
            vectors: [left, right],
        } = spectrum;
        [Dense::from_fn((1, columns), |_, k| values[k]), left, right]
    }

    /// Gives the simple values and their vectors derivatives that do not depend on the other vectors.
    fn refine<E: Engine>(
        &self,
        kernels: impl Kernels,
        matrix: &Dense<E>,
        simple: &[usize],
        spectrum: &mut Spectrum<E, 2>,
    ) {
        let (scale, image, gram) = self.gram(kernels, matrix);
        let (squares, turned) = gram.eigenpairs(kernels, simple);
        spectrum.replace_vectors(
            1,
            simple,
            &self.vectors[1].embedded().times(kernels, &turned),
        );

        // A value of zero has a kink, and no left vector.
        let positive = Vec::from_iter(
            (0..simple.len()).filter(|&k| !self.gaps.is_closed(self.values[simple[k]])),
        );
        let places = Vec::from_iter(positive.iter().map(|&k| simple[k]));
        let roots = Vec::from_iter(positive.iter().map(|&k| squares[k].sqrt()));
        let moved = image.times(kernels, &turned);
        let left = Dense::from_fn((moved.layout.rows, roots.len()), |i, k| {
            moved.at::<f64>(i, positive[k]) / roots[k]
        });
        spectrum.replace_vectors(0, &places, &left);
        places
            .iter()
            .zip(roots)
            .for_each(|(&place, root)| spectrum.values[place] = root * scale);
    }

    /// The largest value `s`, the matrix `B = A V / s`, and `Bᵀ B`, for an `A` with no more columns than rows.
    ///
    /// In this basis the product does not square the condition, and at this scale no square leaves the range.
    pub(super) fn gram<E: Engine>(
        &self,
        kernels: impl Kernels,
        matrix: &Dense<E>,
    ) -> (f64, Dense<E>, Diagonalized<E>) {
        let ([left, right], scale) = (
            &self.vectors,
            largest(self.values.iter().copied()).max(f64::MIN_POSITIVE),
        );
        let image = matrix
            .map(|element| element / scale)
            .times(kernels, &right.embedded());
        let image = image.with_values(&left.scaled_columns(|k| self.values[k] / scale));
        let squares = self.values.iter().map(|value| (value / scale).powi(2));
        let gram = Diagonalized::new(
            &image.transposed().times(kernels, &image),
            squares.collect(),
        );
        (scale, image, gram)
    }
}

/// The SVD of a matrix that has no more columns than rows.
///
/// In the bases of the singular vectors, the symmetric part of a change turns both bases together, and
/// the skew part turns them against each other. What lies outside the range tilts the left vectors.
#[derive(Clone, Copy)]
struct Tall<K> {
    kernels: K,
    gaps: Gaps,
    /// Whether some vector has no derivative.
    is_degenerate: bool,
}

impl<K: Kernels> Unary for Tall<K> {
    fn pull<E: Engine>(&self, at: &Point<E, 1>, seed: Dense<E>) -> Dense<E> {
        let (Tall { kernels, gaps, .. }, seeds) = (*self, Spectrum::<E, 2>::split(&seed));
        let (svd, is_used) = (
            Spectrum::<E, 2>::split(&at.output),
            seeds.used_vectors(0..2),
        );
        if !is_used.contains(&true) {
            return svd.pull_values(kernels, &seeds.values);
        }
        let Spectrum {
            values,
            vectors: [u, v],
        } = &svd;
        let by_u = u.transposed().times(kernels, &seeds.vectors[0]);
        let by_v = v.transposed().times(kernels, &seeds.vectors[1]);
        let middle = Dense::from_fn(by_u.shape(), |i, j| {
            if i == j {
                return seeds.values[i];
            } else if !is_used[i] && !is_used[j] {
                return Real::default();
            }
            let [left, right] = [&by_u, &by_v].map(|by| (by.at::<f64>(i, j) - by.at(j, i)) * 0.5);
            gaps.divide_adjoint(left + right, values[j] - values[i])
                + gaps.divide_adjoint(left - right, values[j] + values[i])
        });
        let mut left = u.times(kernels, &middle);
        if u.layout.rows > u.layout.columns {
            let is_left_used = seeds.used_vectors(0..1);
            let outside = seeds.vectors[0].minus(&u.times(kernels, &by_u));
            left = left.plus(&Dense::from_fn(u.shape(), |i, j| match is_left_used[j] {
                true => gaps.divide_adjoint(outside.at(i, j), values[j]),
                false => Real::default(),
            }));
        }
        left.times(kernels, &v.transposed())
    }

    fn push<E: Engine>(&self, at: &Point<E, 1>, tangent: Dense<E>) -> Dense<E> {
        let Spectrum {
            values,
            vectors: [u, v],
        } = Spectrum::split(&at.output);
        let times = lenient_product(self.kernels, self.is_degenerate);
        let moved = times(&tangent, &v);
        let rotated = times(&u.transposed(), &moved);
        let divide = self.gaps.divide_tangent(&moved);
        let turned = |basis: &Dense<E>, sense: f64| {
            let turns = Dense::from_fn(rotated.shape(), |i, j| {
                if i == j {
                    return Real::default();
                }
                let (here, opposite) =
                    (rotated.at::<f64>(i, j) * 0.5, rotated.at::<f64>(j, i) * 0.5);
                divide(here + opposite, values[j] - values[i])
                    + divide(here - opposite, values[j] + values[i]) * sense
            });
            times(basis, &turns)
        };
        let mut left = turned(&u, 1.0);
        if u.layout.rows > u.layout.columns {
            let outside = moved.minus(&times(&u, &rotated));
            left = left.plus(&Dense::from_fn(u.shape(), |i, j| {
                divide(outside.at(i, j), values[j])
            }));
        }
        let tangents = Spectrum {
            values: rotated.diagonal(),
            vectors: [left, turned(&v, -1.0)],
        };
        tangents.joined()
    }
}
