//! faer's sparse matrices: their forms, and the rules for their factorisations.

use super::factors::RightSide;
use super::{floats, with_plain};
use crate::Pattern;
use crate::integrations::call::{Entry, Rule, method};
use crate::integrations::dense::{Dense, Floats, Layout, SparseFactors, SparseSystem, Stored};
use crate::integrations::forms::owned_form;
use crate::lifted::number::{Engine, Plain, Real};
use crate::lifted::value::Native;
use crate::scalar::Float;
use core::marker::PhantomData;
use faer_0_24::linalg::solvers::{Solve, SolveCore};
use faer_0_24::mat::AsMatMut;
use faer_0_24::sparse::linalg::{LltError, LuError};
use faer_0_24::sparse::{
    SparseColMat, SparseColMatRef, SymbolicSparseColMat, SymbolicSparseColMatRef,
};
use faer_0_24::traits::RealField;
use faer_0_24::{Index, Side};

impl Pattern {
    /// A faer matrix with these values. A plan can then evaluate straight into its `val_mut()`.
    ///
    /// # Panics
    ///
    /// If there is not one value for each entry.
    #[track_caller]
    pub fn to_faer(&self, values: Vec<f64>) -> SparseColMat<usize, f64> {
        let (starts, rows) = self.parts_for(&values);
        let structure =
            SymbolicSparseColMat::new_checked(self.nrows(), self.ncols(), starts, None, rows);
        SparseColMat::new(structure, values)
    }
}

owned_form! {
    [I: Index] SparseColMat<I, D> => SparseColMat<I, D::In>, SparseColMat<I, D::Plain>,
    element: [], bounds: [],
    same: |a, b| crate::integrations::forms::same_places(
        [a.shape(), b.shape()],
        (a.col_ptr(), a.col_nnz(), a.row_idx()) == (b.col_ptr(), b.col_nnz(), b.row_idx()),
    ),
    lines: |matrix| [matrix.val().iter()], [matrix.val_mut().iter_mut()],
    rebuild: |matrix, each| SparseColMat::new(matrix.parts().0.to_owned().expect("there is memory for a copy"), matrix.val().iter().map(each).collect()),
}

// The type of the triplets' values may still be to be inferred where the matrix is made.
impl<I: Index, T: Native> Native for SparseColMat<I, T> {}

/// What `sp_lu` and `sp_cholesky` give in `#[autodiff]` code.
#[derive(Clone)]
pub struct SparseFactored<E: Engine, F>(SparseSystem<E>, PhantomData<F>);

impl<E: Engine, F: Float + RealField> SparseFactored<E, F> {
    pub fn solve<R: RightSide<E, F>>(&self, right: R) -> R::Solution {
        R::solution(&self.0.solution(false, &right.dense()))
    }

    pub fn solve_transpose<R: RightSide<E, F>>(&self, right: R) -> R::Solution {
        R::solution(&self.0.solution(true, &right.dense()))
    }

    pub fn solve_in_place(&self, mut right: impl AsMatMut<T = Real<E, F>, Rows = usize>) {
        let mut right = right.as_mat_mut().as_dyn_mut();
        let solution = self.0.solution(false, &super::dense(right.as_ref()));
        right.copy_from(super::lifted::<E, F>(&solution));
    }
}

struct Factors<F, S>(S, PhantomData<F>);

impl<F: Float + RealField, S: SolveCore<F> + Send + Sync + 'static> SparseFactors
    for Factors<F, S>
{
    fn solve(&self, is_transposed: bool, right: &Floats) -> Floats {
        let solution = with_plain::<Plain, F, _>(right, |right| match is_transposed {
            true => self.0.solve_transpose(right),
            false => self.0.solve(right),
        });
        floats(solution.as_ref())
    }
}

fn stored<I: Index>(structure: SymbolicSparseColMatRef<'_, I>) -> impl Iterator<Item = Stored> {
    (0..structure.ncols()).flat_map(move |column| {
        let places = structure
            .col_range(column)
            .zip(structure.row_idx_of_col(column));
        places.map(move |(value, row)| Stored { row, column, value })
    })
}

/// `factor` is given the matrix without its derivatives.
fn factored<
    E: Engine,
    F: Float + RealField,
    I: Index,
    S: SolveCore<F> + Send + Sync + 'static,
    Failure,
>(
    matrix: SparseColMatRef<'_, I, impl Entry<E, Float = F>>,
    entries: impl Iterator<Item = Stored>,
    factor: impl FnOnce(SparseColMatRef<'_, I, F>) -> Result<S, Failure>,
) -> Result<SparseFactored<E, F>, Failure> {
    let values = Dense::new(Layout::by_columns((matrix.val().len(), 1)), matrix.val());
    let factors = factor(SparseColMatRef::new(matrix.symbolic(), &values.narrowed()))?;
    let system = SparseSystem::new(values, entries, Factors(factors, PhantomData));
    Ok(SparseFactored(system, PhantomData))
}

macro_rules! factorisations {
    ($($receiver:ty),*) => {$(
        impl<E: Engine, F: Float + RealField, I: Index + 'static, T: Entry<E, Float = F>> Rule<E, method::sp_lu, ()> for $receiver {
            type Output = Result<SparseFactored<E, F>, LuError>;
            type Accepted = ();

            fn apply(&self, (): ()) -> Self::Output {
                let matrix = SparseColMatRef::new(self.symbolic(), self.val());
                factored(matrix, stored(matrix.symbolic()), |plain| plain.sp_lu())
            }
        }

        impl<E: Engine, F: Float + RealField, I: Index + 'static, T: Entry<E, Float = F>> Rule<E, method::sp_cholesky, Side> for $receiver {
            type Output = Result<SparseFactored<E, F>, LltError>;
            type Accepted = Side;

            fn apply(&self, side: Side) -> Self::Output {
                let matrix = SparseColMatRef::new(self.symbolic(), self.val());
                let is_read = |it: &Stored| it.row == it.column || (it.row > it.column) == (side == Side::Lower);
                let entries = stored(matrix.symbolic()).filter(is_read).flat_map(Stored::mirrored);
                factored(matrix, entries, |plain| plain.sp_cholesky(side))
            }
        }
    )*};
}

factorisations!(SparseColMat<I, T>, SparseColMatRef<'_, I, T>);
