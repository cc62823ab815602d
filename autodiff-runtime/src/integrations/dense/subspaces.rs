//! Eigenvectors and eigenspaces that stand apart from the rest of the spectrum.
//!
//! They are smooth to every order, whatever repeats among the other eigenvalues. Newton's method finds
//! their derivatives without the other eigenvectors: each step from the solution makes one more order right.

use super::{Dense, Floats, Kernels};
use crate::lifted::number::{Engine, Real};

/// A symmetric matrix in the basis of its eigenvectors, where its value is diagonal.
pub struct Diagonalized<E: Engine> {
    matrix: Dense<E>,
    eigenvalues: Vec<f64>,
}

impl<E: Engine> Diagonalized<E> {
    pub fn new(rotated: &Dense<E>, eigenvalues: Vec<f64>) -> Self {
        let diagonal = Floats::from_fn(
            rotated.shape(),
            |i, j| if i == j { eigenvalues[i] } else { 0.0 },
        );
        Diagonalized {
            matrix: rotated.with_values(&diagonal),
            eigenvalues,
        }
    }

    /// A basis of the space that the eigenvectors at these places span together.
    pub fn eigenspace(&self, kernels: impl Kernels, places: &[usize]) -> Dense<E> {
        let mut is_inside = vec![false; self.eigenvalues.len()];
        places.iter().for_each(|&place| is_inside[place] = true);
        self.invariant_basis(kernels, places, |place, _| is_inside[place])
    }

    /// The simple eigenvalues at these places, and their unit eigenvectors.
    pub fn eigenpairs(&self, kernels: impl Kernels, places: &[usize]) -> (Vec<Real<E>>, Dense<E>) {
        let basis = self.invariant_basis(kernels, places, |place, own| place == own);
        let image = self.matrix.times(kernels, &basis);
        let lengths = basis.transposed().times(kernels, &basis).diagonal();
        let values = places
            .iter()
            .enumerate()
            .map(|(k, &place)| image.at(place, k));
        let vectors = Dense::from_fn(basis.shape(), |i, k| {
            basis.at::<f64>(i, k) / lengths[k].sqrt()
        });
        (values.collect(), vectors)
    }

    /// Solves `A W = W M`. Within a group of eigenvalues, the rows of `W` stay those of the identity.
    fn invariant_basis(
        &self,
        kernels: impl Kernels,
        places: &[usize],
        are_grouped: impl Fn(usize, usize) -> bool,
    ) -> Dense<E> {
        let (values, count) = (&self.eigenvalues, places.len());
        let start = Dense::from_fn((values.len(), count), |i, k| f64::from(i == places[k]));
        (0..E::HIGHEST_ORDER).fold(start, |basis, _| {
            let image = self.matrix.times(kernels, &basis);
            let restricted = Dense::from_fn((count, count), |i, k| {
                match are_grouped(places[i], places[k]) {
                    true => image.at(places[i], k),
                    false => Real::<E>::default(),
                }
            });
            let residual = image.minus(&basis.times(kernels, &restricted));
            Dense::from_fn(basis.shape(), |i, k| match are_grouped(i, places[k]) {
                true => basis.at::<f64>(i, k),
                false => {
                    basis.at::<f64>(i, k)
                        + residual.at::<f64>(i, k) / (values[places[k]] - values[i])
                }
            })
        })
    }
}
