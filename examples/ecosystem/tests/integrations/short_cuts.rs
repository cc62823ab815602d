//! The places where libraries take short cuts, reached from code in which no rule applies.

use autodiff_runtime::prelude::*;
use nalgebra::linalg::givens::GivensRotation;
use nalgebra::{
    Complex, ComplexField, DMatrix, DVector, LU, Matrix2, Matrix3, Matrix4, Point3, Quaternion,
    RealField, Reflection, Rotation2, Rotation3, SimdPartialOrd, Unit, UnitComplex,
    UnitDualQuaternion, UnitQuaternion, Vector2, Vector3, convert,
};
use num_traits::Zero;

/// Smooth functions of `t`, whose short cuts are at zero.
fn smooth<T: RealField + num_traits::Float>(t: T, case: &str) -> T {
    let (one, zero) = (T::one(), T::zero());
    let a = Matrix2::new(one, one + one, t - one, one);
    let (x, mut y, mut b) = (Vector2::new(one, t), Vector2::new(one + t, one), a);
    let parts = |z: Complex<T>| z.re + z.im + z.im;
    match case {
        "axpy" => y.axpy(one, &x, t),
        "gemv_tr" => y.gemv_tr(one, &a, &x, t),
        "cmpy" => y.cmpy(one, &x, &x, t),
        "cdpy" => y.cdpy(one, &x, &x.add_scalar(one), t),
        "gemm" => b.gemm(one, &a, &a, t),
        "ger" => b.ger(one, &x, &x, t),
        "lerp" => y = y.lerp(&x, one - t),
        "mirror" => Reflection::new(Vector2::x_axis(), t).reflect_rows(&mut b, &mut y),
        "signed_mirror" => {
            Reflection::new(Vector2::x_axis(), t).reflect_rows_with_sign(&mut b, &mut y, one)
        }
        "empty_gemv" => {
            let mut y = DVector::repeat(2, one);
            y.gemv(one, &DMatrix::zeros(2, 0), &DVector::zeros(0), t);
            return y.sum();
        }
        "general_products" => {
            let (a, x) = (
                ndarray::array![[one, t], [one, one]],
                ndarray::array![one, t],
            );
            let (mut b, mut y) = (a.clone(), x.clone());
            ndarray::linalg::general_mat_mul(one, &a, &a, t, &mut b);
            ndarray::linalg::general_mat_vec_mul(one, &a, &x, t, &mut y);
            return b.sum() + y.sum();
        }
        "axis_angle" => {
            let axis = Unit::new_normalize(Vector3::new(one, one + one, t - one));
            return Matrix4::from_axis_angle(&axis, t).row(1).sum();
        }
        "affine" => {
            let (m, v) = (
                Matrix4::new_translation(&Vector3::repeat(t)) * (one + t),
                Vector3::new(t, one, t * t),
            );
            return m.transform_vector(&v).sum() + m.transform_point(&Point3::from(v)).x;
        }
        "imaginary_pivot" => {
            let (i, z) = (Complex::new(t, one + t), Complex::new(zero, t));
            return parts(
                LU::new(Matrix2::new(i, z, z, i))
                    .solve(&Vector2::repeat(one.into()))
                    .unwrap()[0],
            );
        }
        "roots" => {
            let on_axes = [Complex::new(one + one, t), Complex::new(t, one + one)];
            return on_axes
                .map(|z| parts(z.sqrt() + z.cbrt()))
                .into_iter()
                .fold(zero, T::add);
        }
        "zeroth_power" => return parts(Complex::new(one, one).powf(t)),
        "sinc" => return t.sinc() + (t + convert(1e-3)).sinhc() + (t + one).sinc(),
        _ => unreachable!(),
    }
    y.sum() + b.sum()
}

#[autodiff(Reverse, wrt(x), name = reverse)]
#[autodiff(Forward, wrt(x), name = forward)]
fn operation(x: &[f64], case: &str) -> f64 {
    match case {
        "complex_exponent" => {
            let power = Complex::new(2.0, 1.0).powc(Complex::from(x[0]));
            power.re + 2.0 * power.im
        }
        _ => smooth(x[0], case),
    }
}

crate::checks!();

#[test]
fn the_general_formula_is_taken_where_it_holds() {
    let cases = "axpy gemv_tr cmpy cdpy gemm ger lerp mirror signed_mirror empty_gemv general_products axis_angle \
        affine imaginary_pivot zeroth_power complex_exponent sinc";
    for case in cases.split_whitespace() {
        check(&[0.0], case);
    }
}

/// The polar form rounds the value differently, so only the slope is compared.
#[test]
fn complex_roots_on_the_axes() {
    let want = crate::difference(|x| vec![operation(x, "roots")], &[0.0], &[1.0]);
    crate::near("roots", &gradient(&[0.0], "roots"), &want);
}

/// Calls that lose the derivative by `t` where that is zero.
fn lossy<T: RealField + num_traits::Float>(t: T, case: &str) -> T {
    let (one, tiny) = (T::one(), t + convert(1e-20));
    let (v, x) = (Vector3::new(T::zero(), t, t), Vector3::<T>::x_axis());
    let turn = UnitQuaternion::from_axis_angle(&x, t);
    let beside = Vector3::new(one, t + convert(1e-10), t);
    let singular = Matrix2::new(t, one, t, one);
    let coupled = |n| {
        DMatrix::from_fn(n, n, |i, j| {
            if i == j {
                convert(2.0 + i as f64)
            } else {
                tiny
            }
        })
    };
    match case {
        "scaled_axis" => Rotation3::new(v)[(0, 1)],
        "axis" => turn.axis().map_or(one, |axis| axis.x),
        "plane_axis" => UnitComplex::new(t)
            .axis_angle()
            .map_or(one, |(_, angle)| angle),
        "nearest" => Rotation2::from_matrix(&Matrix2::new(one, t, -t, one)).angle(),
        "exp" => Quaternion::from_imag(v).exp().j,
        "cos" => Quaternion::from_imag(v).cos().w,
        "slerp" => UnitQuaternion::identity().slerp(&turn, one).i,
        "between" => UnitQuaternion::rotation_between(&x, &beside).unwrap().k,
        "matrix_between" => Rotation3::rotation_between(&x, &beside).unwrap()[(0, 1)],
        "sclerp" => {
            UnitDualQuaternion::identity()
                .sclerp(&UnitDualQuaternion::from_rotation(turn), one)
                .real
                .i
        }
        "gimbal_lock" => {
            Rotation3::from_euler_angles(one, t + T::frac_pi_2(), one)
                .euler_angles()
                .1
        }
        "lu" => singular.lu().determinant(),
        "full_piv_lu" => Matrix2::repeat(t).full_piv_lu().determinant(),
        "lblt" => Matrix2::new(t, t, t, one).lblt().determinant(),
        "qr" => singular.qr().r()[(0, 0)],
        "cancel_x" => {
            GivensRotation::cancel_x(&Vector2::new(t, one)).map_or(one, |(turn, _)| turn.s())
        }
        "cancel_y" => {
            GivensRotation::cancel_y(&Vector2::new(one, t)).map_or(one, |(turn, _)| turn.s())
        }
        "givens" => GivensRotation::new(t, t).1,
        "phase" => Complex::from(t).to_exp().1.re,
        "power" => Complex::from(t).powf(one).re,
        "whole_power" => ComplexField::powi(Complex::from(t), 1).re,
        "complex_sinc" => Complex::from(t).sinc().re,
        "nilpotent" => Matrix2::new(t, one, t, t).exp()[(1, 0)],
        "symmetric_eigen" => coupled(2).symmetric_eigen().eigenvectors[(0, 1)],
        "svd" => coupled(3).svd(true, true).u.unwrap()[(0, 1)],
        "schur" => coupled(3).schur().unpack().0[(0, 1)],
        "small_schur" => Matrix2::new(one, one, t, -one).schur().unpack().1[(0, 0)],
        "small_eigenvalues" => Matrix2::new(one, t, t, one).eigenvalues().unwrap()[0],
        "rotation_svd" => Matrix2::new(one, t, t, one).singular_values()[0],
        "reflection_svd" => Matrix2::new(one, t, -t, -one).singular_values()[0],
        _ => unreachable!(),
    }
}

#[autodiff(Reverse, wrt(t), name = lossy_reverse)]
#[autodiff(Forward, wrt(t), name = lossy_forward)]
fn marked_lossy(t: f64, case: &str) -> f64 {
    lossy(t, case)
}

#[test]
fn the_others_are_refused() {
    let direct = "scaled_axis axis plane_axis nearest exp cos slerp between matrix_between sclerp gimbal_lock lu \
        full_piv_lu lblt qr cancel_x cancel_y givens phase power whole_power complex_sinc nilpotent";
    let iterative =
        "symmetric_eigen svd schur small_schur small_eigenvalues rotation_svd reflection_svd";
    for (cases, message) in [
        (direct, "takes a short cut"),
        (iterative, "nalgebra's iteration"),
    ] {
        for case in cases.split_whitespace() {
            println!("{case}");
            crate::refuses(message, || lossy_reverse(0.0, case, 1.0));
            crate::refuses(message, || lossy_forward(0.0, 1.0, case));
        }
    }
}

fn older_turn<T: nalgebra_0_34::RealField + Copy>(t: T, by_axis: bool) -> T {
    let turn = nalgebra_0_34::Rotation3::from_axis_angle(&nalgebra_0_34::Vector3::z_axis(), t);
    if by_axis {
        turn.scaled_axis().z
    } else {
        turn[(1, 0)]
    }
}

#[test]
fn each_version_of_nalgebra_has_its_own() {
    assert_eq!(gradient!(|t: f32| older_turn(t, false), 0.0).1, 1.0);
    crate::refuses("takes a short cut", || {
        gradient!(|t: f32| older_turn(t, true), 0.0)
    });
}

/// Each test that holds at zero adds one to the slope.
fn branches<T: RealField + Copy>(t: T) -> T {
    let zero = T::zero();
    // The library's own `simd_ne` comes first, and must not be mistaken for the one below.
    let turned = Rotation3::from_axis_angle(&Vector3::z_axis(), t + T::one())[(2, 2)];
    let tests = [
        !t.simd_ne(zero),
        !t.simd_ne(T::zero()),
        t.is_zero(),
        t == zero,
        t <= T::default_epsilon(),
        t + T::one() >= T::one(),
    ];
    tests
        .into_iter()
        .filter(|holds| *holds)
        .fold(turned, |sum, _| sum + t)
}

#[test]
fn the_same_tests_in_other_code_are_ordinary_branches() {
    assert_eq!(gradient!(|t: f64| branches(t), 0.0), (1.0, 6.0));
    let on_zero = gradient!(
        |z: &Complex<f64>| if z.is_zero() { 3.0 * z.re } else { 1.0 },
        &Complex::ZERO
    );
    assert_eq!(on_zero, (0.0, Complex::from(3.0)));
}

fn inverse_or_trace<T: RealField + Copy>(a: Matrix3<T>) -> T {
    a.try_inverse().unwrap_or(a).trace()
}

#[test]
fn a_test_for_a_singular_matrix_is_a_branch_of_the_function() {
    let (_, gradient) = gradient!(|a: &Matrix3<f64>| inverse_or_trace(*a), &Matrix3::zeros());
    assert_eq!(gradient, Matrix3::identity());
}
