//! What faer's decompositions return in a twin. Its own types cannot be made from known factors.
#![allow(non_snake_case)]

use super::{Faer, dense, floats, lifted, with_plain};
use crate::integrations::call::Entry;
use crate::integrations::dense::{self, Above, Dense, Factors};
use crate::lifted::number::{Engine, Real};
use crate::scalar::Float;
use faer_0_24::diag::DiagRef;
use faer_0_24::linalg::solvers::{self, DenseSolveCore, EvdError, LltError, Solve};
use faer_0_24::mat::AsMatRef;
use faer_0_24::traits::RealField;
use faer_0_24::{Col, ColRef, Mat, MatRef, Side};
use std::sync::Arc;
use std::sync::OnceLock;

/// A factored matrix in `#[autodiff]` code, which has `solve` and `inverse`.
#[derive(Clone)]
pub struct Factored<E: Engine, F: Float, P> {
    matrix: Dense<E>,
    plain: P,
    factors: Arc<Factors>,
    /// The Cholesky factor, which costs more to differentiate than a solve does.
    lower: OnceLock<Mat<Real<E, F>>>,
}

pub type Lu<E, F> = Factored<E, F, solvers::PartialPivLu<F>>;
pub type Llt<E, F> = Factored<E, F, solvers::Llt<F>>;

impl<E: Engine, F: Float + RealField, P: DenseSolveCore<F>> Factored<E, F, P> {
    pub fn solve<R: RightSide<E, F>>(&self, right: R) -> R::Solution {
        let right = right.dense();
        let value = with_plain::<E, F, _>(&right, |right| self.plain.solve(right));
        R::solution(
            &self
                .matrix
                .solution(Faer, &self.factors, &right, floats(value.as_ref())),
        )
    }

    pub fn inverse(&self) -> Mat<Real<E, F>> {
        let value = floats(self.plain.inverse().as_ref());
        lifted(&self.factors.matrix(&self.matrix).inverse(Faer, value))
    }
}

impl<E: Engine, F: Float + RealField> Lu<E, F> {
    pub(super) fn new(matrix: Dense<E>) -> Self {
        let plain = with_plain::<E, F, _>(&matrix, |plain| plain.partial_piv_lu());
        let factors = Factors::lu(
            floats(plain.L()),
            floats(plain.U()),
            plain.P().arrays().0.to_vec(),
        );
        Factored {
            matrix,
            plain,
            factors,
            lower: OnceLock::new(),
        }
    }

    pub(super) fn determinant(&self) -> Real<E, F> {
        assert!(
            self.matrix.layout.rows == self.matrix.layout.columns,
            "a determinant needs a square matrix"
        );
        let pivots = self.plain.U().diagonal().column_vector().iter();
        let product = pivots.fold(F::narrow(1.0), |product, pivot| product * *pivot);
        let value = if self.factors.is_odd() {
            -product
        } else {
            product
        };
        self.matrix.determinant(Faer, &self.factors, value)
    }
}

/// The matrix, turned so that the side to be read is the lower one.
fn lower_side<E: Engine>(matrix: &Dense<E>, side: Side) -> Dense<E> {
    match side {
        Side::Lower => matrix.clone(),
        Side::Upper => matrix.transposed(),
    }
}

impl<E: Engine, F: Float + RealField> Llt<E, F> {
    pub(super) fn new(matrix: &Dense<E>, side: Side) -> Result<Self, LltError> {
        let plain = with_plain::<E, F, _>(matrix, |plain| plain.llt(side))?;
        let factors = Factors::cholesky(floats(plain.L()));
        Ok(Factored {
            matrix: lower_side(matrix, side),
            plain,
            factors,
            lower: OnceLock::new(),
        })
    }

    pub fn L(&self) -> MatRef<'_, Real<E, F>> {
        let factor = || {
            lifted(
                &self
                    .matrix
                    .cholesky(Faer, Above::Zeros, self.factors.first()),
            )
        };
        self.lower.get_or_init(factor).as_ref()
    }
}

/// A matrix or a column to solve for.
pub trait RightSide<E: Engine, F: Float> {
    type Solution;

    fn dense(&self) -> Dense<E>;
    fn solution(solution: &Dense<E>) -> Self::Solution;
}

macro_rules! right_sides {
    ($($($right:ty),* => $solution:ty: $convert:expr;)*) => {$($(
        impl<E: Engine, F: Float, T: Entry<E, Float = F>> RightSide<E, F> for $right {
            type Solution = $solution;

            fn dense(&self) -> Dense<E> {
                dense(self.as_mat_ref().as_dyn())
            }
            fn solution(solution: &Dense<E>) -> $solution {
                $convert(solution)
            }
        }
    )*)*};
}

right_sides! {
    Mat<T>, &Mat<T>, MatRef<'_, T>, &MatRef<'_, T> => Mat<Real<E, F>>: lifted;
    Col<T>, &Col<T>, ColRef<'_, T>, &ColRef<'_, T> => Col<Real<E, F>>: |column: &Dense<E>| column.numbers().collect();
}

/// A `SelfAdjointEigen` in `#[autodiff]` code.
#[derive(Clone)]
pub struct Eigen<E: Engine, F: Float> {
    values: Col<Real<E, F>>,
    vectors: Mat<Real<E, F>>,
}

impl<E: Engine, F: Float + RealField> Eigen<E, F> {
    pub(super) fn new(matrix: &Dense<E>, side: Side) -> Result<Self, EvdError> {
        let plain = with_plain::<E, F, _>(matrix, |plain| plain.self_adjoint_eigen(side))?;
        let values = Vec::from_iter(plain.S().column_vector().iter().copied());
        let (values, vectors) =
            dense::symmetric_eigen(Faer, &lower_side(matrix, side), &values, &floats(plain.U()));
        Ok(Eigen {
            values: values.into_iter().collect(),
            vectors: lifted(&vectors),
        })
    }

    pub fn S(&self) -> DiagRef<'_, Real<E, F>> {
        self.values.as_diagonal()
    }

    pub fn U(&self) -> MatRef<'_, Real<E, F>> {
        self.vectors.as_ref()
    }
}
