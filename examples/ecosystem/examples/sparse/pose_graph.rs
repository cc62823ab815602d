//! A robot's path from noisy measurements between its poses, by Gauss-Newton steps.

use autodiff_runtime::prelude::*;
use ecosystem::{Result, Series, noise, plot};
use faer::linalg::solvers::Solve;
use faer::sparse::linalg::matmul::sparse_sparse_matmul;
use faer::{Col, Par, Side};
use std::f64::consts::TAU;

const POSES: usize = 800;
const PER_LAP: usize = 100;
/// The standard deviations of a measured position and of a measured angle.
const NOISE: [f64; 3] = [0.01, 0.01, 0.003];

/// Position and heading.
type Pose = [f64; 3];

struct Edge {
    from: usize,
    to: usize,
    measured: Pose,
}

/// Pose `b` as it is seen from `a`.
fn between(a: &Pose, b: &Pose) -> Pose {
    let ((sin, cos), x, y) = (a[2].sin_cos(), b[0] - a[0], b[1] - a[1]);
    [cos * x + sin * y, cos * y - sin * x, b[2] - a[2]]
}

/// The first pose is held at the origin.
fn residuals(poses: &[Pose], edges: &[Edge]) -> Vec<f64> {
    let mut all = Vec::from_iter((0..3).map(|k| poses[0][k] / NOISE[k]));
    for edge in edges {
        let seen = between(&poses[edge.from], &poses[edge.to]);
        all.extend((0..3).map(|k| (seen[k] - edge.measured[k]) / NOISE[k]));
    }
    all
}

/// A spiral.
fn truth(index: usize) -> Pose {
    let angle = TAU * index as f64 / PER_LAP as f64;
    let radius = 10.0 + angle / TAU;
    [radius * angle.sin(), 10.0 - radius * angle.cos(), angle]
}

/// Gives the largest error of a position, before and after.
pub fn solve() -> Result<[f64; 2]> {
    let pairs = [1, 2, PER_LAP]
        .into_iter()
        .flat_map(|gap| (gap..POSES).map(move |to| (to - gap, to)));
    let mut noise = noise(5);
    let edges = Vec::from_iter(pairs.map(|(from, to)| {
        let mut measured = between(&truth(from), &truth(to));
        (measured.iter_mut().zip(NOISE).zip(&mut noise))
            .for_each(|((it, size), draw)| *it += size * draw);
        Edge { from, to, measured }
    }));
    // The first guess follows the measurements from each pose to the next.
    let mut poses = vec![truth(0)];
    for &Edge {
        from,
        measured: [x, y, turn],
        ..
    } in &edges[..POSES - 1]
    {
        let [east, north, heading] = poses[from];
        let (sin, cos) = heading.sin_cos();
        poses.push([
            east + cos * x - sin * y,
            north + sin * x + cos * y,
            heading + turn,
        ]);
    }
    let guess = poses.clone();

    let plan = sparse_jacobian!(|poses: &[Pose]| residuals(poses, &edges), &poses);
    let mut jacobian = plan.pattern().to_faer(vec![0.0; plan.pattern().len()]);
    println!(
        "Pose graph: {} edges, {} entries",
        edges.len(),
        plan.pattern().len()
    );
    for step in 0..3 {
        let residuals = Col::from_iter(residuals(&poses, &edges));
        println!("{step:4}  {:.0}", residuals.squared_norm_l2());
        plan.evaluate(&poses, jacobian.val_mut())?;
        let transposed = jacobian.transpose().to_col_major()?;
        let normal = sparse_sparse_matmul(transposed.as_ref(), jacobian.as_ref(), 1.0, Par::Seq)?;
        let change = normal
            .sp_cholesky(Side::Lower)?
            .solve(&transposed * residuals);
        (poses.as_flattened_mut().iter_mut().zip(change.iter()))
            .for_each(|(it, change)| *it -= change);
    }

    let positions = |poses: &[Pose]| poses.iter().map(|it| (it[0], it[1])).collect();
    let series = Series {
        points: positions(&guess),
        curve: positions(&poses),
    };
    plot(
        "pose-graph",
        "The first guess, and the fitted path",
        &[series],
    )?;
    let error = |(index, pose): (usize, &Pose)| {
        (pose[0] - truth(index)[0]).hypot(pose[1] - truth(index)[1])
    };
    Ok([guess, poses].map(|poses| poses.iter().enumerate().map(error).fold(0.0, f64::max)))
}

#[test]
fn removes_the_drift() {
    let [before, after] = solve().unwrap();
    assert!(before > 1.0 && after < 0.3, "{before} and {after}");
}
