//! The thin singular value decomposition.

use super::attach::{Point, Unary, attach};
use super::spectrum::{Gaps, Spectrum};
use super::{Dense, Floats, Kernels};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};

/// The singular values, and the left and right vectors as columns, all of whose values are known.
pub fn svd<E: Engine, F: Float>(
    kernels: impl Kernels,
    matrix: &Dense<E>,
    singular_values: &[F],
    [left, right]: [Floats; 2],
) -> (Vec<Real<E, F>>, [Dense<E>; 2]) {
    if matrix.layout.rows < matrix.layout.columns {
        let (values, [right, left]) = svd(
            kernels,
            &matrix.transposed(),
            singular_values,
            [right, left],
        );
        return (values, [left, right]);
    }
    let value = Spectrum {
        values: singular_values
            .iter()
            .map(|value| Real::constant(value.widen()))
            .collect(),
        vectors: [left, right],
    };
    let gaps = Gaps::between(singular_values);
    let Spectrum { values, vectors } =
        Spectrum::split(&attach(Tall { kernels, gaps }, [matrix], value.joined()));
    (values.into_iter().map(Scalar::cast).collect(), vectors)
}

/// The SVD of a matrix that has no more columns than rows.
///
/// In the bases of the singular vectors, the symmetric part of a change turns both bases together, and
/// the skew part turns them against each other. What lies outside the range tilts the left vectors.
#[derive(Clone, Copy)]
struct Tall<K> {
    kernels: K,
    gaps: Gaps,
}

impl<K: Kernels> Unary for Tall<K> {
    fn pull<E: Engine>(&self, at: &Point<E, 1>, seed: Dense<E>) -> Dense<E> {
        let (Tall { kernels, gaps }, seeds) = (*self, Spectrum::<E, 2>::split(&seed));
        let (svd, is_used) = (Spectrum::<E, 2>::split(&at.output), seeds.used_vectors());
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
            let outside = seeds.vectors[0].minus(&u.times(kernels, &by_u));
            left = left.plus(&Dense::from_fn(u.shape(), |i, j| match is_used[j] {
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
        let moved = tangent.times(self.kernels, &v);
        let rotated = u.transposed().times(self.kernels, &moved);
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
            basis.times(self.kernels, &turns)
        };
        let mut left = turned(&u, 1.0);
        if u.layout.rows > u.layout.columns {
            let outside = moved.minus(&u.times(self.kernels, &rotated));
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
