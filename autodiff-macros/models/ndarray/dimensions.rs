//! Shapes and indices.

use std::ops::Index;

#[derive(Clone, Copy, PartialEq)]
pub struct Axis(pub usize);

/// One number for each axis: a shape, an index or strides.
#[derive(Clone, Copy, PartialEq)]
pub struct Dim<const N: usize> {
    numbers: [usize; N],
}

pub type Ix1 = Dim<1>;
pub type Ix2 = Dim<2>;
pub type Ix3 = Dim<3>;

impl<const N: usize> Index<usize> for Dim<N> {
    type Output = usize;
    fn index(&self, axis: usize) -> &usize {
        &self.numbers[axis]
    }
}

pub trait Dimension: Copy + Index<usize, Output = usize> + 'static {
    type Pattern;
    fn rank() -> usize;
    fn of(number: impl Fn(usize) -> usize) -> Self;
    fn slice(&self) -> &[usize];
    fn into_pattern(self) -> Self::Pattern;
    /// Each index of this shape, with the last axis changing fastest.
    fn indices(self) -> impl Iterator<Item = Self>;

    fn size(&self) -> usize {
        (0..Self::rank()).fold(1, |size, k| size * self[k])
    }
    fn same(self, other: Self) -> bool {
        (0..Self::rank()).fold(true, |same, k| same && self[k] == other[k])
    }
    fn with(self, axis: usize, number: usize) -> Self {
        Self::of(|k| if k == axis { number } else { self[k] })
    }
    fn reversed(self) -> Self {
        Self::of(|k| self[Self::rank() - 1 - k])
    }
    /// The strides of this shape when its rows follow one another in memory.
    fn row_major(self) -> Self {
        Self::of(|k| (k + 1..Self::rank()).fold(1, |stride, later| stride * self[later]))
    }
    /// These numbers for the last axes of `E`, and `fill` for those before.
    fn widened<E: Dimension>(self, fill: usize) -> E {
        E::of(|k| {
            if k + Self::rank() < E::rank() {
                fill
            } else {
                self[k + Self::rank() - E::rank()]
            }
        })
    }
}

impl Dimension for Dim<1> {
    type Pattern = usize;
    fn rank() -> usize {
        1
    }
    fn of(number: impl Fn(usize) -> usize) -> Self {
        Self {
            numbers: [number(0)],
        }
    }
    fn slice(&self) -> &[usize] {
        &self.numbers
    }
    fn into_pattern(self) -> usize {
        self[0]
    }
    fn indices(self) -> impl Iterator<Item = Self> {
        (0..self[0]).map(|i| Self { numbers: [i] })
    }
}

impl Dimension for Dim<2> {
    type Pattern = (usize, usize);
    fn rank() -> usize {
        2
    }
    fn of(number: impl Fn(usize) -> usize) -> Self {
        Self {
            numbers: [number(0), number(1)],
        }
    }
    fn slice(&self) -> &[usize] {
        &self.numbers
    }
    fn into_pattern(self) -> (usize, usize) {
        (self[0], self[1])
    }
    fn indices(self) -> impl Iterator<Item = Self> {
        (0..self[0]).flat_map(move |i| (0..self[1]).map(move |j| Self { numbers: [i, j] }))
    }
}

impl Dimension for Dim<3> {
    type Pattern = (usize, usize, usize);
    fn rank() -> usize {
        3
    }
    fn of(number: impl Fn(usize) -> usize) -> Self {
        Self {
            numbers: [number(0), number(1), number(2)],
        }
    }
    fn slice(&self) -> &[usize] {
        &self.numbers
    }
    fn into_pattern(self) -> (usize, usize, usize) {
        (self[0], self[1], self[2])
    }
    fn indices(self) -> impl Iterator<Item = Self> {
        let row = move |i: usize, j: usize| (0..self[2]).map(move |k| Self { numbers: [i, j, k] });
        (0..self[0]).flat_map(move |i| (0..self[1]).flat_map(move |j| row(i, j)))
    }
}

pub trait RemoveAxis: Dimension {
    type Smaller: Dimension;
}
impl RemoveAxis for Dim<2> {
    type Smaller = Ix1;
}
impl RemoveAxis for Dim<3> {
    type Smaller = Ix2;
}

pub trait InsertAxis: Dimension {
    type Larger: Dimension;
}
impl InsertAxis for Dim<1> {
    type Larger = Ix2;
}
impl InsertAxis for Dim<2> {
    type Larger = Ix3;
}

/// The one with more axes.
pub trait DimMax<E>: Dimension {
    type Max: Dimension;
}
impl DimMax<Ix1> for Dim<1> {
    type Max = Ix1;
}
impl DimMax<Ix2> for Dim<1> {
    type Max = Ix2;
}
impl DimMax<Ix3> for Dim<1> {
    type Max = Ix3;
}
impl DimMax<Ix1> for Dim<2> {
    type Max = Ix2;
}
impl DimMax<Ix2> for Dim<2> {
    type Max = Ix2;
}
impl DimMax<Ix3> for Dim<2> {
    type Max = Ix3;
}
impl<const N: usize> DimMax<Dim<N>> for Dim<3> {
    type Max = Ix3;
}

pub trait IntoDimension {
    type Dim;
    fn into_dimension(self) -> Self::Dim;
}

impl IntoDimension for usize {
    type Dim = Ix1;
    fn into_dimension(self) -> Ix1 {
        Dim { numbers: [self] }
    }
}
impl IntoDimension for (usize, usize) {
    type Dim = Ix2;
    fn into_dimension(self) -> Ix2 {
        Dim {
            numbers: [self.0, self.1],
        }
    }
}
impl IntoDimension for (usize, usize, usize) {
    type Dim = Ix3;
    fn into_dimension(self) -> Ix3 {
        Dim {
            numbers: [self.0, self.1, self.2],
        }
    }
}
impl<const N: usize> IntoDimension for [usize; N] {
    type Dim = Dim<N>;
    fn into_dimension(self) -> Dim<N> {
        Dim { numbers: self }
    }
}
impl<const N: usize> IntoDimension for Dim<N> {
    type Dim = Self;
    fn into_dimension(self) -> Self {
        self
    }
}
