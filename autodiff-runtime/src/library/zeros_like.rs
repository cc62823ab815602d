//! `zeros_like`, and its twin.

use super::flat::Flat;
use crate::Differentiable;
use crate::lifted::number::linear::zeros;

/// A copy of `value` in which every float is zero, ready to be its shadow.
///
/// Integers, variants, lengths, the keys of maps and passive fields are kept. A slice gives a `Vec`.
///
/// ```
/// use autodiff_runtime::{prelude::*, zeros_like};
///
/// #[autodiff(Reverse, wrt(rows))]
/// fn corners(rows: &[Vec<f64>]) -> f64 {
///     rows[0][0] * rows[1][1]
/// }
///
/// let rows = vec![vec![2.0], vec![3.0, 5.0]];
/// let mut gradient = zeros_like(&rows);
/// d_corners(&rows, &mut gradient, 1.0);
/// assert_eq!(gradient, [vec![5.0], vec![0.0, 2.0]]);
/// ```
#[must_use]
pub fn zeros_like<T: Differentiable + ?Sized>(value: &T) -> T::Owned {
    value.with([])
}

carrier!(zeros_like<E> {
    pub fn twin<T: Flat<E> + ?Sized>(value: &T) -> T::Owned {
        value.with(&zeros(value.numbers().len()))
    }
});
