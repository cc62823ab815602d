//! Matrix products.

use super::attach::{Operation, Point, attach};
use super::{Dense, Floats, Kernels};
use crate::lifted::number::{Engine, Real};
use crate::scalar::Scalar;

impl<E: Engine> Dense<E> {
    /// The product, whose value is known.
    pub fn product(&self, kernels: impl Kernels, right: &Self, value: Floats) -> Self {
        attach(Product(kernels), [self, right], value)
    }

    pub fn times(&self, kernels: impl Kernels, right: &Self) -> Self {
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
