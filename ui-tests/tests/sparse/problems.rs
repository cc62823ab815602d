//! The Rosenbrock function, the collocation of a cart-pole, and the Bratu equation. The benchmarks use them too.

use autodiff_runtime::prelude::*;

#[autodiff]
pub mod model {
    pub fn rosenbrock(x: &[f64]) -> f64 {
        x.windows(2)
            .map(|w| 100.0 * (w[1] - w[0] * w[0]).powi(2) + (1.0 - w[0]).powi(2))
            .sum()
    }

    const H: f64 = 2.0 / 1000.0;

    fn rate(knot: &[f64]) -> [f64; 4] {
        let (m1, m2, l, g) = (1.0, 0.3, 0.5, 9.81);
        let ((s, c), v, w, u) = (knot[1].sin_cos(), knot[2], knot[3], knot[4]);
        let (mass, swing) = (m1 + m2 * s * s, l * m2 * s * w * w);
        [
            v,
            w,
            (swing + u + m2 * g * c * s) / mass,
            -((swing + u) * c + (m1 + m2) * g * s) / (l * mass),
        ]
    }

    pub fn defects(x: &[f64]) -> Vec<f64> {
        let rates: Vec<[f64; 4]> = x.chunks_exact(5).map(rate).collect();
        let mut out = Vec::with_capacity(4 * rates.len());
        for k in 0..rates.len() - 1 {
            for i in 0..4 {
                out.push(
                    x[5 * k + 5 + i] - x[5 * k + i] - H / 2.0 * (rates[k][i] + rates[k + 1][i]),
                );
            }
        }
        out
    }

    pub fn effort(x: &[f64]) -> f64 {
        (0..x.len() / 5 - 1)
            .map(|k| H / 2.0 * (x[5 * k + 4].powi(2) + x[5 * k + 9].powi(2)))
            .sum()
    }

    pub fn bratu(u: &[f64], n: usize) -> Vec<f64> {
        let h = 1.0 / (n + 1) as f64;
        let mut out = vec![0.0; n * n];
        for j in 0..n {
            for i in 0..n {
                let at = n * j + i;
                let mut r = 4.0 * u[at] - 6.0 * h * h * u[at].exp();
                if i > 0 {
                    r -= u[at - 1];
                }
                if i + 1 < n {
                    r -= u[at + 1];
                }
                if j > 0 {
                    r -= u[at - n];
                }
                if j + 1 < n {
                    r -= u[at + n];
                }
                out[at] = r;
            }
        }
        out
    }
}
