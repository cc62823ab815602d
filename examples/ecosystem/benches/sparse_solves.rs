//! Times the derivatives of a heat problem that is assembled from triplets and solved, over the problem itself.
//!
//! Run it with `cargo bench -p ecosystem --bench sparse_solves`. Further arguments select rows by a part of their name.

mod timing;

use autodiff_runtime::prelude::*;
use faer::linalg::solvers::Solve;
use faer::sparse::{SparseColMat, Triplet};
use faer::{Col, Par, Side};
use sprs::{CsMat, TriMat};
use sprs_ldl::Ldl;

/// A square grid, whose cells each have a conductivity.
#[autodiff]
fn assemble(k: &[f64], mut add: impl FnMut(usize, usize, f64)) {
    let side = k.len().isqrt();
    for a in 0..k.len() {
        add(a, a, 1e-2);
        for b in [a + 1, a + side] {
            if b < k.len() {
                let conductance = k[a] + k[b];
                add(a, a, conductance);
                add(b, b, conductance);
                add(a, b, -conductance);
                add(b, a, -conductance);
            }
        }
    }
}

#[autodiff(Reverse, wrt(k), name = reverse)]
#[autodiff(Forward, wrt(k), name = forward)]
fn heat(k: &[f64], solver: &str) -> f64 {
    let size = k.len();
    let load = Vec::from_iter((0..size).map(|i| (i % 7) as f64));
    if solver == "sprs-ldl" {
        let mut triplets = TriMat::new((size, size));
        assemble(k, |row, column, value| {
            triplets.add_triplet(row, column, value)
        });
        let matrix: CsMat<f64> = triplets.to_csc();
        let u: Vec<f64> = Ldl::new().numeric(matrix.view()).unwrap().solve(&load);
        return u.iter().map(|u| u * u).sum();
    }
    let mut triplets = Vec::new();
    assemble(k, |row, column, value| {
        triplets.push(Triplet::new(row, column, value))
    });
    let matrix = SparseColMat::<usize, f64>::try_new_from_triplets(size, size, &triplets).unwrap();
    let load = Col::from_fn(size, |i| load[i]);
    let u = match solver {
        "faer LU" => matrix.sp_lu().unwrap().solve(&load),
        _ => matrix.sp_cholesky(Side::Lower).unwrap().solve(&load),
    };
    u.squared_norm_l2()
}

#[autodiff(Forward, wrt(k), name = curvature)]
fn gradient(k: &[f64], solver: &str) -> Vec<f64> {
    let mut gradient = vec![0.0; k.len()];
    reverse(k, &mut gradient, solver, 1.0);
    gradient
}

fn main() {
    faer::set_global_parallelism(Par::Seq);
    let k = Vec::from_iter((0..100 * 100).map(|i| 2.0 + f64::from(i).sin()));
    println!("| | Primal | Reverse | Forward | Hessian times a vector |\n|---|--:|--:|--:|--:|");
    for solver in ["faer LU", "faer Cholesky", "sprs-ldl"] {
        if timing::is_selected(solver) {
            let [primal, others @ ..] = timing::least(
                20,
                [
                    &mut || heat(&k, solver),
                    &mut || gradient(&k, solver)[0],
                    &mut || forward(&k, &k, solver).1,
                    &mut || curvature(&k, &k, solver).1[0],
                ],
            );
            let [reverse, forward, second] = others.map(|it| it / primal);
            println!(
                "| {solver} | {:.1} ms | {reverse:.2} | {forward:.2} | {second:.2} |",
                1e3 * primal
            );
        }
    }
}
