//! nalgebra. The parent module says which version `nalgebra` and `simba` are.

mod checked_svd;
mod constructors;
mod eigen;
mod eigenvalues;
mod forms;
mod jacobi;
mod kernels;
mod lu;
mod refine;
mod rotations;
mod rules;
mod scalar;
mod schur;
mod series;
mod short_cuts;
mod slerp;
mod svd;

use super::{nalgebra, simba};
pub use short_cuts::SHORT_CUTS;

impl From<crate::Matrix> for nalgebra::DMatrix<f64> {
    fn from(matrix: crate::Matrix) -> Self {
        Self::from_row_slice(matrix.nrows(), matrix.ncols(), matrix.as_slice())
    }
}
