//! Solves with a sparse matrix that a library has factored. Its stored values are one dense column.

use super::attach::{Operation, Point, attach};
use super::{Dense, Floats, Layout};
use crate::lifted::number::{Engine, Real};
use crate::scalar::Scalar;
use std::sync::Arc;

/// A library's factors.
pub trait SparseFactors: Send + Sync + 'static {
    fn solve(&self, is_transposed: bool, right: &Floats) -> Floats;
}

/// An entry of the matrix that was factored.
#[derive(Clone, Copy)]
pub struct Stored {
    pub row: usize,
    pub column: usize,
    /// Where it is among the stored values.
    pub value: usize,
}

impl Stored {
    /// The entries that it stands for in a symmetric matrix of which one triangle is read.
    pub fn mirrored(self) -> impl Iterator<Item = Stored> {
        let (row, column) = (self.column, self.row);
        let mirror = (row != column).then_some(Stored {
            row,
            column,
            ..self
        });
        std::iter::once(self).chain(mirror)
    }
}

#[derive(Clone)]
pub struct SparseSystem<E: Engine> {
    values: Dense<E>,
    solve: Solve,
}

impl<E: Engine> SparseSystem<E> {
    pub fn new(
        values: Dense<E>,
        entries: impl Iterator<Item = Stored>,
        factors: impl SparseFactors,
    ) -> Self {
        // A constant matrix needs none.
        let mut listed = Vec::new();
        if values.is_active() {
            listed.reserve(values.layout.len());
            entries.for_each(|it| listed.push(it));
        }
        let solve = Solve {
            entries: Arc::new(listed),
            factors: Arc::new(factors),
            is_transposed: false,
        };
        SparseSystem { values, solve }
    }

    pub fn solution(&self, is_transposed: bool, right: &Dense<E>) -> Dense<E> {
        self.solve.oriented(is_transposed).run(&self.values, right)
    }
}

#[derive(Clone)]
struct Solve {
    entries: Arc<Vec<Stored>>,
    factors: Arc<dyn SparseFactors>,
    is_transposed: bool,
}

impl Solve {
    fn oriented(&self, is_transposed: bool) -> Solve {
        Solve {
            is_transposed,
            ..self.clone()
        }
    }

    fn run<E: Engine>(&self, values: &Dense<E>, right: &Dense<E>) -> Dense<E> {
        let solution = self.factors.solve(self.is_transposed, &right.floats());
        attach(self.clone(), [values, right], solution)
    }

    /// Each entry's value, row and column in the system that is solved, for each right-hand side.
    fn terms(&self, sides: usize) -> impl Iterator<Item = (usize, [usize; 3])> {
        let oriented = |it: &Stored| match self.is_transposed {
            true => [it.value, it.column, it.row],
            false => [it.value, it.row, it.column],
        };
        (0..sides).flat_map(move |side| self.entries.iter().map(move |it| (side, oriented(it))))
    }
}

impl Operation<2> for Solve {
    fn pullback<E: Engine>(
        &self,
        at: &Point<E, 2>,
        seed: Dense<E>,
        wanted: [bool; 2],
    ) -> [Option<Dense<E>>; 2] {
        let values = &at.inputs[0];
        let by_right = self.oriented(!self.is_transposed).run(values, &seed);
        let by_values = wanted[0].then(|| {
            let (adjoint, solution) = (by_right.reader::<f64>(), at.output.reader());
            let mut sums = vec![Real::<E>::default(); values.layout.len()];
            for (side, [value, row, column]) in self.terms(seed.layout.columns) {
                sums[value] -= adjoint(row, side).scale(solution(column, side));
            }
            Dense::new(values.layout, &sums)
        });
        [by_values, wanted[1].then_some(by_right)]
    }

    fn pushforward<E: Engine>(
        &self,
        at: &Point<E, 2>,
        [by_values, by_right]: [Option<Dense<E>>; 2],
    ) -> Dense<E> {
        let (rows, sides) = at.output.shape();
        let by_matrix = by_values.map(|tangents| {
            let (tangent, solution) = (tangents.reader::<f64>(), at.output.reader());
            let mut sums = vec![Real::<E>::default(); rows * sides];
            for (side, [value, row, column]) in self.terms(sides) {
                sums[side * rows + row] -= tangent(value, 0).scale(solution(column, side));
            }
            Dense::new(Layout::by_columns((rows, sides)), &sums)
        });
        self.run(&at.inputs[0], &Dense::total([by_matrix, by_right]))
    }
}
