//! Functions of a matrix that are made of other rules, and so hold at repeated eigenvalues too.

use super::{Dense, Floats, Kernels};
use crate::lifted::number::Engine;

impl<E: Engine> Dense<E> {
    /// The exponential, by scaling, a Taylor series and squaring.
    pub fn exponential(&self, kernels: impl Kernels) -> Self {
        // At a norm of a half, the rest of the series and of its first six derivatives is below rounding.
        const TERMS: i32 = 21;
        let norm = self
            .values()
            .iter()
            .fold(0.0, |norm, &value| f64::hypot(norm, value));
        let squarings = (2.0 * norm).log2().ceil().clamp(0.0, f64::MAX_EXP.into()) as i32;
        let (scaled, identity) = (
            self.map(|x| x * 0.5_f64.powi(squarings)),
            Self::identity(self.layout.rows),
        );
        let series = (1..=TERMS).rfold(identity.clone(), |rest, k| {
            identity.plus(&scaled.times(kernels, &rest).map(|x| x / f64::from(k)))
        });
        (0..squarings).fold(series, |power, _| power.times(kernels, &power))
    }

    /// The pseudo-inverse of a matrix of full column rank, whose columns `whitener` makes orthonormal.
    ///
    /// It is `W (BᵀB)⁻¹ Bᵀ` with `B = A W` for any `W`, and this one keeps the condition from being squared.
    pub fn left_inverse(&self, kernels: impl Kernels, whitener: &Floats) -> Self {
        let whitener = whitener.embedded();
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
}
