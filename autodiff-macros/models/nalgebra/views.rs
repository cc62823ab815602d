//! Views of fixed size, into a matrix of any kind.

use super::SMatrix;
use num_traits::Float;
use std::ops::Deref;

/// A matrix or a view, of fixed or dynamic size.
pub trait Grid: Sized {
    type Element: Float;
    fn size(&self) -> (usize, usize);
    /// The caller has checked the row and the column.
    fn at(&self, i: usize, j: usize) -> &Self::Element;

    fn fixed_view<const R: usize, const C: usize>(
        &self,
        row: usize,
        column: usize,
    ) -> FixedView<Self::Element, R, C> {
        check_block(self.size(), (row, column), (R, C));
        FixedView {
            copy: SMatrix::<Self::Element, R, C>::from_fn(|i, j| *self.at(row + i, column + j)),
        }
    }
}

pub trait GridMut: Grid {
    fn at_mut(&mut self, i: usize, j: usize) -> &mut Self::Element;

    fn fixed_view_mut<const R: usize, const C: usize>(
        &mut self,
        row: usize,
        column: usize,
    ) -> FixedViewMut<'_, Self, R, C> {
        check_block(self.size(), (row, column), (R, C));
        FixedViewMut {
            matrix: self,
            row,
            column,
        }
    }
    fn copy_from<B: Grid<Element = Self::Element>>(&mut self, other: &B) {
        self.paste((0, 0), self.size(), other);
    }
    fn set_column<B: Grid<Element = Self::Element>>(&mut self, j: usize, column: &B) {
        self.paste((0, j), (self.size().0, 1), column);
    }
    fn set_row<B: Grid<Element = Self::Element>>(&mut self, i: usize, row: &B) {
        self.paste((i, 0), (1, self.size().1), row);
    }
    fn paste<B: Grid<Element = Self::Element>>(
        &mut self,
        start: (usize, usize),
        size: (usize, usize),
        other: &B,
    ) {
        check_block(self.size(), start, size);
        check_sizes(size, other.size());
        for j in 0..size.1 {
            for i in 0..size.0 {
                *self.at_mut(start.0 + i, start.1 + j) = *other.at(i, j);
            }
        }
    }
}

pub(super) fn check_block(whole: (usize, usize), start: (usize, usize), size: (usize, usize)) {
    assert!(
        start.0 + size.0 <= whole.0 && start.1 + size.1 <= whole.1,
        "matrix index out of bounds"
    );
}

pub(super) fn check_sizes(a: (usize, usize), b: (usize, usize)) {
    assert!(a.0 == b.0 && a.1 == b.1, "the matrices differ in size");
}

impl<T: Float, const R: usize, const C: usize> Grid for SMatrix<T, R, C> {
    type Element = T;
    fn size(&self) -> (usize, usize) {
        (R, C)
    }
    fn at(&self, i: usize, j: usize) -> &T {
        &self[(i, j)]
    }
}
impl<T: Float, const R: usize, const C: usize> GridMut for SMatrix<T, R, C> {
    fn at_mut(&mut self, i: usize, j: usize) -> &mut T {
        &mut self[(i, j)]
    }
}

impl<T: Float, const R: usize, const C: usize> SMatrix<T, R, C> {
    pub fn row(&self, i: usize) -> FixedView<T, 1, C> {
        self.fixed_view::<1, C>(i, 0)
    }
    pub fn column(&self, j: usize) -> FixedView<T, R, 1> {
        self.fixed_view::<R, 1>(0, j)
    }
    pub fn fixed_rows<const N: usize>(&self, i: usize) -> FixedView<T, N, C> {
        self.fixed_view::<N, C>(i, 0)
    }
    pub fn fixed_columns<const N: usize>(&self, j: usize) -> FixedView<T, R, N> {
        self.fixed_view::<R, N>(0, j)
    }
    pub fn row_mut(&mut self, i: usize) -> FixedViewMut<'_, Self, 1, C> {
        self.fixed_view_mut::<1, C>(i, 0)
    }
    pub fn column_mut(&mut self, j: usize) -> FixedViewMut<'_, Self, R, 1> {
        self.fixed_view_mut::<R, 1>(0, j)
    }
    pub fn fixed_rows_mut<const N: usize>(&mut self, i: usize) -> FixedViewMut<'_, Self, N, C> {
        self.fixed_view_mut::<N, C>(i, 0)
    }
    pub fn fixed_columns_mut<const N: usize>(&mut self, j: usize) -> FixedViewMut<'_, Self, R, N> {
        self.fixed_view_mut::<R, N>(0, j)
    }
}

/// Nothing can write to a matrix while it is viewed, so a copy serves.
#[derive(Clone, Copy)]
pub struct FixedView<T, const R: usize, const C: usize> {
    copy: SMatrix<T, R, C>,
}

impl<T, const R: usize, const C: usize> Deref for FixedView<T, R, C> {
    type Target = SMatrix<T, R, C>;
    fn deref(&self) -> &SMatrix<T, R, C> {
        &self.copy
    }
}
impl<T: Float, const R: usize, const C: usize> Grid for FixedView<T, R, C> {
    type Element = T;
    fn size(&self) -> (usize, usize) {
        (R, C)
    }
    fn at(&self, i: usize, j: usize) -> &T {
        &self.copy[(i, j)]
    }
}
impl<T, const R: usize, const C: usize> From<FixedView<T, R, C>> for SMatrix<T, R, C> {
    fn from(view: FixedView<T, R, C>) -> Self {
        view.copy
    }
}

pub struct FixedViewMut<'a, M, const R: usize, const C: usize> {
    matrix: &'a mut M,
    row: usize,
    column: usize,
}

impl<M: GridMut, const R: usize, const C: usize> FixedViewMut<'_, M, R, C> {
    pub fn clone_owned(&self) -> SMatrix<M::Element, R, C> {
        self.fixed_view::<R, C>(0, 0).copy
    }
    pub fn fill(&mut self, element: M::Element) {
        self.copy_from(&SMatrix::<M::Element, R, C>::repeat(element));
    }
}
impl<M: GridMut, const R: usize, const C: usize> Grid for FixedViewMut<'_, M, R, C> {
    type Element = M::Element;
    fn size(&self) -> (usize, usize) {
        (R, C)
    }
    fn at(&self, i: usize, j: usize) -> &M::Element {
        self.matrix.at(self.row + i, self.column + j)
    }
}
impl<M: GridMut, const R: usize, const C: usize> GridMut for FixedViewMut<'_, M, R, C> {
    fn at_mut(&mut self, i: usize, j: usize) -> &mut M::Element {
        self.matrix.at_mut(self.row + i, self.column + j)
    }
}
