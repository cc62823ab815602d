//! The rules for the SVD and for what nalgebra computes from it.

use super::checked_svd::CheckedSvd;
use super::kernels::{Nalgebra, dense, floats, lifted, plain, without_columns};
use super::nalgebra::allocator::Allocator;
use super::nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use super::nalgebra::{
    DefaultAllocator, Dim, DimDiff, DimMin, DimMinimum, DimSub, Matrix, OMatrix, OVector,
    RealField, SVD, Storage, U1,
};
use super::refine::{NOT_UNIQUE, orthogonal_factor};
use super::rules::rule;
use crate::integrations::call::{Entry, Rule, method};
use crate::integrations::dense::{Decomposition, Dense, Floats};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};

/// `None` if `svd` lacks vectors.
fn checked<'a, E: Engine, F: Float + RealField, R: DimMin<C>, C: Dim>(
    matrix: &'a Dense<E>,
    svd: &SVD<F, R, C>,
) -> Option<CheckedSvd<'a, E>>
where
    DefaultAllocator: Allocator<DimMinimum<R, C>, C>
        + Allocator<R, DimMinimum<R, C>>
        + Allocator<DimMinimum<R, C>>,
{
    let vectors = [
        floats(svd.u.as_ref()?),
        floats(svd.v_t.as_ref()?).transposed(),
    ];
    Some(CheckedSvd::new(
        matrix,
        svd.singular_values.as_slice(),
        vectors,
    ))
}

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
    // The order and the sizes of the values are those of the run that the user sees.
    let svd = checked(matrix, value).or_else(|| {
        let singular_values = value.singular_values.clone();
        checked(
            matrix,
            &SVD {
                singular_values,
                ..complete()?
            },
        )
    })?;
    let [values, u, v] = svd.decomposition.attach(Nalgebra, matrix);
    let values = svd.adopt(&values, &floats(&value.singular_values).transposed());
    Some(SVD {
        u: value
            .u
            .as_ref()
            .map(|value| lifted(&svd.adopt(&u, &floats(value)), value.shape_generic())),
        v_t: value.v_t.as_ref().map(|value| {
            lifted(
                &svd.adopt(&v, &floats(value).transposed()).transposed(),
                value.shape_generic(),
            )
        }),
        singular_values: lifted(&values.transposed(), value.singular_values.shape_generic()),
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

svd_rule!(singular_values_unordered -> OVector<Real<E, F>, DimMinimum<R, C>>, |matrix| {
    Rule::<E, method::svd_unordered, _>::apply(&matrix.map(T::real), (false, false)).singular_values
});

svd_rule!(rank -> usize, |matrix, cutoff: Real<E, F>| plain::<E, _, _, _, _>(matrix).rank(cutoff.value));

svd_rule!(
    pseudo_inverse -> Result<OMatrix<Real<E, F>, C, R>, &'static str> where [DefaultAllocator: Allocator<C, R>],
    |matrix, cutoff: Real<E, F>| {
        let (numbers, svd) = (dense::<E, _, _, _, _>(matrix), plain::<E, _, _, _, _>(matrix).svd_unordered(true, true));
        let checked = checked(&numbers, &svd).expect(CONVERGES);
        let value = svd.pseudo_inverse(cutoff.value)?;
        let Decomposition { values, gaps, .. } = &checked.decomposition;
        let (kept, dropped): (Vec<_>, Vec<_>) = (0..values.len()).partition(|&k| values[k] > cutoff.to_f64());
        let inverse = match kept.iter().any(|&i| dropped.iter().any(|&j| gaps.is_closed(values[i] - values[j]))) {
            true => numbers.without_derivative(floats(&value)),
            false => checked.adopt(&numbers.pseudo_inverse(Nalgebra, &checked.decomposition, &kept), &floats(&value)),
        };
        Ok(lifted(&inverse, value.shape_generic()))
    }
);

/// `U Vᵀ`, which unlike its factors is smooth where singular values repeat.
fn polar_factor<E: Engine, F: Float>(matrix: &Dense<E>, svd: &Decomposition) -> Dense<E> {
    let ((rows, columns), [left, right]) = (matrix.shape(), &svd.vectors);
    let value: Floats = left.times(Nalgebra, &right.transposed());
    if !matrix.is_active() {
        return value.embedded();
    } else if rows == columns {
        return orthogonal_factor::<E, F>(matrix, &value);
    } else if rows < columns {
        return polar_factor::<E, F>(&matrix.transposed(), &svd.transposed()).transposed();
    }
    assert!(
        !svd.values.iter().any(|&value| svd.gaps.is_closed(value)),
        "{NOT_UNIQUE}"
    );
    let range = matrix.range_basis(Nalgebra, svd);
    range.times(
        Nalgebra,
        &orthogonal_factor::<E, F>(
            &range.transposed().times(Nalgebra, matrix),
            &right.transposed(),
        ),
    )
}

svd_rule!(
    polar -> (OMatrix<Real<E, F>, R, R>, OMatrix<Real<E, F>, R, C>)
    where [DefaultAllocator: Allocator<R, R> + Allocator<DimMinimum<R, C>, R> + Allocator<DimMinimum<R, C>, DimMinimum<R, C>>],
    |matrix| {
        let (numbers, svd) = (dense::<E, _, _, _, _>(matrix), plain::<E, _, _, _, _>(matrix).svd_unordered(true, true));
        let (checked, (stretch, turn)) = checked(&numbers, &svd).zip(svd.to_polar()).expect(CONVERGES);
        let factor = polar_factor::<E, F>(&numbers, &checked.decomposition);
        (
            lifted(&checked.adopt(&numbers.times(Nalgebra, &factor.transposed()), &floats(&stretch)), stretch.shape_generic()),
            lifted(&checked.adopt(&factor, &floats(&turn)), turn.shape_generic()),
        )
    }
);

/// The rule for a method of an `SVD` that ignores the vectors of some values, such as a tail of zeros.
macro_rules! truncating_rule {
    (
        $name:ident[$($generics:tt)*]($($argument:ident),*): $given:ty => $output:ty where [$($bounds:tt)*],
        |$value:ident| $is_ignored:expr
    ) => {
        impl<'a, E: Engine, F: Float + RealField, R: DimMin<C>, C: Dim, $($generics)*> Rule<E, method::$name, $given>
            for SVD<Real<E, F>, R, C>
        where
            DimMinimum<R, C>: DimSub<U1>,
            DefaultAllocator: Allocator<R> + Allocator<C> + Allocator<DimDiff<DimMinimum<R, C>, U1>>,
            DefaultAllocator: Allocator<DimMinimum<R, C>, C> + Allocator<R, DimMinimum<R, C>> + Allocator<DimMinimum<R, C>>
                + Allocator<C, DimMinimum<R, C>>,
            $($bounds)*
        {
            type Output = Result<$output, &'static str>;
            type Accepted = $given;

            #[allow(unused_parens)]
            fn apply(&self, ($($argument),*): $given) -> Self::Output {
                let is_ignored = |k: usize| {
                    let $value = self.singular_values[k];
                    $is_ignored
                };
                let truncated = SVD::<_, R, C> {
                    u: self.u.as_ref().map(|u| without_columns(u, is_ignored)),
                    v_t: self.v_t.as_ref().map(|v_t| without_columns(&v_t.transpose(), is_ignored).transpose()),
                    singular_values: self.singular_values.clone(),
                };
                truncated.$name($($argument),*)
            }
        }
    };
}

truncating_rule!(
    recompose[](): () => OMatrix<Real<E, F>, R, C> where [DefaultAllocator: Allocator<R, C>],
    |value| value.vanishes()
);

truncating_rule!(
    pseudo_inverse[](cutoff): Real<E, F> => OMatrix<Real<E, F>, C, R> where [DefaultAllocator: Allocator<R, C> + Allocator<C, R>],
    |value| value <= cutoff
);

truncating_rule!(
    solve[R2: Dim, C2: Dim, S: Storage<Real<E, F>, R2, C2>](right, cutoff): (&'a Matrix<Real<E, F>, R2, C2, S>, Real<E, F>)
        => OMatrix<Real<E, F>, C, C2>
    where [
        DefaultAllocator: Allocator<R, C> + Allocator<C, C2> + Allocator<DimMinimum<R, C>, C2>,
        ShapeConstraint: SameNumberOfRows<R, R2>,
    ],
    |value| value <= cutoff
);
