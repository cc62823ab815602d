//! The rules for nalgebra's methods and products.

use super::kernels::{Nalgebra, dense, floats, lifted, plain};
use super::lu::Lu;
use super::nalgebra::allocator::Allocator;
use super::nalgebra::constraint::{AreMultipliable, DimEq, SameNumberOfRows, ShapeConstraint};
use super::nalgebra::{
    Cholesky, DefaultAllocator, Dim, DimDiff, DimMin, DimSub, Dyn, Matrix, OMatrix, OVector,
    RealField, Storage, SymmetricEigen, U1,
};
use crate::integrations::call::{Entry, Rule, method, product, products};
use crate::integrations::dense::{self, Dense, FEW};
use crate::lifted::number::{Engine, Real};
use crate::scalar::Float;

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
            let value: OMatrix<F, R1, C2> = plain::<E, _, _, _, _>(a) * plain::<E, _, _, _, _>(b);
            lifted(&dense::<E, _, _, _, _>(a).product(Nalgebra, &dense(b), floats(&value)), value.shape_generic())
        })
    }
}

/// The rule for a method without arguments of an `R` by `C` matrix.
macro_rules! rule {
    ($name:ident <$($generic:ident),*> ($rows:ident, $columns:ident) -> $output:ty where [$($bounds:tt)*], |$matrix:ident| $body:expr) => {
        impl<E: Engine, F: Float + RealField, T: Entry<E, Float = F>, $($generic: Dim,)* S> Rule<E, method::$name, ()>
            for Matrix<T, $rows, $columns, S>
        where
            S: Storage<T, $rows, $columns>,
            DefaultAllocator: Allocator<$rows, $columns>,
            $($bounds)*
        {
            type Output = $output;
            type Accepted = ();

            fn apply(&self, (): ()) -> $output {
                let $matrix = self;
                $body
            }
        }
    };
}

rule!(sum<R, C>(R, C) -> Real<E, F> where [], |matrix| match matrix.len() {
    ..FEW => matrix.map(T::real).sum(),
    _ => dense::sum(&dense(matrix), plain::<E, _, _, _, _>(matrix).sum()),
});

rule!(norm_squared<R, C>(R, C) -> Real<E, F> where [], |matrix| match matrix.len() {
    ..FEW => {
        let numbers = matrix.map(T::real);
        numbers.column_iter().fold(Real::default(), |sum, column| sum + column.dot(&column))
    }
    _ => dense::squares(&dense(matrix), plain::<E, _, _, _, _>(matrix).norm_squared()),
});

rule!(norm<R, C>(R, C) -> Real<E, F> where [], |matrix| Rule::<E, method::norm_squared, ()>::apply(matrix, ()).sqrt());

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
    match matrix.nrows() {
        ..=4 => matrix.map(T::real).try_inverse(),
        _ => Some(lifted(&dense(matrix).inverse(Nalgebra, floats(&value)), value.shape_generic())),
    }
});

rule!(cholesky<D>(D, D) -> Option<Cholesky<Real<E, F>, D>> where [], |matrix| {
    let value = plain::<E, _, _, _, _>(matrix).cholesky()?;
    if matrix.len() < FEW {
        return matrix.map(T::real).cholesky();
    }
    let factor = Dense::<E>::mirrored(matrix.nrows(), |row, column| matrix[(row, column)]).cholesky(Nalgebra, floats(&value.unpack()));
    let packed = matrix.map_with_location(|row, column, above| if row < column { above.real() } else { factor.at(row, column) });
    Some(Cholesky::pack_dirty(packed))
});

rule!(
    symmetric_eigen<D>(D, D) -> SymmetricEigen<Real<E, F>, D>
    where [D: DimSub<U1>, DefaultAllocator: Allocator<D> + Allocator<DimDiff<D, U1>>],
    |matrix| {
        let value = plain::<E, _, _, _, _>(matrix).symmetric_eigen();
        let mirrored = Dense::<E>::mirrored(matrix.nrows(), |row, column| matrix[(row, column)]);
        let (values, vectors) = dense::symmetric_eigen(Nalgebra, &mirrored, value.eigenvalues.as_slice(), &floats(&value.eigenvectors));
        SymmetricEigen {
            eigenvalues: OVector::from_iterator_generic(matrix.shape_generic().0, U1, values),
            eigenvectors: lifted(&vectors, matrix.shape_generic()),
        }
    }
);

rule!(
    symmetric_eigenvalues<D>(D, D) -> OVector<Real<E, F>, D>
    where [D: DimSub<U1>, DefaultAllocator: Allocator<D> + Allocator<DimDiff<D, U1>>],
    |matrix| Rule::<E, method::symmetric_eigen, ()>::apply(matrix, ()).eigenvalues
);

impl<E: Engine, F: Float + RealField, D: Dim> Rule<E, method::recompose, ()>
    for SymmetricEigen<Real<E, F>, D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    type Output = OMatrix<Real<E, F>, D, D>;
    type Accepted = ();

    fn apply(&self, (): ()) -> Self::Output {
        let vectors = &self.eigenvectors;
        let scaled = vectors
            .map_with_location(|_, column, element| element * self.eigenvalues[column])
            .transpose();
        product(vectors, &scaled, 0).unwrap_or_else(|| vectors * scaled)
    }
}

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
    let packed = cholesky.l_dirty();
    let lower = Dense::from_fn(packed.shape(), |row, column| {
        if row < column {
            Real::default()
        } else {
            Entry::real(packed[(row, column)])
        }
    });
    (lower, Cholesky::pack_dirty(plain::<E, _, _, _, _>(packed)))
}
