//! Products of matrices of fixed size, which add their terms in the library's order.

use super::{Point, SMatrix};
use num_traits::Float;
use std::ops::{Mul, MulAssign};

/// Adds `count` terms to `start`: whole groups of eight in eight lanes, and then the rest.
pub(super) fn add_in_lanes<T: Float>(start: T, count: usize, term: impl Fn(usize) -> T) -> T {
    let (mut sum, groups) = (start, count / 8);
    if groups > 0 {
        let mut lanes = [T::zero(); 8];
        for group in 0..groups {
            lanes = std::array::from_fn(|lane| lanes[lane] + term(8 * group + lane));
        }
        sum = (0..4).fold(sum, |sum, lane| sum + (lanes[lane] + lanes[lane + 4]));
    }
    (8 * groups..count).fold(sum, |sum, k| sum + term(k))
}

/// Adds terms in order. Starting from the first, and not from zero, keeps the sign of a zero.
pub(super) fn add_in_order<T: Float>(count: usize, term: impl Fn(usize) -> T) -> T {
    if count == 0 {
        T::zero()
    } else {
        (1..count).fold(term(0), |sum, k| sum + term(k))
    }
}

impl<T: Float, const R: usize, const C: usize> SMatrix<T, R, C> {
    pub fn dot(&self, other: &Self) -> T {
        let term = |i: usize, j: usize| self[(i, j)] * other[(i, j)];
        if C == 1 && (R == 2 || R == 3) {
            add_in_order(R, |i| term(i, 0))
        } else if C == 1 && R == 4 {
            (term(0, 0) + term(2, 0)) + (term(1, 0) + term(3, 0))
        } else {
            (0..C).fold(T::zero(), |sum, j| add_in_lanes(sum, R, |i| term(i, j)))
        }
    }
    pub fn tr_mul<const K: usize>(&self, other: &SMatrix<T, R, K>) -> SMatrix<T, C, K> {
        SMatrix::<T, C, K>::from_fn(|i, j| self.column(i).dot(&other.column(j)))
    }
    pub fn cross(&self, other: &Self) -> Self {
        assert!(R * C == 3, "a cross product needs three elements");
        Self::from_fn(|i, j| {
            let (next, last) = ((i + j + 1) % 3, (i + j + 2) % 3);
            self[next] * other[last] - self[last] * other[next]
        })
    }
}

impl<T: Float> SMatrix<T, 2, 1> {
    pub fn perp(&self, other: &Self) -> T {
        self[0] * other[1] - self[1] * other[0]
    }
}

impl<T: Float, const R: usize, const K: usize, const C: usize> Mul<SMatrix<T, K, C>>
    for SMatrix<T, R, K>
{
    type Output = SMatrix<T, R, C>;
    fn mul(self, other: SMatrix<T, K, C>) -> SMatrix<T, R, C> {
        SMatrix::<T, R, C>::from_fn(|i, j| add_in_order(K, |k| self[(i, k)] * other[(k, j)]))
    }
}
impl<T: Float, const R: usize, const C: usize> MulAssign<SMatrix<T, C, C>> for SMatrix<T, R, C> {
    fn mul_assign(&mut self, other: SMatrix<T, C, C>) {
        *self = *self * other;
    }
}
impl<T: Float, const R: usize, const C: usize> Mul<Point<T, C>> for SMatrix<T, R, C> {
    type Output = Point<T, R>;
    fn mul(self, point: Point<T, C>) -> Point<T, R> {
        Point {
            coords: self * point.coords,
        }
    }
}
