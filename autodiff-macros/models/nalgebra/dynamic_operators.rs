//! Indexing and arithmetic for matrices and views of dynamic size.

use super::products::add_in_order;
use super::views::check_sizes;
use super::{
    Block, BlockMut, DMatrix, DVector, Dynamic, DynamicMut, Grid, GridMut, Matrix1, Owned,
    RowDVector,
};
use crate::intrinsics::by_rule;
use num_traits::Float;
use std::ops::{
    Add, AddAssign, Div, DivAssign, Index, IndexMut, Mul, MulAssign, Neg, Sub, SubAssign,
};

/// The row and column of element `k`. A vector's needs no division.
fn position((rows, columns): (usize, usize), k: usize) -> (usize, usize) {
    if columns == 1 {
        (k, 0)
    } else if rows == 1 {
        (0, k)
    } else {
        (k % rows, k / rows)
    }
}

fn check_index((rows, columns): (usize, usize), i: usize, j: usize) {
    assert!(i < rows && j < columns, "matrix index out of bounds");
}

macro_rules! reading {
    ($([$($O:ident)?] $Kind:ty => $Owner:ty;)*) => {$(
        impl<T: Float, $($O)?> Index<(usize, usize)> for $Kind {
            type Output = T;
            fn index(&self, (i, j): (usize, usize)) -> &T {
                check_index(self.size(), i, j);
                self.at(i, j)
            }
        }
        impl<T: Float, $($O)?> Index<usize> for $Kind {
            type Output = T;
            fn index(&self, k: usize) -> &T { &self[position(self.size(), k)] }
        }
        impl<T: Float, B: Dynamic<Element = T, Owner = $Owner>, $($O: Owned<Element = T>)?> Add<&B>
            for &$Kind
        {
            type Output = $Owner;
            fn add(self, other: &B) -> $Owner { self.zip_map(other, |a, b| a + b) }
        }
        impl<T: Float, B: Dynamic<Element = T, Owner = $Owner>, $($O: Owned<Element = T>)?> Sub<&B>
            for &$Kind
        {
            type Output = $Owner;
            fn sub(self, other: &B) -> $Owner { self.zip_map(other, |a, b| a - b) }
        }
        impl<T: Float, $($O: Owned<Element = T>)?> Mul<T> for &$Kind {
            type Output = $Owner;
            fn mul(self, factor: T) -> $Owner { self.scale(factor) }
        }
        impl<T: Float, $($O: Owned<Element = T>)?> Div<T> for &$Kind {
            type Output = $Owner;
            fn div(self, divisor: T) -> $Owner { self.map(|a| a / divisor) }
        }
        impl<T: Float, $($O: Owned<Element = T>)?> Neg for &$Kind {
            type Output = $Owner;
            fn neg(self) -> $Owner { self.map(|a| -a) }
        }
    )*};
}

reading! {
    [] DVector<T> => DVector<T>;
    [] RowDVector<T> => RowDVector<T>;
    [] DMatrix<T> => DMatrix<T>;
    [O] Block<'_, T, O> => O;
    [O] BlockMut<'_, T, O> => O;
}

macro_rules! float_on_the_left {
    ($($F:ident)*) => {$(
        float_on_the_left!($F: [] DVector<$F> => DVector<$F>);
        float_on_the_left!($F: [] RowDVector<$F> => RowDVector<$F>);
        float_on_the_left!($F: [] DMatrix<$F> => DMatrix<$F>);
        float_on_the_left!($F: [O] Block<'_, $F, O> => O);
    )*};
    ($F:ident: [$($O:ident)?] $Kind:ty => $Owner:ty) => {
        impl<$($O: Owned<Element = $F>)?> Mul<&$Kind> for $F {
            type Output = $Owner;
            fn mul(self, matrix: &$Kind) -> $Owner { matrix.scale(self) }
        }
    };
}

float_on_the_left!(f32 f64);

macro_rules! writing {
    ($([$($O:ident)?] $Kind:ty;)*) => {$(
        impl<T: Float, $($O)?> IndexMut<(usize, usize)> for $Kind {
            fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut T {
                check_index(self.size(), i, j);
                self.at_mut(i, j)
            }
        }
        impl<T: Float, $($O)?> IndexMut<usize> for $Kind {
            fn index_mut(&mut self, k: usize) -> &mut T {
                let index = position(self.size(), k);
                &mut self[index]
            }
        }
        impl<T: Float, B: Grid<Element = T>, $($O: Owned<Element = T>)?> AddAssign<&B> for $Kind {
            fn add_assign(&mut self, other: &B) {
                check_sizes(self.size(), other.size());
                self.update(|a, i, j| a + *other.at(i, j));
            }
        }
        impl<T: Float, B: Grid<Element = T>, $($O: Owned<Element = T>)?> SubAssign<&B> for $Kind {
            fn sub_assign(&mut self, other: &B) {
                check_sizes(self.size(), other.size());
                self.update(|a, i, j| a - *other.at(i, j));
            }
        }
        impl<T: Float, $($O: Owned<Element = T>)?> MulAssign<T> for $Kind {
            fn mul_assign(&mut self, factor: T) { self.update(|a, _, _| a * factor); }
        }
        impl<T: Float, $($O: Owned<Element = T>)?> DivAssign<T> for $Kind {
            fn div_assign(&mut self, divisor: T) { self.update(|a, _, _| a / divisor); }
        }
    )*};
}

writing! {
    [] DVector<T>;
    [] RowDVector<T>;
    [] DMatrix<T>;
    [O] BlockMut<'_, T, O>;
}

/// A matrix times a vector. It runs down the columns, as they lie in memory.
fn apply<T: Float, A: Grid<Element = T>, B: Grid<Element = T>>(
    matrix: &A,
    vector: &B,
) -> DVector<T> {
    let (rows, columns) = matrix.size();
    check_sizes((columns, 1), vector.size());
    // Adding to negative zero changes nothing, not even the sign of a zero.
    let mut result = DVector::from_element(rows, if columns == 0 { T::zero() } else { -T::zero() });
    for j in 0..columns {
        let factor = *vector.at(j, 0);
        result.update(|sum, i, _| sum + *matrix.at(i, j) * factor);
    }
    result
}

/// One element of a product with a row on the left.
fn row_times_column<T: Float, B: Grid<Element = T>>(row: &RowDVector<T>, other: &B, j: usize) -> T {
    check_sizes((1, other.size().0), row.size());
    add_in_order(row.len(), |k| *row.at(0, k) * *other.at(k, j))
}

// The library multiplies in plain loops unless every dimension exceeds five, so always for vectors.
macro_rules! products {
    ($(|$a:ident: $A:ty, $b:ident: $B:ty| -> $Output:ty { $result:expr })*) => {$(
        impl<T: Float> Mul<&$B> for &$A {
            type Output = $Output;
            fn mul(self, $b: &$B) -> $Output {
                let $a = self;
                $result
            }
        }
    )*};
}

products! {
    |a: DMatrix<T>, b: DVector<T>| -> DVector<T> { apply(a, b) }
    |a: DMatrix<T>, b: Block<'_, T, DVector<T>>| -> DVector<T> { apply(a, b) }
    |a: Block<'_, T, DMatrix<T>>, b: DVector<T>| -> DVector<T> { apply(a, b) }
    |a: Block<'_, T, DMatrix<T>>, b: Block<'_, T, DVector<T>>| -> DVector<T> { apply(a, b) }
    |a: DVector<T>, b: RowDVector<T>| -> DMatrix<T> {
        DMatrix::from_fn(a.len(), b.len(), |i, j| a[i] * *b.at(0, j))
    }
    |a: RowDVector<T>, b: DVector<T>| -> Matrix1<T> { Matrix1::new(row_times_column(a, b, 0)) }
    |a: RowDVector<T>, b: DMatrix<T>| -> RowDVector<T> {
        DVector::from_fn(b.ncols(), |j, _| row_times_column(a, b, j)).transpose()
    }
}

impl<T: Float> Mul<&DMatrix<T>> for &DMatrix<T> {
    type Output = DMatrix<T>;
    fn mul(self, _other: &DMatrix<T>) -> DMatrix<T> {
        by_rule()
    }
}

impl<T: Float> DMatrix<T> {
    pub fn tr_mul(&self, vector: &DVector<T>) -> DVector<T> {
        DVector::from_fn(self.ncols(), |j, _| self.column(j).dot(vector))
    }
}
