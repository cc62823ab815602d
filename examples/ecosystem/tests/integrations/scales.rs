//! The matrix rules far from a scale of one, and where the elements differ widely in size.

use crate::with_nalgebra::weigh;
use crate::{near, point};
use autodiff_runtime::prelude::*;
use nalgebra::{DMatrix, Matrix2, Matrix3, Matrix4, matrix};

/// The case is a name and a scale. `x` holds the columns of a matrix of four rows, and the result is scaled back.
#[autodiff(Reverse, wrt(x), name = reverse)]
#[autodiff(Forward, wrt(x), name = forward)]
fn operation(x: &[f64], case: &str) -> f64 {
    let (case, power) = case.split_once(' ').unwrap();
    let scale = 10.0_f64.powi(power.parse::<i32>().unwrap());
    let a = DMatrix::from_column_slice(4, x.len() / 4, x) * scale;
    match case {
        "svd" => {
            let svd = a.svd(true, true);
            svd.u.unwrap()[(0, 0)] * (svd.singular_values[0] / scale) * svd.v_t.unwrap()[(0, 1)]
        }
        "pseudo_inverse" => weigh(&(a.pseudo_inverse(1e-3 * scale).unwrap() * scale)),
        "polar" => weigh(&a.polar().1),
        "inverse" => weigh(&(a.try_inverse().unwrap() * scale)),
        "symmetric" => {
            let eigen = a.symmetric_eigen();
            let k = eigen.eigenvalues.imax();
            eigen.eigenvalues[k] / scale * eigen.eigenvectors[(0, k)].powi(2)
        }
        "eigenvalues" => a
            .complex_eigenvalues()
            .iter()
            .map(|z| (z.re / scale).sin() + (z.im / scale).powi(2))
            .sum(),
        _ => unreachable!(),
    }
}

crate::checks!();

#[test]
fn large_and_small_matrices() {
    let rank_one = DMatrix::from_vec(4, 1, point(4)) * DMatrix::from_vec(1, 4, point(4));
    for power in [-100, 100] {
        for case in ["svd", "pseudo_inverse", "polar", "symmetric", "eigenvalues"] {
            check(&point(16), &format!("{case} {power}"));
        }
        for case in ["svd", "pseudo_inverse", "symmetric"] {
            check(rank_one.as_slice(), &format!("{case} {power}"));
        }
    }
    for power in [-200, 200] {
        for case in ["svd", "pseudo_inverse", "polar", "symmetric"] {
            check_first_order(&point(16), &format!("{case} {power}"));
        }
    }
}

#[test]
fn a_small_inverse_whose_determinant_is_near_the_end_of_the_range() {
    check(&point(16), "inverse -70");
    check(&point(16), "inverse 70");
    let (_, slope) = gradient!(
        |t: f32| (Matrix4::identity() * t).try_inverse().unwrap()[(0, 0)],
        1e-6
    );
    assert!((slope / -1e12 - 1.0).abs() < 1e-5, "{slope}");
}

#[test]
fn the_exponential_of_a_triangle_with_a_large_corner() {
    // The diagonal is `exp(-k)` and `exp(-2)`, and the corner is `b` times their divided difference.
    let (first, second) = ((-1.0_f64).exp(), (-2.0_f64).exp());
    for b in [1.0, 1e8, 1e17, 1e100] {
        let (_, slope, curvature) =
            hessian!(|k: f64| Matrix2::new(-k, b, 0.0, -2.0).exp()[(0, 0)], 1.0);
        let (_, corner) = gradient!(|k: f64| Matrix2::new(-k, b, 0.0, -2.0).exp()[(0, 1)], 1.0);
        ui_tests::all_close(
            &[slope, curvature.as_slice()[0], corner / b],
            &[-first, first, -second],
        );
    }
}

#[test]
fn the_exponential_of_an_oscillator_in_any_units() {
    for unit in [1e9, 1e200] {
        let (_, slope) = gradient!(
            |t: f64| (Matrix2::new(0.0, unit, -1.0 / unit, 0.0) * t).exp()[(0, 0)],
            0.7
        );
        ui_tests::close(slope, -0.7_f64.sin());
    }
}

#[test]
fn the_exponential_of_a_stiff_matrix() {
    let rates = [-1e12, -50.0, 1e-3];
    let (_, jacobian) = jacobian!(
        |a: &Matrix3<f64>| a.exp().diagonal(),
        &Matrix3::from_diagonal(&rates.into())
    );
    for k in [1, 2] {
        assert!(
            (jacobian[(k, 4 * k)] / rates[k].exp() - 1.0).abs() < 1e-12,
            "{k}"
        );
    }
}

/// The sum of the squares of the eigenvalues is the trace of the square, whose gradient is twice the transpose.
#[test]
fn eigenvalues_in_any_units() {
    for a in [
        matrix![0.0, 1.0; -1e16, -3e8],
        matrix![0.0, 1.0; -1e16, -1e8],
        matrix![-1.0, 1e17; 0.0, -2.0],
    ] {
        let (_, gradient) = gradient!(
            |a: &Matrix2<f64>| a
                .complex_eigenvalues()
                .iter()
                .map(|z| (z * z).re)
                .sum::<f64>(),
            &a
        );
        let size =
            matrix![a.trace(), a[(1, 0)]; a[(0, 1)], a.trace()].map(|size| size.abs().max(1e-17));
        assert!(
            (gradient - 2.0 * a.transpose()).component_div(&size).amax() < 1e-12,
            "{gradient}"
        );
    }
    let (_, slope) = gradient!(
        |k: f32| Matrix2::new(0.0, 1.0, -k, -3e4).eigenvalues().unwrap()[0],
        2e8
    );
    assert!((slope / -1e-4 - 1.0).abs() < 1e-4, "{slope}");
}

#[test]
fn slow_eigenvalues_beside_a_fast_one() {
    let a = matrix![-1e9, 1.0, 0.0; 0.0, -1.0, 1.0; 0.0, 0.0, -2.0];
    let (_, gradient) = gradient!(|a: &Matrix3<f64>| a.eigenvalues().unwrap().max(), &a);
    // It is the outer product of the left eigenvector (0, 1, 1) and the right one, (1e-9, 1, 0).
    near(
        "slowest",
        gradient.as_slice(),
        matrix![0.0, 0.0, 0.0; 0.0, 1.0, 0.0; 0.0, 1.0, 0.0].as_slice(),
    );
}
