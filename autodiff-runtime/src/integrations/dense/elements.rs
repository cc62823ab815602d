//! Work on a matrix element by element: arithmetic, blocks and triangles.

use super::{Dense, Floats, Layout, pool};
use crate::integrations::call::Entry;
use crate::lifted::number::{Engine, Real};
use crate::scalar::Scalar;
use std::ops::Range;

impl<E: Engine> Dense<E> {
    pub fn identity(size: usize) -> Self {
        let mut values = pool::zeros(size * size);
        values
            .iter_mut()
            .step_by(size + 1)
            .for_each(|one| *one = 1.0);
        Self::constant(Layout::by_columns((size, size)), values)
    }

    pub(super) fn scalar(number: Real<E>) -> Self {
        Self::new(Layout::by_columns((1, 1)), &[number])
    }

    pub fn map(&self, change: impl Fn(Real<E>) -> Real<E>) -> Self {
        Self::from_numbers(self.layout, self.numbers().map(change))
    }

    /// Combines each number with its counterpart in a matrix of the same shape.
    fn zip_map(&self, other: &Self, combine: impl Fn(Real<E>, Real<E>) -> Real<E>) -> Self {
        let other = other.stored(self.layout.by_rows);
        let pairs = self.numbers().zip(other.numbers());
        Self::from_numbers(self.layout, pairs.map(|(a, b)| combine(a, b)))
    }

    /// Other values with the same derivatives.
    pub fn with_values(&self, values: &Floats) -> Self {
        self.zip_map(&values.embedded(), |number, other| {
            number.with_value(other.value)
        })
    }

    pub fn is_finite(&self) -> bool {
        self.values()
            .iter()
            .fold(true, |all, value| all & value.is_finite())
    }

    /// Each column times its factor.
    pub(super) fn scaled_columns<T: Entry<E, Float = f64>>(
        &self,
        factor: impl Fn(usize) -> T,
    ) -> Self {
        Self::from_fn(self.shape(), |row, column| {
            self.at::<f64>(row, column) * factor(column).real()
        })
    }

    pub(super) fn negated(&self) -> Self {
        self.map(|number| -number)
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.zip_map(other, |a, b| a + b)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.zip_map(other, |a, b| a - b)
    }

    /// The sum of the terms that are there, of which there is at least one.
    pub(super) fn total(terms: [Option<Self>; 2]) -> Self {
        let terms = terms.into_iter().flatten();
        terms.reduce(|a, b| a.plus(&b)).expect("an input varies")
    }

    /// The sum of each tangent times its partial.
    pub(super) fn weigh(&self, partials: &Self) -> Real<E> {
        self.zip_map(partials, Scalar::scale).numbers::<f64>().sum()
    }

    pub(super) fn diagonal(&self) -> Vec<Real<E>> {
        (0..self.layout.rows).map(|k| self.at(k, k)).collect()
    }

    /// Part of a column of a matrix that is stored by columns.
    #[inline(always)]
    fn column(&self, column: usize, rows: Range<usize>) -> impl Iterator<Item = Real<E>> {
        debug_assert!(!self.layout.by_rows);
        let top = column * self.layout.rows;
        self.stretch(top + rows.start..top + rows.end)
    }

    pub(super) fn block(&self, rows: Range<usize>, columns: Range<usize>) -> Self {
        if self.layout.by_rows {
            return self.transposed().block(columns, rows).transposed();
        }
        Self::from_columns((rows.len(), columns.len()), |column, numbers| {
            numbers.extend(self.column(columns.start + column, rows.clone()));
        })
    }

    /// The columns of this matrix, then those of the other.
    pub(super) fn beside(&self, other: &Self) -> Self {
        let layout =
            Layout::by_columns((self.layout.rows, self.layout.columns + other.layout.columns));
        let (left, right) = (self.stored(false), other.stored(false));
        Self::from_numbers(layout, left.numbers().chain(right.numbers()))
    }

    /// The matrix of four blocks, which are given row by row.
    pub(super) fn from_blocks(blocks: [[&Self; 2]; 2]) -> Self {
        let [[a, b], [c, d]] = blocks.map(|row| row.map(|block| block.stored(false)));
        let (top, left) = a.shape();
        Self::from_columns(
            (top + d.layout.rows, left + d.layout.columns),
            |column, numbers| {
                let (halves, column) = if column < left {
                    ([&a, &c], column)
                } else {
                    ([&b, &d], column - left)
                };
                for half in halves {
                    numbers.extend(half.column(column, 0..half.layout.rows));
                }
            },
        )
    }

    /// The lower triangle with its diagonal weighted, under the upper triangle of `above` or under zeros.
    pub(super) fn lower(&self, diagonal: f64, above: Option<&Self>) -> Self {
        let (below, above) = (self.stored(false), above.map(|above| above.stored(false)));
        Self::from_columns(self.shape(), |column, numbers| {
            match &above {
                Some(above) => numbers.extend(above.column(column, 0..column)),
                None => numbers.resize(numbers.len() + column, Real::default()),
            }
            numbers.push(below.at::<f64>(column, column) * diagonal);
            numbers.extend(below.column(column, column + 1..self.layout.rows));
        })
    }

    /// The symmetric matrix that has this lower triangle. Both halves send their adjoints there.
    pub fn mirrored(&self) -> Self {
        let at = self.reader::<f64>();
        Self::from_fn(self.shape(), |row, column| {
            at(row.max(column), row.min(column))
        })
    }
}
