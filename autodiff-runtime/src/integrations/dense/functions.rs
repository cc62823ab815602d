//! Functions of a matrix that are made of other rules, and so hold at repeated eigenvalues too.

use super::{Decomposition, Dense, Floats, Kernels};
use crate::lifted::number::Engine;
use std::mem::take;

impl<E: Engine> Dense<E> {
    /// The exponential, by scaling, a Taylor series and squaring.
    ///
    /// Each power is kept as `diag(ones) + rest`. A large element scales the others down until they
    /// would be lost beside a one, so the ones stay apart until their elements have decayed.
    pub fn exponential(&self, kernels: impl Kernels) -> Self {
        // At a norm of a half, the rest of the series and of its first six derivatives is below rounding.
        const TERMS: i32 = 21;
        // The balanced norm is enough for convergence. These keep the elements that balancing makes small.
        const SPARE_SQUARINGS: i32 = 16;
        let squarings =
            halvings(&self.floats()).min(halvings(&self.floats().balanced()) + SPARE_SQUARINGS);
        let (scaled, identity) = (
            self.map(|x| x * 0.5_f64.powi(squarings)),
            Self::identity(self.layout.rows),
        );
        let series = (2..=TERMS).rfold(identity.clone(), |rest, k| {
            identity.plus(&scaled.times(kernels, &rest).map(|x| x / f64::from(k)))
        });
        let (mut ones, mut rest) = (vec![1.0; self.layout.rows], scaled.times(kernels, &series));
        let plus_diagonal = |matrix: &Self, diagonal: &[f64]| {
            Self::from_fn(matrix.shape(), |i, j| {
                matrix.at::<f64>(i, j) + if i == j { diagonal[i] } else { 0.0 }
            })
        };
        for _ in 0..squarings {
            let decayed = ones.iter_mut().zip(rest.diagonal());
            let decayed = Vec::from_iter(
                decayed.map(|(one, rest)| if rest.value < -0.5 { take(one) } else { 0.0 }),
            );
            let power = plus_diagonal(&rest, &decayed);
            let mixed = Self::from_fn(power.shape(), |i, j| {
                power.at::<f64>(i, j) * (ones[i] + ones[j])
            });
            rest = power.times(kernels, &power).plus(&mixed);
        }
        plus_diagonal(&rest, &ones)
    }

    /// The pseudo-inverse that keeps the singular values at these places, and drops the smaller ones.
    ///
    /// It is `W (BᵀB)⁻¹ Bᵀ` with `B = A W`, for any basis `W` of the kept right vectors. The one that
    /// makes `B` orthonormal keeps the condition from being squared.
    pub fn pseudo_inverse(
        &self,
        kernels: impl Kernels,
        svd: &Decomposition,
        kept: &[usize],
    ) -> Self {
        let (rows, columns) = self.shape();
        if rows < columns {
            return self
                .transposed()
                .pseudo_inverse(kernels, &svd.transposed(), kept)
                .transposed();
        } else if kept.is_empty() {
            return Self::from_fn((columns, rows), |_, _| 0.0);
        }
        let mut basis = svd.vectors[1].embedded();
        if kept.len() < columns {
            let (_, _, gram) = svd.gram(kernels, self);
            basis = basis.times(kernels, &gram.eigenspace(kernels, kept));
        }
        let whitener = basis.scaled_columns(|k| svd.values[kept[k]].recip());
        let white = self.times(kernels, &whitener).transposed();
        let gram = white.times(kernels, &white.transposed());
        // The Gram matrix is the identity but for rounding, which one step of Newton's method undoes.
        let near = Floats::identity(gram.layout.rows)
            .map(|x| x * 2.0)
            .minus(&gram.floats());
        whitener
            .times(kernels, &gram.inverse(kernels, near))
            .times(kernels, &white)
    }

    /// An orthonormal basis of the range of a tall matrix of full rank. Its value is the left singular vectors.
    pub fn range_basis(&self, kernels: impl Kernels, svd: &Decomposition) -> Self {
        let whitener = svd.vectors[1].scaled_columns(|k| svd.values[k].recip());
        let white = self
            .times(kernels, &whitener.embedded())
            .with_values(&svd.vectors[0]);
        (0..E::HIGHEST_ORDER).fold(white, |basis, _| basis.more_orthonormal(kernels))
    }

    /// One step of Newton's method towards orthonormal columns with the same span.
    pub fn more_orthonormal(&self, kernels: impl Kernels) -> Self {
        let excess = self
            .transposed()
            .times(kernels, self)
            .minus(&Self::identity(self.layout.columns));
        self.minus(&self.times(kernels, &excess.map(|x| x * 0.5)))
    }
}

/// How often the matrix must be halved for its norm to be at most a half.
fn halvings(matrix: &Floats) -> i32 {
    let norm = matrix
        .values()
        .iter()
        .fold(0.0, |norm, &value| f64::hypot(norm, value));
    (2.0 * norm).log2().ceil().clamp(0.0, f64::MAX_EXP.into()) as i32
}
