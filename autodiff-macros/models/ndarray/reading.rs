//! The methods of every array and view.

use super::sums::{sum_along, sum_of};
use super::{Array, ArrayView, ArrayView1, Axis, Dimension, Layout, RemoveAxis, SliceArg};
use num_traits::{Float, NumCast};

pub trait Readable: Sized {
    type Element: Copy;
    type Dim: Dimension;
    fn storage(&self) -> &[Self::Element];
    fn layout(&self) -> Layout<Self::Dim>;
    fn shape(&self) -> &[usize];

    fn raw_dim(&self) -> Self::Dim {
        self.layout().shape
    }
    fn dim(&self) -> <Self::Dim as Dimension>::Pattern {
        self.raw_dim().into_pattern()
    }
    fn len(&self) -> usize {
        self.raw_dim().size()
    }
    fn is_empty(&self) -> bool {
        self.len() == 0
    }
    fn len_of(&self, axis: Axis) -> usize {
        self.raw_dim()[axis.0]
    }
    fn nrows(&self) -> usize {
        self.raw_dim()[0]
    }
    fn ncols(&self) -> usize {
        self.raw_dim()[1]
    }

    fn seen_as<E>(&self, layout: Layout<E>) -> ArrayView<'_, Self::Element, E> {
        ArrayView {
            data: self.storage(),
            layout,
        }
    }
    fn view(&self) -> ArrayView<'_, Self::Element, Self::Dim> {
        self.seen_as(self.layout())
    }
    fn t(&self) -> ArrayView<'_, Self::Element, Self::Dim> {
        self.view().reversed_axes()
    }
    fn slice<S: SliceArg<Self::Dim>>(&self, cuts: S) -> ArrayView<'_, Self::Element, S::Out> {
        self.seen_as(cuts.apply(self.layout()))
    }
    fn index_axis(&self, axis: Axis, index: usize) -> Section<'_, Self>
    where
        Self::Dim: RemoveAxis,
    {
        self.seen_as(self.layout().at(axis.0, index))
    }
    fn row(&self, i: usize) -> Section<'_, Self>
    where
        Self::Dim: RemoveAxis,
    {
        self.index_axis(Axis(0), i)
    }
    fn column(&self, j: usize) -> Section<'_, Self>
    where
        Self::Dim: RemoveAxis,
    {
        self.index_axis(Axis(1), j)
    }

    fn iter(&self) -> impl Iterator<Item = &Self::Element> {
        let (data, layout) = (self.storage(), self.layout());
        (0..self.len()).map(move |n| &data[layout.nth(n)])
    }
    fn indexed_iter(
        &self,
    ) -> impl Iterator<Item = (<Self::Dim as Dimension>::Pattern, &Self::Element)> {
        let (data, layout) = (self.storage(), self.layout());
        layout
            .shape
            .indices()
            .map(move |index| (index.into_pattern(), &data[layout.address(index)]))
    }
    fn axis_iter(&self, axis: Axis) -> impl Iterator<Item = Section<'_, Self>>
    where
        Self::Dim: RemoveAxis,
    {
        (0..self.len_of(axis)).map(move |k| self.index_axis(axis, k))
    }
    fn outer_iter(&self) -> impl Iterator<Item = Section<'_, Self>>
    where
        Self::Dim: RemoveAxis,
    {
        self.axis_iter(Axis(0))
    }
    fn lanes(&self, axis: Axis) -> impl Iterator<Item = ArrayView1<'_, Self::Element>>
    where
        Self::Dim: RemoveAxis,
    {
        let (layout, starts) = (self.layout(), self.layout().without(axis.0));
        starts
            .shape
            .indices()
            .map(move |index| self.seen_as(layout.lane(axis.0, starts.address(index))))
    }
    fn rows(&self) -> impl Iterator<Item = ArrayView1<'_, Self::Element>>
    where
        Self::Dim: RemoveAxis,
    {
        self.lanes(Axis(Self::Dim::rank() - 1))
    }
    fn columns(&self) -> impl Iterator<Item = ArrayView1<'_, Self::Element>>
    where
        Self::Dim: RemoveAxis,
    {
        self.lanes(Axis(0))
    }

    fn map<B>(&self, mut f: impl FnMut(&Self::Element) -> B) -> Array<B, Self::Dim> {
        let (data, layout) = (self.storage(), self.layout());
        if layout.is_contiguous() {
            let data = (0..self.len())
                .map(|n| f(&data[layout.offset + n]))
                .collect::<Vec<B>>();
            Array {
                data,
                shape: layout.shape,
                strides: layout.strides,
            }
        } else {
            Array::<B, Self::Dim>::tabulate(layout.shape, false, |index| {
                f(&data[layout.address(index)])
            })
        }
    }
    fn mapv<B>(&self, mut f: impl FnMut(Self::Element) -> B) -> Array<B, Self::Dim> {
        self.map(|a| f(*a))
    }
    fn to_vec(&self) -> Vec<Self::Element> {
        self.iter().copied().collect::<Vec<Self::Element>>()
    }
    fn fold<A>(&self, start: A, mut f: impl FnMut(A, &Self::Element) -> A) -> A {
        let (data, layout) = (self.storage(), self.layout());
        if layout.is_contiguous() {
            (0..self.len()).fold(start, |so_far, n| f(so_far, &data[layout.offset + n]))
        } else {
            let layout = layout.fastest_last();
            layout.shape.indices().fold(start, |so_far, index| {
                f(so_far, &data[layout.address(index)])
            })
        }
    }

    fn abs(&self) -> Array<Self::Element, Self::Dim>
    where
        Self::Element: Float,
    {
        self.mapv(|a| a.abs())
    }
    fn exp(&self) -> Array<Self::Element, Self::Dim>
    where
        Self::Element: Float,
    {
        self.mapv(|a| a.exp())
    }
    fn sqrt(&self) -> Array<Self::Element, Self::Dim>
    where
        Self::Element: Float,
    {
        self.mapv(|a| a.sqrt())
    }
    fn powi(&self, exponent: i32) -> Array<Self::Element, Self::Dim>
    where
        Self::Element: Float,
    {
        self.mapv(|a| a.powi(exponent))
    }

    fn sum(&self) -> Self::Element
    where
        Self::Element: Float,
    {
        sum_of(self.view())
    }
    fn mean(&self) -> Option<Self::Element>
    where
        Self::Element: Float,
    {
        let count = <Self::Element as NumCast>::from(self.len()).unwrap();
        if self.is_empty() {
            None
        } else {
            Some(self.sum() / count)
        }
    }
    fn sum_axis(&self, axis: Axis) -> Reduced<Self>
    where
        Self::Element: Float,
        Self::Dim: RemoveAxis,
    {
        sum_along(self.view(), axis)
    }
    fn mean_axis(&self, axis: Axis) -> Option<Reduced<Self>>
    where
        Self::Element: Float,
        Self::Dim: RemoveAxis,
    {
        let count = <Self::Element as NumCast>::from(self.len_of(axis)).unwrap();
        if self.len_of(axis) == 0 {
            None
        } else {
            Some(self.sum_axis(axis).mapv(|sum| sum / count))
        }
    }
}

type Smaller<A> = <<A as Readable>::Dim as RemoveAxis>::Smaller;
type Section<'a, A> = ArrayView<'a, <A as Readable>::Element, Smaller<A>>;
type Reduced<A> = Array<<A as Readable>::Element, Smaller<A>>;
