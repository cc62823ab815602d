//! A determinant by expansion in minors: deep recursion with little arithmetic.

use super::{Eval, zeroed};
use crate::random::Random;
use autodiff_runtime::prelude::*;
pub use model::*;

#[autodiff]
mod model {
    /// The minor on the rows from `row` down and the columns in a linked list, which starts and ends at `next[n]`.
    fn minor(matrix: &[f64], n: usize, row: usize, next: &mut [usize]) -> f64 {
        let (mut previous, mut column) = (n, next[n]);
        if row + 1 == n {
            return matrix[row * n + column];
        }
        let (mut sum, mut sign) = (0.0, 1.0);
        while column != n {
            next[previous] = next[column];
            sum += sign * matrix[row * n + column] * minor(matrix, n, row + 1, next);
            next[previous] = column;
            (previous, column) = (column, next[column]);
            sign = -sign;
        }
        sum
    }

    /// The determinant of an `n` by `n` matrix, stored by rows.
    #[autodiff(Reverse, DuplicatedNoNeed, Duplicated, Const)]
    pub fn determinant(matrix: &[f64], n: usize) -> f64 {
        let mut next: Vec<usize> = (0..n + 1).map(|column| (column + 1) % (n + 1)).collect();
        minor(matrix, n, 0, &mut next)
    }
}

/// The arguments of [`determinant`].
pub struct Problem {
    pub matrix: Vec<f64>,
    pub n: usize,
}

impl Problem {
    /// A random `n` by `n` matrix.
    pub fn sample(n: usize) -> Self {
        Self {
            matrix: Random::default().uniform(n * n),
            n,
        }
    }
}

impl Eval for Problem {
    fn primal(&mut self, out: &mut Vec<f64>) {
        zeroed(out, 1)[0] = determinant(&self.matrix, self.n);
    }

    fn derivative(&mut self, out: &mut Vec<f64>) {
        d_determinant(&self.matrix, zeroed(out, self.matrix.len()), self.n, 1.0);
    }
}
