//! The derivatives of the simple eigenvalues of any real matrix.
//!
//! They come from a Schur form of the balanced matrix, so they do not depend on its units. Each has
//! its own invariant subspace, so it does not matter whether others repeat.

use super::kernels::{Nalgebra, floats, owned};
use super::nalgebra::{Complex, DMatrix, Schur};
use crate::integrations::dense::{Dense, Floats, largest};
use crate::integrations::precision::{epsilon, exponent, times_power_of_two};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};
use std::ops::Range;

type Eigenvalue<E, F = f64> = Complex<Real<E, F>>;

/// nalgebra's eigenvalues with their derivatives. `None` stands for one that is repeated, or is not an eigenvalue.
pub fn attach<E: Engine, F: Float>(
    matrix: &Dense<E>,
    values: &[Complex<F>],
) -> Vec<Option<Eigenvalue<E, F>>> {
    if !matrix.is_active() {
        let constant =
            |z: &Complex<F>| Some(Complex::new(Real::constant(z.re), Real::constant(z.im)));
        return values.iter().map(constant).collect();
    }
    // nalgebra's iteration has no exceptional shifts, and balancing may lead it to a matrix that needs one.
    let found = simple_eigenvalues::<E, F>(&matrix.balanced())
        .or_else(|| simple_eigenvalues::<E, F>(matrix));
    let found = found.unwrap_or_default();
    let matched = |value: &Complex<F>| {
        let distance = |z: Eigenvalue<E>| {
            f64::hypot(z.re.value - value.re.widen(), z.im.value - value.im.widen())
        };
        let (z, _) = found.iter().find(|&&(z, gap)| distance(z) < gap / 4.0)?;
        Some(Complex::new(
            z.re.cast().with_value(value.re),
            z.im.cast().with_value(value.im),
        ))
    };
    values.iter().map(matched).collect()
}

/// Each simple eigenvalue with its distance from the others, unless the iteration fails.
fn simple_eigenvalues<E: Engine, F: Float>(matrix: &Dense<E>) -> Option<Vec<(Eigenvalue<E>, f64)>> {
    let power = exponent(largest(matrix.values().iter().copied())).unwrap_or(0);
    let scaled = matrix.map(|element| times_power_of_two(element, -power));
    let schur = Schur::try_new(
        owned(&scaled.floats()),
        f64::EPSILON,
        300 * matrix.layout.rows,
    )?;
    let (values, (q, t)) = (schur.complex_eigenvalues(), schur.unpack());
    let (basis, form) = (floats(&q).embedded(), Triangle::new(t));
    let rotated = basis
        .transposed()
        .times(Nalgebra, &scaled.times(Nalgebra, &basis));
    let (rotated, mirrored) = (
        rotated.with_values(&floats(&form.elements)),
        form.mirrored(),
    );
    let rounding = 16.0 * epsilon::<F>() * form.elements.amax();

    let mut simple = Vec::new();
    for (index, block) in form.blocks.iter().enumerate() {
        let others = (0..values.len()).filter(|&k| k != block.start);
        let gap = others
            .map(|k| (values[k] - values[block.start]).norm())
            .fold(f64::INFINITY, f64::min);
        let Some((right, left)) = form
            .vectors(index)
            .zip(mirrored.vectors(form.blocks.len() - 1 - index))
        else {
            continue;
        };
        // Rounding moves an eigenvalue by its condition number, which is how it splits a defective one.
        let own = form.elements.view_range(block.clone(), block.clone());
        let condition = owned(&right).norm()
            * owned(&left).norm()
            * match block.len() {
                1 => 1.0,
                _ => (own[(0, 1)] - own[(1, 0)]).abs() / values[block.start].im.abs(),
            };
        if gap > condition * rounding {
            let start = (right.embedded(), Dense::identity(block.len()));
            let (_, restricted) = (0..E::HIGHEST_ORDER)
                .try_fold(start, |(basis, _), _| form.sweep(&rotated, index, &basis))?;
            let unscaled = |z: Eigenvalue<E>| {
                Complex::new(
                    times_power_of_two(z.re, power),
                    times_power_of_two(z.im, power),
                )
            };
            simple.extend(
                of_block(&restricted)
                    .into_iter()
                    .map(|z| (unscaled(z), times_power_of_two(gap, power))),
            );
        }
    }
    Some(simple)
}

fn of_block<E: Engine>(block: &Dense<E>) -> Vec<Eigenvalue<E>> {
    let at = block.reader::<f64>();
    if block.layout.rows == 1 {
        return vec![Complex::new(at(0, 0), Real::default())];
    }
    let (mean, spread) = ((at(0, 0) + at(1, 1)) * 0.5, (at(0, 0) - at(1, 1)) * 0.5);
    let imaginary = (-(spread * spread + at(0, 1) * at(1, 0))).sqrt();
    vec![
        Complex::new(mean, imaginary),
        Complex::new(mean, -imaginary),
    ]
}

/// A real Schur form.
struct Triangle {
    elements: DMatrix<f64>,
    /// The diagonal blocks: one row for a real eigenvalue, and two for a complex pair.
    blocks: Vec<Range<usize>>,
}

impl Triangle {
    fn new(elements: DMatrix<f64>) -> Self {
        let size = elements.nrows();
        let starts_block =
            |&row: &usize| row == 0 || row == size || elements[(row, row - 1)] == 0.0;
        let edges = Vec::from_iter((0..=size).filter(starts_block));
        let blocks = Vec::from_iter(edges.windows(2).map(|edge| edge[0]..edge[1]));
        Triangle { elements, blocks }
    }

    /// The transpose in reverse order, whose right eigenvectors are the left ones of this.
    fn mirrored(&self) -> Self {
        let size = self.elements.nrows();
        Triangle::new(DMatrix::from_fn(size, size, |i, j| {
            self.elements[(size - 1 - j, size - 1 - i)]
        }))
    }

    /// The invariant subspace of one block, unless another has the same eigenvalue.
    fn vectors(&self, index: usize) -> Option<Floats> {
        let own = &self.blocks[index];
        let start = Floats::from_fn((self.elements.nrows(), own.len()), |i, k| {
            f64::from(i == own.start + k)
        });
        Some(self.sweep(&floats(&self.elements), index, &start)?.0)
    }

    /// One back substitution towards `A W = W M`, for a matrix `A` that has this form as its value.
    ///
    /// The block's own rows of `W` stay the identity. Each sweep makes one more order of `W` and `M` right.
    fn sweep<E: Engine>(
        &self,
        matrix: &Dense<E>,
        index: usize,
        basis: &Dense<E>,
    ) -> Option<(Dense<E>, Dense<E>)> {
        let (own, (size, width), at) = (&self.blocks[index], basis.shape(), matrix.reader::<f64>());
        let mut basis = DMatrix::from_fn(size, width, basis.reader::<f64>());
        let image = |basis: &DMatrix<Real<E>>, i, k| {
            (0..size).map(|j| at(i, j) * basis[(j, k)]).sum::<Real<E>>()
        };
        let restrict = |basis: &DMatrix<Real<E>>| {
            DMatrix::from_fn(width, width, |i, k| image(basis, own.start + i, k))
        };
        let mut restricted = restrict(&basis);
        for rows in self.blocks.iter().rev() {
            if rows == own {
                restricted = restrict(&basis);
                continue;
            }
            let places = Vec::from_iter(rows.clone().flat_map(|i| (0..width).map(move |k| (i, k))));
            let sylvester = DMatrix::from_fn(places.len(), places.len(), |equation, unknown| {
                let ((i, k), (j, l)) = (places[equation], places[unknown]);
                f64::from(k == l) * self.elements[(i, j)]
                    - f64::from(i == j) * self.elements[(own.start + l, own.start + k)]
            });
            let residuals = Vec::from_iter(places.iter().map(|&(i, k)| {
                image(&basis, i, k)
                    - (0..width)
                        .map(|l| basis[(i, l)] * restricted[(l, k)])
                        .sum::<Real<E>>()
            }));
            for (&place, weights) in places.iter().zip(sylvester.lu().try_inverse()?.row_iter()) {
                basis[place] -= residuals
                    .iter()
                    .zip(&weights)
                    .map(|(residual, weight)| residual * weight)
                    .sum::<Real<E>>();
            }
        }
        let [basis, restricted] =
            [basis, restricted].map(|matrix| Dense::from_fn(matrix.shape(), |i, k| matrix[(i, k)]));
        Some((basis, restricted))
    }
}
