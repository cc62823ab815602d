//! The methods of arrays and views that can change.

use super::{ArrayViewMut, Axis, Dimension, Ix1, Layout, Readable, RemoveAxis, SliceArg};
use crate::intrinsics::{disjoint_mut, disjoint_views};
use num_traits::Float;

pub trait Writable: Readable {
    fn storage_mut(&mut self) -> &mut [Self::Element];

    fn seen_mut_as<E>(&mut self, layout: Layout<E>) -> ArrayViewMut<'_, Self::Element, E> {
        view_of(self.storage_mut(), layout)
    }
    fn view_mut(&mut self) -> ArrayViewMut<'_, Self::Element, Self::Dim> {
        self.seen_mut_as(self.layout())
    }
    fn slice_mut<S: SliceArg<Self::Dim>>(
        &mut self,
        cuts: S,
    ) -> ArrayViewMut<'_, Self::Element, S::Out> {
        self.seen_mut_as(cuts.apply(self.layout()))
    }
    fn index_axis_mut(&mut self, axis: Axis, index: usize) -> Section<'_, Self>
    where
        Self::Dim: RemoveAxis,
    {
        self.seen_mut_as(self.layout().at(axis.0, index))
    }
    fn row_mut(&mut self, i: usize) -> Section<'_, Self>
    where
        Self::Dim: RemoveAxis,
    {
        self.index_axis_mut(Axis(0), i)
    }
    fn column_mut(&mut self, j: usize) -> Section<'_, Self>
    where
        Self::Dim: RemoveAxis,
    {
        self.index_axis_mut(Axis(1), j)
    }
    fn axis_iter_mut(&mut self, axis: Axis) -> impl Iterator<Item = Section<'_, Self>>
    where
        Self::Dim: RemoveAxis,
    {
        let (layout, count) = (self.layout(), self.len_of(axis));
        disjoint_views(self.storage_mut(), count, move |data, k| {
            view_of(data, layout.at(axis.0, k))
        })
    }
    fn outer_iter_mut(&mut self) -> impl Iterator<Item = Section<'_, Self>>
    where
        Self::Dim: RemoveAxis,
    {
        self.axis_iter_mut(Axis(0))
    }
    fn lanes_mut(
        &mut self,
        axis: Axis,
    ) -> impl Iterator<Item = ArrayViewMut<'_, Self::Element, Ix1>>
    where
        Self::Dim: RemoveAxis,
    {
        let (layout, starts) = (self.layout(), self.layout().without(axis.0));
        disjoint_views(self.storage_mut(), starts.shape.size(), move |data, n| {
            view_of(data, layout.lane(axis.0, starts.nth(n)))
        })
    }
    fn rows_mut(&mut self) -> impl Iterator<Item = ArrayViewMut<'_, Self::Element, Ix1>>
    where
        Self::Dim: RemoveAxis,
    {
        self.lanes_mut(Axis(Self::Dim::rank() - 1))
    }
    fn columns_mut(&mut self) -> impl Iterator<Item = ArrayViewMut<'_, Self::Element, Ix1>>
    where
        Self::Dim: RemoveAxis,
    {
        self.lanes_mut(Axis(0))
    }
    fn iter_mut(&mut self) -> impl Iterator<Item = &mut Self::Element> {
        let layout = self.layout();
        disjoint_mut(self.storage_mut(), layout.shape.size(), move |n| {
            layout.nth(n)
        })
    }

    fn map_inplace(&mut self, mut f: impl FnMut(&mut Self::Element)) {
        let (layout, data) = (self.layout(), self.storage_mut());
        if layout.is_contiguous() {
            for n in 0..layout.shape.size() {
                f(&mut data[layout.offset + n]);
            }
        } else {
            let layout = layout.fastest_last();
            for index in layout.shape.indices() {
                f(&mut data[layout.address(index)]);
            }
        }
    }
    fn mapv_inplace(&mut self, mut f: impl FnMut(Self::Element) -> Self::Element) {
        self.map_inplace(|a| *a = f(*a));
    }
    fn mapv_into(mut self, f: impl FnMut(Self::Element) -> Self::Element) -> Self {
        self.mapv_inplace(f);
        self
    }
    fn fill(&mut self, element: Self::Element) {
        self.mapv_inplace(|_| element);
    }

    /// Gives each element a new value, from its old one and that of `other`, which is broadcast.
    fn update<B: Readable<Element = Self::Element>>(
        &mut self,
        other: &B,
        f: impl Fn(Self::Element, Self::Element) -> Self::Element,
    ) {
        assert!(
            B::Dim::rank() <= Self::Dim::rank(),
            "ndarray: could not broadcast the array"
        );
        let (ours, data) = (self.layout(), self.storage_mut());
        let theirs = other.layout().broadcast(ours.shape);
        for index in ours.shape.indices() {
            let address = ours.address(index);
            data[address] = f(data[address], other.storage()[theirs.address(index)]);
        }
    }
    fn assign<B: Readable<Element = Self::Element>>(&mut self, other: &B) {
        self.update(other, |_, b| b);
    }
    fn scaled_add<B: Readable<Element = Self::Element>>(&mut self, factor: Self::Element, other: &B)
    where
        Self::Element: Float,
    {
        self.update(other, |a, b| a + factor * b);
    }
}

fn view_of<T, D>(data: &mut [T], layout: Layout<D>) -> ArrayViewMut<'_, T, D> {
    ArrayViewMut { data, layout }
}

type Section<'a, A> =
    ArrayViewMut<'a, <A as Readable>::Element, <<A as Readable>::Dim as RemoveAxis>::Smaller>;
