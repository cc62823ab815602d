//! Derivatives for an orthogonal matrix that an iteration has found.
//!
//! Newton's method does not move a solution, but each step from it makes one more order of its
//! derivatives right. The steps all use the Jacobian at the solution, which is plain.

use super::kernels::{Nalgebra, floats};
use super::nalgebra::DMatrix;
use crate::integrations::dense::{Dense, Floats, Gaps};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};

pub const NOT_UNIQUE: &str =
    "the rotation nearest to this matrix is not unique, and so has no derivative";

/// `solution` with its derivatives. `turn` gives the skew matrix by which a step turns its columns.
pub fn refine<E: Engine>(solution: &Floats, turn: impl Fn(&Dense<E>) -> Dense<E>) -> Dense<E> {
    (0..E::HIGHEST_ORDER.max(2)).fold(solution.embedded(), |basis, _| {
        basis
            .plus(&basis.times(Nalgebra, &turn(&basis)))
            .more_orthonormal(Nalgebra)
    })
}

/// The orthogonal `Q`, whose value is known, for which `Qᵀ matrix` is symmetric.
///
/// Unlike the singular vectors, it is smooth where singular values repeat.
pub fn orthogonal_factor<E: Engine, F: Float>(matrix: &Dense<E>, value: &Floats) -> Dense<E> {
    let (size, stretch) = (
        value.layout.rows,
        value.transposed().times(Nalgebra, &matrix.floats()),
    );
    let eigen =
        DMatrix::from_fn(size, size, |row, column| stretch.at(row, column).value).symmetric_eigen();
    let (stretches, axes) = (
        &eigen.eigenvalues,
        floats::<f64, _, _, _>(&eigen.eigenvectors),
    );
    let gaps = Gaps::between::<F>(stretches.as_slice());
    let image = matrix.times(Nalgebra, &axes.embedded());
    let turned_axes = refine(&value.times(Nalgebra, &axes), |basis| {
        let symmetric = basis.transposed().times(Nalgebra, &image);
        Dense::from_fn((size, size), |i, j| {
            let (skew, sum) = (
                symmetric.at::<f64>(i, j) - symmetric.at(j, i),
                stretches[i] + stretches[j],
            );
            if i == j || gaps.is_closed(sum) && !skew.is_active() {
                return Real::default();
            }
            assert!(!gaps.is_closed(sum), "{NOT_UNIQUE}");
            skew / sum
        })
    });
    turned_axes.times(Nalgebra, &axes.transposed().embedded())
}
