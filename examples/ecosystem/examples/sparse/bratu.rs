//! The Bratu equation `-Δu = 6 exp(u)` on a square, by Newton's method with faer's sparse Cholesky.

use autodiff_runtime::prelude::*;
use ecosystem::{Result, Series, plot};
use faer::linalg::solvers::Solve;
use faer::{Col, Side};

/// Points on a side, without those on the edge, where `u` is zero.
const SIDE: usize = 21;
const SPACING: f64 = 1.0 / (SIDE + 1) as f64;

fn residuals(u: &[f64]) -> Vec<f64> {
    let at = |i: usize, j: usize| match (1..=SIDE).contains(&i) && (1..=SIDE).contains(&j) {
        true => u[SIDE * (j - 1) + i - 1],
        false => 0.0,
    };
    let mut all = Vec::new();
    for j in 1..=SIDE {
        for i in 1..=SIDE {
            let around = at(i - 1, j) + at(i + 1, j) + at(i, j - 1) + at(i, j + 1);
            all.push(4.0 * at(i, j) - around - 6.0 * SPACING * SPACING * at(i, j).exp());
        }
    }
    all
}

/// Gives the value at the centre.
pub fn solve() -> Result<f64> {
    let mut u = vec![0.0; SIDE * SIDE];
    let plan = sparse_jacobian!(|u: &[f64]| residuals(u), &u);
    let pattern = plan.pattern();
    let mut jacobian = pattern.to_faer(vec![0.0; pattern.len()]);
    println!("Bratu: {} unknowns, {} entries", u.len(), pattern.len());
    for step in 0..5 {
        let residuals = Col::from_iter(residuals(&u));
        println!("{step:4}  {:.1e}", residuals.norm_l2());
        plan.evaluate(&u, jacobian.val_mut())?;
        let change = jacobian.sp_cholesky(Side::Lower)?.solve(residuals);
        (u.iter_mut().zip(change.iter())).for_each(|(u, change)| *u -= change);
    }

    let corner = pattern
        .entries()
        .filter(|&(row, column)| row.max(column) < 4 * SIDE);
    let points = corner
        .map(|(row, column)| (column as f64, -(row as f64)))
        .collect();
    plot(
        "bratu-pattern",
        "A corner of the pattern",
        &[Series {
            points,
            curve: Vec::new(),
        }],
    )?;
    let middle = u[SIDE / 2 * SIDE..][..SIDE].iter().zip(1..);
    let points = Vec::from_iter(middle.map(|(&u, i)| (f64::from(i) * SPACING, u)));
    plot(
        "bratu",
        "A cut through the middle",
        &[Series {
            curve: points.clone(),
            points,
        }],
    )?;
    Ok(u[u.len() / 2])
}

/// The equation's own solution has 0.7971 there, and the grid's error goes as the square of its spacing.
#[test]
fn reaches_the_known_peak() {
    let peak = solve().unwrap();
    assert!((peak - 0.7971).abs() < 1e-3, "{peak}");
}
