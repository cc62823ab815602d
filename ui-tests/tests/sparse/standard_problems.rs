//! Three standard problems, with the counts and checksums that CasADi gives for them.

use autodiff_runtime::{Pattern, prelude::*};

#[autodiff]
mod model {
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

#[track_caller]
fn assert_matches(pattern: &Pattern, values: &[f64], count: usize, checksum: f64) {
    let term =
        |((row, column), value): ((usize, usize), &f64)| value * ((row + 2 * column) as f64).cos();
    let found: f64 = pattern.entries().zip(values).map(term).sum();
    assert!(
        values.len() == count && (found / checksum - 1.0).abs() < 1e-7,
        "{} entries, checksum {found:e}",
        values.len()
    );
}

#[test]
fn rosenbrock() {
    let x = Vec::from_iter((0..10_000).map(|i| [-1.2, 1.0][i % 2] + 0.01 * (i as f64).sin()));
    let plan = sparse_hessian!(|x: &[f64]| model::rosenbrock(x), &vec![0.0; x.len()]);
    let mut values = vec![0.0; plan.pattern().len()];
    plan.evaluate(&x, &1.0, &mut values).unwrap();
    assert_matches(plan.pattern(), &values, 19_999, 4.5191843914e3);
}

#[test]
fn cart_pole() {
    let (x, zeros) = (
        Vec::from_iter((1..=5005).map(|i| f64::from(i).sin())),
        vec![0.0; 5005],
    );
    let plan = sparse_jacobian!(|x: &[f64]| model::defects(x), &zeros);
    let mut values = vec![0.0; plan.pattern().len()];
    plan.evaluate(&x, &mut values).unwrap();
    assert_matches(plan.pattern(), &values, 22_000, -5.9620915076e-2);

    let plan = sparse_hessian!(|x: &[f64]| (model::effort(x), model::defects(x)), &zeros);
    let weights = (1.0, Vec::from_iter((0..4000).map(|j| f64::from(j).cos())));
    let mut values = vec![0.0; plan.pattern().len()];
    plan.evaluate(&x, &weights, &mut values).unwrap();
    assert_matches(plan.pattern(), &values, 5005, -3.3236025496e-2);
}

#[test]
fn bratu() {
    let n = 100;
    let arch = |i: usize| (std::f64::consts::PI * (i + 1) as f64 / 101.0).sin();
    let u = Vec::from_iter((0..n * n).map(|at| arch(at % n) * arch(at / n)));
    let plan = sparse_jacobian!(|u: &[f64]| model::bratu(u, n), &vec![0.0; n * n]);
    let mut values = vec![0.0; plan.pattern().len()];
    plan.evaluate(&u, &mut values).unwrap();
    assert_matches(plan.pattern(), &values, 49_600, 1.1599636270);
}
