//! Swings a pole upright on a cart with the least effort, by trapezoidal collocation and IPOPT.
//!
//! Install IPOPT (on Debian, `coinor-libipopt-dev`), then run
//! `cargo run -p ecosystem --features ipopt --example cart_pole`.

mod ipopt;

use autodiff_runtime::prelude::*;
use ecosystem::{Result, Series, plot};
use std::f64::consts::PI;

const INTERVALS: usize = 100;
const STEP: f64 = 2.0 / INTERVALS as f64;
const MOST_FORCE: f64 = 20.0;

/// A knot is the cart's position, the pole's angle from below, their rates, and the force.
mod model {
    use super::STEP;
    use autodiff_runtime::prelude::*;

    pub fn rates(knot: &[f64]) -> [f64; 4] {
        let (cart, pole, length, gravity) = (1.0, 0.3, 0.5, 9.81);
        let ((sin, cos), spin, force) = (knot[1].sin_cos(), knot[3], knot[4]);
        let (mass, push) = (
            cart + pole * sin * sin,
            force + length * pole * sin * spin * spin,
        );
        let forward = (push + pole * gravity * cos * sin) / mass;
        let around = -(push * cos + (cart + pole) * gravity * sin) / (length * mass);
        [knot[2], spin, forward, around]
    }

    pub fn defects(x: &[f64]) -> Vec<f64> {
        let rates: Vec<[f64; 4]> = x.chunks_exact(5).map(rates).collect();
        let mut all = Vec::new();
        for k in 0..rates.len() - 1 {
            for i in 0..4 {
                all.push(
                    x[5 * k + 5 + i] - x[5 * k + i] - STEP / 2.0 * (rates[k][i] + rates[k + 1][i]),
                );
            }
        }
        all
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn effort(x: &[f64]) -> f64 {
        (0..x.len() / 5 - 1)
            .map(|k| STEP / 2.0 * (x[5 * k + 4].powi(2) + x[5 * k + 9].powi(2)))
            .sum()
    }
}

fn swing_up() -> Result<Vec<f64>> {
    let share = |k: usize| k as f64 / INTERVALS as f64;
    let mut x =
        Vec::from_iter((0..=INTERVALS).flat_map(|k| [share(k), PI * share(k), 0.0, 0.0, 0.0]));
    let limits = [2.0, f64::INFINITY, f64::INFINITY, f64::INFINITY, MOST_FORCE];
    let mut upper = limits.repeat(INTERVALS + 1);
    let mut lower = Vec::from_iter(upper.iter().map(|it| -it));
    for at in (0..4).chain(5 * INTERVALS..5 * INTERVALS + 4) {
        (lower[at], upper[at]) = (x[at], x[at]);
    }
    let problem = ipopt::Problem {
        cost: model::effort,
        gradient: |x, gradient| _ = model::d_effort(x, gradient, 1.0),
        constraints: model::defects,
        jacobian: sparse_jacobian!(|x: &[f64]| model::defects(x), &x),
        hessian: sparse_hessian!(|x: &[f64]| (model::effort(x), model::defects(x)), &x),
    };
    problem.solve(&mut x, &lower, &upper)?;
    println!("effort {:.3}", model::effort(&x));

    let series = [0, 1].map(|i| {
        let points = Vec::from_iter((0..=INTERVALS).map(|k| (k as f64 * STEP, x[5 * k + i])));
        Series {
            curve: points.clone(),
            points,
        }
    });
    plot("cart-pole", "Position and angle", &series)?;
    Ok(x)
}

fn main() -> Result<()> {
    swing_up().map(drop)
}

#[test]
fn the_forces_swing_the_pole_up() {
    const SUBSTEPS: usize = 200;
    let (x, mut knot) = (swing_up().unwrap(), [0.0; 5]);
    let step = STEP / SUBSTEPS as f64;
    for at in 0..INTERVALS * SUBSTEPS {
        let (k, share) = (
            at / SUBSTEPS,
            ((at % SUBSTEPS) as f64 + 0.5) / SUBSTEPS as f64,
        );
        knot[4] = x[5 * k + 4] * (1.0 - share) + x[5 * k + 9] * share;
        let mut middle = knot;
        (middle.iter_mut().zip(model::rates(&knot)))
            .for_each(|(it, rate)| *it += step / 2.0 * rate);
        (knot.iter_mut().zip(model::rates(&middle))).for_each(|(it, rate)| *it += step * rate);
    }
    assert!(
        (knot[0] - 1.0).abs() < 0.05 && (knot[1] - PI).abs() < 0.2,
        "{knot:?}"
    );
}
