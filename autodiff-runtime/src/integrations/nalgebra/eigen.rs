//! The rules for the symmetric eigenproblem.

use super::kernels::{Nalgebra, dense, floats, lifted, plain, without_columns};
use super::nalgebra::allocator::Allocator;
use super::nalgebra::{
    DefaultAllocator, Dim, DimDiff, DimSub, Matrix, OMatrix, OVector, RealField, Storage,
    SymmetricEigen, U1,
};
use super::rules::rule;
use crate::integrations::call::{Entry, Rule, method, product};
use crate::integrations::dense::{self, Dense};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};

fn attach<E: Engine, F: Float + RealField, D: Dim>(
    matrix: &Dense<E>,
    value: &SymmetricEigen<F, D>,
) -> SymmetricEigen<Real<E, F>, D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    let shape = value.eigenvectors.shape_generic();
    let (values, vectors) = dense::symmetric_eigen(
        Nalgebra,
        matrix,
        value.eigenvalues.as_slice(),
        &floats(&value.eigenvectors),
    );
    SymmetricEigen {
        eigenvalues: OVector::from_iterator_generic(shape.0, U1, values),
        eigenvectors: lifted(&vectors, shape),
    }
}

rule!(
    symmetric_eigen<D>(D, D) -> SymmetricEigen<Real<E, F>, D>
    where [D: DimSub<U1>, DefaultAllocator: Allocator<D> + Allocator<DimDiff<D, U1>>],
    |matrix| attach(&dense(matrix), &plain::<E, _, _, _, _>(matrix).symmetric_eigen())
);

rule!(
    try_symmetric_eigen<D>(D, D) -> Option<SymmetricEigen<Real<E, F>, D>>
    where [D: DimSub<U1>, DefaultAllocator: Allocator<D> + Allocator<DimDiff<D, U1>>],
    |matrix, (tolerance, steps): (Real<E, F>, usize)| {
        let value = plain::<E, _, _, _, _>(matrix).try_symmetric_eigen(tolerance.value, steps)?;
        Some(attach(&dense(matrix), &value))
    }
);

rule!(
    symmetric_eigenvalues<D>(D, D) -> OVector<Real<E, F>, D>
    where [D: DimSub<U1>, DefaultAllocator: Allocator<D> + Allocator<DimDiff<D, U1>>],
    |matrix| Rule::<E, method::symmetric_eigen, ()>::apply(matrix, ()).eigenvalues
);

impl<E: Engine, F: Float + RealField, D: Dim> Rule<E, method::recompose, ()>
    for SymmetricEigen<Real<E, F>, D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    type Output = OMatrix<Real<E, F>, D, D>;
    type Accepted = ();

    fn apply(&self, (): ()) -> Self::Output {
        let vectors = &without_columns(&self.eigenvectors, |k| self.eigenvalues[k].vanishes());
        let scaled = vectors
            .map_with_location(|_, column, element| element * self.eigenvalues[column])
            .transpose();
        product(vectors, &scaled, 0).unwrap_or_else(|| vectors * scaled)
    }
}
