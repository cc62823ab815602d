//! The short cuts of nalgebra and simba, each with a call that takes it.
//!
//! A test that is not here is a branch of the function itself, such as the one that makes
//! `try_inverse` give `None`, or `transform_vector` divide.

use super::nalgebra::linalg::{givens::GivensRotation, householder};
use super::nalgebra::{
    ArrayStorage, Complex, ComplexField, DMatrix, DVector, Matrix1, Matrix2, Matrix3, Quaternion,
    Reflection, Rotation2, Rotation3, SimdComplexField, U1, Unit, UnitComplex, UnitDualQuaternion,
    UnitQuaternion, Vector1, Vector2, Vector3,
};
use crate::integrations::short_cuts::{Probe, Question, ShortCut, Test::*, active};

const ITERATION: &str = "nalgebra's iteration for eigenvalues or singular values can lose derivatives: call `svd`, \
    `symmetric_eigen`, `schur` or `complex_eigenvalues` on a real matrix, in marked code that is not generic \
    over the number, where a rule takes its place";

pub const SHORT_CUTS: &[ShortCut] = &[
    // A zero `beta` in `axpy` and all that is built on it, such as `gemm`, `ger` and `lerp`.
    ShortCut::needless(IsZero, || single().axpy(one(), &single(), zero())),
    ShortCut::needless(IsZero, || {
        DVector::zeros(1).gemv(one(), &DMatrix::zeros(1, 0), &DVector::zeros(0), zero())
    }),
    ShortCut::needless(IsZero, || {
        single().gemv_tr(one(), &single(), &single(), zero())
    }),
    ShortCut::needless(IsZero, || {
        single().cmpy(one(), &single(), &single(), zero())
    }),
    ShortCut::needless(IsZero, || {
        single().cdpy(one(), &single(), &single(), zero())
    }),
    // A mirror through the origin.
    ShortCut::needless(IsZero, || {
        mirror().reflect_rows(&mut single(), &mut single())
    }),
    ShortCut::needless(IsZero, || {
        mirror().reflect_rows_with_sign(&mut single(), &mut single(), one())
    }),
    // A rotation matrix by no angle. The general formula needs an axis, which a zero vector does not give.
    ShortCut::refused(Unequal, || _ = Rotation3::new(Vector3::repeat(zero())))
        .when(|question| !question.holds && question.follows == Some(Normalization)),
    ShortCut::needless(Unequal, || {
        _ = Rotation3::from_axis_angle(&Vector3::z_axis(), zero())
    })
    .when(|question| !question.holds),
    // The axis of a rotation by nothing, and the end of the search for the nearest rotation.
    ShortCut::refused(Greater, || {
        _ = Unit::try_new(Vector1::new(zero()), one() - one())
    })
    .when(Question::is_negligible),
    ShortCut::refused(IsZero, || _ = UnitComplex::new(zero()).axis_angle()),
    ShortCut::refused(Greater, || {
        _ = Rotation2::from_matrix(&Matrix2::new(one(), zero(), zero(), one()))
    })
    .when(Question::is_negligible),
    // Functions of a real quaternion.
    ShortCut::refused(AtMost, || {
        _ = Quaternion::from_imag(Vector3::repeat(zero())).exp()
    })
    .when(Question::is_negligible),
    ShortCut::refused(Singularity, || _ = zero().simd_sinhc()),
    // The way between two equal directions, and between two poses that are equally turned.
    ShortCut::refused(AtLeast, || _ = beside_x().slerp(&Vector3::x_axis(), one()))
        .when(Question::is_unit),
    ShortCut::refused(AtLeast, || {
        _ = UnitQuaternion::rotation_between_axis(&beside_x(), &Vector3::x_axis())
    })
    .when(Question::is_unit),
    ShortCut::refused(Singularity, || {
        _ = Rotation3::rotation_between(&beside_x(), &Vector3::x())
    }),
    ShortCut::refused(Less, || {
        let turn = UnitQuaternion::from_axis_angle(&Vector3::x_axis(), zero());
        _ = UnitDualQuaternion::from_rotation(turn).sclerp(&UnitDualQuaternion::identity(), one())
    })
    .when(Question::is_unit),
    // Gimbal lock.
    ShortCut::refused(Less, || {
        _ = Rotation3::from_matrix_unchecked(Matrix3::repeat(active(1.0))).euler_angles()
    })
    .when(|question| !question.holds),
    // A column that needs no elimination, reflection or turn.
    ShortCut::refused(IsZero, || _ = Matrix1::new(zero()).lu()),
    ShortCut::refused(IsZero, || _ = Matrix1::new(zero()).full_piv_lu()),
    ShortCut::refused(IsZero, || {
        _ = householder::reflection_axis_mut(&mut Vector1::new(zero()))
    }),
    ShortCut::refused(IsZero, || {
        _ = GivensRotation::cancel_x(&Vector2::new(zero(), one()))
    }),
    ShortCut::refused(IsZero, || {
        _ = GivensRotation::cancel_y(&Vector2::new(one(), zero()))
    }),
    ShortCut::refused(Greater, || _ = GivensRotation::new(zero(), zero()))
        .when(Question::is_negligible),
    // The phase of the complex zero.
    ShortCut::refused(IsZero, || _ = Complex::from(zero()).to_exp()),
    ShortCut::refused(Singularity, || _ = Complex::from(zero()).argument()),
    // The approximant for a nilpotent matrix is exact in its value alone.
    ShortCut::refused(Equal, || _ = square([0.0; 4]).exp()).when(|question| question.holds),
    // The iterations stop when the value has converged, which the derivative need not have.
    ShortCut::refused(Greater, || _ = nearly_diagonal(2).symmetric_eigen()).saying(ITERATION),
    ShortCut::refused(AtMost, || {
        _ = nearly_diagonal(2).svd_unordered(false, false)
    })
    .saying(ITERATION),
    ShortCut::refused(AtMost, || _ = nearly_diagonal(3).schur()).saying(ITERATION),
    // Their closed forms for two rows, at a triangular matrix and at repeated values.
    ShortCut::refused(IsZero, || _ = square([1.0, 0.0, 0.0, 2.0]).schur()).saying(ITERATION),
    ShortCut::refused(Singularity, || {
        _ = square([1.0, 0.0, 0.0, 1.0]).eigenvalues()
    })
    .saying(ITERATION),
    ShortCut::refused(Singularity, || {
        _ = Matrix2::new(one(), zero(), zero(), one()).singular_values()
    })
    .saying(ITERATION),
    ShortCut::refused(Singularity, || {
        _ = Matrix2::new(one(), zero(), zero(), -one()).singular_values()
    })
    .saying(ITERATION),
];

fn zero() -> Probe {
    active(0.0)
}

fn one() -> Probe {
    Probe::constant(1.0)
}

fn single() -> Vector1<Probe> {
    Vector1::new(one())
}

fn mirror() -> Reflection<Probe, U1, ArrayStorage<Probe, 1, 1>> {
    Reflection::new(Vector1::x_axis(), zero())
}

/// A direction whose cosine with the x axis rounds to one, and whose sine is not negligible.
fn beside_x() -> Unit<Vector3<Probe>> {
    Unit::new_unchecked(Vector3::new(1.0, 1e-10, 0.0).map(active))
}

fn square(elements: [f64; 4]) -> DMatrix<Probe> {
    DMatrix::from_iterator(2, 2, elements.map(active))
}

fn nearly_diagonal(size: usize) -> DMatrix<Probe> {
    DMatrix::from_fn(size, size, |i, j| {
        active(if i == j { 2.0 + i as f64 } else { 1e-20 })
    })
}
