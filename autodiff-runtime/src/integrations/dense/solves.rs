//! Solves and inverses.

use super::attach::{Operation, Point, Unary, attach};
use super::factors::Reads;
use super::{Dense, Factors, Floats, Kernels};
use crate::lifted::number::Engine;
use std::sync::Arc;

impl<E: Engine> Dense<E> {
    /// The solution for `right`, whose value is known. `factors` are those of `self`.
    pub fn solution(
        &self,
        kernels: impl Kernels,
        factors: &Arc<Factors>,
        right: &Self,
        value: Floats,
    ) -> Self {
        attach(Solve::new(kernels, factors), [self, right], value)
    }

    /// The same for the transpose of `self`.
    pub(super) fn transposed_solution(
        &self,
        kernels: impl Kernels,
        factors: &Arc<Factors>,
        right: &Self,
        value: Floats,
    ) -> Self {
        attach(
            Solve::new(kernels, factors).transposed(),
            [&self.transposed(), right],
            value,
        )
    }

    /// The same, where the lower triangle of `self` is the Cholesky factor of the matrix.
    pub fn cholesky_solution(&self, kernels: impl Kernels, right: &Self, value: Floats) -> Self {
        let solve = Solve::lower(kernels, self).transposed();
        attach(
            solve,
            [&self.transposed(), &self.lower_solution(kernels, right)],
            value,
        )
    }

    /// The solution with the lower triangle.
    pub(super) fn lower_solution(&self, kernels: impl Kernels, right: &Self) -> Self {
        Solve::lower(kernels, self).run(self, right)
    }

    /// `left` times the inverse of the lower triangle.
    pub(super) fn lower_quotient(&self, kernels: impl Kernels, left: &Self) -> Self {
        let solve = Solve::lower(kernels, self).transposed();
        solve
            .run(&self.transposed(), &left.transposed())
            .transposed()
    }

    /// The inverse, whose value is known.
    pub fn inverse(&self, kernels: impl Kernels, value: Floats) -> Self {
        attach(Inverse(kernels), [self], value)
    }
}

#[derive(Clone)]
struct Solve<K> {
    kernels: K,
    factors: Arc<Factors>,
    /// Whether the first input is the transpose of what was factored.
    transposed: bool,
}

impl<K: Kernels> Solve<K> {
    fn new(kernels: K, factors: &Arc<Factors>) -> Self {
        Solve {
            kernels,
            factors: factors.clone(),
            transposed: false,
        }
    }

    fn lower<E: Engine>(kernels: K, matrix: &Dense<E>) -> Self {
        Solve::new(kernels, &Factors::lower(matrix.floats()))
    }

    fn transposed(&self) -> Self {
        Solve {
            transposed: !self.transposed,
            ..self.clone()
        }
    }

    fn run<E: Engine>(&self, matrix: &Dense<E>, right: &Dense<E>) -> Dense<E> {
        let value = self
            .factors
            .solve(self.kernels, self.transposed, right.floats());
        attach(self.clone(), [matrix, right], value)
    }

    /// Goes between the first input and what was factored, in either direction.
    fn orient<E: Engine>(&self, matrix: Dense<E>) -> Dense<E> {
        if self.transposed {
            matrix.transposed()
        } else {
            matrix
        }
    }
}

impl<K: Kernels> Operation<2> for Solve<K> {
    fn pullback<E: Engine>(
        &self,
        at: &Point<E, 2>,
        seed: Dense<E>,
        wanted: [bool; 2],
    ) -> [Option<Dense<E>>; 2] {
        let by_right = self.transposed().run(&at.inputs[0].transposed(), &seed);
        let by_matrix = wanted[0].then(|| {
            let mut sides = [by_right.negated(), at.output.clone()];
            sides.rotate_left(self.transposed.into());
            let [left, right] = &sides;
            let outer =
                |left: &Dense<E>, right: &Dense<E>| left.times(self.kernels, &right.transposed());
            self.orient(match self.factors.reads {
                Reads::All => outer(left, right),
                Reads::Lower => outer(left, right).lower(1.0, None),
                Reads::Mirrored => outer(&left.beside(right), &right.beside(left)).lower(0.5, None),
            })
        });
        [by_matrix, wanted[1].then_some(by_right)]
    }

    fn pushforward<E: Engine>(
        &self,
        at: &Point<E, 2>,
        [da, db]: [Option<Dense<E>>; 2],
    ) -> Dense<E> {
        let read = |da| self.orient(self.factors.matrix(&self.orient(da)));
        let by_matrix = da.map(|da| read(da).times(self.kernels, &at.output.negated()));
        self.run(&at.inputs[0], &Dense::total([by_matrix, db]))
    }
}

#[derive(Clone)]
struct Inverse<K>(K);

impl<K: Kernels> Inverse<K> {
    fn sandwich<E: Engine>(&self, outer: &Dense<E>, inner: &Dense<E>) -> Dense<E> {
        outer.times(self.0, &inner.negated()).times(self.0, outer)
    }
}

impl<K: Kernels> Unary for Inverse<K> {
    fn pull<E: Engine>(&self, at: &Point<E, 1>, seed: Dense<E>) -> Dense<E> {
        self.sandwich(&at.output.transposed(), &seed)
    }

    fn push<E: Engine>(&self, at: &Point<E, 1>, tangent: Dense<E>) -> Dense<E> {
        self.sandwich(&at.output, &tangent)
    }
}
