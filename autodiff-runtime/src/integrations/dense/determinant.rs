//! Determinants, at any rank and scale.
//!
//! The gradient is the matrix of cofactors. As `det(A) A⁻ᵀ` it is quick, but that may leave the range
//! of floats, and its own derivatives cancel as `A` becomes singular. So where either matters, only a
//! leading block is inverted, and the smallest pivots go into a polynomial.

use super::attach::{Point, Unary, attach};
use super::elimination::{Elimination, arranged};
use super::reductions::reduce;
use super::{Dense, Factors, Floats, Kernels, Triangle};
use crate::integrations::precision::{exponent, times_power_of_two};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};
use std::sync::Arc;
use std::sync::OnceLock;

impl<E: Engine> Dense<E> {
    /// The determinant, whose value is known. `factors` are the LU factors of `self`.
    pub fn determinant<F: Float>(
        &self,
        kernels: impl Kernels,
        factors: &Arc<Factors>,
        value: F,
    ) -> Real<E, F> {
        let operation = Determinant {
            kernels,
            factors: factors.clone(),
            elimination: Arc::default(),
        };
        reduce(operation, [self], value)
    }
}

#[derive(Clone)]
struct Determinant<K> {
    kernels: K,
    factors: Arc<Factors>,
    elimination: Arc<OnceLock<Elimination>>,
}

impl<K: Kernels> Determinant<K> {
    /// `seed` times the cofactors.
    fn cofactors<E: Engine>(&self, matrix: &Dense<E>, seed: Real<E>) -> Dense<E> {
        if E::HIGHEST_ORDER == 0
            && let Some(determinant) = self.factors.determinant()
            && let inverse = self.factors.inverse_transpose(self.kernels)
            && inverse.is_finite()
        {
            return inverse
                .embedded()
                .map(move |partial| seed * (partial * determinant));
        }
        if !matrix.is_finite() {
            return matrix.map(|_| Real::constant(f64::NAN));
        }
        let elimination = self
            .elimination
            .get_or_init(|| Elimination::new(&matrix.floats()));
        cofactors(self.kernels, matrix, elimination).map(|cofactor| seed.scale(cofactor))
    }
}

impl<K: Kernels> Unary for Determinant<K> {
    fn pull<E: Engine>(&self, at: &Point<E, 1>, seed: Dense<E>) -> Dense<E> {
        self.cofactors(&at.inputs[0], seed.at(0, 0))
    }

    fn push<E: Engine>(&self, at: &Point<E, 1>, tangent: Dense<E>) -> Dense<E> {
        Dense::scalar(tangent.weigh(&self.cofactors(&at.inputs[0], Real::constant(1.0))))
    }
}

fn cofactors<E: Engine>(
    kernels: impl Kernels,
    matrix: &Dense<E>,
    elimination: &Elimination,
) -> Dense<E> {
    let Elimination {
        rows,
        columns,
        factors,
        rank,
        is_odd,
    } = elimination;
    // Each order of derivative takes one more pivot out of a product, so that many must not be divisors.
    let size = rows.len();
    let leading = size.saturating_sub(E::HIGHEST_ORDER + 1);
    if *rank < leading {
        return matrix.map(|_| Real::default());
    }
    let scaled = arranged(matrix, rows, columns);
    let relative = match leading {
        0 => expanded_cofactors(&scaled),
        _ => relative_cofactors(kernels, &scaled, factors, leading),
    };

    let mut fraction = if *is_odd { -1.0 } else { 1.0 };
    let mut power: i32 = rows.iter().chain(columns).map(|line| line.exponent).sum();
    for k in 0..leading {
        let product = fraction * factors.at::<f64>(k, k).value;
        let excess = exponent(product).unwrap_or(0);
        (fraction, power) = (times_power_of_two(product, -excess), power + excess);
    }
    let [by_row, by_column] = [rows, columns].map(|lines| {
        let mut places = Vec::from_iter(0..size);
        places.sort_by_key(|&place| lines[place].index);
        places
    });
    Dense::from_fn((size, size), |row, column| {
        let (i, j) = (by_row[row], by_column[column]);
        times_power_of_two(
            relative.at::<f64>(i, j) * fraction,
            power - rows[i].exponent - columns[j].exponent,
        )
    })
}

/// The cofactors of `[B C; D F]`, over the value of `det B`. `B` has `leading` rows, and `packed` holds `L` and `U`.
///
/// With `X = B⁻¹ C`, `Y = D B⁻¹` and `S = F - D X`, they are `det B` times the sum of
/// `det(S) [B⁻ᵀ 0; 0 0]` and `[-Yᵀ; I] cof(S) [-Xᵀ I]`.
fn relative_cofactors<E: Engine>(
    kernels: impl Kernels,
    matrix: &Dense<E>,
    packed: &Floats,
    leading: usize,
) -> Dense<E> {
    let size = matrix.layout.rows;
    let (first, last) = (|| 0..leading, || leading..size);
    let (b, c, d) = (
        matrix.block(first(), first()),
        matrix.block(first(), last()),
        matrix.block(last(), first()),
    );
    let (lu, rest) = (packed.block(first(), first()), packed.block(last(), last()));
    let factors = Factors::lu(lu.clone(), lu.clone(), Vec::new());

    // The values come from the one elimination. A tiny pivot would magnify any other rounding.
    let x = kernels.substitute(
        &lu,
        Triangle::LOWER.transposed(),
        packed.block(first(), last()),
    );
    let x = b.solution(kernels, &factors, &c, x);
    let y_t = kernels.substitute(
        &lu.transposed(),
        Triangle::UNIT_LOWER.transposed(),
        packed.block(last(), first()).transposed(),
    );
    let y_t = b.transposed_solution(kernels, &factors, &d.transposed(), y_t);
    let identity = Floats::identity(size - leading);
    let complement = rest
        .lower(0.0, None)
        .plus(&identity)
        .times(kernels, &rest.transposed().lower(1.0, None).transposed());
    let complement = matrix
        .block(last(), last())
        .minus(&d.times(kernels, &x))
        .with_values(&complement);

    let inverse_t = factors.inverse_transpose(kernels);
    let growth = attach(
        Growth(kernels, inverse_t.clone()),
        [&b],
        Dense::scalar(Real::constant(1.0)),
    )
    .at::<f64>(0, 0);
    let inverse_t = b.transposed().inverse(kernels, inverse_t);
    let bordered = |block: &Dense<E>| block.negated().transposed().beside(&identity.embedded());
    let through_complement = bordered(&y_t)
        .transposed()
        .times(kernels, &expanded_cofactors(&complement))
        .times(kernels, &bordered(&x));
    let all = Vec::from_iter(0..size - leading);
    let determinant = expand(&complement, &all, &all);
    Dense::from_fn((size, size), |i, j| match i.max(j) < leading {
        true => {
            growth * (through_complement.at::<f64>(i, j) + determinant * inverse_t.at::<f64>(i, j))
        }
        false => growth * through_complement.at::<f64>(i, j),
    })
}

/// The cofactors of a matrix of a few rows, with no division.
fn expanded_cofactors<E: Engine>(matrix: &Dense<E>) -> Dense<E> {
    let without = |line| Vec::from_iter((0..matrix.layout.rows).filter(|&other| other != line));
    Dense::from_fn(matrix.shape(), |i, j| {
        expand(matrix, &without(i), &without(j)) * sign(i + j)
    })
}

/// A minor, by Laplace's expansion.
fn expand<E: Engine>(matrix: &Dense<E>, rows: &[usize], columns: &[usize]) -> Real<E> {
    let Some((&row, others)) = rows.split_first() else {
        return Real::constant(1.0);
    };
    let term = |k: usize| {
        let minor = expand(matrix, others, &[&columns[..k], &columns[k + 1..]].concat());
        matrix.at::<f64>(row, columns[k]) * minor * sign(k)
    };
    (0..columns.len()).map(term).sum()
}

fn sign(exchanges: usize) -> f64 {
    if exchanges.is_multiple_of(2) {
        1.0
    } else {
        -1.0
    }
}

/// A determinant over its own value, which is one and so stays in range. It holds the transposed inverse.
#[derive(Clone)]
struct Growth<K>(K, Floats);

impl<K: Kernels> Growth<K> {
    fn gradient<E: Engine>(&self, at: &Point<E, 1>) -> Dense<E> {
        let (inverse, growth) = (
            at.inputs[0].transposed().inverse(self.0, self.1.clone()),
            at.output.at::<f64>(0, 0),
        );
        inverse.map(|element| element * growth)
    }
}

impl<K: Kernels> Unary for Growth<K> {
    fn pull<E: Engine>(&self, at: &Point<E, 1>, seed: Dense<E>) -> Dense<E> {
        self.gradient(at)
            .map(|partial| seed.at::<f64>(0, 0).scale(partial))
    }

    fn push<E: Engine>(&self, at: &Point<E, 1>, tangent: Dense<E>) -> Dense<E> {
        Dense::scalar(tangent.weigh(&self.gradient(at)))
    }
}
