//! The rules for the Schur form and the eigenvalues of any real matrix.

use super::eigenvalues;
use super::kernels::{Nalgebra, dense, floats, plain, revalued};
use super::nalgebra::allocator::Allocator;
use super::nalgebra::{
    self, Complex, DMatrix, DefaultAllocator, Dim, DimDiff, DimSub, Matrix, OMatrix, OVector,
    RealField, Storage, U1,
};
use super::refine::refine;
use super::rules::rule;
use crate::integrations::call::{Entry, Rule, method};
use crate::integrations::dense::{Dense, Floats};
use crate::lifted::number::undefined;
use crate::lifted::number::{Engine, Real};
use crate::scalar::Float;

/// A `Schur` in `#[autodiff]` code. nalgebra's own type cannot be made from known factors.
#[derive(Clone)]
pub struct Schur<E: Engine, F: Float + RealField, D: Dim>
where
    DefaultAllocator: Allocator<D, D>,
{
    matrix: Dense<E>,
    plain: nalgebra::Schur<F, D>,
}

type Square<E, F, D> = OMatrix<Real<E, F>, D, D>;

impl<E: Engine, F: Float + RealField, D: DimSub<U1>> Schur<E, F, D>
where
    DefaultAllocator:
        Allocator<D, D> + Allocator<D> + Allocator<D, DimDiff<D, U1>> + Allocator<DimDiff<D, U1>>,
{
    pub fn eigenvalues(&self) -> Option<OVector<Real<E, F>, D>> {
        Some(real_eigenvalues(&self.matrix, &self.plain.eigenvalues()?))
    }

    pub fn complex_eigenvalues(&self) -> OVector<Complex<Real<E, F>>, D> {
        complex_eigenvalues(&self.matrix, &self.plain.complex_eigenvalues())
    }

    #[track_caller]
    pub fn unpack(self) -> (Square<E, F, D>, Square<E, F, D>) {
        let (values, (q, t)) = (self.plain.complex_eigenvalues(), self.plain.unpack());
        if !self.matrix.is_active() {
            return (q.map(Real::constant), t.map(Real::constant));
        }
        if eigenvalues::attach(&self.matrix, values.as_slice()).contains(&None) {
            undefined::refuse();
        }
        assert!(
            values.iter().all(|value| value.im == F::ZERO),
            "the Schur vectors of complex eigenvalues are not unique, and so have no derivative: use `complex_eigenvalues`"
        );
        let rotated = |basis: &Dense<E>| {
            basis
                .transposed()
                .times(Nalgebra, &self.matrix.times(Nalgebra, basis))
        };
        let basis = refine(&floats(&q), |basis| turn(&floats(&t), &rotated(basis)));
        (revalued(&basis, &q), revalued(&rotated(&basis), &t))
    }
}

/// nalgebra's eigenvalues with their derivatives. That of a repeated one is refused if it is needed.
fn complex_eigenvalues<E: Engine, F: Float, D: Dim>(
    matrix: &Dense<E>,
    values: &OVector<Complex<F>, D>,
) -> OVector<Complex<Real<E, F>>, D>
where
    DefaultAllocator: Allocator<D>,
{
    let simple = eigenvalues::attach(matrix, values.as_slice());
    let parts = Floats::from_fn((values.len(), 2), |k, part| {
        [values[k].re, values[k].im][part].widen()
    });
    let refused = matrix.without_derivative(parts);
    values.map_with_location(|k, _, _| {
        simple[k].unwrap_or(Complex::new(refused.at(k, 0), refused.at(k, 1)))
    })
}

fn real_eigenvalues<E: Engine, F: Float, D: Dim>(
    matrix: &Dense<E>,
    values: &OVector<F, D>,
) -> OVector<Real<E, F>, D>
where
    DefaultAllocator: Allocator<D>,
{
    complex_eigenvalues(matrix, &values.map(|value| Complex::new(value, F::ZERO)))
        .map(|value| value.re)
}

/// The turn that clears `rotated` below its diagonal, to first order about the triangle `t`.
fn turn<E: Engine>(t: &Floats, rotated: &Dense<E>) -> Dense<E> {
    let size = t.layout.rows;
    let t = |row, column| t.at::<f64>(row, column).value;
    // The Sylvester equation `T X - X T = -rotated`, below the diagonal.
    let mut lower = DMatrix::from_element(size, size, Real::<E>::default());
    for j in 0..size {
        for i in (j + 1..size).rev() {
            let left: Real<E> = (0..j).map(|k| lower[(i, k)] * t(k, j)).sum();
            let below: Real<E> = (i + 1..size).map(|k| lower[(k, j)] * t(i, k)).sum();
            lower[(i, j)] = (left - below - rotated.at::<f64>(i, j)) / (t(i, i) - t(j, j));
        }
    }
    Dense::from_fn((size, size), |i, j| lower[(i, j)] - lower[(j, i)])
}

macro_rules! schur_rule {
    ($name:ident -> $output:ty, |$matrix:ident| $body:expr) => {
        rule!($name<D>(D, D) -> $output where [
            D: DimSub<U1>,
            DefaultAllocator: Allocator<D> + Allocator<D, DimDiff<D, U1>> + Allocator<DimDiff<D, U1>>,
        ], |$matrix| $body);
    };
}

schur_rule!(schur -> Schur<E, F, D>, |matrix| Schur { matrix: dense(matrix), plain: plain::<E, _, _, _, _>(matrix).schur() });

schur_rule!(complex_eigenvalues -> OVector<Complex<Real<E, F>>, D>, |matrix| {
    complex_eigenvalues(&dense(matrix), &plain::<E, _, _, _, _>(matrix).complex_eigenvalues())
});

schur_rule!(eigenvalues -> Option<OVector<Real<E, F>, D>>, |matrix| {
    Some(real_eigenvalues(&dense(matrix), &plain::<E, _, _, _, _>(matrix).eigenvalues()?))
});
