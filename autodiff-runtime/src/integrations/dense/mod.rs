//! The matrix rules, written once for every library and every order.
//!
//! A library computes each value with its own routine, so that it is the primal's. The rules here
//! attach the derivatives, through the library's [`Kernels`] and through one another.

mod attach;
mod eigen;
mod products;
mod solves;

pub use eigen::symmetric_eigen;
pub use products::{inner, norm, squares, sum};
pub use solves::{Factors, Triangle};

use super::call::Entry;
use crate::lifted::number::{Engine, Link, Plain, Real};
use crate::scalar::{Float, Scalar};
use std::any::Any;
use std::rc::Rc;

/// Below this many elements, a rule costs more than the scalar operations that it saves.
pub const FEW: usize = 32;

/// A library's fast routines.
pub trait Kernels: Copy + 'static {
    fn multiply(self, left: &Floats, right: &Floats) -> Floats;

    /// Solves with one triangle of `matrix`.
    fn substitute(self, matrix: &Floats, triangle: Triangle, right: &Floats) -> Floats {
        solves::substitute_by_blocks(self, matrix, triangle, right)
    }
}

/// A matrix of lifted numbers. The values lie apart, so that all levels and the kernels share them.
#[derive(Clone)]
pub struct Dense<E: Engine> {
    pub layout: Layout,
    values: Rc<Vec<f64>>,
    links: Rc<Vec<E::Link<f64>>>,
}

pub type Floats = Dense<Plain>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub rows: usize,
    pub columns: usize,
    /// Whether it is stored row after row.
    pub by_rows: bool,
}

impl Layout {
    pub fn by_columns((rows, columns): (usize, usize)) -> Layout {
        Layout {
            rows,
            columns,
            by_rows: false,
        }
    }

    pub fn by_rows((rows, columns): (usize, usize)) -> Layout {
        Layout {
            rows,
            columns,
            by_rows: true,
        }
    }

    pub fn shape(self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    fn len(self) -> usize {
        self.rows * self.columns
    }

    #[inline(always)]
    fn offset(self, row: usize, column: usize) -> usize {
        if self.by_rows {
            row * self.columns + column
        } else {
            column * self.rows + row
        }
    }
}

impl<E: Engine> Dense<E> {
    /// From lines of elements, such as columns, in the order of `layout`. Each line is read twice.
    pub fn from_lines<T: Entry<E>, L>(layout: Layout, lines: impl IntoIterator<Item = L>) -> Self
    where
        L: Iterator<Item = T> + Clone,
    {
        let mut parts = (
            Vec::with_capacity(layout.len()),
            Vec::with_capacity(layout.len()),
        );
        for line in lines {
            // Two simple passes are faster than one that fills both.
            let numbers = line.map(|element| element.real().cast::<f64>());
            parts.0.extend(numbers.clone().map(|number| number.value));
            parts.1.extend(numbers.map(|number| number.link));
        }
        assert_eq!(parts.0.len(), layout.len());
        Dense {
            layout,
            values: Rc::new(parts.0),
            links: Rc::new(parts.1),
        }
    }

    pub fn new<T: Entry<E>>(
        layout: Layout,
        elements: impl IntoIterator<Item = T, IntoIter: Clone>,
    ) -> Self {
        Self::from_lines(layout, [elements.into_iter()])
    }

    pub fn from_fn<T: Entry<E>>(
        (rows, columns): (usize, usize),
        element: impl Fn(usize, usize) -> T,
    ) -> Self {
        let mut elements = Vec::with_capacity(rows * columns);
        for column in 0..columns {
            elements.extend((0..rows).map(|row| element(row, column).real().cast::<f64>()));
        }
        Self::from_vec(Layout::by_columns((rows, columns)), elements)
    }

    fn from_vec(layout: Layout, numbers: Vec<Real<E>>) -> Self {
        let links = Rc::new(numbers.iter().map(|number| number.link).collect());
        // Plain numbers keep their allocation.
        let values = Rc::new(numbers.into_iter().map(|number| number.value).collect());
        Dense {
            layout,
            values,
            links,
        }
    }

    /// The symmetric matrix that has this lower triangle. Both halves send their adjoints there.
    pub fn mirrored<T: Entry<E>>(size: usize, lower: impl Fn(usize, usize) -> T) -> Self {
        Self::from_fn((size, size), |row, column| {
            lower(row.max(column), row.min(column))
        })
    }

    pub fn identity(size: usize) -> Self {
        Self::from_fn((size, size), |row, column| f64::from(row == column))
    }

    pub fn constant(layout: Layout, values: impl Into<Rc<Vec<f64>>>) -> Self {
        Dense {
            layout,
            values: values.into(),
            links: Rc::new(vec![Link::NONE; layout.len()]),
        }
    }

    fn scalar<T: Entry<E>>(number: T) -> Self {
        Self::new(Layout::by_columns((1, 1)), [number])
    }

    pub fn shape(&self) -> (usize, usize) {
        self.layout.shape()
    }

    /// The values, in the order of the layout.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The values at the operand's own precision.
    pub fn narrowed<F: Float>(&self) -> Rc<Vec<F>> {
        let shared = Rc::clone(&self.values) as Rc<dyn Any>;
        shared
            .downcast()
            .unwrap_or_else(|_| Rc::new(self.values.iter().copied().map(F::narrow).collect()))
    }

    /// The numbers, in the order of the layout.
    pub fn numbers<F: Float>(&self) -> impl Iterator<Item = Real<E, F>> + Clone {
        let parts = self.values.iter().zip(self.links.iter());
        parts.map(|(&value, &link)| Real::<E> { value, link }.cast())
    }

    #[inline(always)]
    pub fn at<F: Float>(&self, row: usize, column: usize) -> Real<E, F> {
        let offset = self.layout.offset(row, column);
        Real::<E> {
            value: self.values[offset],
            link: self.links[offset],
        }
        .cast()
    }

    pub fn floats(&self) -> Floats {
        Dense::constant(self.layout, self.values.clone())
    }

    pub fn transposed(&self) -> Self {
        let Layout {
            rows,
            columns,
            by_rows,
        } = self.layout;
        let layout = Layout {
            rows: columns,
            columns: rows,
            by_rows: !by_rows,
        };
        Dense {
            layout,
            ..self.clone()
        }
    }

    /// The same matrix, stored by rows or by columns.
    pub fn stored(&self, by_rows: bool) -> Self {
        let Layout { rows, columns, .. } = self.layout;
        if self.layout.by_rows == by_rows || rows == 1 || columns == 1 {
            Dense {
                layout: Layout {
                    by_rows,
                    ..self.layout
                },
                ..self.clone()
            }
        } else if by_rows {
            self.transposed().stored(false).transposed()
        } else {
            Self::from_fn((rows, columns), |row, column| self.at::<f64>(row, column))
        }
    }

    fn map(&self, change: impl Fn(Real<E>) -> Real<E>) -> Self {
        Self::from_vec(self.layout, self.numbers().map(change).collect())
    }

    fn negated(&self) -> Self {
        self.map(|number| -number)
    }

    /// Each number with its counterpart in a matrix of the same shape.
    fn pairs(&self, other: &Self) -> Vec<(Real<E>, Real<E>)> {
        self.numbers()
            .zip(other.stored(self.layout.by_rows).numbers())
            .collect()
    }

    /// The sum of the terms that are there, of which there is at least one.
    fn total(terms: [Option<Self>; 2]) -> Self {
        let add = |a: Self, b: Self| {
            Self::from_vec(
                a.layout,
                a.pairs(&b).into_iter().map(|(a, b)| a + b).collect(),
            )
        };
        terms
            .into_iter()
            .flatten()
            .reduce(add)
            .expect("an input varies")
    }
}
