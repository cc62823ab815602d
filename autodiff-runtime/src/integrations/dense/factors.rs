//! A library's factors of a matrix, and plain solves with them.

use super::{Dense, Floats, Kernels};
use crate::lifted::number::Engine;
use std::sync::Arc;

/// The part of a square matrix that a substitution reads.
#[derive(Clone, Copy)]
pub struct Triangle {
    pub lower: bool,
    /// Whether the diagonal counts as ones.
    pub unit: bool,
}

impl Triangle {
    pub const LOWER: Triangle = Triangle {
        lower: true,
        unit: false,
    };

    pub const UNIT_LOWER: Triangle = Triangle {
        lower: true,
        unit: true,
    };

    pub(super) fn transposed(self) -> Triangle {
        Triangle {
            lower: !self.lower,
            ..self
        }
    }
}

/// The factors that a library found for a matrix, which serve every later solve with it.
pub struct Factors {
    /// Row `i` of the factors' product is row `rows[i]` of the matrix.
    rows: Vec<usize>,
    triangles: Vec<(Floats, Triangle)>,
    pub(super) reads: Reads,
}

/// What a factorisation reads of its matrix.
#[derive(Clone, Copy)]
pub(super) enum Reads {
    All,
    /// The lower triangle, as a triangular matrix.
    Lower,
    /// The lower triangle, as a symmetric matrix.
    Mirrored,
}

impl Factors {
    /// Only the factors' own triangles are read, so they may share their storage.
    pub fn lu(lower: Floats, upper: Floats, rows: Vec<usize>) -> Arc<Factors> {
        let triangles = vec![
            (lower, Triangle::UNIT_LOWER),
            (upper, Triangle::LOWER.transposed()),
        ];
        Arc::new(Factors {
            rows,
            triangles,
            reads: Reads::All,
        })
    }

    pub fn cholesky(lower: Floats) -> Arc<Factors> {
        let upper = (lower.transposed(), Triangle::LOWER.transposed());
        Self::unpivoted(vec![(lower, Triangle::LOWER), upper], Reads::Mirrored)
    }

    /// Those of a matrix that is lower triangular itself.
    pub fn lower(matrix: Floats) -> Arc<Factors> {
        Self::unpivoted(vec![(matrix, Triangle::LOWER)], Reads::Lower)
    }

    fn unpivoted(triangles: Vec<(Floats, Triangle)>, reads: Reads) -> Arc<Factors> {
        Arc::new(Factors {
            rows: Vec::new(),
            triangles,
            reads,
        })
    }

    pub fn first(&self) -> Floats {
        self.triangles[0].0.clone()
    }

    /// The matrix that these factors would see in `stored`.
    pub fn matrix<E: Engine>(&self, stored: &Dense<E>) -> Dense<E> {
        match self.reads {
            Reads::All => stored.clone(),
            Reads::Lower => stored.lower(1.0, None),
            Reads::Mirrored => stored.mirrored(),
        }
    }

    pub(super) fn solve(&self, kernels: impl Kernels, transposed: bool, right: Floats) -> Floats {
        if transposed {
            return self.finish_transposed(kernels, &self.triangles, right);
        }
        self.triangles
            .iter()
            .fold(gather(right, &self.rows), |x, (matrix, triangle)| {
                kernels.substitute(matrix, *triangle, x)
            })
    }

    /// The transpose of the inverse, from LU factors.
    pub(super) fn inverse_transpose(&self, kernels: impl Kernels) -> Floats {
        let ((upper, _), others) = self.triangles.split_last().expect("there is a factor");
        self.finish_transposed(kernels, others, kernels.invert_lower(&upper.transposed()))
    }

    /// The steps of a solve with the transpose that these triangles and the exchange of rows take.
    fn finish_transposed(
        &self,
        kernels: impl Kernels,
        triangles: &[(Floats, Triangle)],
        right: Floats,
    ) -> Floats {
        let solved = triangles.iter().rfold(right, |x, (matrix, triangle)| {
            kernels.substitute(&matrix.transposed(), triangle.transposed(), x)
        });
        let mut places = self.rows.clone();
        for (place, &row) in self.rows.iter().enumerate() {
            places[row] = place;
        }
        gather(solved, &places)
    }

    /// Whether the rows were exchanged an odd number of times.
    pub fn is_odd(&self) -> bool {
        let (mut rows, mut is_odd) = (self.rows.clone(), false);
        for place in 0..rows.len() {
            while rows[place] != place {
                let home = rows[place];
                rows.swap(place, home);
                is_odd = !is_odd;
            }
        }
        is_odd
    }

    /// The determinant, from LU factors. `None` if it is zero, or if its product leaves the range of floats.
    pub(super) fn determinant(&self) -> Option<f64> {
        let ((upper, _), sign) = (
            self.triangles.last()?,
            if self.is_odd() { -1.0 } else { 1.0 },
        );
        let mut pivots = upper.diagonal().into_iter();
        pivots.try_fold(sign, |product, pivot| {
            Some(product * pivot.value).filter(|product| product.is_normal())
        })
    }
}

/// The matrix of these rows. An empty list stands for all of them.
fn gather(matrix: Floats, rows: &[usize]) -> Floats {
    if rows.is_sorted() {
        return matrix;
    }
    let at = matrix.reader::<f64>();
    Dense::from_columns(matrix.shape(), |column, numbers| {
        numbers.extend(rows.iter().map(|&row| at(row, column)))
    })
}
