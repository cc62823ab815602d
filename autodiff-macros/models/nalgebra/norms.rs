//! Lengths of matrices of fixed size.

use super::SMatrix;
use super::products::add_in_order;
use crate::intrinsics::no_derivative;
use num_traits::Float;

/// The root of a sum of squares. At zero its slope is zero, where that of `sqrt` is infinite.
pub(super) fn length<T: Float>(square: T) -> T {
    let is_zero = square == T::zero();
    if is_zero {
        no_derivative(
            2,
            (square,),
            "a zero norm or angle has no second derivative; write `norm_squared`",
        );
    }
    let root = if is_zero { T::one() } else { square }.sqrt();
    if is_zero { T::zero() } else { root }
}

impl<T: Float, const R: usize, const C: usize> SMatrix<T, R, C> {
    pub fn norm_squared(&self) -> T {
        add_in_order(C, |j| self.column(j).dot(&self.column(j)))
    }
    pub fn norm(&self) -> T {
        length(self.norm_squared())
    }
    pub fn magnitude_squared(&self) -> T {
        self.norm_squared()
    }
    pub fn magnitude(&self) -> T {
        self.norm()
    }
    pub fn metric_distance(&self, other: &Self) -> T {
        length((*self - *other).map(|a| a * a).sum())
    }
    pub fn normalize(&self) -> Self {
        *self / self.norm()
    }
    pub fn normalize_mut(&mut self) -> T {
        let norm = self.norm();
        *self /= norm;
        norm
    }
    pub fn try_normalize(&self, least: T) -> Option<Self> {
        let norm = self.norm();
        if norm <= least {
            None
        } else {
            Some(*self / norm)
        }
    }
    pub fn angle(&self, other: &Self) -> T {
        let (a, b, one) = (self.norm(), other.norm(), T::one());
        if a == T::zero() || b == T::zero() {
            T::zero()
        } else {
            (self.dot(other) / (a * b)).clamp(-one, one).acos()
        }
    }
}
