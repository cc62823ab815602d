//! The Cholesky factor.

use super::attach::{Point, Unary, attach};
use super::{Dense, Floats, Kernels};
use crate::lifted::number::Engine;
use std::ops::Range;

/// What a library leaves above the factor's diagonal.
#[derive(Clone, Copy, PartialEq)]
pub enum Above {
    Zeros,
    Input,
}

impl<E: Engine> Dense<E> {
    /// The lower factor, whose value is known, of the symmetric matrix with this lower triangle.
    pub fn cholesky(&self, kernels: impl Kernels, above: Above, value: Floats) -> Self {
        attach(Cholesky { kernels, above }, [self], value)
    }
}

#[derive(Clone)]
struct Cholesky<K> {
    kernels: K,
    above: Above,
}

impl<K: Kernels> Cholesky<K> {
    /// The symmetric matrix whose lower triangle, with half of the diagonal, is the adjoint of the input.
    ///
    /// It is for the diagonal block of the factor at `span`. Working by halves skips the zeros of the
    /// triangles, and so takes a fifth of the operations of the formula for the whole.
    fn pull_block<E: Engine>(
        &self,
        factor: &Dense<E>,
        span: Range<usize>,
        seed: &Dense<E>,
    ) -> Dense<E> {
        const SMALL: usize = 32;
        let (kernels, size) = (self.kernels, span.len());
        if size <= SMALL {
            let factor = factor.block(span.clone(), span).lower(1.0, None);
            let middle = factor.transposed().times(kernels, seed).mirrored();
            return factor.lower_quotient(
                kernels,
                &factor.lower_quotient(kernels, &middle).transposed(),
            );
        }
        let half = (size / 2).next_multiple_of(8);
        let (first, last) = (span.start..span.start + half, span.start + half..span.end);
        let panel = factor.block(last.clone(), first.clone());

        let by_last = self.pull_block(factor, last, &seed.block(half..size, half..size));
        let panel_seed = seed
            .block(half..size, 0..half)
            .minus(&by_last.times(kernels, &panel));
        let by_panel = factor
            .block(first.clone(), first.clone())
            .lower_quotient(kernels, &panel_seed);
        let first_seed = seed
            .block(0..half, 0..half)
            .minus(&by_panel.transposed().times(kernels, &panel));
        let by_first = self.pull_block(factor, first, &first_seed);
        Dense::from_blocks([[&by_first, &by_panel.transposed()], [&by_panel, &by_last]])
    }

    fn above<'a, E: Engine>(&self, matrix: &'a Dense<E>) -> Option<&'a Dense<E>> {
        (self.above == Above::Input).then_some(matrix)
    }
}

impl<K: Kernels> Unary for Cholesky<K> {
    fn pull<E: Engine>(&self, at: &Point<E, 1>, seed: Dense<E>) -> Dense<E> {
        self.pull_block(&at.output, 0..seed.layout.rows, &seed)
            .lower(0.5, self.above(&seed))
    }

    fn push<E: Engine>(&self, at: &Point<E, 1>, tangent: Dense<E>) -> Dense<E> {
        let factor = at.output.lower(1.0, None);
        let solved = factor.lower_solution(self.kernels, &tangent.mirrored());
        let middle = factor.lower_solution(self.kernels, &solved.transposed());
        factor
            .times(self.kernels, &middle.lower(0.5, None))
            .lower(1.0, self.above(&tangent))
    }
}
