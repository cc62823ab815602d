//! A dense linear solve whose tape is its LU factors, so that a derivative factors nothing again.

use autodiff_runtime::prelude::*;

/// The factors of a matrix with its rows reordered: L below the diagonal, and U from there on.
struct Lu {
    factors: Vec<f64>,
    /// The row of the matrix that each row of the factors came from.
    order: Vec<usize>,
}

impl Lu {
    fn new(a: &[f64], n: usize) -> Lu {
        assert_eq!(a.len(), n * n, "the matrix must be {n} by {n}");
        let (mut factors, mut order) = (a.to_vec(), Vec::from_iter(0..n));
        for k in 0..n {
            let size = |row: &usize| factors[row * n + k].abs();
            let pivot = (k..n).max_by(|i, j| size(i).total_cmp(&size(j))).unwrap();
            order.swap(k, pivot);
            (0..n).for_each(|column| factors.swap(k * n + column, pivot * n + column));
            let (top, rest) = factors[k * n..].split_at_mut(n);
            assert!(top[k] != 0.0, "the matrix is singular");
            for row in rest.chunks_exact_mut(n) {
                row[k] /= top[k];
                let factor = row[k];
                subtract(&mut row[k + 1..], factor, &top[k + 1..]);
            }
        }
        Lu { factors, order }
    }

    fn rows(&self) -> impl DoubleEndedIterator<Item = (usize, &[f64])> {
        self.factors.chunks_exact(self.order.len()).enumerate()
    }

    /// `A⁻¹ b`.
    fn solve(&self, b: &[f64]) -> Vec<f64> {
        let mut x = Vec::from_iter(self.order.iter().map(|&row| b[row]));
        for (k, row) in self.rows() {
            x[k] -= dot(&row[..k], &x);
        }
        for (k, row) in self.rows().rev() {
            x[k] = (x[k] - dot(&row[k + 1..], &x[k + 1..])) / row[k];
        }
        x
    }

    /// `A⁻ᵀ b`.
    fn solve_transposed(&self, b: &[f64]) -> Vec<f64> {
        let (mut rest, mut x) = (b.to_vec(), vec![0.0; b.len()]);
        for (k, row) in self.rows() {
            rest[k] /= row[k];
            let known = rest[k];
            subtract(&mut rest[k + 1..], known, &row[k + 1..]);
        }
        for (k, row) in self.rows().rev() {
            x[self.order[k]] = rest[k];
            subtract(&mut rest[..k], x[self.order[k]], row);
        }
        x
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn subtract(from: &mut [f64], factor: f64, row: &[f64]) {
    for (entry, term) in from.iter_mut().zip(row) {
        *entry -= factor * term;
    }
}

/// What the rules need. With it they read neither argument, so neither is copied.
pub struct Solved {
    lu: Lu,
    x: Vec<f64>,
}

autodiff_runtime::autodiff! {
    #[autodiff_custom_tape = Solved]
    extern "autodiff" {
        /// Solves `A x = b`, where `a` lists the matrix row by row.
        pub fn solve(a: &[f64], b: &[f64]) -> (Solved, Vec<f64>) {
            let lu = Lu::new(a, b.len());
            let x = lu.solve(b);
            (Solved { lu, x: x.clone() }, x)
        }

        /// With `λ = A⁻ᵀ seed`, the gradient is `-λ xᵀ` for the matrix and `λ` for `b`.
        #[autodiff(Reverse, DuplicatedNoNeed, Duplicated, Duplicated)]
        pub fn by_both(_a: &[f64], da: &mut [f64], _b: &[f64], db: &mut [f64], seed: Vec<f64>, tape: &Solved) {
            let lambda = tape.lu.solve_transposed(&seed);
            for (row, &lambda) in da.chunks_exact_mut(lambda.len()).zip(&lambda) {
                subtract(row, lambda, &tape.x);
            }
            subtract(db, -1.0, &lambda);
        }

        /// A constant matrix needs no shadow and no outer product.
        #[autodiff(Reverse, DuplicatedNoNeed, Const, Duplicated)]
        fn by_b(_a: &[f64], _b: &[f64], db: &mut [f64], seed: Vec<f64>, tape: &Solved) {
            subtract(db, -1.0, &tape.lu.solve_transposed(&seed));
        }
    }
}

/// Half the squared length of the solution.
#[autodiff(Reverse, wrt(a, b))]
#[autodiff(Reverse, wrt(b), name = d_energy_by_b)]
pub fn energy(a: &[f64], b: &[f64]) -> f64 {
    0.5 * solve(a, b).iter().map(|x| x * x).sum::<f64>()
}
