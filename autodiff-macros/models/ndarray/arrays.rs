//! Arrays and views, and how to build them.

use super::{
    Axis, Dimension, InsertAxis, IntoDimension, Ix1, Ix2, Ix3, Layout, Readable, Writable,
};
use num_traits::{Float, One, Zero};

/// `data` holds exactly the elements, in the order of memory.
#[derive(Clone)]
pub struct Array<T, D> {
    pub(super) data: Vec<T>,
    pub(super) shape: D,
    pub(super) strides: D,
}

#[derive(Clone, Copy)]
pub struct ArrayView<'a, T, D> {
    pub(super) data: &'a [T],
    pub(super) layout: Layout<D>,
}

pub struct ArrayViewMut<'a, T, D> {
    pub(super) data: &'a mut [T],
    pub(super) layout: Layout<D>,
}

#[derive(Debug)]
pub struct ShapeError;

pub type Array1<T> = Array<T, Ix1>;
pub type Array2<T> = Array<T, Ix2>;
pub type Array3<T> = Array<T, Ix3>;
pub type ArrayView1<'a, T> = ArrayView<'a, T, Ix1>;
pub type ArrayView2<'a, T> = ArrayView<'a, T, Ix2>;
pub type ArrayView3<'a, T> = ArrayView<'a, T, Ix3>;
pub type ArrayViewMut1<'a, T> = ArrayViewMut<'a, T, Ix1>;
pub type ArrayViewMut2<'a, T> = ArrayViewMut<'a, T, Ix2>;
pub type ArrayViewMut3<'a, T> = ArrayViewMut<'a, T, Ix3>;

impl<T, D: Dimension> Array<T, D> {
    pub(super) fn of_rows(shape: D, data: Vec<T>) -> Self {
        Self {
            data,
            shape,
            strides: shape.row_major(),
        }
    }
    /// Calls `element` for each index, in the order in which the result lies in memory.
    pub(super) fn tabulate(shape: D, column_major: bool, mut element: impl FnMut(D) -> T) -> Self {
        if column_major {
            let data = shape
                .reversed()
                .indices()
                .map(|index| element(index.reversed()))
                .collect::<Vec<T>>();
            Self::of_rows(shape.reversed(), data).reversed_axes()
        } else {
            Self::of_rows(shape, shape.indices().map(element).collect::<Vec<T>>())
        }
    }
    pub fn from_shape_fn<S: IntoDimension<Dim = D>>(
        shape: S,
        mut element: impl FnMut(D::Pattern) -> T,
    ) -> Self {
        Self::tabulate(shape.into_dimension(), false, |index| {
            element(index.into_pattern())
        })
    }
    pub fn from_shape_vec<S: IntoDimension<Dim = D>>(
        shape: S,
        data: Vec<T>,
    ) -> Result<Self, ShapeError> {
        let shape: D = shape.into_dimension();
        if shape.size() == data.len() {
            Ok(Self::of_rows(shape, data))
        } else {
            Err(ShapeError)
        }
    }
    pub fn reversed_axes(self) -> Self {
        Self {
            data: self.data,
            shape: self.shape.reversed(),
            strides: self.strides.reversed(),
        }
    }
}

impl<T: Copy, D: Dimension> Array<T, D> {
    pub fn from_elem<S: IntoDimension<Dim = D>>(shape: S, element: T) -> Self {
        let shape: D = shape.into_dimension();
        Self::of_rows(shape, vec![element; shape.size()])
    }
    pub fn zeros<S: IntoDimension<Dim = D>>(shape: S) -> Self
    where
        T: Zero,
    {
        Self::from_elem(shape, T::zero())
    }
    pub fn ones<S: IntoDimension<Dim = D>>(shape: S) -> Self
    where
        T: One,
    {
        Self::from_elem(shape, T::one())
    }
    pub fn into_shape_with_order<S: IntoDimension<Dim: Dimension>>(
        self,
        shape: S,
    ) -> Result<Array<T, S::Dim>, ShapeError> {
        if self.layout().is_row_major() {
            Array::<T, S::Dim>::from_shape_vec(shape, self.data)
        } else {
            Err(ShapeError)
        }
    }
}

impl<T: Copy, D: InsertAxis> Array<T, D> {
    pub fn insert_axis(self, axis: Axis) -> Array<T, D::Larger> {
        let Layout { shape, strides, .. } = self.layout().with_new(axis.0);
        Array {
            data: self.data,
            shape,
            strides,
        }
    }
}

impl<T> Array<T, Ix1> {
    pub fn from_vec(data: Vec<T>) -> Self {
        Self::of_rows(data.len().into_dimension(), data)
    }
    pub fn from_iter(elements: impl IntoIterator<Item = T>) -> Self {
        Self::from_vec(elements.into_iter().collect::<Vec<T>>())
    }
    pub fn linspace(start: T, end: T, count: usize) -> Self
    where
        T: Float,
    {
        let step = if count > 1 {
            (end - start) / T::from(count - 1).unwrap()
        } else {
            T::zero()
        };
        Self::from_iter((0..count).map(|k| start + step * T::from(k).unwrap()))
    }
}

impl<T: Float> Array<T, Ix2> {
    pub fn eye(size: usize) -> Self {
        Self::from_shape_fn(
            (size, size),
            |(i, j)| if i == j { T::one() } else { T::zero() },
        )
    }
}

impl<T> From<Vec<T>> for Array<T, Ix1> {
    fn from(data: Vec<T>) -> Self {
        Self::from_vec(data)
    }
}
impl<T> FromIterator<T> for Array<T, Ix1> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Self::from_vec(elements.into_iter().collect::<Vec<T>>())
    }
}

pub fn arr1<T: Copy>(elements: &[T]) -> Array1<T> {
    Array1::from_vec(elements.to_vec())
}
pub fn arr2<T: Copy, const N: usize>(rows: &[[T; N]]) -> Array2<T> {
    Array2::from_shape_fn((rows.len(), N), |(i, j)| rows[i][j])
}
pub fn aview1<T>(data: &[T]) -> ArrayView1<'_, T> {
    ArrayView::of_rows(data.len().into_dimension(), data)
}

impl<'a, T, D: Dimension> ArrayView<'a, T, D> {
    fn of_rows(shape: D, data: &'a [T]) -> Self {
        Self {
            data,
            layout: Layout::of_whole(shape, shape.row_major()),
        }
    }
    pub fn from_shape<S: IntoDimension<Dim = D>>(
        shape: S,
        data: &'a [T],
    ) -> Result<Self, ShapeError> {
        let shape: D = shape.into_dimension();
        if shape.size() <= data.len() {
            Ok(Self::of_rows(shape, data))
        } else {
            Err(ShapeError)
        }
    }
    pub fn reversed_axes(self) -> Self {
        Self {
            data: self.data,
            layout: self.layout.reversed(),
        }
    }
    pub fn insert_axis(self, axis: Axis) -> ArrayView<'a, T, D::Larger>
    where
        D: InsertAxis,
    {
        ArrayView {
            data: self.data,
            layout: self.layout.with_new(axis.0),
        }
    }
}

// These are inherent so that they come before `ToOwned`.
impl<T: Copy, D: Dimension> Array<T, D> {
    pub fn to_owned(&self) -> Self {
        self.clone()
    }
}
impl<T: Copy, D: Dimension> ArrayView<'_, T, D> {
    pub fn to_owned(&self) -> Array<T, D> {
        self.mapv(|a| a)
    }
}
impl<T: Copy, D: Dimension> ArrayViewMut<'_, T, D> {
    pub fn to_owned(&self) -> Array<T, D> {
        self.mapv(|a| a)
    }
}

impl<'a, T> From<&'a [T]> for ArrayView<'a, T, Ix1> {
    fn from(data: &'a [T]) -> Self {
        aview1(data)
    }
}

impl<T: Copy, D: Dimension> Readable for Array<T, D> {
    type Element = T;
    type Dim = D;
    fn storage(&self) -> &[T] {
        &self.data
    }
    fn layout(&self) -> Layout<D> {
        Layout::of_whole(self.shape, self.strides)
    }
    fn shape(&self) -> &[usize] {
        self.shape.slice()
    }
}
impl<T: Copy, D: Dimension> Readable for ArrayView<'_, T, D> {
    type Element = T;
    type Dim = D;
    fn storage(&self) -> &[T] {
        self.data
    }
    fn layout(&self) -> Layout<D> {
        self.layout
    }
    fn shape(&self) -> &[usize] {
        self.layout.shape.slice()
    }
}
impl<T: Copy, D: Dimension> Readable for ArrayViewMut<'_, T, D> {
    type Element = T;
    type Dim = D;
    fn storage(&self) -> &[T] {
        self.data
    }
    fn layout(&self) -> Layout<D> {
        self.layout
    }
    fn shape(&self) -> &[usize] {
        self.layout.shape.slice()
    }
}
impl<T: Copy, D: Dimension> Writable for Array<T, D> {
    fn storage_mut(&mut self) -> &mut [T] {
        &mut self.data
    }
}
impl<T: Copy, D: Dimension> Writable for ArrayViewMut<'_, T, D> {
    fn storage_mut(&mut self) -> &mut [T] {
        self.data
    }
}
