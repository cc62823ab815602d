//! Determinants and inverses. Where the library factorises, the runtime's rules take over.

use super::{DMatrix, Matrix2, Matrix3, SMatrix};
use crate::intrinsics::by_rule;
use num_traits::Float;

impl<T: Float> SMatrix<T, 1, 1> {
    pub fn determinant(&self) -> T {
        self[0]
    }
    pub fn try_inverse(self) -> Option<Self> {
        divided(Self::identity(), self[0])
    }
}

impl<T: Float> SMatrix<T, 2, 2> {
    pub fn determinant(&self) -> T {
        self[0] * self[3] - self[1] * self[2]
    }
    pub fn try_inverse(self) -> Option<Self> {
        divided(
            Matrix2::new(self[3], -self[2], -self[1], self[0]),
            self.determinant(),
        )
    }
}

impl<T: Float> SMatrix<T, 3, 3> {
    pub fn determinant(&self) -> T {
        self[0] * self.minor(1, 2, 1, 2) - self[3] * self.minor(1, 2, 0, 2)
            + self[6] * self.minor(1, 2, 0, 1)
    }
    pub fn try_inverse(self) -> Option<Self> {
        let adjugate = Matrix3::from([
            [
                self.minor(1, 2, 1, 2),
                -self.minor(1, 2, 0, 2),
                self.minor(1, 2, 0, 1),
            ],
            [
                self.minor(0, 2, 2, 1),
                self.minor(0, 2, 0, 2),
                self.minor(0, 2, 1, 0),
            ],
            [
                self.minor(0, 1, 1, 2),
                self.minor(0, 1, 2, 0),
                self.minor(0, 1, 0, 1),
            ],
        ]);
        divided(adjugate, self.determinant())
    }
    /// The determinant of rows `p` and `q` in columns `a` and `b`.
    fn minor(&self, p: usize, q: usize, a: usize, b: usize) -> T {
        self[(p, a)] * self[(q, b)] - self[(q, a)] * self[(p, b)]
    }
}

impl<T: Float> SMatrix<T, 4, 4> {
    pub fn determinant(&self) -> T {
        by_rule()
    }
    pub fn try_inverse(self) -> Option<Self> {
        let adjugate = Self::from_fn(|i, j| self.cofactor(j, i));
        let determinant = (adjugate.row(0).into_owned() * self.column(0).into_owned())[0];
        if determinant == T::zero() {
            None
        } else {
            Some(adjugate * (T::one() / determinant))
        }
    }
    fn cofactor(&self, row: usize, column: usize) -> T {
        let without = |gap: usize, k: usize| if k < gap { k } else { k + 1 };
        let m = Matrix3::from_fn(|i, j| self[(without(row, i), without(column, j))]);
        // Each term takes the sign, since negating their sum would change the sign of a zero.
        let term = |a: usize, p: usize, b: usize, c: usize| {
            let product = m[(0, a)] * m[(p, b)] * m[(3 - p, c)];
            if (row + column) & 1 == 0 {
                product
            } else {
                -product
            }
        };
        term(0, 1, 1, 2) - term(0, 2, 1, 2) - term(1, 1, 0, 2) + term(1, 2, 0, 2) + term(2, 1, 0, 1)
            - term(2, 2, 0, 1)
    }
}

impl<T: Float> SMatrix<T, 5, 5> {
    pub fn determinant(&self) -> T {
        by_rule()
    }
    pub fn try_inverse(self) -> Option<Self> {
        by_rule()
    }
}

impl<T: Float> SMatrix<T, 6, 6> {
    pub fn determinant(&self) -> T {
        by_rule()
    }
    pub fn try_inverse(self) -> Option<Self> {
        by_rule()
    }
}

impl<T: Float> DMatrix<T> {
    pub fn determinant(&self) -> T {
        by_rule()
    }
    pub fn try_inverse(self) -> Option<Self> {
        by_rule()
    }
}

fn divided<T: Float, const N: usize>(
    adjugate: SMatrix<T, N, N>,
    determinant: T,
) -> Option<SMatrix<T, N, N>> {
    if determinant == T::zero() {
        None
    } else {
        Some(adjugate / determinant)
    }
}
