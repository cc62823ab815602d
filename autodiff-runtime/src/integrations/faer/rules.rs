//! The rules for faer's methods and products.

use super::factors::{Eigen, Llt, Lu};
use super::{Faer, dense, floats, lifted, with_plain};
use crate::integrations::call::{Entry, Rule, method, products};
use crate::integrations::dense::{self, Dense};
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};
use faer_0_24::linalg::solvers::{EvdError, LltError};
use faer_0_24::mat::AsMatRef;
use faer_0_24::traits::RealField;
use faer_0_24::{Col, ColRef, Mat, MatRef, Side};

fn product<E: Engine, F: Float + RealField>(
    a: MatRef<'_, Real<E, F>>,
    b: MatRef<'_, Real<E, F>>,
) -> Dense<E> {
    let (a, b) = (dense(a), dense(b));
    let value = with_plain::<E, F, _>(&a, |a| with_plain::<E, F, _>(&b, |b| a * b));
    a.product(Faer, &b, floats(value.as_ref()))
}

macro_rules! matrix_products {
    ($($left:ty),*) => {$(
        matrix_products!(@one $left, Mat<Real<E, F>> => Mat<Real<E, F>>, |product| lifted(&product));
        matrix_products!(@one $left, MatRef<'_, Real<E, F>> => Mat<Real<E, F>>, |product| lifted(&product));
        matrix_products!(@one $left, Col<Real<E, F>> => Col<Real<E, F>>, |product| product.numbers().collect());
        matrix_products!(@one $left, ColRef<'_, Real<E, F>> => Col<Real<E, F>>, |product| product.numbers().collect());
    )*};
    (@one $left:ty, $right:ty => $output:ty, |$product:ident| $convert:expr) => {
        products!([E: Engine, F: Float + RealField] $left, $right => $output, [], |a: &$left, b: &$right| {
            let $product = product::<E, F>(a.as_mat_ref().as_dyn(), b.as_mat_ref().as_dyn());
            Some($convert)
        });
    };
}

matrix_products!(Mat<Real<E, F>>, MatRef<'_, Real<E, F>>);

/// The rule for a method of each of these types, whose elements are `T`.
macro_rules! rule {
    ($name:ident for [$($receiver:ty),*] $signature:tt) => {$(
        rule!($name for $receiver, $signature);
    )*};
    ($name:ident for $receiver:ty, {|$matrix:ident, $argument:tt: $accepted:ty| -> $output:ty $body:block}) => {
        impl<E: Engine, F: Float + RealField, T: Entry<E, Float = F>> Rule<E, method::$name, $accepted> for $receiver {
            type Output = $output;
            type Accepted = $accepted;

            fn apply(&self, $argument: $accepted) -> $output {
                let $matrix: Dense<E> = dense(self.as_mat_ref().as_dyn());
                $body
            }
        }
    };
}

rule!(sum for [Mat<T>, MatRef<'_, T>, Col<T>, ColRef<'_, T>] {|matrix, (): ()| -> Real<E, F> {
    dense::sum(&matrix, with_plain::<E, F, _>(&matrix, |plain| plain.sum()))
}});

rule!(squared_norm_l2 for [Mat<T>, MatRef<'_, T>, Col<T>, ColRef<'_, T>] {|matrix, (): ()| -> Real<E, F> {
    dense::squares(&matrix, with_plain::<E, F, _>(&matrix, |plain| plain.squared_norm_l2()))
}});

rule!(norm_l2 for [Mat<T>, MatRef<'_, T>, Col<T>, ColRef<'_, T>] {|matrix, (): ()| -> Real<E, F> {
    dense::norm(&matrix, with_plain::<E, F, _>(&matrix, |plain| plain.norm_l2()))
}});

rule!(partial_piv_lu for [Mat<T>, MatRef<'_, T>] {|matrix, (): ()| -> Lu<E, F> { Lu::new(matrix) }});

rule!(determinant for [Mat<T>, MatRef<'_, T>] {|matrix, (): ()| -> Real<E, F> { Lu::new(matrix).determinant() }});

rule!(llt for [Mat<T>, MatRef<'_, T>] {|matrix, side: Side| -> Result<Llt<E, F>, LltError> { Llt::new(&matrix, side) }});

rule!(self_adjoint_eigen for [Mat<T>, MatRef<'_, T>] {|matrix, side: Side| -> Result<Eigen<E, F>, EvdError> {
    Eigen::new(&matrix, side)
}});

// faer rounds the eigenvalues differently when it needs no eigenvectors.
rule!(self_adjoint_eigenvalues for [Mat<T>, MatRef<'_, T>] {|matrix, side: Side| -> Result<Vec<Real<E, F>>, EvdError> {
    let values = with_plain::<E, F, _>(&matrix, |plain| plain.self_adjoint_eigenvalues(side))?;
    let eigen = Eigen::<E, F>::new(&matrix, side)?;
    Ok(eigen.S().column_vector().iter().zip(values).map(|(number, value)| number.with_value(value)).collect())
}});
