//! The places of a sparse matrix's entries.

use super::lists::Lists;
use std::fmt::{self, Debug};

/// Which entries of a matrix may be other than zero, in compressed columns with sorted rows.
///
/// The entries of column `j` are numbered `column_starts()[j]..column_starts()[j + 1]`. A plan
/// writes its values in that order.
///
/// ```
/// use autodiff_runtime::sparse_jacobian;
///
/// let plan = sparse_jacobian!(|x: &[f64]| [x[0] * x[2], x[2]], &[0.0; 3]);
/// let pattern = plan.pattern();
/// assert_eq!((pattern.column_starts(), pattern.row_indices()), (&[0, 1, 1, 3][..], &[0, 0, 1][..]));
/// assert_eq!(Vec::from_iter(pattern.entries()), [(0, 0), (0, 2), (1, 2)]);
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pattern {
    rows: usize,
    columns: Lists<usize>,
}

impl Pattern {
    /// Each column's rows must rise.
    pub(crate) fn new(rows: usize, columns: Lists<usize>) -> Pattern {
        Pattern { rows, columns }
    }

    /// The number of rows. A Jacobian has one for each float of the result.
    pub fn nrows(&self) -> usize {
        self.rows
    }

    /// The number of columns: one for each float of the point.
    pub fn ncols(&self) -> usize {
        self.columns.count()
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.columns.items.len()
    }

    /// Whether there is no entry at all.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of each column's first entry, and then [`len`](Self::len).
    pub fn column_starts(&self) -> &[usize] {
        &self.columns.starts
    }

    /// The row of each entry.
    pub fn row_indices(&self) -> &[usize] {
        &self.columns.items
    }

    /// The `(row, column)` of each entry.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        (0..self.ncols()).flat_map(|column| self.column(column).iter().map(move |&it| (it, column)))
    }

    /// The number of the entry at this place, if there is one.
    pub fn position(&self, row: usize, column: usize) -> Option<usize> {
        let rows = (column < self.ncols()).then(|| self.column(column))?;
        Some(self.columns.starts[column] + rows.binary_search(&row).ok()?)
    }

    pub(crate) fn column(&self, column: usize) -> &[usize] {
        &self.columns[column]
    }

    pub(crate) fn columns(&self) -> &Lists<usize> {
        &self.columns
    }

    /// Copies of the column starts and the row indices, for a library's matrix of these values.
    #[cfg(any(
        feature = "faer-0_24",
        feature = "nalgebra-sparse-0_12",
        feature = "sprs-0_11"
    ))]
    #[track_caller]
    pub(crate) fn parts_for(&self, values: &[f64]) -> (Vec<usize>, Vec<usize>) {
        let (entries, given) = (self.len(), values.len());
        assert!(
            entries == given,
            "the pattern has {entries} entries, but there are {given} values"
        );
        (self.column_starts().to_vec(), self.row_indices().to_vec())
    }

    /// The entries of both, which have the same dimensions.
    pub(crate) fn union(&self, other: &Pattern) -> Pattern {
        let mut columns = Lists::empty(0);
        for column in 0..self.ncols() {
            let mut rows = [self.column(column), other.column(column)].concat();
            rows.sort_unstable();
            rows.dedup();
            columns.items.extend(rows);
            columns.close();
        }
        Pattern::new(self.rows, columns)
    }
}

impl Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Pattern {}x{} ", self.nrows(), self.ncols())?;
        f.debug_list().entries(self.entries()).finish()
    }
}
