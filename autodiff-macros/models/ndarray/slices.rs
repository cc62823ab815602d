//! The arguments of `slice`. The engine reads `s![1..-1, 2, ..;3]` as `(1..-1, 2, Stepped(.., 3))`.

use super::{Dimension, Ix1, Ix2, Ix3, Layout, RemoveAxis};
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo};

/// A range and a positive step.
pub struct Stepped<R, I>(pub R, pub I);

/// An integer, which counts from the end of an axis if it is negative.
pub trait Position: Copy {
    fn within(self, len: usize) -> usize;
}

impl Position for usize {
    fn within(self, _: usize) -> usize {
        self
    }
}
impl Position for isize {
    fn within(self, len: usize) -> usize {
        let position = if self < 0 { len as isize + self } else { self };
        assert!(position >= 0, "ndarray: index out of bounds");
        position as usize
    }
}
impl Position for i32 {
    fn within(self, len: usize) -> usize {
        (self as isize).within(len)
    }
}

/// What to keep of one axis.
pub trait Cut<D> {
    type Out;
    fn cut(self, layout: Layout<D>, axis: usize) -> Layout<Self::Out>;
}

fn narrowed<D: Dimension>(
    layout: Layout<D>,
    axis: usize,
    (start, end): (usize, usize),
    step: usize,
) -> Layout<D> {
    assert!(
        start <= layout.shape[axis] && end <= layout.shape[axis],
        "ndarray: the slice is past the end of the axis"
    );
    assert!(step > 0, "ndarray: the step of a slice must not be zero");
    let len = (end.max(start) - start + (step - 1)) / step;
    Layout {
        offset: layout.offset + start * layout.steps[axis],
        shape: layout.shape.with(axis, len),
        strides: layout.strides.with(
            axis,
            if len <= 1 {
                0
            } else {
                layout.strides[axis] * step
            },
        ),
        steps: layout.steps.with(axis, layout.steps[axis] * step),
        whole: false,
    }
}

macro_rules! ranges {
    ($([$($I:ident)?] $Range:ty, |$range:pat_param, $len:ident| $ends:expr;)*) => {$(
        impl<D: Dimension, $($I: Position)?> Cut<D> for $Range {
            type Out = D;
            fn cut(self, layout: Layout<D>, axis: usize) -> Layout<D> {
                let ($range, $len) = (self, layout.shape[axis]);
                narrowed(layout, axis, $ends, 1)
            }
        }
    )*};
}

ranges! {
    [] RangeFull, |_, len| (0, len);
    [I] Range<I>, |range, len| (range.start.within(len), range.end.within(len));
    [I] RangeFrom<I>, |range, len| (range.start.within(len), len);
    [I] RangeTo<I>, |range, len| (0, range.end.within(len));
    [I] RangeInclusive<I>, |range, len| (range.start().within(len), range.end().within(len) + 1);
}

impl<D: Dimension, R: Cut<D, Out = D>, I: Position> Cut<D> for Stepped<R, I> {
    type Out = D;
    fn cut(self, layout: Layout<D>, axis: usize) -> Layout<D> {
        let layout = self.0.cut(layout, axis);
        narrowed(layout, axis, (0, layout.shape[axis]), self.1.within(0))
    }
}

macro_rules! indices {
    ($($I:ident)*) => {$(
        impl<D: RemoveAxis> Cut<D> for $I {
            type Out = D::Smaller;
            fn cut(self, layout: Layout<D>, axis: usize) -> Layout<D::Smaller> {
                layout.at(axis, self.within(layout.shape[axis]))
            }
        }
    )*};
}

indices!(i32 isize usize);

/// A cut for each axis. They apply from the last, so that an axis that goes renumbers none to come.
pub trait SliceArg<D> {
    type Out;
    fn apply(self, layout: Layout<D>) -> Layout<Self::Out>;
}

impl<A: Cut<Ix1>> SliceArg<Ix1> for (A,) {
    type Out = A::Out;
    fn apply(self, layout: Layout<Ix1>) -> Layout<Self::Out> {
        self.0.cut(layout, 0)
    }
}
impl<A: Cut<B::Out>, B: Cut<Ix2>> SliceArg<Ix2> for (A, B) {
    type Out = A::Out;
    fn apply(self, layout: Layout<Ix2>) -> Layout<Self::Out> {
        self.0.cut(self.1.cut(layout, 1), 0)
    }
}
impl<A: Cut<B::Out>, B: Cut<C::Out>, C: Cut<Ix3>> SliceArg<Ix3> for (A, B, C) {
    type Out = A::Out;
    fn apply(self, layout: Layout<Ix3>) -> Layout<Self::Out> {
        self.0.cut(self.1.cut(self.2.cut(layout, 2), 1), 0)
    }
}
