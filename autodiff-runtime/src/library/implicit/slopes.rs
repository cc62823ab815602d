//! The Jacobian of an equation by its unknowns.

use crate::lifted::number::Engine;
use crate::lifted::number::level::{Code, Mode};
use crate::sparse::lists::Lists;
use crate::sparse::{Pattern, probing};

/// With fewer unknowns, looking for a pattern costs more than it saves.
pub(super) const LARGE: usize = 100;

pub(super) struct Slopes {
    pub pattern: Pattern,
    pub values: Vec<f64>,
}

pub(super) fn full_pattern(size: usize) -> Pattern {
    let all = (0..size * size).map(|at| (at / size, at % size));
    Pattern::new(size, Lists::grouped(size, all))
}

impl Slopes {
    /// By differentiating `code` at `point`.
    pub fn of<E: Engine>(code: &Code<'_, E>, point: &[f64]) -> Slopes {
        let size = point.len();
        let mut found = None;
        if size >= LARGE {
            E::with_products(code, point, &mut |mode, product| {
                let (pattern, values) = probing::entries(size, product);
                let slopes = Slopes { pattern, values };
                found = Some(if mode == Mode::Reverse {
                    slopes.transposed()
                } else {
                    slopes
                });
            });
        }
        found.unwrap_or_else(|| {
            let (pattern, values) = (full_pattern(size), E::jacobian(code, point));
            Slopes { pattern, values }.transposed()
        })
    }

    pub fn size(&self) -> usize {
        self.pattern.ncols()
    }

    /// Each row, column and value, column by column.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> + Clone {
        let entries = self.pattern.entries().zip(&self.values);
        entries.map(|((row, column), &value)| (row, column, value))
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = (usize, f64)> {
        let values = &self.values[self.pattern.column_starts()[column]..];
        self.pattern
            .column(column)
            .iter()
            .copied()
            .zip(values.iter().copied())
    }

    fn transposed(&self) -> Slopes {
        let size = self.size();
        let columns = Lists::grouped(size, self.entries().map(|(row, column, _)| (row, column)));
        let values = Lists::grouped(size, self.entries().map(|(row, _, value)| (row, value)));
        Slopes {
            pattern: Pattern::new(size, columns),
            values: values.items,
        }
    }

    /// The product with a vector, in which nothing cancels.
    pub fn term_sizes(&self, x: &[f64]) -> Vec<f64> {
        let mut sizes = vec![0.0; self.size()];
        (self.entries()).for_each(|(row, column, value)| sizes[row] += (value * x[column]).abs());
        sizes
    }
}
