//! Lengths of matrices of fixed size.

use super::products::add_in_order;
use super::{DVector, SMatrix};
use crate::intrinsics::{apex_at_zero, by_rule, derivative_order};
use num_traits::Float;

/// The root of a sum of squares. At zero its slope is zero, where that of `sqrt` is infinite.
///
/// Only the runtime can tell whether a zero vector is moving, and so has no second derivative.
pub(super) fn length<T: Float>(square: T, by_rule: impl FnOnce() -> T) -> T {
    let is_zero = square == T::zero();
    if derivative_order() > 1 {
        if is_zero { by_rule() } else { square.sqrt() }
    } else {
        apex_at_zero(square);
        let root = if is_zero { T::one() } else { square }.sqrt();
        if is_zero { T::zero() } else { root }
    }
}

impl<T: Float> DVector<T> {
    pub(super) fn norm_by_rule(&self) -> T {
        by_rule()
    }
}

impl<T: Float, const R: usize, const C: usize> SMatrix<T, R, C> {
    pub fn norm_squared(&self) -> T {
        add_in_order(C, |j| self.column(j).dot(&self.column(j)))
    }
    pub fn norm(&self) -> T {
        length(self.norm_squared(), || self.norm_by_rule())
    }
    fn norm_by_rule(&self) -> T {
        by_rule()
    }
    pub fn magnitude_squared(&self) -> T {
        self.norm_squared()
    }
    pub fn magnitude(&self) -> T {
        self.norm()
    }
    pub fn metric_distance(&self, other: &Self) -> T {
        let gap = *self - *other;
        length(gap.map(|a| a * a).sum(), || gap.norm_by_rule())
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
