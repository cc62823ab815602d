//! The leading part of a spectrum whose other values are zero or repeated.

use crate::with_nalgebra::weigh;
use crate::{directions, dot, near, point};
use autodiff_runtime::prelude::*;
use nalgebra::{DMatrix, DVector};

/// The case is a name and a number of rows. `x` holds the columns of the matrix.
#[autodiff(Reverse, wrt(x), name = reverse)]
#[autodiff(Forward, wrt(x), name = forward)]
fn operation(x: &[f64], case: &str) -> f64 {
    let (case, rows) = case.split_once(' ').unwrap();
    let rows = rows.parse::<usize>().unwrap();
    let a = DMatrix::from_column_slice(rows, x.len() / rows, x);
    match case {
        "norm" => a.singular_values()[0],
        "corner" => {
            let svd = a.svd(true, true);
            svd.u.unwrap()[(0, 0)] * svd.singular_values[0] * svd.v_t.unwrap()[(0, 0)]
        }
        "truncated" => {
            let mut svd = a.svd(true, true);
            svd.singular_values
                .iter_mut()
                .skip(1)
                .for_each(|value| *value = 0.0);
            weigh(&svd.recompose().unwrap())
        }
        "least_squares" => {
            let svd = a.svd(true, true);
            svd.solve(&DVector::repeat(rows, x[0]), 1e-3).unwrap().sum()
                + weigh(&svd.pseudo_inverse(1e-3).unwrap())
        }
        "null_vector" => a.svd(false, true).v_t.unwrap()[(2, 0)].powi(2),
        "pseudo_inverse" => weigh(&a.pseudo_inverse(1e-3).unwrap()),
        "rough_inverse" => weigh(&a.pseudo_inverse(1.5).unwrap()),
        "polar" => weigh(&a.polar().1),
        "principal" => {
            let mut eigen = a.symmetric_eigen();
            let largest = eigen.eigenvalues.max();
            eigen.eigenvalues = eigen
                .eigenvalues
                .map(|value| if value == largest { value } else { 0.0 });
            weigh(&eigen.recompose())
        }
        "radius" => a
            .complex_eigenvalues()
            .iter()
            .map(|z| z.norm())
            .fold(0.0, f64::max),
        _ => unreachable!(),
    }
}

crate::checks!();

#[autodiff(Forward, DuplicatedNoNeed, wrt(x), name = forward_curvature)]
#[autodiff(Reverse, wrt(x), name = reverse_curvature)]
fn slope(x: &[f64], v: &[f64], case: &str) -> f64 {
    forward(x, v, case).1
}

#[track_caller]
fn check_matrix(a: &DMatrix<f64>, case: &str) {
    check(a.as_slice(), &format!("{case} {}", a.nrows()));
    check_nestings(a.as_slice(), &format!("{case} {}", a.nrows()));
}

/// Holds the other two nestings against forward over reverse.
#[track_caller]
fn check_nestings(x: &[f64], case: &str) {
    let ([u, v], mut product) = (directions(x.len()), vec![0.0; x.len()]);
    let want = curvature(x, &v, case).1;
    reverse_curvature(x, &mut product, &v, case, 1.0);
    near(case, &product, &want);
    near(
        case,
        &[forward_curvature(x, &u, &v, case)],
        &[dot(&want, &u)],
    );
}

fn with_values(rows: usize, columns: usize, values: &[f64]) -> DMatrix<f64> {
    let basis = |size| DMatrix::from_vec(size, size, point(size * size)).qr().q();
    basis(rows) * DMatrix::from_partial_diagonal(rows, columns, values) * basis(columns).transpose()
}

const SHAPES: [(usize, usize); 3] = [(4, 4), (5, 3), (3, 5)];

#[test]
fn the_leading_triple() {
    for (rows, columns) in SHAPES {
        for values in [
            [3.0, 0.0, 0.0],
            [3.0, 1.0, 1.0],
            [3.0, 1.0, 1.0 - 1e-13],
            [3.0, 1.0, 0.0],
        ] {
            let a = DMatrix::from_partial_diagonal(rows, columns, &values);
            for case in ["norm", "corner", "truncated"] {
                check_matrix(&a, case);
            }
            check_matrix(&with_values(rows, columns, &values), "norm");
        }
    }
}

/// At a matrix of rank one, the best such approximation moves by the projection `P E + E Q - P E Q` of a change `E`.
#[test]
fn the_best_approximation_of_a_constant_matrix() {
    for (rows, columns, scale) in [
        (4, 4, 1.0),
        (4, 3, 1.0),
        (3, 4, 1.0),
        (4, 4, 1e-200),
        (4, 4, 1e200),
    ] {
        let (p, q) = (1.0 / rows as f64, 1.0 / columns as f64);
        let want = DMatrix::from_fn(rows, columns, |i, j| {
            p * f64::from(j == 0) + q * f64::from(i == 0) - p * q
        });
        let (x, case, [v, _]) = (
            vec![scale; want.len()],
            format!("corner {rows}"),
            directions(want.len()),
        );
        near(&case, &gradient(&x, &case), want.as_slice());
        near(
            &case,
            &[forward(&x, &v, &case).1],
            &[dot(want.as_slice(), &v)],
        );
    }
}

/// At many of these nalgebra finds the values alone, and goes wrong when it is asked for the vectors too.
#[test]
fn the_spectral_norm_of_an_outer_product() {
    for (rows, columns) in (2..8).flat_map(|rows| (2..8).map(move |columns| (rows, columns))) {
        for (left, right) in [
            (vec![1.0; rows], vec![1.0; columns]),
            (point(rows), point(columns)),
        ] {
            let a = DVector::from_vec(left) * DVector::from_vec(right).transpose();
            let (_, gradient) = gradient!(|a: &DMatrix<f64>| a.singular_values()[0], &a);
            assert!((gradient - a.normalize()).amax() < 1e-13, "{a}");
            let (_, gradient) =
                gradient!(|a: &DMatrix<f32>| a.singular_values()[0], &a.clone().cast());
            assert!((gradient.cast() - a.normalize()).amax() < 1e-4, "{a}");
        }
    }
    check_matrix(&DMatrix::repeat(5, 3, 1.0), "norm");
}

#[test]
fn what_nalgebra_gets_wrong_is_refused() {
    let ones = DMatrix::repeat(5, 3, 1.0);
    if (ones.clone().svd(true, true).recompose().unwrap() - &ones).amax() > 0.1 {
        for case in ["corner 5", "pseudo_inverse 5"] {
            crate::refuses("a result that nalgebra gets wrong", || {
                gradient(&[1.0; 15], case)
            });
            crate::refuses("a result that nalgebra gets wrong", || {
                forward(&[1.0; 15], &point(15), case)
            });
        }
    }
}

/// nalgebra's values are too rough for differences here, so the slope is held to Golub and Pereyra's formula.
#[test]
fn the_pseudo_inverse_at_a_constant_rank() {
    for (rows, columns) in SHAPES {
        for values in [[2.0, 0.0, 0.0], [2.0, 2.0, 0.0], [0.0; 3]] {
            let (a, case) = (
                DMatrix::from_partial_diagonal(rows, columns, &values),
                format!("pseudo_inverse {rows}"),
            );
            let (p, [v, _]) = (a.transpose() / 4.0, directions(a.len()));
            let e = DMatrix::from_column_slice(rows, columns, &v);
            let want = weigh(
                &(&p * p.transpose() * e.transpose() * (DMatrix::identity(rows, rows) - &a * &p)
                    + (DMatrix::identity(columns, columns) - &p * &a)
                        * e.transpose()
                        * p.transpose()
                        * &p
                    - &p * e * &p),
            );
            let x = a.as_slice();
            ui_tests::all_close(
                &[dot(&gradient(x, &case), &v), forward(x, &v, &case).1],
                &[want; 2],
            );
            check_second_order(x, &case);
            check_nestings(x, &case);
        }
    }
}

#[test]
fn pseudo_inverses_that_drop_a_tail() {
    for (rows, columns) in SHAPES {
        check_matrix(
            &with_values(rows, columns, &[2.0, 2.0, 1.0]),
            "rough_inverse",
        );
        check_matrix(
            &DMatrix::from_partial_diagonal(rows, columns, &[2.0]),
            "least_squares",
        );
    }
}

#[test]
fn the_null_vector_of_a_tall_matrix() {
    check_matrix(&with_values(5, 3, &[2.0, 1.0, 0.0]), "null_vector");
}

#[test]
fn the_polar_factor_of_orthonormal_lines() {
    for (rows, columns) in [(5, 3), (3, 5)] {
        check_matrix(&DMatrix::identity(rows, columns), "polar");
    }
}

#[test]
fn a_simple_eigenvalue_beside_repeated_ones() {
    for values in [
        [3.0, 0.0, 0.0, 0.0],
        [3.0, 1.0, 1.0, -1.0],
        [3.0, 1e-13, 0.0, 1.0],
    ] {
        check_matrix(&with_values(4, 4, &values), "principal");
    }
    let defective = nalgebra::dmatrix![1.0, 1.0, 0.5; 0.0, 3.0, 2.0; 0.0, 0.0, 1.0];
    let turning = nalgebra::dmatrix![1.0, 1.0, 0.5, 0.0; 0.0, 1.0, 2.0, 1.0; 0.0, 0.0, 2.0, -3.0; 0.0, 0.0, 1.0, 2.0];
    for a in [
        defective,
        turning,
        DMatrix::from_fn(4, 4, |i, _| 1.0 + i as f64),
    ] {
        check_matrix(&a, "radius");
    }
}
