//! Programs that reuse buffers, alias indices and change their path, held against the lifted engine's dense matrices.

use crate::harness::{assert_agrees, point};
use autodiff_runtime::{Error, prelude::*};

#[autodiff]
mod model {
    /// Lengths that the point decides, in a buffer that each round reuses.
    fn filtered(x: &[f64]) -> Vec<f64> {
        let mut all = Vec::new();
        for chunk in x.chunks(3) {
            let mut kept = Vec::new();
            for &it in chunk {
                if it > 0.0 {
                    kept.push(it * it);
                }
            }
            all.push(kept.iter().product::<f64>());
        }
        all
    }

    /// Both arms write elements that may be the same one.
    fn aliased(x: &[f64]) -> Vec<f64> {
        let mut y = x.to_vec();
        for i in 0..x.len() {
            let j = i * i % x.len();
            if y[i] > y[j] {
                y.swap(i, j);
                y[j] *= y[i];
            } else {
                y[j] = y[i].sin();
                y[i] += y[j] * y[j];
            }
        }
        y
    }

    /// Indices from floats, and from a search.
    fn indexed(x: &[f64]) -> Vec<f64> {
        let mut bins = vec![0.0; 4];
        let mut best = 0;
        for (i, &it) in x.iter().enumerate() {
            bins[(it + 2.0) as usize % 4] += it * it.fract();
            if it > x[best] {
                best = i;
            }
        }
        bins[0] *= x[best];
        bins
    }

    /// Early exits, and a count of iterations that the point decides.
    fn exits(x: &[f64]) -> Vec<f64> {
        let mut y = vec![0.0_f64; x.len()];
        for i in 1..x.len() {
            if x[i] < -1.0 {
                continue;
            }
            let mut z = x[i] * x[i - 1];
            while z.abs() < 1.0 {
                z = 2.0 * z + 0.3 * x[0].cos() + 0.4;
            }
            y[i] = z * y[i - 1].cos();
            if z > 3.5 {
                return y;
            }
        }
        y
    }

    /// The arm that is not taken is not finite.
    fn guarded(x: &[f64]) -> Vec<f64> {
        let roots = Vec::from_iter(x.iter().map(|it| it.sqrt()));
        let term = |i: usize| match x[i] > 0.0 && x[i - 1] > 0.0 {
            true => roots[i] * roots[i - 1].ln() + x[i].powf(x[i - 1]),
            false => x[i].min(0.0).powi(3) * x[i - 1].clamp(-1.0, 1.0),
        };
        (1..x.len()).map(term).collect()
    }

    /// Outputs that are inputs, constants and each other, and terms that cancel.
    fn repeated(x: &[f64]) -> Vec<f64> {
        let mean = x.iter().sum::<f64>() / x.len() as f64;
        #[allow(clippy::eq_op)]
        let shared = (x[0] - x[0]) * x[1] + x[2] * x[2] / x[2];
        vec![
            x[3],
            1.0,
            shared,
            shared,
            -x[3],
            mean * mean,
            (x[1] - mean).hypot(x[1]),
        ]
    }

    /// Linear stages on both sides of a curved one, in place.
    fn staged(x: &[f64]) -> Vec<f64> {
        let mut y = Vec::from_iter(x.iter().map(|it| 2.0 * it));
        let mut z = [0.0; 2];
        for i in 1..y.len() {
            y[i] += y[i - 1] / 2.0;
            z[i % 2] += 3.0 * x[i];
        }
        y[2] = (y[2] * z[0]).tanh();
        y.rotate_left(1);
        y[0] += z[1] + y[1];
        y
    }

    fn tree(x: &[f64], scale: f64) -> f64 {
        match x {
            [only] => only * scale,
            _ if x[0] > 1.0 => x[0] * scale,
            _ => {
                let (left, right) = x.split_at(x.len() / 2);
                tree(left, scale.sin()) * tree(right, x[0])
            }
        }
    }

    fn recursive(x: &[f64]) -> Vec<f64> {
        vec![tree(x, 1.0), tree(&x[2..], x[1])]
    }

    fn chosen(x: &[f64]) -> Vec<f64> {
        let term = |w: &[f64]| {
            let root = (w[0] > 0.0).then(|| w[0].sqrt());
            let pair = if w[1] > w[2] {
                (w[1], w[2])
            } else {
                (w[2], 1.0)
            };
            root.map_or(pair.0, |it| it * pair.1) * w[usize::from(w[0] > w[1])].abs()
        };
        x.windows(3).map(term).collect()
    }

    fn sorted(x: &[f64]) -> Vec<f64> {
        let mut y = x.to_vec();
        y.sort_by(|a, b| a.total_cmp(b));
        y.windows(2).map(|w| w[0].atan2(w[1]) % w[1]).collect()
    }

    fn nested(x: &[f64]) -> Vec<f64> {
        let mut rows = Vec::from_iter(x.chunks(3).map(|it| it.to_vec()));
        for k in 0..2 {
            if rows[k][k].abs() < rows[k + 1][k].abs() {
                rows.swap(k, k + 1);
            }
            for i in k + 1..3 {
                let factor = rows[i][k] / rows[k][k];
                #[allow(clippy::needless_range_loop)]
                for j in k..3 {
                    rows[i][j] -= factor * rows[k][j];
                }
            }
        }
        vec![rows[0][0], rows[1][1], rows[2][2]]
    }

    pub const PROGRAMS: usize = 11;

    pub fn run(program: usize, x: &[f64]) -> Vec<f64> {
        match program {
            0 => filtered(x),
            1 => aliased(x),
            2 => indexed(x),
            3 => exits(x),
            4 => guarded(x),
            5 => repeated(x),
            6 => staged(x),
            7 => recursive(x),
            8 => chosen(x),
            9 => sorted(x),
            _ => nested(x),
        }
    }

    pub fn weighted(program: usize, x: &[f64], weights: &[f64]) -> f64 {
        run(program, x)
            .iter()
            .zip(weights)
            .map(|(a, b)| a * b)
            .sum()
    }
}

/// A stale pattern is covered, and then must be right.
#[test]
fn each_agrees_at_points_that_it_was_not_planned_at() {
    let start = [0.0; 9];
    for program in 0..model::PROGRAMS {
        let mut jacobian = sparse_jacobian!(
            |x: &[f64]| model::run(program, x),
            &start,
            engine = compiled
        );
        let mut hessian = sparse_hessian!(
            |x: &[f64]| model::run(program, x),
            &start,
            engine = compiled
        );
        for seed in 0..30 {
            println!("program {program}, point {seed}");
            let x = &point(seed, start.len())[..];
            let weights = point(seed + 50, jacobian.pattern().nrows());

            let mut values = vec![f64::NAN; jacobian.pattern().len()];
            if let Err(Error::StalePattern { .. }) = jacobian.evaluate(x, &mut values) {
                jacobian.cover(x).unwrap();
                values.resize(jacobian.pattern().len(), f64::NAN);
                jacobian.evaluate(x, &mut values).unwrap();
            }
            let dense = jacobian!(|x: &[f64]| model::run(program, x), x, engine = lifted).1;
            assert_agrees(jacobian.pattern(), &values, &dense, false);

            let mut values = vec![f64::NAN; hessian.pattern().len()];
            if let Err(Error::StalePattern { .. }) = hessian.evaluate(x, &weights, &mut values) {
                hessian.cover(x).unwrap();
                values.resize(hessian.pattern().len(), f64::NAN);
                hessian.evaluate(x, &weights, &mut values).unwrap();
            }
            let dense = hessian!(
                |x: &[f64]| model::weighted(program, x, &weights),
                x,
                engine = lifted
            )
            .2;
            assert_agrees(hessian.pattern(), &values, &dense, true);
        }
    }
}
