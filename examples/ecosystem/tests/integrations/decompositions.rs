//! nalgebra's iterative routines, at the structured points where they stop early.

use crate::point;
use crate::with_nalgebra::weigh;
use autodiff_runtime::prelude::*;
use nalgebra::{DMatrix, Matrix2, Matrix3, RealField, SVD, SymmetricEigen};

/// `x` holds the columns of a matrix of three rows.
#[autodiff(Reverse, wrt(x), name = reverse)]
#[autodiff(Forward, wrt(x), name = forward)]
fn operation(x: &[f64], case: &str) -> f64 {
    let wide = DMatrix::from_column_slice(3, x.len() / 3, x);
    let (a, case) = match case.strip_prefix("transposed_") {
        Some(case) => (wide.transpose(), case),
        None => (wide, case),
    };
    match case {
        "singular_values" => a.singular_values().map(|value| value.exp()).sum(),
        "svd" => {
            let mut svd = SVD::new(a, true, true);
            svd.singular_values = svd.singular_values.map(|value| value.sin());
            weigh(&svd.recompose().unwrap())
        }
        "left_vector" => a.svd(true, false).u.unwrap()[(0, 0)].powi(2),
        "least_squares" => {
            let right = a.column(0).map(|element| element.cos());
            a.svd(true, true).solve(&right, 1e-12).unwrap().sum()
        }
        "fixed" => {
            let svd = Matrix3::from_column_slice(x).svd(true, true);
            (svd.u.unwrap() * svd.v_t.unwrap())[(0, 1)] + svd.singular_values[1]
        }
        "pseudo_inverse" => a.rank(1e-3) as f64 * weigh(&a.pseudo_inverse(1e-3).unwrap()),
        "polar" => {
            let (stretch, turn) = a.polar();
            weigh(&stretch) + 2.0 * weigh(&turn)
        }
        "qr" => {
            let qr = a.qr();
            weigh(&qr.q()) + weigh(&qr.r())
        }
        "hessenberg" => weigh(&a.hessenberg().h()),
        "exp" => weigh(&a.exp()),
        "symmetric" => {
            let mut eigen = SymmetricEigen::new(a);
            eigen.eigenvalues = eigen.eigenvalues.map(|value| value.sin());
            weigh(&eigen.recompose())
        }
        "eigenvalues" => a.eigenvalues().unwrap().map(|value| value.sin()).sum(),
        "complex_eigenvalues" => {
            let values = a.complex_eigenvalues();
            values.iter().map(|z| z.re.sin() + z.re * z.im * z.im).sum()
        }
        "schur" => {
            let (q, t) = a.schur().unpack();
            let largest = t.diagonal().imax();
            t[(largest, largest)] + t.norm_squared() + weigh(&(&q * t * q.transpose()))
        }
        _ => unreachable!(),
    }
}

crate::checks!();

const IDENTITY: [f64; 9] = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];
const DIAGONAL: [f64; 9] = [3.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 2.0];
const TRIANGULAR: [f64; 9] = [3.0, 0.0, 0.0, 0.5, 1.0, 0.0, -0.7, 0.4, 2.0];

/// The point, and one that differs from it by rounding errors.
fn at_and_beside(x: &[f64]) -> [Vec<f64>; 2] {
    let beside = x
        .iter()
        .zip(point(x.len()))
        .map(|(x, noise)| x + 1e-17 * noise);
    [x.to_vec(), beside.collect()]
}

const OF_ANY_SHAPE: &str = "singular_values svd left_vector least_squares pseudo_inverse polar";

#[test]
fn distinct_values() {
    for x in [DIAGONAL, TRIANGULAR].iter().flat_map(|x| at_and_beside(x)) {
        let square = "fixed qr exp symmetric eigenvalues complex_eigenvalues schur";
        for case in OF_ANY_SHAPE.split(' ').chain(square.split(' ')) {
            check(&x, case);
        }
    }
}

#[test]
fn rectangular_matrices() {
    for x in [point(15), [&DIAGONAL[..], &[0.0; 3]].concat()] {
        for case in OF_ANY_SHAPE.split(' ') {
            check(&x, case);
            check(&x, &format!("transposed_{case}"));
        }
    }
}

#[test]
fn complex_pairs() {
    let quarter_turn = [0.5, 1.0, 0.0, -1.0, 0.5, 0.0, 0.0, 0.0, 2.0];
    check(&quarter_turn, "complex_eigenvalues");
    check(&point(9), "complex_eigenvalues");
}

#[test]
fn smooth_functions_of_repeated_values() {
    for x in at_and_beside(&IDENTITY) {
        for case in ["pseudo_inverse", "polar", "qr", "exp"] {
            check(&x, case);
        }
        check_first_order(&x, "singular_values");
    }
    check(&[0.0; 9], "exp");
}

#[test]
fn a_truncated_pseudo_inverse() {
    check(
        &[3.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0],
        "pseudo_inverse",
    );
}

#[test]
fn repeated_values_along_a_direction_that_does_not_mix_them() {
    for case in ["symmetric", "svd"] {
        let want = crate::difference(|x| vec![operation(x, case)], &IDENTITY, &DIAGONAL);
        crate::near(case, &[forward(&IDENTITY, &DIAGONAL, case).1], &want);
    }
}

#[test]
fn the_curvature_of_a_single_eigenvalue_beside_a_repeated_one() {
    let a = Matrix3::from_diagonal(&[1.0, 1.0, 3.0].into());
    let (_, _, hessian) = hessian!(|a: &Matrix3<f64>| a.symmetric_eigenvalues().max(), &a);
    // By second-order perturbation theory it is 2 / (3 - 1) for the elements that couple it to the others.
    let mut want = DMatrix::zeros(9, 9);
    (want[(2, 2)], want[(5, 5)]) = (1.0, 1.0);
    crate::near(
        "hessian",
        DMatrix::from(hessian).as_slice(),
        want.as_slice(),
    );
}

#[test]
fn what_has_no_derivative_is_refused() {
    let repeated = "the vectors of a repeated eigenvalue or singular value have no derivative";
    for case in ["svd", "fixed", "symmetric"] {
        crate::refuses(repeated, || gradient(&IDENTITY, case));
        crate::refuses(repeated, || forward(&IDENTITY, &point(9), case));
    }
    crate::refuses(repeated, || {
        curvature(&IDENTITY, &point(9), "singular_values")
    });
    crate::refuses("a repeated eigenvalue of a general matrix", || {
        gradient(&IDENTITY, "eigenvalues")
    });
    crate::refuses("takes a short cut", || {
        forward(&DIAGONAL, &point(9), "hessenberg")
    });
    crate::refuses("is not unique", || gradient(&[0.0; 9], "polar"));
}

fn spectral_radius<T: RealField + Copy>(a: &Matrix2<T>) -> T {
    a.symmetric_eigenvalues().amax()
}

#[test]
fn an_iteration_that_no_rule_replaces_is_refused() {
    crate::refuses("nalgebra's iteration", || {
        gradient!(
            |a: &Matrix2<f64>| spectral_radius(a),
            &Matrix2::new(1.0, 1e-17, 1e-17, 2.0)
        )
    });
}

#[test]
fn a_repeated_eigenvalue_is_refused_with_two_rows_too() {
    let squares = |matrix: Matrix2<f64>| {
        gradient!(
            |a: &Matrix2<f64>| a.eigenvalues().unwrap().norm_squared(),
            &matrix
        )
        .1
    };
    // The sum is the trace of the matrix's square, so its gradient is twice the transpose.
    let overdamped = nalgebra::matrix![0.0, 1.0; -1.0, -3.0];
    assert!((squares(overdamped) - 2.0 * overdamped.transpose()).amax() < 1e-12);

    let critically_damped = nalgebra::matrix![0.0, 1.0; -1.0, -2.0];
    for repeated in [critically_damped, Matrix2::identity()] {
        crate::refuses("a repeated eigenvalue of a general matrix", || {
            squares(repeated)
        });
    }
}
