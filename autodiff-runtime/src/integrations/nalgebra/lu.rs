//! What `lu()` returns in a twin. nalgebra's own type cannot be made from known factors.

use super::kernels::{Nalgebra, dense, floats, lifted, plain};
use super::nalgebra::allocator::{Allocator, Reallocator};
use super::nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use super::nalgebra::{
    DVector, DefaultAllocator, Dim, DimMin, LU, Matrix, OMatrix, PermutationSequence, RealField,
    Storage, StorageMut,
};
use crate::integrations::call::Entry;
use crate::integrations::dense::{Dense, Factors};
use crate::lifted::number::{Engine, Real};
use crate::scalar::Float;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::OnceLock;

/// An `LU` in `#[autodiff]` code. To keep one in a field or return it, write `LU::new(a)` for `a.lu()`.
#[derive(Clone)]
pub struct Lu<E: Engine, F: Float + RealField, D: DimMin<D, Output = D>>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    matrix: Dense<E>,
    plain: LU<F, D, D>,
    factors: Arc<Factors>,
    /// For the methods that have no rule.
    by_scalars: OnceLock<LU<Real<E, F>, D, D>>,
}

type Parts<D, M> = (PermutationSequence<D>, M, M);
type Square<E, F, D> = OMatrix<Real<E, F>, D, D>;

impl<E: Engine, F: Float + RealField, D: DimMin<D, Output = D>> Lu<E, F, D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    pub(super) fn new<T: Entry<E, Float = F>>(
        matrix: &Matrix<T, D, D, impl Storage<T, D, D>>,
    ) -> Self {
        let plain = plain::<E, _, _, _, _>(matrix).lu();
        let mut rows = DVector::from_iterator(matrix.nrows(), 0..matrix.nrows());
        plain.p().permute_rows(&mut rows);
        let packed = floats(plain.lu_internal());
        let factors = Factors::lu(packed.clone(), packed, rows.data.into());
        Lu {
            matrix: dense(matrix),
            plain,
            factors,
            by_scalars: OnceLock::new(),
        }
    }

    pub fn solve<T: Entry<E, Float = F>, R: Dim, C: Dim>(
        &self,
        right: &Matrix<T, R, C, impl Storage<T, R, C>>,
    ) -> Option<OMatrix<Real<E, F>, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
        ShapeConstraint: SameNumberOfRows<R, D>,
    {
        let value = self.plain.solve(&plain::<E, _, _, _, _>(right))?;
        let solution = self
            .matrix
            .solution(Nalgebra, &self.factors, &dense(right), floats(&value));
        Some(lifted(&solution, value.shape_generic()))
    }

    pub fn solve_mut<R: Dim, C: Dim>(
        &self,
        right: &mut Matrix<Real<E, F>, R, C, impl StorageMut<Real<E, F>, R, C>>,
    ) -> bool
    where
        DefaultAllocator: Allocator<R, C>,
        ShapeConstraint: SameNumberOfRows<R, D>,
    {
        self.solve(right)
            .map(|solution| {
                right
                    .iter_mut()
                    .zip(&solution)
                    .for_each(|(to, from)| *to = *from)
            })
            .is_some()
    }

    pub fn try_inverse(&self) -> Option<Square<E, F, D>> {
        let value = self.plain.try_inverse()?;
        Some(lifted(
            &self.matrix.inverse(Nalgebra, floats(&value)),
            value.shape_generic(),
        ))
    }

    pub fn determinant(&self) -> Real<E, F> {
        self.matrix
            .determinant(Nalgebra, &self.factors, self.plain.determinant())
    }

    pub fn is_invertible(&self) -> bool {
        self.plain.is_invertible()
    }

    pub fn p(&self) -> &PermutationSequence<D> {
        self.plain.p()
    }

    pub fn l_unpack(self) -> Square<E, F, D> {
        self.l()
    }

    pub fn unpack(self) -> Parts<D, Square<E, F, D>>
    where
        DefaultAllocator: Reallocator<Real<E, F>, D, D, D, D>,
    {
        LU::clone(&self).unpack()
    }
}

impl<E: Engine, F: Float + RealField, D: DimMin<D, Output = D>> Deref for Lu<E, F, D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    type Target = LU<Real<E, F>, D, D>;

    fn deref(&self) -> &Self::Target {
        self.by_scalars.get_or_init(|| {
            LU::new(lifted(
                &self.matrix,
                self.plain.lu_internal().shape_generic(),
            ))
        })
    }
}
