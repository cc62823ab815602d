//! nalgebra-sparse.

use crate::Pattern;
use nalgebra_sparse_0_12::CscMatrix;

impl Pattern {
    /// A nalgebra-sparse matrix with these values. A plan can then evaluate straight into its `values_mut()`.
    ///
    /// # Panics
    ///
    /// If there is not one value for each entry.
    #[track_caller]
    pub fn to_nalgebra(&self, values: Vec<f64>) -> CscMatrix<f64> {
        let (starts, rows) = self.parts_for(&values);
        CscMatrix::try_from_csc_data(self.nrows(), self.ncols(), starts, rows, values)
            .expect("a pattern is in compressed columns")
    }
}
