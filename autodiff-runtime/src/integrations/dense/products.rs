//! Products and sums.

use super::attach::{Operation, Point, attach};
use super::{Dense, Floats, Kernels};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};

impl<E: Engine> Dense<E> {
    /// The product, whose value is known.
    pub fn product(&self, kernels: impl Kernels, right: &Self, value: Floats) -> Self {
        attach(Product(kernels), [self, right], value)
    }

    pub(super) fn times(&self, kernels: impl Kernels, right: &Self) -> Self {
        self.product(
            kernels,
            right,
            kernels.multiply(&self.floats(), &right.floats()),
        )
    }

    /// The product of a seed or a tangent with partials. Its zeros discard infinities and NaNs.
    fn scale(&self, kernels: impl Kernels, partials: &Self) -> Self {
        let product = self.times(kernels, partials);
        if !product
            .values
            .iter()
            .fold(false, |any, value| any | value.is_nan())
        {
            return product;
        }
        Self::from_fn(product.shape(), |row, column| {
            let terms = (0..self.layout.columns)
                .map(|k| self.at::<f64>(row, k).scale(partials.at(k, column)));
            terms.sum::<Real<E>>()
        })
    }

    /// The same with the partials on the left.
    fn scaled_by(&self, kernels: impl Kernels, direction: &Self) -> Self {
        direction
            .transposed()
            .scale(kernels, &self.transposed())
            .transposed()
    }
}

#[derive(Clone)]
struct Product<K>(K);

impl<K: Kernels> Operation<2> for Product<K> {
    fn pullback<E: Engine>(
        &self,
        at: &Point<E, 2>,
        seed: Dense<E>,
        wanted: [bool; 2],
    ) -> [Option<Dense<E>>; 2] {
        let [a, b] = &at.inputs;
        [
            wanted[0].then(|| seed.scale(self.0, &b.transposed())),
            wanted[1].then(|| a.transposed().scaled_by(self.0, &seed)),
        ]
    }

    fn pushforward<E: Engine>(
        &self,
        at: &Point<E, 2>,
        [da, db]: [Option<Dense<E>>; 2],
    ) -> Dense<E> {
        let [a, b] = &at.inputs;
        Dense::total([
            da.map(|da| da.scale(self.0, b)),
            db.map(|db| a.scaled_by(self.0, &db)),
        ])
    }
}

/// The sum of the elements, which is known to be `value`.
pub fn sum<E: Engine, F: Float>(matrix: &Dense<E>, value: F) -> Real<E, F> {
    attach(Sum, [matrix], Dense::scalar(value.widen())).at(0, 0)
}

#[derive(Clone)]
struct Sum;

impl Operation<1> for Sum {
    fn pullback<E: Engine>(
        &self,
        at: &Point<E, 1>,
        seed: Dense<E>,
        _: [bool; 1],
    ) -> [Option<Dense<E>>; 1] {
        let seed = seed.at(0, 0);
        [Some(at.inputs[0].map(|_| seed))]
    }

    fn pushforward<E: Engine>(&self, _: &Point<E, 1>, tangents: [Option<Dense<E>>; 1]) -> Dense<E> {
        Dense::scalar(
            tangents
                .iter()
                .flatten()
                .flat_map(Dense::numbers::<f64>)
                .sum::<Real<E>>(),
        )
    }
}

/// The sum of the products of the elements, which is known to be `value`.
pub fn inner<E: Engine, F: Float>(a: &Dense<E>, b: &Dense<E>, value: F) -> Real<E, F> {
    attach(Inner, [a, b], Dense::scalar(value.widen())).at(0, 0)
}

/// The sum of the squares of the elements, which is known to be `value`.
pub fn squares<E: Engine, F: Float>(matrix: &Dense<E>, value: F) -> Real<E, F> {
    attach(Squares, [matrix], Dense::scalar(value.widen())).at(0, 0)
}

#[derive(Clone)]
struct Squares;

impl Operation<1> for Squares {
    fn pullback<E: Engine>(
        &self,
        at: &Point<E, 1>,
        seed: Dense<E>,
        _: [bool; 1],
    ) -> [Option<Dense<E>>; 1] {
        let twice = seed.at::<f64>(0, 0) * 2.0;
        [Some(at.inputs[0].map(|element| twice.scale(element)))]
    }

    fn pushforward<E: Engine>(
        &self,
        at: &Point<E, 1>,
        [tangent]: [Option<Dense<E>>; 1],
    ) -> Dense<E> {
        Dense::scalar(Dense::total([tangent, None]).weigh(&at.inputs[0]) * 2.0)
    }
}

/// The Euclidean norm, which is known to be `value`. It is scaled so that no square overflows.
pub fn norm<E: Engine, F: Float>(matrix: &Dense<E>, value: F) -> Real<E, F> {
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
struct Inner;

impl Operation<2> for Inner {
    fn pullback<E: Engine>(
        &self,
        at: &Point<E, 2>,
        seed: Dense<E>,
        wanted: [bool; 2],
    ) -> [Option<Dense<E>>; 2] {
        let seed = seed.at::<f64>(0, 0);
        [0, 1]
            .map(|input| wanted[input].then(|| at.inputs[1 - input].map(|other| seed.scale(other))))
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
                .sum::<Real<E>>(),
        )
    }
}

impl<E: Engine> Dense<E> {
    /// The sum of each tangent times its partial.
    pub(super) fn weigh(&self, partials: &Self) -> Real<E> {
        self.pairs(partials)
            .into_iter()
            .map(|(tangent, partial)| tangent.scale(partial))
            .sum()
    }
}
