//! Sums, inner products and norms. Each function is told its value.

use super::Dense;
use super::attach::{Operation, Point, Unary, attach};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};

/// The number that `operation` gave for `inputs`, with its derivatives.
pub(super) fn reduce<E: Engine, F: Float, const N: usize>(
    operation: impl Operation<N>,
    inputs: [&Dense<E>; N],
    value: F,
) -> Real<E, F> {
    attach(
        operation,
        inputs,
        Dense::scalar(Real::constant(value.widen())),
    )
    .at(0, 0)
}

pub fn sum<E: Engine, F: Float>(matrix: &Dense<E>, value: F) -> Real<E, F> {
    reduce(Sum, [matrix], value)
}

/// The sum of the products of the elements.
pub fn inner<E: Engine, F: Float>(a: &Dense<E>, b: &Dense<E>, value: F) -> Real<E, F> {
    reduce(Inner, [a, b], value)
}

/// The sum of the squares of the elements.
pub fn squares<E: Engine, F: Float>(matrix: &Dense<E>, value: F) -> Real<E, F> {
    reduce(Squares, [matrix], value)
}

/// The Euclidean norm. It is scaled so that no square overflows.
pub fn norm<E: Engine, F: Float>(matrix: &Dense<E>, value: F) -> Real<E, F> {
    if value == F::ZERO {
        return matrix.norm_at_zero().cast();
    }
    let scale = if value.widen().is_normal() {
        value.widen()
    } else {
        1.0
    };
    let scaled = matrix.map(|number| number / scale);
    let square = squares(&scaled, (value.widen() / scale).powi(2));
    (square.sqrt() * scale).cast::<F>().with_value(value)
}

#[derive(Clone)]
struct Sum;

impl Unary for Sum {
    fn pull<E: Engine>(&self, at: &Point<E, 1>, seed: Dense<E>) -> Dense<E> {
        let seed = seed.at(0, 0);
        at.inputs[0].map(move |_| seed)
    }

    fn push<E: Engine>(&self, _: &Point<E, 1>, tangent: Dense<E>) -> Dense<E> {
        Dense::scalar(tangent.numbers::<f64>().sum())
    }
}

#[derive(Clone)]
struct Squares;

impl Unary for Squares {
    fn pull<E: Engine>(&self, at: &Point<E, 1>, seed: Dense<E>) -> Dense<E> {
        let twice = seed.at::<f64>(0, 0) * 2.0;
        at.inputs[0].map(move |element| twice.scale(element))
    }

    fn push<E: Engine>(&self, at: &Point<E, 1>, tangent: Dense<E>) -> Dense<E> {
        Dense::scalar(tangent.weigh(&at.inputs[0]) * 2.0)
    }
}

#[derive(Clone)]
struct Inner;

impl Operation<2> for Inner {
    fn pullback<E: Engine>(
        &self,
        at: &Point<E, 2>,
        seed: Dense<E>,
        wanted: [bool; 2],
    ) -> [Option<Dense<E>>; 2] {
        let seed = seed.at::<f64>(0, 0);
        [0, 1].map(|input| {
            wanted[input].then(|| at.inputs[1 - input].map(move |other| seed.scale(other)))
        })
    }

    fn pushforward<E: Engine>(
        &self,
        at: &Point<E, 2>,
        tangents: [Option<Dense<E>>; 2],
    ) -> Dense<E> {
        let terms = tangents.iter().zip(at.inputs.iter().rev());
        Dense::scalar(
            terms
                .filter_map(|(tangent, other)| Some(tangent.as_ref()?.weigh(other)))
                .sum(),
        )
    }
}
