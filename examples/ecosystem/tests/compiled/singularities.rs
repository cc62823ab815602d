//! Points where a library's function has no derivative, or where its short cut would hide one.

use autodiff_runtime::prelude::*;
use nalgebra::{DVector, Rotation3, UnitQuaternion, Vector3};
use num_complex::Complex64;

#[autodiff(Reverse, wrt(t), engine = compiled)]
fn squared_norm(t: f64, fixed: f64) -> f64 {
    Vector3::new(t, 0.0, 0.0).norm().powi(2) + t * t * Vector3::new(fixed, 0.0, 0.0).norm()
}

#[autodiff(Forward, DuplicatedNoNeed, wrt(t), engine = compiled)]
fn slope(t: f64, fixed: f64) -> f64 {
    d_squared_norm(t, fixed, 1.0).1
}

#[test]
fn a_zero_vector_has_a_slope_of_zero() {
    assert_eq!(d_squared_norm(0.0, 0.0, 1.0), (0.0, 0.0));
}

#[test]
#[should_panic(expected = "a zero norm or angle has no second")]
fn and_no_second_derivative() {
    d_slope(0.0, 1.0, 1.0);
}

#[test]
fn unless_it_is_constant() {
    assert_eq!(d_slope(1.0, 1.0, 0.0), 2.0);
}

#[test]
fn or_stays_zero() {
    let (_, _, hessian) = hessian!(
        |x: &[f64]| {
            let v = DVector::from_column_slice(x);
            (&v - &v).norm() + v.norm_squared()
        },
        &[1.0]
    );
    assert_eq!(hessian.as_slice(), [2.0]);
}

#[autodiff(Forward, DuplicatedNoNeed, wrt(t), engine = compiled)]
fn at_a_short_cut(t: f64, case: usize) -> f64 {
    match case {
        0 => UnitQuaternion::from_euler_angles(t, 0.0, 0.0)
            .axis()
            .map_or(0.0, |axis| axis.x),
        1 => {
            Rotation3::from_euler_angles(1.0, t + std::f64::consts::FRAC_PI_2, 1.0)
                .euler_angles()
                .1
        }
        _ => Complex64::new(t, 0.0).powf(1.0).re,
    }
}

#[test]
fn short_cuts_are_refused() {
    for (case, advice) in ["`axis` of the identity", "gimbal lock", "complex zero"]
        .iter()
        .enumerate()
    {
        let panic = std::panic::catch_unwind(|| d_at_a_short_cut(0.0, 1.0, case)).unwrap_err();
        assert!(panic.downcast_ref::<String>().unwrap().contains(advice));
    }
    assert!((d_at_a_short_cut(-0.5, 1.0, 1) - 1.0).abs() < 1e-12);
}
