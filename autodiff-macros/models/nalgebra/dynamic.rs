//! Matrices of dynamic size, and how to build them.

use super::{Block, BlockMut, Dynamic, DynamicMut, FixedView, FixedViewMut, Grid, GridMut};
use num_traits::Float;

#[derive(Clone)]
pub struct DVector<T> {
    data: Vec<T>,
}

#[derive(Clone)]
pub struct RowDVector<T> {
    data: Vec<T>,
}

/// The columns follow one another in `data`.
#[derive(Clone)]
pub struct DMatrix<T> {
    data: Vec<T>,
    rows: usize,
    columns: usize,
}

/// One of the three owning types. A view names the one that its copy has.
pub trait Owned: Sized {
    type Element;
    type Transposed: Owned<Element = Self::Element>;
    fn of(size: (usize, usize), data: Vec<Self::Element>) -> Self;
}

impl<T> Owned for DVector<T> {
    type Element = T;
    type Transposed = RowDVector<T>;
    fn of(_: (usize, usize), data: Vec<T>) -> Self {
        Self { data }
    }
}
impl<T> Owned for RowDVector<T> {
    type Element = T;
    type Transposed = DVector<T>;
    fn of(_: (usize, usize), data: Vec<T>) -> Self {
        Self { data }
    }
}
impl<T> Owned for DMatrix<T> {
    type Element = T;
    type Transposed = Self;
    fn of((rows, columns): (usize, usize), data: Vec<T>) -> Self {
        Self {
            data,
            rows,
            columns,
        }
    }
}

/// The elements of a matrix, column by column.
pub(super) fn tabulate<T: Float>(
    (rows, columns): (usize, usize),
    mut element: impl FnMut(usize, usize) -> T,
) -> Vec<T> {
    let mut data = vec![T::zero(); rows * columns];
    for j in 0..columns {
        for i in 0..rows {
            data[i + j * rows] = element(i, j);
        }
    }
    data
}

impl<T: Float> DVector<T> {
    pub fn from_vec(data: Vec<T>) -> Self {
        Self { data }
    }
    pub fn from_column_slice(data: &[T]) -> Self {
        Self::from_vec(data.to_vec())
    }
    pub fn from_row_slice(data: &[T]) -> Self {
        Self::from_vec(data.to_vec())
    }
    pub fn from_fn(len: usize, element: impl FnMut(usize, usize) -> T) -> Self {
        Self::from_vec(tabulate((len, 1), element))
    }
    pub fn from_iterator(len: usize, elements: impl IntoIterator<Item = T>) -> Self {
        let data = elements.into_iter().collect::<Vec<T>>();
        assert!(
            data.len() == len,
            "the iterator does not have the vector's length"
        );
        Self { data }
    }
    pub fn from_element(len: usize, element: T) -> Self {
        Self::from_vec(vec![element; len])
    }
    pub fn repeat(len: usize, element: T) -> Self {
        Self::from_element(len, element)
    }
    pub fn zeros(len: usize) -> Self {
        Self::from_element(len, T::zero())
    }
    pub fn rows(&self, i: usize, count: usize) -> Block<'_, T, Self> {
        self.block::<Self>((i, 0), (count, 1))
    }
    pub fn rows_mut(&mut self, i: usize, count: usize) -> BlockMut<'_, T, Self> {
        self.block_mut::<Self>((i, 0), (count, 1))
    }
    pub fn fixed_rows<const N: usize>(&self, i: usize) -> FixedView<T, N, 1> {
        self.fixed_view::<N, 1>(i, 0)
    }
    pub fn fixed_rows_mut<const N: usize>(&mut self, i: usize) -> FixedViewMut<'_, Self, N, 1> {
        self.fixed_view_mut::<N, 1>(i, 0)
    }
}

impl<T: Float> From<Vec<T>> for DVector<T> {
    fn from(data: Vec<T>) -> Self {
        Self { data }
    }
}

impl<T: Float> DMatrix<T> {
    pub fn from_vec(rows: usize, columns: usize, data: Vec<T>) -> Self {
        assert!(
            data.len() == rows * columns,
            "the data does not have the matrix's size"
        );
        Self {
            data,
            rows,
            columns,
        }
    }
    pub fn from_column_slice(rows: usize, columns: usize, data: &[T]) -> Self {
        Self::from_vec(rows, columns, data.to_vec())
    }
    pub fn from_row_slice(rows: usize, columns: usize, data: &[T]) -> Self {
        assert!(
            data.len() == rows * columns,
            "the data does not have the matrix's size"
        );
        Self::from_fn(rows, columns, |i, j| data[i * columns + j])
    }
    pub fn from_fn(rows: usize, columns: usize, element: impl FnMut(usize, usize) -> T) -> Self {
        Self::of((rows, columns), tabulate((rows, columns), element))
    }
    pub fn from_element(rows: usize, columns: usize, element: T) -> Self {
        Self::of((rows, columns), vec![element; rows * columns])
    }
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self::from_element(rows, columns, T::zero())
    }
    pub fn identity(rows: usize, columns: usize) -> Self {
        Self::from_fn(
            rows,
            columns,
            |i, j| if i == j { T::one() } else { T::zero() },
        )
    }
    pub fn from_diagonal(diagonal: &DVector<T>) -> Self {
        let len = diagonal.len();
        Self::from_fn(
            len,
            len,
            |i, j| if i == j { diagonal[i] } else { T::zero() },
        )
    }
    pub fn diagonal(&self) -> DVector<T> {
        assert!(self.rows == self.columns, "the matrix is not square");
        DVector::from_fn(self.rows, |i, _| *self.at(i, i))
    }
    pub fn trace(&self) -> T {
        self.diagonal().sum()
    }
    pub fn column(&self, j: usize) -> Block<'_, T, DVector<T>> {
        self.block::<DVector<T>>((0, j), (self.rows, 1))
    }
    pub fn row(&self, i: usize) -> Block<'_, T, RowDVector<T>> {
        self.block::<RowDVector<T>>((i, 0), (1, self.columns))
    }
    pub fn rows(&self, i: usize, count: usize) -> Block<'_, T, Self> {
        self.view((i, 0), (count, self.columns))
    }
    pub fn columns(&self, j: usize, count: usize) -> Block<'_, T, Self> {
        self.view((0, j), (self.rows, count))
    }
    pub fn column_iter(&self) -> impl Iterator<Item = Block<'_, T, DVector<T>>> {
        (0..self.columns).map(move |j| self.column(j))
    }
    pub fn row_iter(&self) -> impl Iterator<Item = Block<'_, T, RowDVector<T>>> {
        (0..self.rows).map(move |i| self.row(i))
    }
    pub fn column_mut(&mut self, j: usize) -> BlockMut<'_, T, DVector<T>> {
        self.block_mut::<DVector<T>>((0, j), (self.rows, 1))
    }
    pub fn row_mut(&mut self, i: usize) -> BlockMut<'_, T, RowDVector<T>> {
        self.block_mut::<RowDVector<T>>((i, 0), (1, self.columns))
    }
}

macro_rules! owners {
    ($($Kind:ident |$this:ident| $size:expr;)*) => {$(
        impl<T: Float> $Kind<T> {
            pub fn as_slice(&self) -> &[T] { &self.data }
            pub fn as_mut_slice(&mut self) -> &mut [T] { &mut self.data }
            pub fn iter(&self) -> impl Iterator<Item = &T> { self.data.iter() }
            pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> { self.data.iter_mut() }
        }
        impl<T: Float> Grid for $Kind<T> {
            type Element = T;
            fn size(&self) -> (usize, usize) {
                let $this = self;
                $size
            }
            fn at(&self, i: usize, j: usize) -> &T { &self.data[i + j * self.stride()] }
        }
        impl<T: Float> GridMut for $Kind<T> {
            fn at_mut(&mut self, i: usize, j: usize) -> &mut T {
                let stride = self.stride();
                &mut self.data[i + j * stride]
            }
        }
        impl<T: Float> Dynamic for $Kind<T> {
            type Owner = Self;
            fn storage(&self) -> &[T] { &self.data }
            fn start(&self) -> usize { 0 }
            fn stride(&self) -> usize { self.size().0 }
        }
        impl<T: Float> DynamicMut for $Kind<T> {
            fn storage_mut(&mut self) -> &mut [T] { &mut self.data }
        }
    )*};
}

owners! {
    DVector |vector| (vector.data.len(), 1);
    RowDVector |vector| (1, vector.data.len());
    DMatrix |matrix| (matrix.rows, matrix.columns);
}
