//! faer.

mod factors;
mod rules;
mod scalar;
mod sparse;

use super::call::Entry;
use super::dense::{Dense, Floats, Kernels, Layout, Triangle, pool};
use super::forms::{dimensions, owned_form, view_form};
use crate::lifted::number::{Engine, Real};
use crate::scalar::Float;
use faer_0_24::linalg::{matmul::matmul, triangular_inverse, triangular_solve};
use faer_0_24::{Accum, Col, ColRef, Mat, MatMut, MatRef, get_global_parallelism};

impl From<crate::Matrix> for Mat<f64> {
    fn from(matrix: crate::Matrix) -> Self {
        Mat::from_fn(matrix.nrows(), matrix.ncols(), |row, column| {
            matrix[(row, column)]
        })
    }
}

owned_form! {
    [] Mat<D> => Mat<D::In>, Mat<D::Plain>,
    element: [], bounds: [],
    same: |a, b| dimensions(a.shape(), b.shape()),
    lines: |matrix| (0..matrix.ncols()).map(|column| matrix.col_as_slice(column)),
        matrix.col_iter_mut().map(|column| column.try_as_col_major_mut().expect("a column is contiguous").as_slice_mut()),
    rebuild: |matrix, each| Mat::from_fn(matrix.nrows(), matrix.ncols(), |row, column| each(&matrix[(row, column)])),
}

owned_form! {
    [] Col<D> => Col<D::In>, Col<D::Plain>,
    element: [], bounds: [],
    same: |a, b| Mismatch::lengths(a.nrows(), b.nrows()),
    lines: |column| [column.iter()], [column.iter_mut()],
    rebuild: |column, each| Col::from_fn(column.nrows(), |row| each(&column[row])),
}

view_form! {
    [] MatRef<'a, D> => MatRef<'a, D::In>,
    element: [],
    numbers: |view| view.col_iter().flat_map(|column| column.iter()),
    own: |view, each| Mat::from_fn(view.nrows(), view.ncols(), |row, column| each(&view[(row, column)])),
    view: |matrix| matrix.as_ref(),
}

view_form! {
    [] ColRef<'a, D> => ColRef<'a, D::In>,
    element: [],
    numbers: |view| view.iter(),
    own: |view, each| Col::from_fn(view.nrows(), |row| each(&view[row])),
    view: |column| column.as_ref(),
}

#[derive(Clone, Copy)]
struct Faer;

impl Kernels for Faer {
    fn multiply(self, left: &Floats, right: &Floats) -> Floats {
        if left.layout.by_rows && right.layout.by_rows {
            return self
                .multiply(&right.transposed(), &left.transposed())
                .transposed();
        }
        let (rows, columns) = (left.layout.rows, right.layout.columns);
        let mut product = pool::zeros(rows * columns);
        let to = MatMut::from_column_major_slice_mut(&mut product, rows, columns);
        matmul(
            to,
            Accum::Replace,
            view(left),
            view(right),
            1.0,
            get_global_parallelism(),
        );
        Dense::constant(Layout::by_columns((rows, columns)), product)
    }

    fn substitute(self, matrix: &Floats, triangle: Triangle, right: Floats) -> Floats {
        let solve = match (triangle.lower, triangle.unit) {
            (true, true) => triangular_solve::solve_unit_lower_triangular_in_place,
            (true, false) => triangular_solve::solve_lower_triangular_in_place,
            (false, true) => triangular_solve::solve_unit_upper_triangular_in_place,
            (false, false) => triangular_solve::solve_upper_triangular_in_place,
        };
        let (layout, (rows, columns)) = (right.layout, right.shape());
        let mut solution = right.into_values();
        let to = match layout.by_rows {
            true => MatMut::from_row_major_slice_mut(&mut solution, rows, columns),
            false => MatMut::from_column_major_slice_mut(&mut solution, rows, columns),
        };
        solve(view(matrix), to, get_global_parallelism());
        Dense::constant(layout, solution)
    }

    fn invert_lower(self, matrix: &Floats) -> Floats {
        let size = matrix.layout.rows;
        let mut inverse = pool::zeros(size * size);
        let to = MatMut::from_column_major_slice_mut(&mut inverse, size, size);
        triangular_inverse::invert_lower_triangular(to, view(matrix), get_global_parallelism());
        Dense::constant(Layout::by_columns((size, size)), inverse)
    }
}

fn view(matrix: &Floats) -> MatRef<'_, f64> {
    shaped(matrix.values(), matrix.layout)
}

fn shaped<F>(
    values: &[F],
    Layout {
        rows,
        columns,
        by_rows,
    }: Layout,
) -> MatRef<'_, F> {
    match by_rows {
        true => MatRef::from_row_major_slice(values, rows, columns),
        false => MatRef::from_column_major_slice(values, rows, columns),
    }
}

fn is_by_rows<T>(matrix: MatRef<'_, T>) -> bool {
    matrix.col_stride() == 1 && matrix.row_stride() != 1
}

/// The matrix with `each` applied, in the order in which it is stored.
fn copy<E: Engine, T: Copy, U: Entry<E>>(
    matrix: MatRef<'_, T>,
    each: impl Fn(T) -> U + Copy,
) -> Dense<E> {
    if is_by_rows(matrix) {
        return copy(matrix.transpose(), each).transposed();
    }
    let Some(matrix) = matrix.try_as_col_major() else {
        return Dense::from_fn(matrix.shape(), |row, column| each(matrix[(row, column)]));
    };
    let columns = (0..matrix.ncols()).map(move |column| {
        matrix
            .col(column)
            .as_slice()
            .iter()
            .map(move |&element| each(element))
    });
    Dense::from_lines(Layout::by_columns(matrix.shape()), columns)
}

fn dense<E: Engine, T: Entry<E>>(matrix: MatRef<'_, T>) -> Dense<E> {
    copy(matrix, |element| element)
}

fn floats<F: Float>(matrix: MatRef<'_, F>) -> Floats {
    copy(matrix, F::widen)
}

fn lifted<E: Engine, F: Float>(matrix: &Dense<E>) -> Mat<Real<E, F>> {
    Mat::from_fn(matrix.layout.rows, matrix.layout.columns, matrix.reader())
}

/// Calls `routine` with the values, stored as the matrix is. faer's rounding depends on that.
fn with_plain<E: Engine, F: Float, R>(
    matrix: &Dense<E>,
    routine: impl FnOnce(MatRef<'_, F>) -> R,
) -> R {
    routine(shaped(&matrix.narrowed(), matrix.layout))
}
