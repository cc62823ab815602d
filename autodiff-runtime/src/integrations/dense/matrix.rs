//! The matrices of the rules, and how numbers get in and out of them.

use super::pool::{self, Pooled};
use crate::integrations::call::Entry;
use crate::lifted::number::{Engine, Link, Plain, Real};
use crate::scalar::{Float, Scalar};
use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

/// A matrix of lifted numbers. The values lie apart, so that all levels and the kernels share them.
#[derive(Clone)]
pub struct Dense<E: Engine> {
    pub layout: Layout,
    pub(super) values: Arc<Pooled<f64>>,
    pub(super) links: Links<E::Link<f64>>,
}

pub type Floats = Dense<Plain>;

#[derive(Clone)]
pub(super) enum Links<L: 'static> {
    /// The first, from which the others follow. Constants, arguments and the results of rules are like this.
    Run(L),
    Each(Arc<Pooled<L>>),
}

impl<L: Link> Links<L> {
    #[inline(always)]
    fn get(&self, offset: usize) -> L {
        match self {
            _ if size_of::<L>() == 0 => L::NONE,
            Links::Run(first) => first.nth(offset),
            Links::Each(links) => links[offset],
        }
    }
}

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

    pub fn len(self) -> usize {
        self.rows * self.columns
    }

    #[inline(always)]
    fn offset(self, row: usize, column: usize) -> usize {
        let (down, across) = self.strides();
        row * down + column * across
    }

    /// The distances to the next row and to the next column.
    #[inline(always)]
    pub fn strides(self) -> (usize, usize) {
        if self.by_rows {
            (self.columns, 1)
        } else {
            (1, self.rows)
        }
    }
}

impl<E: Engine> Dense<E> {
    /// From lines of elements, such as columns, in the order of `layout`.
    pub fn from_lines<T: Entry<E>>(
        layout: Layout,
        lines: impl Iterator<Item: Iterator<Item = T> + Clone> + Clone,
    ) -> Self {
        let lines = lines.map(|line| line.map(|element| element.real().cast::<f64>()));
        let first = lines
            .clone()
            .flatten()
            .next()
            .map_or(Link::NONE, |number| number.link);
        let (mut values, mut is_run) = (pool::with_capacity(layout.len()), true);
        for line in lines.clone() {
            let start = values.len();
            // Two simple passes are faster than one that does both.
            is_run = is_run
                && line
                    .clone()
                    .enumerate()
                    .fold(true, |is_run, (index, number)| {
                        is_run & number.link.is(first.nth(start + index))
                    });
            values.extend(line.map(|number| number.value));
        }
        assert_eq!(values.len(), layout.len());
        let links = if is_run {
            Links::Run(first)
        } else {
            let mut links = pool::with_capacity(layout.len());
            lines.for_each(|line| links.extend(line.map(|number| number.link)));
            Links::Each(Arc::new(Pooled(links)))
        };
        Dense {
            layout,
            values: Arc::new(Pooled(values)),
            links,
        }
    }

    pub fn new<T: Entry<E>>(layout: Layout, elements: &[T]) -> Self {
        // Each piece is still in the nearest cache for the second pass.
        Self::from_lines(
            layout,
            elements.chunks(512).map(|piece| piece.iter().copied()),
        )
    }

    /// From a function that appends each column in turn.
    pub(super) fn from_columns(
        shape: (usize, usize),
        mut append: impl FnMut(usize, &mut Vec<Real<E>>),
    ) -> Self {
        Self::filled(Layout::by_columns(shape), |numbers| {
            (0..shape.1).for_each(|column| append(column, numbers))
        })
    }

    pub fn from_fn<T: Entry<E>>(
        shape: (usize, usize),
        element: impl Fn(usize, usize) -> T,
    ) -> Self {
        Self::from_columns(shape, |column, numbers| {
            numbers.extend((0..shape.0).map(|row| element(row, column).real().cast::<f64>()));
        })
    }

    pub(super) fn from_numbers(layout: Layout, numbers: impl Iterator<Item = Real<E>>) -> Self {
        Self::filled(layout, |all| all.extend(numbers))
    }

    fn filled(layout: Layout, fill: impl FnOnce(&mut Vec<Real<E>>)) -> Self {
        if <Real<E>>::ORDER > 0 {
            let mut numbers = Pooled(pool::with_capacity(layout.len()));
            fill(&mut numbers);
            return Self::new(layout, &numbers);
        }
        // Plain numbers are laid out as floats are, so both conversions keep the allocation.
        let mut numbers = Vec::from_iter(
            pool::with_capacity(layout.len())
                .into_iter()
                .map(Real::constant),
        );
        fill(&mut numbers);
        Self::constant(
            layout,
            Vec::from_iter(numbers.into_iter().map(|number| number.value)),
        )
    }

    /// From values whose memory is the pool's.
    pub fn constant(layout: Layout, values: Vec<f64>) -> Self {
        Self::sharing(layout, &Arc::new(Pooled(values)))
    }

    pub(super) fn sharing(layout: Layout, values: &Arc<Pooled<f64>>) -> Self {
        Dense {
            layout,
            values: values.clone(),
            links: Links::Run(Link::NONE),
        }
    }

    pub fn shape(&self) -> (usize, usize) {
        self.layout.shape()
    }

    /// The values, in the order of the layout.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The same, copied only if they are shared.
    pub fn into_values(self) -> Vec<f64> {
        std::mem::take(&mut Arc::unwrap_or_clone(self.values).0)
    }

    /// The values at the operand's own precision.
    pub fn narrowed<F: Float>(&self) -> Arc<Pooled<F>> {
        let shared = Arc::clone(&self.values) as Arc<dyn Any + Send + Sync>;
        shared.downcast().unwrap_or_else(|_| {
            Arc::new(Pooled(pool::collect(
                self.layout.len(),
                self.values.iter().copied().map(F::narrow),
            )))
        })
    }

    /// The numbers, in the order of the layout.
    #[inline]
    pub fn numbers<F: Float>(&self) -> impl Iterator<Item = Real<E, F>> + Clone {
        self.stretch(0..self.layout.len())
    }

    /// The numbers at these offsets.
    #[inline(always)]
    pub(super) fn stretch<F: Float>(
        &self,
        offsets: Range<usize>,
    ) -> impl Iterator<Item = Real<E, F>> + Clone {
        // A copy of its own lets the optimiser take the choice between the two kinds out of the loop.
        let links = self.links.clone();
        let numbered = self.values[offsets.clone()].iter().zip(offsets);
        numbered.map(move |(&value, offset)| {
            Real::<E> {
                value,
                link: links.get(offset),
            }
            .cast()
        })
    }

    /// The elements by row and column, for loops over many of them.
    #[inline(always)]
    pub fn reader<F: Float>(&self) -> impl Fn(usize, usize) -> Real<E, F> {
        let (layout, values, links) = (self.layout, &self.values[..], self.links.clone());
        move |row, column| {
            let offset = layout.offset(row, column);
            Real::<E> {
                value: values[offset],
                link: links.get(offset),
            }
            .cast()
        }
    }

    #[inline(always)]
    pub fn at<F: Float>(&self, row: usize, column: usize) -> Real<E, F> {
        let offset = self.layout.offset(row, column);
        Real::<E> {
            value: self.values[offset],
            link: self.links.get(offset),
        }
        .cast()
    }

    /// Whether some number passes a test that looks at links alone.
    pub(super) fn any_link(&self, test: impl Fn(Real<E>) -> bool) -> bool {
        match self.links {
            Links::Run(_) => self.numbers().take(1).any(test),
            Links::Each(_) => self.numbers().any(test),
        }
    }

    pub fn is_active(&self) -> bool {
        self.any_link(Scalar::is_active)
    }

    /// The matrix at another level, where it has the same values.
    pub(super) fn relinked<To: Engine>(&self, change: impl Fn(Real<E>) -> Real<To>) -> Dense<To> {
        let change = |link| change(Real { value: 0.0, link }).link;
        let links = match &self.links {
            _ if <Real<To>>::ORDER == 0 => Links::Run(Link::NONE),
            Links::Run(first) => Links::Run(change(*first)),
            Links::Each(links) => Links::Each(Arc::new(Pooled(pool::collect(
                links.len(),
                links.iter().copied().map(change),
            )))),
        };
        Dense {
            layout: self.layout,
            values: self.values.clone(),
            links,
        }
    }

    pub fn floats(&self) -> Floats {
        Dense::sharing(self.layout, &self.values)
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
            let layout = Layout {
                by_rows,
                ..self.layout
            };
            Dense {
                layout,
                ..self.clone()
            }
        } else if by_rows {
            self.transposed().stored(false).transposed()
        } else {
            Self::from_fn((rows, columns), self.reader::<f64>())
        }
    }
}

impl Floats {
    /// The matrix as a constant of any engine.
    pub fn embedded<E: Engine>(&self) -> Dense<E> {
        Dense::sharing(self.layout, &self.values)
    }
}
