//! One Newton direction for k-means clustering, by forward mode over reverse.

use super::{Eval, zeroed};
use crate::random::Random;
use autodiff_runtime::prelude::*;
pub use model::*;

#[autodiff]
mod model {
    fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
        a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
    }

    /// The sum of squared distances from each point to its nearest centroid, in `d` dimensions.
    #[autodiff(Reverse, DuplicatedNoNeed, Duplicated, Const, Const)]
    pub fn cost(centroids: &[f64], points: &[f64], d: usize) -> f64 {
        points
            .chunks_exact(d)
            .map(|point| {
                centroids
                    .chunks_exact(d)
                    .map(|centroid| squared_distance(point, centroid))
                    .fold(f64::INFINITY, f64::min)
            })
            .sum()
    }

    /// Adds the gradient of [`cost`] to `out`.
    #[autodiff(Forward, Duplicated, Const, Const, Duplicated)]
    pub fn add_gradient(centroids: &[f64], points: &[f64], d: usize, out: &mut [f64]) {
        d_cost(centroids, out, points, d, 1.0);
    }
}

/// The arguments of [`cost`]. The derivative is the gradient divided by the Hessian's diagonal.
pub struct Problem {
    pub centroids: Vec<f64>,
    pub points: Vec<f64>,
    pub d: usize,
}

impl Problem {
    /// `n` random points in `d` dimensions, the last `k` of which are the centroids.
    pub fn sample(k: usize, n: usize, d: usize) -> Self {
        let points = Random::default().uniform(n * d);
        Self {
            centroids: points[(n - k) * d..].to_vec(),
            points,
            d,
        }
    }
}

impl Eval for Problem {
    fn primal(&mut self, out: &mut Vec<f64>) {
        zeroed(out, 1)[0] = cost(&self.centroids, &self.points, self.d);
    }

    fn derivative(&mut self, out: &mut Vec<f64>) {
        let len = self.centroids.len();
        // The Hessian is diagonal, so its product with ones is its diagonal.
        let (ones, mut diagonal) = (vec![1.0; len], vec![0.0; len]);
        d_add_gradient(
            &self.centroids,
            &ones,
            &self.points,
            self.d,
            zeroed(out, len),
            &mut diagonal,
        );
        for (slope, curvature) in out.iter_mut().zip(diagonal) {
            *slope /= curvature;
        }
    }
}
