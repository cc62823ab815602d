use crate::point;
use autodiff_runtime::prelude::*;
use faer::linalg::solvers::{DenseSolveCore, Solve};
use faer::{Col, Mat, MatRef, Side, col, mat};

#[autodiff]
fn weigh(matrix: MatRef<'_, f64>) -> f64 {
    let mut total = 0.0;
    for j in 0..matrix.ncols() {
        for i in 0..matrix.nrows() {
            total += ((3 * i + j) as f64).cos() * matrix[(i, j)];
        }
    }
    total
}

#[autodiff(Reverse, wrt(x), name = reverse)]
#[autodiff(Forward, wrt(x), name = forward)]
fn operation(x: &[f64], case: &str) -> f64 {
    let n = (x.len() / 2).isqrt();
    let a = Mat::from_fn(n, n, |i, j| x[i + n * j]);
    let b = Mat::from_fn(n, n, |i, j| x[n * n + i + n * j]);
    let v = Col::from_fn(n, |i| b[(i, 0)]);
    let positive = &a + Mat::<f64>::identity(n, n) * n as f64;
    match case {
        "product" => weigh((&a * &b).as_ref()),
        "transposed" => weigh((a.transpose() * &b * a.transpose()).as_ref()),
        "vector" => {
            (&a * &v - &v).squared_norm_l2() + (a.transpose() * &v).norm_l2() + (0.5 * &a).sum()
        }
        "lu" => {
            let lu = a.partial_piv_lu();
            lu.solve(&v).sum() + weigh(lu.solve(&b).as_ref()) + weigh(lu.inverse().as_ref())
        }
        "determinant" => a.determinant(),
        "cholesky" => {
            let llt = positive.llt(Side::Upper).unwrap();
            weigh(llt.L()) + llt.solve(&v).sum() + weigh(llt.inverse().as_ref())
        }
        "eigenvalues" => a.self_adjoint_eigenvalues(Side::Lower).unwrap()[0],
        "eigenvectors" => {
            let eigen = a.self_adjoint_eigen(Side::Lower).unwrap();
            eigen.U()[(0, 0)] * eigen.U()[(1, 0)] + eigen.S()[1]
        }
        _ => unreachable!(),
    }
}

crate::checks!();

const CASES: &str = "product transposed vector lu determinant cholesky eigenvalues eigenvectors";

#[test]
fn operations() {
    for n in [2, 5, 18] {
        CASES
            .split(' ')
            .for_each(|case| check(&point(2 * n * n), case));
    }
}

#[test]
fn a_factor_of_several_blocks() {
    check_first_order(&point(2 * 70 * 70), "cholesky");
}

#[test]
fn exact_zeros_keep_their_derivatives() {
    let x = [vec![1.0, 0.0, 0.0, 0.0, 3.0, 0.0, 0.0, 0.0, 2.0], point(9)].concat();
    CASES.split(' ').for_each(|case| check(&x, case));
}

#[autodiff(Reverse, wrt(x))]
fn image(a: MatRef<'_, f64>, x: &Col<f64>) -> Col<f64> {
    a * x
}

#[test]
fn arguments_and_results() {
    let (a, x) = (mat![[1.0, 2.0], [3.0, 4.0]], col![1.0, -1.0]);
    let mut shadow = Col::zeros(2);
    assert_eq!(
        d_image(a.as_ref(), &x, &mut shadow, col![1.0, 0.0]),
        col![-1.0, -1.0]
    );
    assert_eq!(shadow, col![1.0, 2.0]);
    assert_eq!(Mat::from(jacobian!(|x: &Col<f64>| &a * x, &x).1), a);
}

#[test]
#[should_panic = "this routine of faer's cannot be differentiated"]
fn a_decomposition_without_a_rule_is_refused() {
    gradient!(
        |a: &Mat<f64>| a.qr().R()[(0, 0)],
        &mat![[1.0, 2.0], [3.0, 4.0]]
    );
}
