//! The rules for the eigenvalues of any real matrix.

use super::kernels::{Nalgebra, dense, floats, plain, revalued};
use super::nalgebra::allocator::Allocator;
use super::nalgebra::{
    self, Complex, DMatrix, DefaultAllocator, Dim, DimDiff, DimSub, Matrix, OMatrix, OVector,
    RealField, Storage, U1,
};
use super::refine::refine;
use super::rules::rule;
use crate::integrations::call::{Entry, Rule, method};
use crate::integrations::dense::{Dense, Floats, largest};
use crate::integrations::precision::epsilon;
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};
use std::ops::Range;

/// A `Schur` in `#[autodiff]` code. nalgebra's own type cannot be made from known factors.
#[derive(Clone)]
pub struct Schur<E: Engine, F: Float + RealField, D: Dim>
where
    DefaultAllocator: Allocator<D, D>,
{
    plain: nalgebra::Schur<F, D>,
    basis: Dense<E>,
    triangle: Dense<E>,
    /// The diagonal blocks: one row for a real eigenvalue, and two for a complex pair.
    blocks: Vec<Range<usize>>,
}

type Square<E, F, D> = OMatrix<Real<E, F>, D, D>;

impl<E: Engine, F: Float + RealField, D: DimSub<U1>> Schur<E, F, D>
where
    DefaultAllocator:
        Allocator<D, D> + Allocator<D> + Allocator<D, DimDiff<D, U1>> + Allocator<DimDiff<D, U1>>,
{
    fn new(matrix: &Dense<E>, plain: nalgebra::Schur<F, D>) -> Self {
        let (q, t) = plain.clone().unpack();
        let size = t.nrows();
        let starts_block = |&row: &usize| row == 0 || row == size || t[(row, row - 1)] == F::ZERO;
        let edges = Vec::from_iter((0..=size).filter(starts_block));
        let blocks = Vec::from_iter(edges.windows(2).map(|edge| edge[0]..edge[1]));
        let rotated = |basis: &Dense<E>| {
            basis
                .transposed()
                .times(Nalgebra, &matrix.times(Nalgebra, basis))
        };
        let basis = match matrix.is_active() {
            true => refine(&floats(&q), |basis| {
                turn::<E, F>(&floats(&t), &blocks, &rotated(basis))
            }),
            false => floats(&q).embedded(),
        };
        let triangle = rotated(&basis);
        Schur {
            plain,
            basis,
            triangle,
            blocks,
        }
    }

    pub fn eigenvalues(&self) -> Option<OVector<Real<E, F>, D>> {
        let values = self.plain.eigenvalues()?;
        Some(values.map_with_location(|k, _, value| self.triangle.at(k, k).with_value(value)))
    }

    pub fn complex_eigenvalues(&self) -> OVector<Complex<Real<E, F>>, D> {
        let at = |row, column| self.triangle.at::<F>(row, column);
        let parts = Vec::from_iter(self.blocks.iter().flat_map(|block| {
            let (i, j, half) = (block.start, block.end - 1, F::narrow(0.5));
            if i == j {
                return vec![(at(i, i), Real::default())];
            }
            let (mean, spread) = ((at(i, i) + at(j, j)) * half, (at(i, i) - at(j, j)) * half);
            let imaginary = (-(spread * spread + at(i, j) * at(j, i))).sqrt();
            vec![(mean, imaginary), (mean, -imaginary)]
        }));
        self.plain
            .complex_eigenvalues()
            .map_with_location(|k, _, value| {
                Complex::new(
                    parts[k].0.with_value(value.re),
                    parts[k].1.with_value(value.im),
                )
            })
    }

    #[track_caller]
    pub fn unpack(self) -> (Square<E, F, D>, Square<E, F, D>) {
        let size = self.basis.layout.rows;
        assert!(
            self.blocks.len() == size || !self.basis.is_active(),
            "the Schur vectors of complex eigenvalues are not unique, and so have no derivative: use `complex_eigenvalues`"
        );
        let (q, t) = self.plain.unpack();
        (revalued(&self.basis, &q), revalued(&self.triangle, &t))
    }
}

const REPEATED: &str = "a repeated eigenvalue of a general matrix has no derivative: use \
    `symmetric_eigenvalues` if the matrix is symmetric, or separate the eigenvalues";

/// About as far as rounding splits a defective eigenvalue of a matrix with these elements.
fn resolution<F: Float>(elements: impl Iterator<Item = f64>) -> f64 {
    4.0 * epsilon::<F>().sqrt() * largest(elements)
}

/// The turn that clears `rotated` below its diagonal blocks, to first order about the triangle `t`.
fn turn<E: Engine, F: Float>(t: &Floats, blocks: &[Range<usize>], rotated: &Dense<E>) -> Dense<E> {
    let size = t.layout.rows;
    let resolution = resolution::<F>(t.values().iter().copied());
    let t = |row, column| t.at::<f64>(row, column).value;
    let mut lower = DMatrix::from_element(size, size, Real::<E>::default());
    for (index, columns) in blocks.iter().enumerate() {
        for rows in blocks[index + 1..].iter().rev() {
            // One block of the Sylvester equation `T X - X T = -rotated`.
            let places = Vec::from_iter(
                rows.clone()
                    .flat_map(|i| columns.clone().map(move |j| (i, j))),
            );
            let system = DMatrix::from_fn(places.len(), places.len(), |equation, unknown| {
                let ((i, j), (k, l)) = (places[equation], places[unknown]);
                f64::from(j == l) * t(i, k) - f64::from(i == k) * t(l, j)
            });
            let inverse = system
                .try_inverse()
                .filter(|inverse| inverse.amax() * resolution < 1.0)
                .expect(REPEATED);
            let known = Vec::from_iter(places.iter().map(|&(i, j)| {
                let left: Real<E> = (0..columns.start).map(|k| lower[(i, k)] * t(k, j)).sum();
                let below: Real<E> = (rows.end..size).map(|k| lower[(k, j)] * t(i, k)).sum();
                left - below - rotated.at(i, j)
            }));
            for (&place, weights) in places.iter().zip(inverse.row_iter()) {
                lower[place] = known
                    .iter()
                    .zip(&weights)
                    .map(|(known, weight)| known * weight)
                    .sum();
            }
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

schur_rule!(schur -> Schur<E, F, D>, |matrix| Schur::new(&dense(matrix), plain::<E, _, _, _, _>(matrix).schur()));

schur_rule!(complex_eigenvalues -> OVector<Complex<Real<E, F>>, D>, |matrix| {
    Rule::<E, method::schur, ()>::apply(matrix, ()).complex_eigenvalues()
});

// For two rows nalgebra has a closed form, which orders the eigenvalues differently.
schur_rule!(eigenvalues -> Option<OVector<Real<E, F>, D>>, |matrix| match matrix.nrows() {
    2 => {
        let numbers = matrix.map(T::real);
        let values = plain::<E, _, _, _, _>(matrix).eigenvalues()?;
        let resolution = resolution::<F>(numbers.iter().map(|number| number.to_f64()));
        let is_repeated = (values[0] - values[1]).to_f64().abs() <= resolution;
        assert!(!(is_repeated && numbers.iter().any(|number| number.is_active())), "{REPEATED}");
        numbers.eigenvalues()
    }
    _ => Rule::<E, method::schur, ()>::apply(matrix, ()).eigenvalues(),
});
