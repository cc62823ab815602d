//! The matrix rules, written once for every library and every order.
//!
//! A library computes each value with its own routine, so that it is the primal's. The rules here
//! attach the derivatives, through the library's [`Kernels`] and through one another.

mod attach;
mod balance;
mod cholesky;
mod determinant;
mod eigen;
mod elements;
mod elimination;
mod factors;
mod functions;
mod kinks;
mod matrix;
pub mod pool;
mod products;
mod reductions;
mod solves;
mod sparse_solves;
mod spectrum;
mod subspaces;
mod substitution;
mod svd;

pub use cholesky::Above;
pub use eigen::symmetric_eigen;
pub use factors::{Factors, Triangle};
pub use matrix::{Dense, Floats, Layout};
pub use reductions::{inner, norm, squares, sum};
pub use sparse_solves::{SparseFactors, SparseSystem, Stored};
pub use spectrum::{Gaps, largest};
pub use svd::Decomposition;

/// Below this many elements, a rule costs more than the scalar operations that it saves.
pub const FEW: usize = 32;

/// A library's fast routines.
pub trait Kernels: Copy + Send + 'static {
    fn multiply(self, left: &Floats, right: &Floats) -> Floats;

    /// Solves with one triangle of `matrix`.
    fn substitute(self, matrix: &Floats, triangle: Triangle, right: Floats) -> Floats {
        substitution::substitute(self, matrix, triangle, &right)
    }

    /// The inverse of the lower triangle of `matrix`.
    fn invert_lower(self, matrix: &Floats) -> Floats {
        self.substitute(
            matrix,
            Triangle::LOWER,
            Floats::identity(matrix.layout.rows),
        )
    }
}
