use crate::{near, point};
use autodiff_runtime::prelude::*;
use nalgebra::{DMatrix, DVector, DVectorView, Isometry3, Matrix2, Matrix3, Point3, Vector3};
use ui_tests::{all_close, close};

/// Weighs each element differently, so that a transposed or permuted adjoint shows.
#[autodiff]
pub fn weigh(matrix: &DMatrix<f64>) -> f64 {
    matrix
        .iter()
        .enumerate()
        .map(|(i, x)| (i as f64 + 1.0).cos() * x)
        .sum()
}

#[autodiff(Reverse, wrt(x), name = reverse)]
#[autodiff(Forward, wrt(x), name = forward)]
fn operation(x: &[f64], case: &str) -> f64 {
    let n = (x.len() / 2).isqrt();
    let a = DMatrix::from_column_slice(n, n, &x[..n * n]);
    let b = DMatrix::from_column_slice(n, n, &x[n * n..]);
    let v = b.column(0).into_owned();
    // Its upper triangle differs from the lower, and must be ignored.
    let positive = &a + DMatrix::<f64>::identity(n, n) * n as f64;
    match case {
        "product" => weigh(&(&a * &b)),
        "square" => weigh(&(&a * &a * 0.5)),
        "views" => (a.rows(1, n - 1) * b.columns(0, 2)).norm(),
        "vector" => (&a * &v).dot(&v) + (v.transpose() * &a).sum(),
        "tr_mul" => weigh(&a.tr_mul(&b)),
        "reductions" => a.sum() * a.dot(&b) + (2.0 * &a).norm_squared(),
        "solve" => a.lu().solve(&v).unwrap().sum(),
        "lu" => {
            let lu = a.lu();
            weigh(&lu.solve(&b).unwrap()) + weigh(&lu.try_inverse().unwrap()) + weigh(&lu.u())
        }
        "inverse" => weigh(&a.try_inverse().unwrap()),
        "determinant" => a.determinant().abs().ln(),
        "cholesky" => weigh(&positive.cholesky().unwrap().unpack_dirty()),
        "gaussian" => {
            let cholesky = positive.cholesky().unwrap();
            cholesky.solve(&v).dot(&v) + cholesky.ln_determinant() + weigh(&cholesky.inverse())
        }
        "eigenvalues" => a.symmetric_eigenvalues().map(|value| value.exp()).sum(),
        "eigenvectors" => {
            let mut eigen = a.symmetric_eigen();
            eigen.eigenvalues = eigen.eigenvalues.map(|value| value.sin());
            weigh(&eigen.recompose())
        }
        "axpy" => {
            let mut y = v.clone();
            y.axpy(1.0, &a.column(0), a[(0, 1)]);
            y.sum()
        }
        _ => unreachable!(),
    }
}

crate::checks!();

const CASES: &str = "product square views vector tr_mul reductions solve lu inverse determinant cholesky gaussian eigenvalues eigenvectors axpy";

#[test]
fn operations_on_either_side_of_each_threshold() {
    for n in [2, 4, 7] {
        CASES
            .split(' ')
            .for_each(|case| check(&point(2 * n * n), case));
    }
}

#[test]
fn solves_that_span_several_blocks() {
    for case in ["determinant", "cholesky", "gaussian"] {
        check_first_order(&point(2 * 70 * 70), case);
    }
    check(&point(2 * 35 * 35), "cholesky");
}

fn diagonal(entries: &[f64]) -> Vec<f64> {
    let matrix = DMatrix::from_diagonal(&DVector::from_column_slice(entries));
    [matrix.as_slice(), &point(matrix.len())].concat()
}

#[test]
fn exact_zeros_keep_their_derivatives() {
    let x = diagonal(&[3.0, -1.0, 2.0, 0.5, 5.0, 4.0, 7.0]);
    for case in CASES.split(' ') {
        check(&x, case);
    }
}

#[test]
fn repeated_eigenvalues_have_a_derivative_together() {
    check_first_order(&diagonal(&[1.0, 1.0, 2.0]), "eigenvalues");
}

#[test]
fn a_small_singular_matrix_has_its_cofactors_and_no_inverse() {
    let singular = Matrix2::new(1.0, 2.0, 2.0, 4.0);
    let (_, cofactors) = gradient!(
        |a: &Matrix2<f64>| a.try_inverse().map_or(a.determinant(), |_| 0.0),
        &singular
    );
    assert_eq!(cofactors, Matrix2::new(4.0, -2.0, -2.0, 1.0));
}

#[test]
fn a_row_that_is_not_used_may_hold_nan() {
    let mut a = DMatrix::from_element(8, 8, 2.0);
    a[(1, 1)] = f64::NAN;
    let (_, gradient) = gradient!(
        |x: &DVector<f64>| (&a * x)[0],
        &DVector::from_element(8, 1.0)
    );
    assert_eq!(gradient, DVector::from_element(8, 2.0));
}

#[autodiff]
#[derive(Clone)]
struct Layer {
    weights: DMatrix<f32>,
    bias: DVector<f32>,
}

#[autodiff(Reverse, wrt(layer))]
fn energy(layer: &Layer, input: DVectorView<'_, f32>) -> f32 {
    0.5 * (&layer.weights * input + &layer.bias).norm_squared()
}

#[test]
fn fields_views_and_single_precision() {
    let layer = Layer {
        weights: DMatrix::from_fn(6, 7, |i, j| i as f32 - j as f32),
        bias: DVector::from_element(6, 1.0),
    };
    let input = DVector::from_fn(7, |i, _| i as f32);
    let mut shadow = Layer {
        weights: DMatrix::zeros(6, 7),
        bias: DVector::zeros(6),
    };
    d_energy(&layer, &mut shadow, input.as_view(), 1.0);
    let output = &layer.weights * &input + &layer.bias;
    assert_eq!(
        (&shadow.weights, &shadow.bias),
        (&(&output * input.transpose()), &output)
    );
}

#[test]
#[should_panic = "`layer` is 6x7 where its shadow is 7x6"]
fn a_transposed_shadow_is_refused() {
    let layer = |rows, columns| Layer {
        weights: DMatrix::zeros(rows, columns),
        bias: DVector::zeros(6),
    };
    d_energy(
        &layer(6, 7),
        &mut layer(7, 6),
        DVector::zeros(7).as_view(),
        1.0,
    );
}

#[test]
fn captured_matrices_are_constants() {
    let (a, b) = (
        DMatrix::from_vec(9, 4, point(36)),
        DVector::from_vec(point(9)),
    );
    let x = DVector::from_element(4, 0.5);
    let (_, gradient, hessian) =
        hessian!(|x: &DVector<f64>| (&a * x - &b).norm_squared() / 2.0, &x);
    all_close(gradient.as_slice(), a.tr_mul(&(&a * &x - &b)).as_slice());
    all_close(DMatrix::from(hessian).as_slice(), a.tr_mul(&a).as_slice());
}

#[test]
fn geometry() {
    let (u, v) = (Vector3::new(1.0, 2.0, 3.0), Vector3::new(0.5, -1.0, 2.0));
    let (_, jacobian) = jacobian!(|v: &Vector3<f64>| u.cross(v), &v);
    assert_eq!(DMatrix::from(jacobian), u.cross_matrix());

    let pose = Isometry3::new(u, v);
    let (_, jacobian) = jacobian!(|p: &Point3<f64>| pose * p, &Point3::from(v));
    near(
        "rotation",
        DMatrix::from(jacobian).as_slice(),
        pose.rotation.to_rotation_matrix().matrix().as_slice(),
    );
}

#[test]
fn the_largest_eigenvalue_of_a_diagonal_matrix() {
    let a = Matrix3::from_diagonal(&Vector3::new(1.0, 3.0, 2.0));
    let (value, gradient) = gradient!(|a: &Matrix3<f64>| a.symmetric_eigen().eigenvalues.max(), &a);
    close(value, 3.0);
    assert_eq!(gradient, Matrix3::from_diagonal(&Vector3::y()));
}

#[autodiff]
fn factored(a: Matrix2<f64>) -> nalgebra::LU<f64, nalgebra::U2, nalgebra::U2> {
    nalgebra::LU::new(a)
}

#[test]
fn factors_can_be_returned() {
    let a = Matrix2::new(1.0, 2.0, 4.0, 4.0);
    let (_, cofactors) = gradient!(|a: &Matrix2<f64>| factored(*a).determinant(), &a);
    assert_eq!(cofactors, Matrix2::new(4.0, -4.0, -2.0, 1.0));
}

#[autodiff(Reverse, wrt(pose))]
fn east(pose: &nalgebra::Isometry2<f64>) -> f64 {
    (pose * nalgebra::Point2::new(2.0, 3.0)).x
}

#[autodiff]
struct Rig {
    pose: Isometry3<f64>,
    turn: nalgebra::Rotation2<f64>,
}

#[autodiff(Reverse, wrt(rig))]
fn height(rig: &Rig) -> f64 {
    (rig.pose * Point3::origin()).z * (rig.turn * nalgebra::Vector2::new(2.0, 3.0)).x
}

#[test]
fn poses_have_shadows() {
    let mut shadow = nalgebra::Isometry2::identity();
    shadow.rotation.as_mut_unchecked().re = 0.0;
    d_east(
        &nalgebra::Isometry2::new([1.0, 1.0].into(), 0.3),
        &mut shadow,
        1.0,
    );
    assert_eq!((shadow.rotation.re, shadow.rotation.im), (2.0, -3.0));
    assert_eq!(shadow.translation.vector.as_slice(), [1.0, 0.0]);

    let rig = |z| Rig {
        pose: Isometry3::translation(0.0, 0.0, z),
        turn: nalgebra::Rotation2::identity(),
    };
    let mut shadow = rig(0.0);
    d_height(&rig(5.0), &mut shadow, 1.0);
    assert_eq!(shadow.pose.translation.vector, Vector3::z() * 2.0);
    assert_eq!(
        shadow.turn.matrix() - Matrix2::identity(),
        Matrix2::new(10.0, 15.0, 0.0, 0.0)
    );
}
