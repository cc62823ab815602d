//! sprs-ldl, the LDL factorisation of sprs's matrices.

use super::call::{Entry, Rule, method};
use super::dense::{Dense, Floats, Layout, SparseFactors, SparseSystem, Stored};
use crate::lifted::number::{Engine, Real};
use crate::scalar::Float;
use core::marker::PhantomData;
use core::ops::{DivAssign, SubAssign};
use num_traits::Num;
use sprs_0_11::errors::LinalgError;
use sprs_0_11::{CsMatViewI, DenseVector, PermOwnedI, SpIndex, SymmetryCheck};
use sprs_ldl_0_10::{Ldl, LdlNumeric};

/// What an `LdlNumeric` is in `#[autodiff]` code.
#[derive(Clone)]
pub struct Factored<E: Engine, F>(SparseSystem<E>, PhantomData<F>);

impl<E: Engine, F: Float> Factored<E, F> {
    pub fn solve(&self, right: impl DenseVector<Scalar: Entry<E, Float = F>>) -> Vec<Real<E, F>> {
        let right = Dense::from_fn((right.dim(), 1), |row, _| *right.index(row));
        self.0.solution(false, &right).numbers().collect()
    }
}

/// The floats that sprs-ldl solves with.
pub trait Element: Float + Num + SubAssign + DivAssign + for<'a> DivAssign<&'a Self> {}

impl Element for f32 {}
impl Element for f64 {}

impl<F: Element, I: SpIndex + 'static> SparseFactors for LdlNumeric<F, I> {
    fn solve(&self, _: bool, right: &Floats) -> Floats {
        let solution: Vec<F> = LdlNumeric::solve(self, &right.narrowed::<F>()[..]);
        Dense::constant(right.layout, solution.into_iter().map(F::widen).collect())
    }
}

/// `factor` is given the matrix without its derivatives, and reads one triangle of it in this order.
fn factored<E: Engine, F: Element, I: SpIndex + 'static>(
    matrix: CsMatViewI<impl Entry<E, Float = F>, I>,
    order: PermOwnedI<I>,
    factor: impl FnOnce(CsMatViewI<F, I>) -> Result<LdlNumeric<F, I>, LinalgError>,
) -> Result<Factored<E, F>, LinalgError> {
    let factors = factor(matrix.map(|it| it.plain()).view())?;
    let values = Dense::new(Layout::by_columns((matrix.nnz(), 1)), matrix.data());
    let lines = matrix.outer_iterator().enumerate();
    let places = lines.flat_map(|(column, line)| {
        line.into_raw_storage()
            .0
            .iter()
            .map(move |it| (it.index(), column))
    });
    let read = places
        .enumerate()
        .filter(|(_, (row, column))| order.at_inv(*row) <= order.at_inv(*column));
    let entries = read.flat_map(|(value, (row, column))| Stored { row, column, value }.mirrored());
    Ok(Factored(
        SparseSystem::new(values, entries, factors),
        PhantomData,
    ))
}

impl<'a, E: Engine, F: Element, I: SpIndex + 'static, T: Entry<E, Float = F>>
    Rule<E, method::numeric, CsMatViewI<'a, T, I>> for Ldl
{
    type Output = Result<Factored<E, F>, LinalgError>;
    type Accepted = CsMatViewI<'a, T, I>;

    fn apply(&self, matrix: Self::Accepted) -> Self::Output {
        // `numeric` would find the order a second time.
        let order = self.perm(matrix);
        let check = match *self == self.check_symmetry(SymmetryCheck::CheckSymmetry) {
            true => SymmetryCheck::CheckSymmetry,
            false => SymmetryCheck::DontCheckSymmetry,
        };
        factored(matrix, order.clone(), |plain| {
            LdlNumeric::new_perm(plain, order, check)
        })
    }
}

impl<E: Engine, F: Element, I: SpIndex + 'static, T: Entry<E, Float = F>>
    Rule<E, method::new_ldl, ()> for CsMatViewI<'_, T, I>
{
    type Output = Result<Factored<E, F>, LinalgError>;
    type Accepted = ();

    fn apply(&self, (): ()) -> Self::Output {
        factored(*self, PermOwnedI::identity(self.rows()), |plain| {
            LdlNumeric::new(plain)
        })
    }
}
