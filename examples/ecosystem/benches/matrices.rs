//! Times each matrix operation at 200 by 200 against its gradient by every element of the matrix.
//!
//! Run it with `cargo bench -p ecosystem --bench matrices`. Further arguments select rows by a
//! part of their name.

mod timing;

use std::hint::black_box;

const SIZE: usize = 200;

/// Symmetric and positive definite, with a determinant that does not overflow.
fn element(row: usize, column: usize) -> f64 {
    f64::from(row == column) + ((row * column + row + column) as f64).sin() / SIZE as f64
}

fn report(name: &str, mut primal: impl FnMut() -> f64, mut gradient: impl FnMut() -> f64) {
    if !timing::is_selected(name) {
        return;
    }
    assert_eq!(primal(), gradient(), "{name}: the derivative's value");
    let [primal, gradient] = timing::least(100, [&mut primal, &mut gradient]).map(|s| s * 1e3);
    println!(
        "| {name} | {primal:.2} | {gradient:.2} | {:.1} |",
        gradient / primal
    );
}

/// Reports each function of a matrix `a`, a constant matrix `b` and a constant vector `v`.
macro_rules! rows {
    ($library:ident($a:expr, $v:expr): $($primal:ident $gradient:ident),*) => {
        let (a, v) = ($a, $v);
        let (b, mut shadow) = (a.clone(), a.clone());
        $(report(
            concat!(stringify!($library), " ", stringify!($primal)),
            || $library::$primal(black_box(&a), &b, &v),
            || $library::$gradient(black_box(&a), &mut shadow, &b, &v, 1.0),
        );)*
    };
}

fn main() {
    // faer would use every core for some operations and not for others.
    ::faer::set_global_parallelism(::faer::Par::Seq);
    println!("| Operation | Primal, ms | Gradient, ms | Ratio |\n|---|---|---|---|");
    rows!(nalgebra(::nalgebra::DMatrix::from_fn(SIZE, SIZE, element), ::nalgebra::DVector::repeat(SIZE, 1.0)):
        product d_product, solve d_solve, inverse d_inverse, determinant d_determinant, cholesky d_cholesky, eigen d_eigen);
    rows!(ndarray(::ndarray::Array2::from_shape_fn((SIZE, SIZE), |(i, j)| element(i, j)), ()): product d_product);
    rows!(faer(::faer::Mat::from_fn(SIZE, SIZE, element), ::faer::Col::ones(SIZE)):
        product d_product, solve d_solve, inverse d_inverse, determinant d_determinant, cholesky d_cholesky, eigen d_eigen);
}

mod nalgebra {
    use autodiff_runtime::prelude::*;
    use nalgebra::{DMatrix, DVector};

    #[autodiff(Reverse, wrt(a))]
    pub fn product(a: &DMatrix<f64>, b: &DMatrix<f64>, _v: &DVector<f64>) -> f64 {
        (a * b).norm_squared()
    }

    #[autodiff(Reverse, wrt(a))]
    pub fn solve(
        a: &DMatrix<f64>,
        #[autodiff(passive)] _b: &DMatrix<f64>,
        v: &DVector<f64>,
    ) -> f64 {
        a.clone().lu().solve(v).unwrap().norm_squared()
    }

    #[autodiff(Reverse, wrt(a))]
    pub fn inverse(
        a: &DMatrix<f64>,
        #[autodiff(passive)] _b: &DMatrix<f64>,
        _v: &DVector<f64>,
    ) -> f64 {
        a.clone().try_inverse().unwrap().norm_squared()
    }

    #[autodiff(Reverse, wrt(a))]
    pub fn determinant(
        a: &DMatrix<f64>,
        #[autodiff(passive)] _b: &DMatrix<f64>,
        _v: &DVector<f64>,
    ) -> f64 {
        a.determinant()
    }

    #[autodiff(Reverse, wrt(a))]
    pub fn cholesky(
        a: &DMatrix<f64>,
        #[autodiff(passive)] _b: &DMatrix<f64>,
        v: &DVector<f64>,
    ) -> f64 {
        let cholesky = a.clone().cholesky().unwrap();
        cholesky.solve(v).dot(v) + cholesky.ln_determinant()
    }

    #[autodiff(Reverse, wrt(a))]
    pub fn eigen(
        a: &DMatrix<f64>,
        #[autodiff(passive)] _b: &DMatrix<f64>,
        v: &DVector<f64>,
    ) -> f64 {
        let eigen = a.clone().symmetric_eigen();
        let largest = eigen.eigenvalues.imax();
        eigen.eigenvalues[largest] + eigen.eigenvectors.column(largest).dot(v).powi(2)
    }
}

mod ndarray {
    use autodiff_runtime::prelude::*;
    use ndarray::Array2;

    #[autodiff(Reverse, wrt(a))]
    pub fn product(a: &Array2<f64>, b: &Array2<f64>, _v: &()) -> f64 {
        a.dot(b).sum()
    }
}

mod faer {
    use autodiff_runtime::prelude::*;
    use faer::linalg::solvers::{DenseSolveCore, Solve};
    use faer::{Col, Mat, Side};

    #[autodiff(Reverse, wrt(a))]
    pub fn product(a: &Mat<f64>, b: &Mat<f64>, _v: &Col<f64>) -> f64 {
        (a * b).squared_norm_l2()
    }

    #[autodiff(Reverse, wrt(a))]
    pub fn solve(a: &Mat<f64>, #[autodiff(passive)] _b: &Mat<f64>, v: &Col<f64>) -> f64 {
        a.partial_piv_lu().solve(v).squared_norm_l2()
    }

    #[autodiff(Reverse, wrt(a))]
    pub fn inverse(a: &Mat<f64>, #[autodiff(passive)] _b: &Mat<f64>, _v: &Col<f64>) -> f64 {
        a.partial_piv_lu().inverse().squared_norm_l2()
    }

    #[autodiff(Reverse, wrt(a))]
    pub fn determinant(a: &Mat<f64>, #[autodiff(passive)] _b: &Mat<f64>, _v: &Col<f64>) -> f64 {
        a.determinant()
    }

    #[autodiff(Reverse, wrt(a))]
    pub fn cholesky(a: &Mat<f64>, #[autodiff(passive)] _b: &Mat<f64>, v: &Col<f64>) -> f64 {
        let llt = a.llt(Side::Lower).unwrap();
        llt.solve(v).sum() + (0..a.nrows()).map(|i| llt.L()[(i, i)].ln()).sum::<f64>()
    }

    #[autodiff(Reverse, wrt(a))]
    pub fn eigen(a: &Mat<f64>, #[autodiff(passive)] _b: &Mat<f64>, _v: &Col<f64>) -> f64 {
        let eigen = a.self_adjoint_eigen(Side::Lower).unwrap();
        eigen.S()[0] + eigen.U().col(0).sum().powi(2)
    }
}
