//! Sparse solves in marked code, and the libraries' matrices of a pattern.

use crate::{near, point, refuses};
use autodiff_runtime::prelude::*;
use faer::linalg::solvers::Solve;
use faer::sparse::{SparseColMat, Triplet};
use faer::{Col, Mat, Side};
use sprs::{CsMat, CsVec, SymmetryCheck, TriMat};
use sprs_ldl::{Ldl, LdlNumeric};

const SIZE: usize = 5;

/// A ring, with entries that are given twice. Unless it is symmetric, each triangle has its own numbers.
#[autodiff]
fn ring(x: &[f64], is_symmetric: bool) -> Vec<(usize, usize, f64)> {
    let mut entries = Vec::new();
    for i in 0..SIZE {
        let (j, back) = (
            (i + 2) % SIZE,
            if is_symmetric { x[i] } else { x[SIZE + i] },
        );
        entries.extend([
            (i, i, 2.0 + x[i] * x[i]),
            (j, j, 1.0),
            (i, j, x[i]),
            (j, i, back),
        ]);
    }
    entries
}

#[autodiff]
fn in_faer(x: &[f64]) -> SparseColMat<usize, f64> {
    let triplets = Vec::from_iter(
        ring(x, false)
            .into_iter()
            .map(|(i, j, it)| Triplet::new(i, j, it)),
    );
    SparseColMat::try_new_from_triplets(SIZE, SIZE, &triplets).unwrap()
}

#[autodiff]
fn in_sprs(x: &[f64], is_symmetric: bool) -> CsMat<f64> {
    let mut triplets = TriMat::new((SIZE, SIZE));
    for (i, j, value) in ring(x, is_symmetric) {
        triplets.add_triplet(i, j, value);
    }
    triplets.to_csc()
}

#[autodiff(Reverse, wrt(x), name = reverse)]
#[autodiff(Forward, wrt(x), name = forward)]
fn operation(x: &[f64], case: &str) -> f64 {
    let load = &x[2 * SIZE..];
    let column = Col::from_fn(SIZE, |i| load[i]);
    let solution: Vec<f64> = match case {
        "lu" => {
            let lu = in_faer(x).sp_lu().unwrap();
            let mut sides = Mat::from_fn(SIZE, 2, |i, j| load[(i + j) % SIZE]);
            lu.solve_in_place(sides.as_mut());
            let twice = lu.solve_transpose(&lu.solve(&column));
            (0..SIZE)
                .map(|i| twice[i] + sides[(i, 0)] * sides[(i, 1)])
                .collect()
        }
        "lower" | "upper" => {
            let side = if case == "lower" {
                Side::Lower
            } else {
                Side::Upper
            };
            let llt = in_faer(x).sp_cholesky(side).unwrap();
            llt.solve(&column).iter().copied().collect()
        }
        "ldl" => LdlNumeric::new(in_sprs(x, true).view())
            .unwrap()
            .solve(load),
        "one triangle" => {
            let ldl = Ldl::new().check_symmetry(SymmetryCheck::DontCheckSymmetry);
            ldl.numeric(in_sprs(x, false).view()).unwrap().solve(load)
        }
        _ => unreachable!(),
    };
    solution
        .iter()
        .enumerate()
        .map(|(i, it)| (it + i as f64).sin())
        .sum()
}

crate::checks!();

#[test]
fn solves_go_by_their_rules() {
    for case in ["lu", "lower", "upper", "ldl", "one triangle"] {
        check(&point(3 * SIZE), case);
    }
}

#[autodiff(Reverse, wrt(load))]
fn compliance(stiffness: &CsMat<f64>, load: &[f64]) -> f64 {
    let factors = Ldl::new().numeric(stiffness.view()).unwrap();
    let solution: Vec<f64> = factors.solve(load);
    solution.iter().zip(load).map(|(u, f)| u * f).sum()
}

#[test]
fn a_constant_matrix_is_an_argument() {
    let stiffness = CsMat::new_csc((2, 2), vec![0, 1, 2], vec![0, 1], vec![2.0, 4.0]);
    let mut gradient = [0.0; 2];
    d_compliance(&stiffness, &[2.0, 8.0], &mut gradient, 1.0);
    assert_eq!(gradient, [2.0, 4.0]);
}

#[autodiff(Reverse, wrt(x))]
fn stored_zero(x: f64, case: &str) -> f64 {
    let single = CsMat::new((1, 1), vec![0, 1], vec![0], vec![x]);
    match case {
        "sum" => (&single + &single).data().iter().sum(),
        "row" => CsMat::empty(sprs::CSR, 1)
            .append_outer(&[2.0 * x])
            .data()
            .iter()
            .sum(),
        "product" => (&single * &CsVec::new(1, vec![0], vec![2.0]))
            .data()
            .iter()
            .sum(),
        _ => CsMat::csr_from_dense(single.to_dense().view(), 0.0)
            .data()
            .iter()
            .sum(),
    }
}

#[test]
fn an_entry_that_is_zero_keeps_its_derivative() {
    for case in ["sum", "row", "product"] {
        assert_eq!(d_stored_zero(0.0, case, 1.0), (0.0, 2.0), "{case}");
    }
    refuses("short cut", || d_stored_zero(0.0, "from dense", 1.0));
}

#[test]
fn a_plan_evaluates_into_each_library() {
    let (x, want) = ([2.0, 3.0, 5.0], [5.0, 0.0, 2.0, 0.0, 1.0, 0.0]);
    let plan = sparse_jacobian!(|x: &[f64]| [x[0] * x[2], x[1]], &x);
    let places = (0..6).map(|at| (at / 3, at % 3));

    let mut matrix = plan.pattern().to_faer(vec![0.0; 3]);
    plan.evaluate(&x, matrix.val_mut()).unwrap();
    near(
        "faer",
        &Vec::from_iter(places.clone().map(|at| matrix.to_dense()[at])),
        &want,
    );

    let mut matrix = plan.pattern().to_sprs(vec![0.0; 3]);
    plan.evaluate(&x, matrix.data_mut()).unwrap();
    near(
        "sprs",
        &Vec::from_iter(places.clone().map(|at| matrix.to_dense()[at])),
        &want,
    );

    let mut matrix = plan.pattern().to_nalgebra(vec![0.0; 3]);
    plan.evaluate(&x, matrix.values_mut()).unwrap();
    let entry = |(row, column)| matrix.index_entry(row, column).into_value();
    near("nalgebra", &Vec::from_iter(places.map(entry)), &want);

    let pattern = plan.pattern().clone();
    refuses("has 3 entries, but there are 2 values", || {
        pattern.to_faer(vec![0.0; 2])
    });
}
