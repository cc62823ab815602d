//! The decomposition that derivatives are taken from.
//!
//! At low rank nalgebra's run with vectors can be far off, even where its run without them is right.
//! So its residual is checked, and another method steps in.

use super::jacobi;
use super::kernels::{Nalgebra, floats, owned};
use crate::integrations::dense::{Decomposition, Dense, Floats, Gaps, largest};
use crate::integrations::precision::epsilon;
use crate::lifted::number::Engine;
use crate::scalar::Float;

pub struct CheckedSvd<'a, E: Engine> {
    matrix: &'a Dense<E>,
    pub decomposition: Decomposition,
    /// If the decomposition is not nalgebra's, how far its results may be from the true ones.
    tolerance: Option<f64>,
}

impl<'a, E: Engine> CheckedSvd<'a, E> {
    /// nalgebra's own decomposition if that is one, and else a true one with the same order and signs.
    pub fn new<F: Float>(matrix: &'a Dense<E>, values: &[F], vectors: [Floats; 2]) -> Self {
        let theirs = Decomposition::new(values, vectors);
        let (rows, columns) = matrix.shape();
        let size = largest(matrix.values().iter().copied());
        let rounding = 16.0 * epsilon::<F>() * rows.max(columns) as f64 * size;
        let is_sound = || {
            let residual = matrix.floats().minus(&theirs.product(Nalgebra));
            residual
                .values()
                .iter()
                .all(|error| error.abs() <= rounding)
        };
        let (decomposition, tolerance) =
            match matrix.is_active() && matrix.is_finite() && size > 0.0 && !is_sound() {
                true => (
                    corrected::<F>(&matrix.floats(), &theirs),
                    Some(epsilon::<F>().powf(0.25)),
                ),
                false => (theirs, None),
            };
        CheckedSvd {
            matrix,
            decomposition,
            tolerance,
        }
    }

    /// nalgebra's `value` with the derivatives of `smooth`. A column in which they disagree has none.
    pub fn adopt(&self, smooth: &Dense<E>, value: &Floats) -> Dense<E> {
        let adopted = smooth.with_values(value);
        let Some(tolerance) = self.tolerance else {
            return adopted;
        };
        let (limit, errors) = (
            tolerance * largest(smooth.values().iter().copied()),
            smooth.floats().minus(value),
        );
        let (rows, columns) = value.shape();
        let agrees = Vec::from_iter(
            (0..columns).map(|j| (0..rows).all(|i| errors.at::<f64>(i, j).value.abs() <= limit)),
        );
        let refused = self.matrix.without_derivative(value.clone());
        Dense::from_fn((rows, columns), |i, j| {
            if agrees[j] { &adopted } else { &refused }.at::<f64>(i, j)
        })
    }
}

fn corrected<F: Float>(matrix: &Floats, theirs: &Decomposition) -> Decomposition {
    let (values, vectors) = jacobi::svd(&owned(matrix));
    let ranking = |values: &[f64]| {
        let mut places = Vec::from_iter(0..values.len());
        places.sort_by(|&i, &j| values[j].total_cmp(&values[i]));
        places
    };
    let mut order = vec![0; values.len()];
    for (place, source) in ranking(&theirs.values).into_iter().zip(ranking(&values)) {
        order[place] = source;
    }
    let [mut left, mut right] = vectors.map(|vectors| vectors.select_columns(&order));
    let [their_left, their_right] = theirs.vectors.each_ref().map(owned);
    for k in 0..order.len() {
        if left.column(k).dot(&their_left.column(k)) + right.column(k).dot(&their_right.column(k))
            < 0.0
        {
            left.column_mut(k).neg_mut();
            right.column_mut(k).neg_mut();
        }
    }
    let values = Vec::from_iter(order.iter().map(|&source| values[source]));
    Decomposition {
        gaps: Gaps::between::<F>(&values),
        values,
        vectors: [floats(&left), floats(&right)],
    }
}
