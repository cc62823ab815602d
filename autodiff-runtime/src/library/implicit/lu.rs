//! Linear systems whose right-hand sides may carry derivatives.

use super::slopes::Slopes;
use super::sparse_lu::SparseLu;
use crate::scalar::Scalar;

/// The factors of a square matrix, with partial pivoting.
pub(super) enum Lu {
    Dense(DenseLu),
    Sparse(SparseLu),
}

impl Lu {
    pub fn new(matrix: &Slopes) -> Lu {
        match matrix.values.len() >= matrix.size().saturating_pow(2) / 8 {
            true => Lu::Dense(DenseLu::new(matrix)),
            false => Lu::Sparse(SparseLu::new(matrix)),
        }
    }

    pub fn solve<S: Scalar>(&self, right: Vec<S>) -> Vec<S> {
        match self {
            Lu::Dense(it) => it.solve(right),
            Lu::Sparse(it) => it.solve(right),
        }
    }
}

pub(super) struct DenseLu {
    rows: Vec<Vec<f64>>,
    /// The row that was swapped into each place.
    pivots: Vec<usize>,
}

impl DenseLu {
    fn new(matrix: &Slopes) -> DenseLu {
        let size = matrix.size();
        let mut rows = vec![vec![0.0; size]; size];
        (matrix.entries()).for_each(|(row, column, value)| rows[row][column] = value);
        let mut pivots = Vec::new();
        for k in 0..size {
            let by_size = |&a: &usize, &b: &usize| rows[a][k].abs().total_cmp(&rows[b][k].abs());
            let pivot = (k..size).max_by(by_size).unwrap_or(k);
            rows.swap(k, pivot);
            pivots.push(pivot);
            let (done, rest) = rows.split_at_mut(k + 1);
            for row in rest.iter_mut().filter(|row| row[k] != 0.0) {
                let factor = row[k] / done[k][k];
                row[k] = factor;
                for (entry, above) in row[k + 1..].iter_mut().zip(&done[k][k + 1..]) {
                    *entry -= factor * above;
                }
            }
        }
        DenseLu { rows, pivots }
    }

    fn solve<S: Scalar>(&self, mut x: Vec<S>) -> Vec<S> {
        let minus_dot = |start: S, row: &[f64], x: &[S]| {
            let terms = row.iter().zip(x).filter(|(entry, _)| **entry != 0.0);
            terms.fold(start, |sum, (&entry, &x)| sum - x * S::from_f64(entry))
        };
        for (k, &pivot) in self.pivots.iter().enumerate() {
            x.swap(k, pivot);
        }
        for (k, row) in self.rows.iter().enumerate() {
            x[k] = minus_dot(x[k], &row[..k], &x);
        }
        for (k, row) in self.rows.iter().enumerate().rev() {
            x[k] = minus_dot(x[k], &row[k + 1..], &x[k + 1..]) / S::from_f64(row[k]);
        }
        x
    }
}
