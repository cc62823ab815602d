//! Refuses the short cuts of libraries that are right for the value alone.
//!
//! A library that finds an angle to be zero may return a constant, and so drop a derivative. The rules
//! avoid these places. What gets there all the same, such as generic code, must panic.
//!
//! In the user's own code the same comparison is a branch like any other, so the caller's source
//! file tells the two apart. The files are those of the versions that the features pin.

use super::library_files;
use crate::lifted::number::{Engine, Real};
use crate::scalar::{Float, Scalar};
use std::panic::Location;

#[derive(Clone, Copy)]
pub enum Test {
    Less,
    AtMost,
    Greater,
    AtLeast,
    Unequal,
}

/// The distance from 1 to the next number.
pub fn epsilon<F: Float>() -> f64 {
    (F::narrow(1.0).next_up() - F::narrow(1.0)).widen()
}

/// Sees each comparison of lifted numbers.
#[inline(always)]
#[track_caller]
pub fn compare<E: Engine, F: Float>(test: Test, number: Real<E, F>, bound: Real<E, F>) {
    const SIMBA: &[&str] = &["simd/simd_partial_ord.rs"];
    let (x, limit, rounding) = (number.to_f64(), bound.to_f64(), 16.0 * epsilon::<F>());
    let is_negligible = || x.abs() <= limit && limit <= rounding.sqrt();
    let is_unit = || (x.abs() - 1.0).abs() <= rounding;
    let files: &[&str] = match test {
        // The axis of a rotation by nothing, and the end of the search for the nearest rotation.
        Test::Greater if is_negligible() => {
            &["base/unit.rs", "geometry/rotation_specialization.rs"]
        }
        // The exponential of a quaternion.
        Test::AtMost if is_negligible() && limit > 0.0 => SIMBA,
        // A rotation matrix from an angle.
        Test::Unequal if x == 0.0 && limit == 0.0 => SIMBA,
        // The way between two equal directions, and between two poses that are equally turned.
        Test::AtLeast if limit == 1.0 && is_unit() => &[
            "base/interpolation.rs",
            "geometry/quaternion_construction.rs",
        ],
        Test::Less if limit == 0.0 && is_unit() => &["geometry/dual_quaternion.rs"],
        _ => return,
    };
    if number.is_active() && !bound.is_active() && is_called_from(files) {
        refuse();
    }
}

/// Sees each call of `Zero::is_zero`, which only libraries make.
#[inline]
#[track_caller]
pub fn test_for_zero<E: Engine, F: Float>(number: Real<E, F>) {
    const ITERATIONS: &[&str] = &[
        "linalg/schur.rs",
        "linalg/svd.rs",
        "linalg/symmetric_eigen.rs",
    ];
    // They stop when the value has converged, which the derivative need not have.
    assert!(
        !(number.is_active() && is_called_from(ITERATIONS)),
        "nalgebra's iteration for eigenvalues or singular values can lose derivatives: call `svd`, \
         `symmetric_eigen`, `schur` or `complex_eigenvalues` on a real matrix, in marked code that is not generic \
         over the number, where a rule takes its place"
    );
    // These test a length, whose tangent at zero is zero whatever that of the column or the complex number is.
    if number.value == F::ZERO
        && number.is_active()
        && (!number.vanishes() || is_called_from(&["linalg/householder.rs", "scalar/complex.rs"]))
    {
        refuse();
    }
}

/// Sees each call of a trait's `atan2`. The polar form of zero hides every change of the number.
///
/// num-complex and simba take it for roots and powers, and the 2 by 2 SVD at a repeated singular value.
#[inline]
#[track_caller]
pub fn take_angle<E: Engine, F: Float>(y: Real<E, F>, x: Real<E, F>) {
    let is_origin = x.value == F::ZERO && y.value == F::ZERO;
    if is_origin
        && !(x.vanishes() && y.vanishes())
        && is_called_from(&["lib.rs", "scalar/complex.rs", "linalg/svd2.rs"])
    {
        refuse();
    }
}

/// Whether the caller is one of these files of a library.
#[track_caller]
fn is_called_from(files: &[&str]) -> bool {
    library_files::is_among(Location::caller().file(), files)
}

#[cold]
#[track_caller]
fn refuse() -> ! {
    panic!(
        "a library takes a short cut where an active value is zero or negligible, which would lose its \
         derivative: use an operation that has a rule, write the formula out, or move the point off zero"
    )
}
