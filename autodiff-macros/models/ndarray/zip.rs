//! Loops over several arrays at once.

use super::{Array, ArrayView, ArrayViewMut, Dimension, Layout, Readable, Writable};

/// What decides whether a loop over some arrays runs by rows or by columns.
#[derive(Clone, Copy)]
pub struct Order {
    by_rows: bool,
    by_columns: bool,
    /// Positive for rows. It decides if the arrays are not all packed in one of the two ways.
    votes: i32,
    /// A case of running by rows that the engine can often see at compile time.
    plainly_by_rows: bool,
}

impl Order {
    pub(super) fn of<D: Dimension>(layout: Layout<D>) -> Self {
        let (by_rows, by_columns, last) = (
            layout.is_row_major(),
            layout.reversed().is_row_major(),
            D::rank() - 1,
        );
        let is_packed = |axis: usize| layout.shape[axis] > 1 && layout.steps[axis] == 1;
        let votes = if by_rows || by_columns {
            2 * (by_rows as i32 - by_columns as i32)
        } else if is_packed(0) {
            -1
        } else {
            is_packed(last) as i32
        };
        let plainly_by_rows = last == 0 || (last == 1 && layout.steps[last] == 1);
        Self {
            by_rows,
            by_columns,
            votes,
            plainly_by_rows,
        }
    }
    fn and(self, other: Self) -> Self {
        Self {
            by_rows: self.by_rows && other.by_rows,
            by_columns: self.by_columns && other.by_columns,
            votes: self.votes + other.votes,
            plainly_by_rows: self.plainly_by_rows && other.plainly_by_rows,
        }
    }
    pub(super) fn is_column_major(self) -> bool {
        !self.plainly_by_rows && !self.by_rows && (self.by_columns || self.votes < 0)
    }
}

/// An operand of a loop.
pub trait Part {
    type Dim: Dimension;
    fn plan(&self) -> Layout<Self::Dim>;
}

/// An operand's element, which is lent for one iteration.
pub trait Lend<'a>: Part {
    type Item;
    fn lend(&'a mut self, index: Self::Dim) -> Self::Item;
}

type Item<'a, P> = <P as Lend<'a>>::Item;

macro_rules! parts {
    ($([$($generics:tt)*] $Part:ty, $Element:ty, $D:ty, $storage:ident $($mutable:ident)?;)*) => {$(
        impl<$($generics)*> Part for $Part {
            type Dim = $D;
            fn plan(&self) -> Layout<$D> { self.layout() }
        }
        impl<'a, $($generics)*> Lend<'a> for $Part {
            type Item = &'a $($mutable)? $Element;
            fn lend(&'a mut self, index: $D) -> Self::Item {
                let address = self.layout().address(index);
                & $($mutable)? self.$storage()[address]
            }
        }
    )*};
}

parts! {
    [A: Readable<Element: 'static>] &A, A::Element, A::Dim, storage;
    [A: Writable<Element: 'static>] &mut A, A::Element, A::Dim, storage_mut mut;
    [T: Copy + 'static, D: Dimension] ArrayView<'_, T, D>, T, D, storage;
    [T: Copy + 'static, D: Dimension] ArrayViewMut<'_, T, D>, T, D, storage_mut mut;
}

pub struct Indices<D> {
    shape: D,
}

impl<D: Dimension> Part for Indices<D> {
    type Dim = D;
    // With no steps it has no say in the order.
    fn plan(&self) -> Layout<D> {
        Layout::of_whole(self.shape, D::of(|_| 0))
    }
}
impl<D: Dimension> Lend<'_> for Indices<D> {
    type Item = D::Pattern;
    fn lend(&mut self, index: D) -> D::Pattern {
        index.into_pattern()
    }
}

pub struct Zip<P, D> {
    parts: P,
    shape: D,
    order: Order,
}

impl<A: Part<Dim = D>, D: Dimension> Zip<(A,), D> {
    pub fn from(part: A) -> Self {
        let layout: Layout<D> = part.plan();
        Self {
            parts: (part,),
            shape: layout.shape,
            order: Order::of(layout),
        }
    }
}

impl<B: Part<Dim = D>, D: Dimension> Zip<(Indices<D>, B), D> {
    pub fn indexed(part: B) -> Self {
        Zip::from(Indices {
            shape: part.plan().shape,
        })
        .and(part)
    }
}

macro_rules! zips {
    ($($($P:ident $k:tt)*;)*) => {$(
        impl<D: Dimension, $($P: Part<Dim = D>),*> Zip<($($P,)*), D> {
            pub fn and<N: Part<Dim = D>>(self, part: N) -> Zip<($($P,)* N), D> {
                let layout: Layout<D> = part.plan();
                assert!(self.shape.same(layout.shape), "Zip: the operands differ in shape");
                Zip { parts: ($(self.parts.$k,)* part), shape: self.shape,
                    order: self.order.and(Order::of(layout)) }
            }
        }
        impl<D: Dimension, $($P: Part<Dim = D> + for<'a> Lend<'a>),*> Zip<($($P,)*), D> {
            pub fn fold<S>(self, start: S, mut f: impl FnMut(S, $(Item<'_, $P>),*) -> S) -> S {
                let Self { mut parts, shape, order } = self;
                let mut step = |so_far: S, index: D| f(so_far, $(parts.$k.lend(index)),*);
                if order.is_column_major() {
                    shape.reversed().indices().fold(start,
                        |so_far, index| step(so_far, index.reversed()))
                } else {
                    shape.indices().fold(start, step)
                }
            }
            pub fn for_each(self, mut f: impl FnMut($(Item<'_, $P>),*)) {
                let Self { mut parts, shape, order } = self;
                if order.is_column_major() {
                    for index in shape.reversed().indices() {
                        f($(parts.$k.lend(index.reversed())),*);
                    }
                } else {
                    for index in shape.indices() {
                        f($(parts.$k.lend(index)),*);
                    }
                }
            }
            pub fn map_collect<R>(self, mut f: impl FnMut($(Item<'_, $P>),*) -> R) -> Array<R, D> {
                let Self { mut parts, shape, order } = self;
                Array::<R, D>::tabulate(shape, order.is_column_major(),
                    |index| f($(parts.$k.lend(index)),*))
            }
        }
    )*};
}

zips! {
    A 0;
    A 0 B 1;
    A 0 B 1 C 2;
    A 0 B 1 C 2 E 3;
}
