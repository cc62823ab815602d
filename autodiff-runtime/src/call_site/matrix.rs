//! The dense matrix that `jacobian!` and `hessian!` return.

use std::fmt::{self, Debug};
use std::ops::{Index, IndexMut};

/// A dense matrix, indexed `[(row, column)]` and stored row after row.
#[derive(Clone, PartialEq)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    elements: Vec<f64>,
}

impl Matrix {
    #[inline]
    pub(crate) fn zeros(rows: usize, columns: usize) -> Self {
        const SURELY_FITS: usize = 1 << 20;
        let count = rows.saturating_mul(columns);
        // `vec!` would abort, but unlike a vector that is filled later it gets zeroed pages for nothing.
        assert!(
            count <= SURELY_FITS || Vec::<f64>::new().try_reserve_exact(count).is_ok(),
            "there is no memory for a dense matrix of {rows} by {columns}: use `sparse_jacobian!` or `sparse_hessian!`"
        );
        let elements = vec![0.0; count];
        Matrix {
            rows,
            columns,
            elements,
        }
    }

    pub(crate) fn from_fn(
        rows: usize,
        columns: usize,
        element: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let elements = (0..rows * columns)
            .map(|at| element(at / columns, at % columns))
            .collect();
        Matrix {
            rows,
            columns,
            elements,
        }
    }

    /// The number of rows. A Jacobian has one per output.
    pub fn nrows(&self) -> usize {
        self.rows
    }

    /// The number of columns. A Jacobian has one per input.
    pub fn ncols(&self) -> usize {
        self.columns
    }

    /// One row.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    #[track_caller]
    pub fn row(&self, row: usize) -> &[f64] {
        assert!(
            row < self.rows,
            "no row {row} in a matrix of {} rows",
            self.rows
        );
        &self.elements[row * self.columns..][..self.columns]
    }

    /// All elements, row after row.
    pub fn as_slice(&self) -> &[f64] {
        &self.elements
    }

    /// All elements, row after row.
    pub fn into_vec(self) -> Vec<f64> {
        self.elements
    }

    #[inline]
    #[track_caller]
    fn offset(&self, (row, column): (usize, usize)) -> usize {
        if row >= self.rows || column >= self.columns {
            self.refuse(row, column);
        }
        row * self.columns + column
    }

    #[cold]
    #[track_caller]
    fn refuse(&self, row: usize, column: usize) -> ! {
        let Matrix { rows, columns, .. } = *self;
        panic!("no element ({row}, {column}) in a {rows} by {columns} matrix")
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    #[inline]
    #[track_caller]
    fn index(&self, index: (usize, usize)) -> &f64 {
        &self.elements[self.offset(index)]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, index: (usize, usize)) -> &mut f64 {
        let offset = self.offset(index);
        &mut self.elements[offset]
    }
}

impl Debug for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list()
            .entries((0..self.rows).map(|row| self.row(row)))
            .finish()
    }
}
