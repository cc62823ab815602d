//! The rules for nalgebra's methods and products.

use super::kernels::{Nalgebra, both, dense, floats, lifted, plain, revalued};
use super::lu::Lu;
use super::nalgebra::allocator::Allocator;
use super::nalgebra::constraint::{AreMultipliable, DimEq, SameNumberOfRows, ShapeConstraint};
use super::nalgebra::{
    Cholesky, DefaultAllocator, Dim, DimMin, Dyn, Matrix, OMatrix, RealField, Storage,
};
use crate::integrations::call::{Entry, Rule, method, products};
use crate::integrations::dense::{self, Above, Dense, FEW};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};

products! {
    [E: Engine, F: Float + RealField, R1: Dim, C1: Dim, S1, R2: Dim, C2: Dim, S2]
    Matrix<Real<E, F>, R1, C1, S1>, Matrix<Real<E, F>, R2, C2, S2> => OMatrix<Real<E, F>, R1, C2>,
    [
        S1: Storage<Real<E, F>, R1, C1>,
        S2: Storage<Real<E, F>, R2, C2>,
        DefaultAllocator: Allocator<R1, C1> + Allocator<R2, C2> + Allocator<R1, C2>,
        ShapeConstraint: AreMultipliable<R1, C1, R2, C2>,
    ],
    |a: &Matrix<Real<E, F>, R1, C1, S1>, b: &Matrix<Real<E, F>, R2, C2, S2>| {
        // For matrices of fixed size nalgebra has the same loops for every scalar.
        let is_dynamic = R1::is::<Dyn>() || C1::is::<Dyn>() || R2::is::<Dyn>() || C2::is::<Dyn>();
        (is_dynamic && a.len().max(b.len()) >= FEW).then(|| {
            let ((a, plain_a), (b, plain_b)) = (both::<E, _, _, _, _>(a), both::<E, _, _, _, _>(b));
            let value: OMatrix<F, R1, C2> = plain_a * plain_b;
            lifted(&a.product(Nalgebra, &b, floats(&value)), value.shape_generic())
        })
    }
}

/// The rule for a method of an `R` by `C` matrix. One with arguments serves lifted matrices only.
macro_rules! rule {
    ($name:ident <$($generic:ident),*> $shape:tt -> $output:ty where $bounds:tt, |$matrix:ident| $body:expr) => {
        rule!(@impl $name [T: Entry<E, Float = F>, $($generic: Dim,)*] T, $shape -> $output where $bounds, |$matrix, (): ()| $body);
    };
    ($name:ident <$($generic:ident),*> $shape:tt -> $output:ty where $bounds:tt, |$matrix:ident, $argument:tt: $given:ty| $body:expr) => {
        rule!(@impl $name [$($generic: Dim,)*] Real<E, F>, $shape -> $output where $bounds, |$matrix, $argument: $given| $body);
    };
    (
        @impl $name:ident [$($generics:tt)*] $element:ty, ($rows:ident, $columns:ident) -> $output:ty
        where [$($bounds:tt)*], |$matrix:ident, $argument:tt: $given:ty| $body:expr
    ) => {
        impl<E: Engine, F: Float + RealField, $($generics)* S> Rule<E, method::$name, $given>
            for Matrix<$element, $rows, $columns, S>
        where
            S: Storage<$element, $rows, $columns>,
            DefaultAllocator: Allocator<$rows, $columns>,
            $($bounds)*
        {
            type Output = $output;
            type Accepted = $given;

            fn apply(&self, $argument: $given) -> $output {
                let $matrix = self;
                $body
            }
        }
    };
}
pub(super) use rule;

rule!(sum<R, C>(R, C) -> Real<E, F> where [], |matrix| match matrix.len() {
    ..FEW => matrix.map(T::real).sum(),
    _ => {
        let (numbers, value) = both(matrix);
        dense::sum(&numbers, value.sum())
    }
});

rule!(norm_squared<R, C>(R, C) -> Real<E, F> where [], |matrix| match matrix.len() {
    ..FEW => {
        let numbers = matrix.map(T::real);
        numbers.column_iter().fold(Real::default(), |sum, column| sum + column.dot(&column))
    }
    _ => {
        let (numbers, value) = both(matrix);
        dense::squares(&numbers, value.norm_squared())
    }
});

rule!(norm<R, C>(R, C) -> Real<E, F> where [], |matrix| {
    let square = Rule::<E, method::norm_squared, ()>::apply(matrix, ());
    match square.value == F::ZERO {
        true => dense::<E, _, _, _, _>(matrix).norm_at_zero().cast(),
        false => square.sqrt(),
    }
});

rule!(magnitude<R, C>(R, C) -> Real<E, F> where [], |matrix| Rule::<E, method::norm, ()>::apply(matrix, ()));

rule!(magnitude_squared<R, C>(R, C) -> Real<E, F> where [], |matrix| Rule::<E, method::norm_squared, ()>::apply(matrix, ()));

rule!(lu<D>(D, D) -> Lu<E, F, D> where [D: DimMin<D, Output = D>, DefaultAllocator: Allocator<D>], |matrix| Lu::new(matrix));

// Up to these sizes nalgebra has closed forms, which hold for singular matrices too.
rule!(determinant<D>(D, D) -> Real<E, F> where [D: DimMin<D, Output = D>, DefaultAllocator: Allocator<D>], |matrix| {
    match matrix.nrows() {
        ..=3 => matrix.map(T::real).determinant(),
        _ => Lu::new(matrix).determinant(),
    }
});

rule!(try_inverse<D>(D, D) -> Option<OMatrix<Real<E, F>, D, D>> where [], |matrix| {
    let value = plain::<E, _, _, _, _>(matrix).try_inverse()?;
    // The closed forms divide by the determinant, whose slopes leave the range long before the inverse does.
    let largest = value.amax().widen().max(plain::<E, _, _, _, _>(matrix).amax().widen());
    match matrix.nrows() {
        ..=4 if largest.powi(16) < F::HUGE => matrix.map(T::real).try_inverse(),
        _ => Some(lifted(&dense(matrix).inverse(Nalgebra, floats(&value)), value.shape_generic())),
    }
});

// nalgebra picks its approximant for the accuracy of the value alone, which is exact at zero.
rule!(exp<D>(D, D) -> OMatrix<Real<E, F>, D, D> where [D: DimMin<D, Output = D>, DefaultAllocator: Allocator<D>], |matrix| {
    let value = plain::<E, _, _, _, _>(matrix).exp();
    revalued(&dense::<E, _, _, _, _>(matrix).exponential(Nalgebra), &value)
});

rule!(cholesky<D>(D, D) -> Option<Cholesky<Real<E, F>, D>> where [], |matrix| {
    if matrix.len() < FEW {
        plain::<E, _, _, _, _>(matrix).cholesky()?;
        return matrix.map(T::real).cholesky();
    }
    let (numbers, value) = both::<E, _, _, _, _>(matrix);
    let value = value.cholesky()?;
    let packed = lifted(&numbers.cholesky(Nalgebra, Above::Input, floats(value.l_dirty())), matrix.shape_generic());
    Some(Cholesky::pack_dirty(packed))
});

/// Constructors that do what a method of their first argument does.
macro_rules! constructors {
    ($($constructor:ident = $method:ident),*) => {$(
        impl<E: Engine, F: Float, R, C, S, A> Rule<E, method::$constructor, A> for Matrix<Real<E, F>, R, C, S>
        where
            Self: Rule<E, method::$method, A>,
        {
            type Output = <Self as Rule<E, method::$method, A>>::Output;
            type Accepted = A;

            fn apply(&self, argument: A) -> Self::Output {
                Rule::<E, method::$method, A>::apply(self, argument)
            }
        }
    )*};
}

constructors!(
    new_cholesky = cholesky,
    new_schur = schur,
    new_svd = svd,
    new_symmetric_eigen = symmetric_eigen
);

/// The rule for a method of `$receiver`, with elements `T`, whose argument is an `R2` by `C2` matrix.
macro_rules! rule_with_matrix {
    ($name:ident [$($generics:tt)*] $receiver:ty => $output:ty where [$($bounds:tt)*], |$this:ident, $argument:ident| $body:expr) => {
        impl<'a, E: Engine, F: Float + RealField, T, U, R2: Dim, C2: Dim, S2, $($generics)*>
            Rule<E, method::$name, &'a Matrix<U, R2, C2, S2>> for $receiver
        where
            T: Entry<E, Float = F>,
            U: Entry<E, Float = F>,
            S2: Storage<U, R2, C2>,
            DefaultAllocator: Allocator<R2, C2>,
            $($bounds)*
        {
            type Output = $output;
            type Accepted = &'a OMatrix<T, R2, C2>;

            fn apply(&self, $argument: &Matrix<U, R2, C2, S2>) -> $output {
                let $this = self;
                $body
            }
        }
    };
}

rule_with_matrix!(
    dot [R: Dim, C: Dim, S: Storage<T, R, C>] Matrix<T, R, C, S> => Real<E, F>
    where [DefaultAllocator: Allocator<R, C>, ShapeConstraint: DimEq<R, R2> + DimEq<C, C2>],
    |a, b| match a.len() {
        ..FEW => a.map(T::real).dot(&b.map(U::real)),
        _ => dense::inner(&dense(a), &dense(b), plain::<E, _, _, _, _>(a).dot(&plain::<E, _, _, _, _>(b))),
    }
);

rule_with_matrix!(
    tr_mul [R: Dim, C: Dim, S: Storage<T, R, C>] Matrix<T, R, C, S> => OMatrix<Real<E, F>, C, C2>
    where [DefaultAllocator: Allocator<R, C> + Allocator<C, C2>, ShapeConstraint: SameNumberOfRows<R, R2>],
    |a, b| {
        let value = plain::<E, _, _, _, _>(a).tr_mul(&plain::<E, _, _, _, _>(b));
        lifted(&dense::<E, _, _, _, _>(a).transposed().product(Nalgebra, &dense(b), floats(&value)), value.shape_generic())
    }
);

rule_with_matrix!(
    solve [D: Dim] Cholesky<T, D> => OMatrix<Real<E, F>, R2, C2>
    where [T: RealField, DefaultAllocator: Allocator<D, D>, ShapeConstraint: SameNumberOfRows<R2, D>],
    |cholesky, right| {
        let (lower, plain_cholesky) = lower_and_plain::<E, _, _>(cholesky);
        let value = plain_cholesky.solve(&plain::<E, _, _, _, _>(right));
        lifted(&lower.cholesky_solution(Nalgebra, &dense(right), floats(&value)), value.shape_generic())
    }
);

impl<E: Engine, F: Float + RealField, D: Dim> Rule<E, method::inverse, ()>
    for Cholesky<Real<E, F>, D>
where
    DefaultAllocator: Allocator<D, D>,
{
    type Output = OMatrix<Real<E, F>, D, D>;
    type Accepted = ();

    fn apply(&self, (): ()) -> Self::Output {
        let (lower, plain_cholesky) = lower_and_plain::<E, _, _>(self);
        let (value, identity) = (plain_cholesky.inverse(), Dense::identity(lower.layout.rows));
        lifted(
            &lower.cholesky_solution(Nalgebra, &identity, floats(&value)),
            value.shape_generic(),
        )
    }
}

fn lower_and_plain<E: Engine, T: Entry<E, Float: RealField> + RealField, D: Dim>(
    cholesky: &Cholesky<T, D>,
) -> (Dense<E>, Cholesky<T::Float, D>)
where
    DefaultAllocator: Allocator<D, D>,
{
    let (lower, value) = both(cholesky.l_dirty());
    (lower, Cholesky::pack_dirty(value))
}
