//! Between nalgebra's matrices and those of the rules.

use super::nalgebra::allocator::Allocator;
use super::nalgebra::{
    DMatrix, DMatrixView, DMatrixViewMut, DefaultAllocator, Dim, Dyn, Matrix, OMatrix, RawStorage,
    Scalar,
};
use crate::integrations::call::Entry;
use crate::integrations::dense::{Dense, Floats, Kernels, Layout, pool};
use crate::lifted::number::{Engine, Real};
use crate::scalar::Float;

#[derive(Clone, Copy)]
pub struct Nalgebra;

impl Kernels for Nalgebra {
    fn multiply(self, left: &Floats, right: &Floats) -> Floats {
        // Up to this size nalgebra goes column by column, and needs each to be contiguous.
        const THIN: usize = 5;
        let ((rows, inner), (_, columns)) = (left.shape(), right.shape());
        let is_thin = rows.min(inner).min(columns) <= THIN;
        if is_thin && rows < columns {
            return self
                .multiply(&right.transposed(), &left.transposed())
                .transposed();
        }
        let mut product = pool::zeros(rows * columns);
        let mut to = DMatrixViewMut::from_slice(&mut product, rows, columns);
        if !is_thin {
            view(left).mul_to(&view(right), &mut to);
        } else if left.layout.by_rows && inner > THIN {
            view(&left.transposed()).tr_mul_to(&view(&right.stored(false)), &mut to);
        } else {
            view(&left.stored(false)).mul_to(&view(&right.stored(false)), &mut to);
        }
        Dense::constant(Layout::by_columns((rows, columns)), product)
    }
}

fn view(matrix: &Floats) -> DMatrixView<'_, f64, Dyn, Dyn> {
    let ((rows, columns), (down, across)) = (matrix.shape(), matrix.layout.strides());
    DMatrixView::from_slice_with_strides_generic(
        matrix.values(),
        Dyn(rows),
        Dyn(columns),
        Dyn(down),
        Dyn(across),
    )
}

pub fn owned(matrix: &Floats) -> DMatrix<f64> {
    view(matrix).into_owned()
}

fn columns<T, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
    matrix: &Matrix<T, R, C, S>,
) -> impl Iterator<Item = impl Iterator<Item = T> + Clone> + Clone
where
    T: Copy,
{
    (0..matrix.ncols()).map(move |column| (0..matrix.nrows()).map(move |row| matrix[(row, column)]))
}

pub fn dense<E: Engine, T: Entry<E>, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
    matrix: &Matrix<T, R, C, S>,
) -> Dense<E> {
    Dense::from_lines(Layout::by_columns(matrix.shape()), columns(matrix))
}

pub fn floats<F: Float, R: Dim, C: Dim, S: RawStorage<F, R, C>>(
    matrix: &Matrix<F, R, C, S>,
) -> Floats {
    Dense::from_lines(
        Layout::by_columns(matrix.shape()),
        columns(matrix).map(|column| column.map(F::widen)),
    )
}

pub fn plain<E: Engine, T: Entry<E>, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
    matrix: &Matrix<T, R, C, S>,
) -> OMatrix<T::Float, R, C>
where
    DefaultAllocator: Allocator<R, C>,
{
    matrix.map(T::plain)
}

/// [`dense`] and [`plain`], which reads the lifted numbers only once.
pub fn both<E: Engine, T: Entry<E>, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
    matrix: &Matrix<T, R, C, S>,
) -> (Dense<E>, OMatrix<T::Float, R, C>)
where
    DefaultAllocator: Allocator<R, C>,
{
    let (numbers, (rows, columns)) = (dense(matrix), matrix.shape_generic());
    let values = numbers.values().iter().copied().map(Float::narrow);
    let plain = OMatrix::from_iterator_generic(rows, columns, values);
    (numbers, plain)
}

pub fn lifted<E: Engine, F: Float, R: Dim, C: Dim>(
    matrix: &Dense<E>,
    (rows, columns): (R, C),
) -> OMatrix<Real<E, F>, R, C>
where
    DefaultAllocator: Allocator<R, C>,
    Real<E, F>: Scalar,
{
    OMatrix::from_iterator_generic(rows, columns, matrix.stored(false).numbers())
}

/// The library's own result, with the derivatives of another way to compute it.
pub fn revalued<E: Engine, F: Float, R: Dim, C: Dim>(
    smooth: &Dense<E>,
    value: &OMatrix<F, R, C>,
) -> OMatrix<Real<E, F>, R, C>
where
    DefaultAllocator: Allocator<R, C>,
{
    value.map_with_location(|row, column, value| Real {
        value,
        ..smooth.at(row, column)
    })
}

/// Makes constants of the vectors that a result does not depend on, since they may have no derivative.
pub fn without_columns<E: Engine, F: Float, R: Dim, C: Dim>(
    vectors: &OMatrix<Real<E, F>, R, C>,
    is_unused: impl Fn(usize) -> bool,
) -> OMatrix<Real<E, F>, R, C>
where
    DefaultAllocator: Allocator<R, C>,
{
    vectors.map_with_location(|_, column, element| match is_unused(column) {
        true => Real::constant(element.value),
        false => element,
    })
}
