//! Views of dynamic size, and the methods that they share with dynamic matrices.

use super::dynamic::tabulate;
use super::matrices::plus_multiple;
use super::norms::length;
use super::products::add_in_lanes;
use super::series::number;
use super::views::{check_block, check_sizes};
use super::{DMatrix, DVector, Grid, GridMut, Owned, RowDVector};
use num_traits::{Float, Zero};
use std::marker::PhantomData;

/// A view whose copy has type `O`. Its columns are `stride` apart in `data`.
pub struct Block<'a, T, O> {
    data: &'a [T],
    start: usize,
    size: (usize, usize),
    stride: usize,
    owner: PhantomData<O>,
}

pub struct BlockMut<'a, T, O> {
    data: &'a mut [T],
    start: usize,
    size: (usize, usize),
    stride: usize,
    owner: PhantomData<O>,
}

impl<T, O> Clone for Block<'_, T, O> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T, O> Copy for Block<'_, T, O> {}

pub trait Dynamic: Grid {
    type Owner: Owned<Element = Self::Element>;
    fn storage(&self) -> &[Self::Element];
    fn start(&self) -> usize;
    fn stride(&self) -> usize;

    fn block<O>(&self, start: (usize, usize), size: (usize, usize)) -> Block<'_, Self::Element, O> {
        check_block(self.size(), start, size);
        let (data, stride) = (self.storage(), self.stride());
        Block {
            data,
            start: self.start() + start.0 + start.1 * stride,
            size,
            stride,
            owner: PhantomData,
        }
    }
    fn view(
        &self,
        start: (usize, usize),
        size: (usize, usize),
    ) -> Block<'_, Self::Element, DMatrix<Self::Element>> {
        self.block::<DMatrix<Self::Element>>(start, size)
    }
    fn shape(&self) -> (usize, usize) {
        self.size()
    }
    fn nrows(&self) -> usize {
        self.size().0
    }
    fn ncols(&self) -> usize {
        self.size().1
    }
    fn len(&self) -> usize {
        self.nrows() * self.ncols()
    }
    fn is_empty(&self) -> bool {
        self.len() == 0
    }
    fn clone_owned(&self) -> Self::Owner {
        self.map(|a| a)
    }
    fn into_owned(self) -> Self::Owner {
        self.clone_owned()
    }
    fn transpose(&self) -> <Self::Owner as Owned>::Transposed {
        let size = (self.ncols(), self.nrows());
        <Self::Owner as Owned>::Transposed::of(size, tabulate(size, |i, j| *self.at(j, i)))
    }

    fn map(&self, mut f: impl FnMut(Self::Element) -> Self::Element) -> Self::Owner {
        Self::Owner::of(self.size(), tabulate(self.size(), |i, j| f(*self.at(i, j))))
    }
    fn zip_map<B: Dynamic<Element = Self::Element, Owner = Self::Owner>>(
        &self,
        other: &B,
        mut f: impl FnMut(Self::Element, Self::Element) -> Self::Element,
    ) -> Self::Owner {
        // The result of mixing kinds has another type, so the annotation keeps them out.
        let other: Block<'_, Self::Element, Self::Owner> =
            other.block::<B::Owner>((0, 0), other.size());
        check_sizes(self.size(), other.size());
        Self::Owner::of(
            self.size(),
            tabulate(self.size(), |i, j| f(*self.at(i, j), *other.at(i, j))),
        )
    }
    fn component_mul<B: Dynamic<Element = Self::Element, Owner = Self::Owner>>(
        &self,
        other: &B,
    ) -> Self::Owner {
        self.zip_map(other, |a, b| a * b)
    }
    fn component_div<B: Dynamic<Element = Self::Element, Owner = Self::Owner>>(
        &self,
        other: &B,
    ) -> Self::Owner {
        self.zip_map(other, |a, b| a / b)
    }
    fn scale(&self, factor: Self::Element) -> Self::Owner {
        self.map(|a| a * factor)
    }
    fn add_scalar(&self, term: Self::Element) -> Self::Owner {
        self.map(|a| a + term)
    }
    fn abs(&self) -> Self::Owner {
        self.map(|a| a.abs())
    }

    fn fold<A>(&self, start: A, mut f: impl FnMut(A, Self::Element) -> A) -> A {
        (0..self.ncols()).fold(start, |so_far, j| {
            (0..self.nrows()).fold(so_far, |so_far, i| f(so_far, *self.at(i, j)))
        })
    }
    fn sum(&self) -> Self::Element {
        self.fold(Self::Element::zero(), |sum, a| sum + a)
    }
    fn mean(&self) -> Self::Element {
        self.sum() / number::<Self::Element>(self.len().max(1) as f64)
    }
    fn dot<B: Dynamic<Element = Self::Element>>(&self, other: &B) -> Self::Element {
        check_sizes(self.size(), other.shape());
        (0..self.ncols()).fold(Self::Element::zero(), |sum, j| {
            add_in_lanes(sum, self.nrows(), |i| *self.at(i, j) * *other.at(i, j))
        })
    }
    fn norm_squared(&self) -> Self::Element {
        let zero = Self::Element::zero();
        (0..self.ncols()).fold(zero, |sum, j| {
            sum + add_in_lanes(zero, self.nrows(), |i| *self.at(i, j) * *self.at(i, j))
        })
    }
    fn norm(&self) -> Self::Element {
        length(self.norm_squared(), || {
            DVector::from_vec(tabulate(self.size(), |i, j| *self.at(i, j))).norm_by_rule()
        })
    }
    fn normalize(&self) -> Self::Owner {
        let norm = self.norm();
        self.map(|a| a / norm)
    }
}

pub trait DynamicMut: Dynamic + GridMut {
    fn storage_mut(&mut self) -> &mut [Self::Element];

    fn block_mut<O>(
        &mut self,
        start: (usize, usize),
        size: (usize, usize),
    ) -> BlockMut<'_, Self::Element, O> {
        let Block {
            start,
            stride,
            owner,
            ..
        } = self.block::<O>(start, size);
        BlockMut {
            data: self.storage_mut(),
            start,
            size,
            stride,
            owner,
        }
    }
    fn view_mut(
        &mut self,
        start: (usize, usize),
        size: (usize, usize),
    ) -> BlockMut<'_, Self::Element, DMatrix<Self::Element>> {
        self.block_mut::<DMatrix<Self::Element>>(start, size)
    }
    /// Gives each element a new value, from its old one, its row and its column.
    fn update(&mut self, mut f: impl FnMut(Self::Element, usize, usize) -> Self::Element) {
        for j in 0..self.ncols() {
            for i in 0..self.nrows() {
                *self.at_mut(i, j) = f(*self.at(i, j), i, j);
            }
        }
    }
    fn fill(&mut self, element: Self::Element) {
        self.update(|_, _, _| element);
    }
    fn scale_mut(&mut self, factor: Self::Element) {
        self.update(|a, _, _| a * factor);
    }
    fn add_scalar_mut(&mut self, term: Self::Element) {
        self.update(|a, _, _| a + term);
    }
    fn component_mul_assign<B: Grid<Element = Self::Element>>(&mut self, other: &B) {
        check_sizes(self.size(), other.size());
        self.update(|a, i, j| a * *other.at(i, j));
    }
    fn component_div_assign<B: Grid<Element = Self::Element>>(&mut self, other: &B) {
        check_sizes(self.size(), other.size());
        self.update(|a, i, j| a / *other.at(i, j));
    }
    fn axpy<B: Grid<Element = Self::Element>>(
        &mut self,
        a: Self::Element,
        x: &B,
        b: Self::Element,
    ) {
        check_sizes(self.size(), x.size());
        self.update(|y, i, j| plus_multiple(a * *x.at(i, j), b, y));
    }
}

impl<T: Float> DMatrix<T> {
    pub fn column_iter_mut(&mut self) -> impl Iterator<Item = BlockMut<'_, T, DVector<T>>> {
        let rows = self.nrows();
        assert!(
            rows > 0 || self.ncols() == 0,
            "a derivative cannot visit columns that have no rows"
        );
        self.as_mut_slice()
            .chunks_exact_mut(rows.max(1))
            .map(move |data| BlockMut {
                data,
                start: 0,
                size: (rows, 1),
                stride: rows,
                owner: PhantomData,
            })
    }
}

impl<'a, T: Float> Block<'a, T, DVector<T>> {
    pub fn iter(&self) -> impl Iterator<Item = &'a T> + use<'a, T> {
        self.data[self.start..self.start + self.size.0].iter()
    }
}
impl<'a, T: Float> Block<'a, T, RowDVector<T>> {
    pub fn iter(&self) -> impl Iterator<Item = &'a T> + use<'a, T> {
        let Self {
            data,
            start,
            stride,
            ..
        } = *self;
        (0..self.size.1).map(move |j| &data[start + j * stride])
    }
}

macro_rules! blocks {
    ($($Kind:ident)*) => {$(
        impl<T: Float, O> Grid for $Kind<'_, T, O> {
            type Element = T;
            fn size(&self) -> (usize, usize) { self.size }
            fn at(&self, i: usize, j: usize) -> &T { &self.data[self.start + i + j * self.stride] }
        }
        impl<T: Float, O: Owned<Element = T>> Dynamic for $Kind<'_, T, O> {
            type Owner = O;
            fn storage(&self) -> &[T] { &self.data[..] }
            fn start(&self) -> usize { self.start }
            fn stride(&self) -> usize { self.stride }
        }
    )*};
}

blocks!(Block BlockMut);

impl<T: Float, O> GridMut for BlockMut<'_, T, O> {
    fn at_mut(&mut self, i: usize, j: usize) -> &mut T {
        &mut self.data[self.start + i + j * self.stride]
    }
}
impl<T: Float, O: Owned<Element = T>> DynamicMut for BlockMut<'_, T, O> {
    fn storage_mut(&mut self) -> &mut [T] {
        self.data
    }
}
