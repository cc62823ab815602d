//! The rules for the SVD and for what nalgebra computes from it.

use super::kernels::{Nalgebra, dense, floats, lifted, plain, revalued};
use super::nalgebra::allocator::Allocator;
use super::nalgebra::{
    DefaultAllocator, Dim, DimDiff, DimMin, DimMinimum, DimSub, Matrix, OMatrix, OVector,
    RealField, SVD, Storage, U1,
};
use super::refine::orthogonal_factor;
use super::rules::rule;
use crate::integrations::call::{Entry, Rule, method};
use crate::integrations::dense::{self, Dense, Floats};
use crate::lifted::number::{Engine, Real};
use crate::scalar::Float;

/// Gives `value` its derivatives. If it lacks vectors, `complete` repeats the decomposition with them.
fn attach<E: Engine, F: Float + RealField, R: DimMin<C>, C: Dim>(
    matrix: &Dense<E>,
    value: &SVD<F, R, C>,
    complete: impl FnOnce() -> Option<SVD<F, R, C>>,
) -> Option<SVD<Real<E, F>, R, C>>
where
    DefaultAllocator: Allocator<DimMinimum<R, C>, C>
        + Allocator<R, DimMinimum<R, C>>
        + Allocator<DimMinimum<R, C>>,
{
    let vectors = |svd: &SVD<F, R, C>| {
        Some([
            floats(svd.u.as_ref()?),
            floats(svd.v_t.as_ref()?).transposed(),
        ])
    };
    let vectors = vectors(value).or_else(|| vectors(&complete()?))?;
    let (values, [u, v]) = dense::svd(Nalgebra, matrix, value.singular_values.as_slice(), vectors);
    Some(SVD {
        u: value
            .u
            .as_ref()
            .map(|value| lifted(&u, value.shape_generic())),
        v_t: value
            .v_t
            .as_ref()
            .map(|value| lifted(&v.transposed(), value.shape_generic())),
        singular_values: OVector::from_iterator_generic(
            value.singular_values.shape_generic().0,
            U1,
            values,
        ),
    })
}

const CONVERGES: &str = "an SVD without a limit on its steps converges";

/// A rule for a matrix that has an SVD.
macro_rules! svd_rule {
    ($name:ident -> $output:ty $(where [$($bounds:tt)*])?, |$matrix:ident $(, $argument:tt: $given:ty)?| $body:expr) => {
        rule!($name<R, C>(R, C) -> $output where [
            R: DimMin<C>,
            DimMinimum<R, C>: DimSub<U1>,
            DefaultAllocator: Allocator<R> + Allocator<C> + Allocator<DimMinimum<R, C>> + Allocator<DimDiff<DimMinimum<R, C>, U1>>
                + Allocator<DimMinimum<R, C>, C> + Allocator<R, DimMinimum<R, C>>,
            $($($bounds)*)?
        ], |$matrix $(, $argument: $given)?| $body);
    };
}

svd_rule!(svd -> SVD<Real<E, F>, R, C>, |matrix, (u, v): (bool, bool)| {
    let svd = |u, v| plain::<E, _, _, _, _>(matrix).svd(u, v);
    attach(&dense(matrix), &svd(u, v), || Some(svd(true, true))).expect(CONVERGES)
});

svd_rule!(svd_unordered -> SVD<Real<E, F>, R, C>, |matrix, (u, v): (bool, bool)| {
    let svd = |u, v| plain::<E, _, _, _, _>(matrix).svd_unordered(u, v);
    attach(&dense(matrix), &svd(u, v), || Some(svd(true, true))).expect(CONVERGES)
});

svd_rule!(try_svd -> Option<SVD<Real<E, F>, R, C>>, |matrix, (u, v, tolerance, steps): (bool, bool, Real<E, F>, usize)| {
    let svd = |u, v| plain::<E, _, _, _, _>(matrix).try_svd(u, v, tolerance.value, steps);
    attach(&dense(matrix), &svd(u, v)?, || svd(true, true))
});

svd_rule!(singular_values -> OVector<Real<E, F>, DimMinimum<R, C>>, |matrix| {
    Rule::<E, method::svd, _>::apply(&matrix.map(T::real), (false, false)).singular_values
});

svd_rule!(rank -> usize, |matrix, cutoff: Real<E, F>| plain::<E, _, _, _, _>(matrix).rank(cutoff.value));

svd_rule!(
    pseudo_inverse -> Result<OMatrix<Real<E, F>, C, R>, &'static str> where [DefaultAllocator: Allocator<C, R>],
    |matrix, cutoff: Real<E, F>| {
        let svd = plain::<E, _, _, _, _>(matrix).svd_unordered(true, true);
        if svd.singular_values.iter().any(|&value| value <= cutoff.value) {
            return attach(&dense(matrix), &svd, || None).expect(CONVERGES).pseudo_inverse(cutoff);
        }
        let whitener = |vectors: Floats| {
            Floats::from_fn(vectors.shape(), |row, k| vectors.at::<f64>(row, k) / svd.singular_values[k].widen())
        };
        let (u, v_t) = svd.u.as_ref().zip(svd.v_t.as_ref()).expect(CONVERGES);
        let numbers = dense::<E, _, _, _, _>(matrix);
        let inverse = match matrix.nrows() >= matrix.ncols() {
            true => numbers.left_inverse(Nalgebra, &whitener(floats(v_t).transposed())),
            false => numbers.transposed().left_inverse(Nalgebra, &whitener(floats(u))).transposed(),
        };
        Ok(revalued(&inverse, &svd.pseudo_inverse(cutoff.value)?))
    }
);

svd_rule!(
    polar -> (OMatrix<Real<E, F>, R, R>, OMatrix<Real<E, F>, R, C>)
    where [DefaultAllocator: Allocator<R, R> + Allocator<DimMinimum<R, C>, R> + Allocator<DimMinimum<R, C>, DimMinimum<R, C>>],
    |matrix| {
        let (numbers, svd) = (dense::<E, _, _, _, _>(matrix), plain::<E, _, _, _, _>(matrix).svd_unordered(true, true));
        if !matrix.is_square() {
            return attach(&numbers, &svd, || None).and_then(|svd| svd.to_polar()).expect(CONVERGES);
        }
        let (stretch, turn) = svd.to_polar().expect(CONVERGES);
        let factor = orthogonal_factor::<E, F>(&numbers, &floats(&turn));
        (revalued(&numbers.times(Nalgebra, &factor.transposed()), &stretch), revalued(&factor, &turn))
    }
);
