//! Ways to build a matrix of fixed size.

use super::{SMatrix, SVector, Unit};
use num_traits::Float;

impl<T: Float, const R: usize, const C: usize> SMatrix<T, R, C> {
    pub fn repeat(element: T) -> Self {
        Self::from_fn(|_, _| element)
    }
    pub fn from_element(element: T) -> Self {
        Self::repeat(element)
    }
    pub fn zeros() -> Self {
        Self::repeat(T::zero())
    }
    pub fn identity() -> Self {
        Self::from_diagonal_element(T::one())
    }
    pub fn from_diagonal_element(element: T) -> Self {
        Self::from_fn(|i, j| if i == j { element } else { T::zero() })
    }
    pub fn from_column_slice(elements: &[T]) -> Self {
        assert!(
            elements.len() == R * C,
            "the slice does not have the matrix's size"
        );
        Self::from_fn(|i, j| elements[i + j * R])
    }
    pub fn from_row_slice(elements: &[T]) -> Self {
        SMatrix::<T, C, R>::from_column_slice(elements).transpose()
    }
    pub fn from_columns(columns: &[SMatrix<T, R, 1>]) -> Self {
        assert!(columns.len() == C, "wrong number of columns");
        Self::from_fn(|i, j| columns[j][i])
    }
    pub fn from_rows(rows: &[SMatrix<T, 1, C>]) -> Self {
        assert!(rows.len() == R, "wrong number of rows");
        Self::from_fn(|i, j| rows[i][j])
    }
}

impl<T: Float, const N: usize> SMatrix<T, N, N> {
    pub fn from_diagonal(diagonal: &SVector<T, N>) -> Self {
        Self::from_fn(|i, j| if i == j { diagonal[i] } else { T::zero() })
    }
}

impl<T: Float, const N: usize> SMatrix<T, N, 1> {
    pub fn ith(index: usize, element: T) -> Self {
        let mut vector = Self::zeros();
        vector[index] = element;
        vector
    }
    pub fn x() -> Self {
        Self::ith(0, T::one())
    }
    pub fn y() -> Self {
        Self::ith(1, T::one())
    }
    pub fn z() -> Self {
        Self::ith(2, T::one())
    }
    pub fn x_axis() -> Unit<Self> {
        Unit::new_unchecked(Self::x())
    }
    pub fn y_axis() -> Unit<Self> {
        Unit::new_unchecked(Self::y())
    }
    pub fn z_axis() -> Unit<Self> {
        Unit::new_unchecked(Self::z())
    }
}

impl<T: Float, const R: usize, const C: usize> Default for SMatrix<T, R, C> {
    fn default() -> Self {
        Self::zeros()
    }
}
impl<T: Float, const R: usize, const C: usize> From<[[T; R]; C]> for SMatrix<T, R, C> {
    fn from(columns: [[T; R]; C]) -> Self {
        Self::from_fn(|i, j| columns[j][i])
    }
}
impl<T: Float, const N: usize> From<[T; N]> for SMatrix<T, N, 1> {
    fn from(elements: [T; N]) -> Self {
        Self::from_fn(|i, _| elements[i])
    }
}
impl<T: Float, const N: usize> From<SMatrix<T, N, 1>> for [T; N] {
    fn from(vector: SMatrix<T, N, 1>) -> Self {
        std::array::from_fn(|i| vector[i])
    }
}

/// `new` takes the elements row by row.
macro_rules! new {
    ($($R:literal $C:literal: $($element:ident)*;)*) => {$(
        impl<T: Float> SMatrix<T, $R, $C> {
            pub fn new($($element: T),*) -> Self {
                let elements = [$($element),*];
                Self::from_fn(|i, j| elements[i * $C + j])
            }
        }
    )*};
}

new! {
    1 1: a;
    2 1: a b;
    3 1: a b c;
    4 1: a b c d;
    5 1: a b c d e;
    6 1: a b c d e f;
    1 2: a b;
    1 3: a b c;
    1 4: a b c d;
    1 6: a b c d e f;
    2 2: a b c d;
    2 3: a b c d e f;
    2 4: a b c d e f g h;
    2 6: a b c d e f g h i j k l;
    3 2: a b c d e f;
    3 3: a b c d e f g h i;
    3 4: a b c d e f g h i j k l;
    4 2: a b c d e f g h;
    4 3: a b c d e f g h i j k l;
    4 4: a b c d e f g h i j k l m n o p;
    6 6: a b c d e f g h i j k l m n o p q r s t u v w x y z aa ab ac ad ae af ag ah ai aj;
}
