//! nalgebra. The parent module says which version `nalgebra` and `simba` are.

mod forms;
mod kernels;
mod lu;
mod rotations;
mod rules;
mod scalar;

use super::{nalgebra, simba};

impl From<crate::Matrix> for nalgebra::DMatrix<f64> {
    fn from(matrix: crate::Matrix) -> Self {
        Self::from_row_slice(matrix.nrows(), matrix.ncols(), matrix.as_slice())
    }
}
