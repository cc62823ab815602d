//! nalgebra's geometry at and near the identity, where it takes short cuts.

use autodiff_runtime::prelude::*;
use nalgebra::{
    Isometry3, IsometryMatrix3, Matrix2, Matrix3, Matrix4, Point3, Quaternion, RealField,
    Rotation2, Rotation3, Similarity3, SimilarityMatrix3, Unit, UnitQuaternion, Vector3,
};

type Attitude = Rotation3<f64>;

#[autodiff]
fn weigh(rotation: Rotation3<f64>) -> f64 {
    Vector3::new(0.3, -0.5, 0.9).dot(&(rotation * Vector3::new(1.0, 2.0, -0.4)))
}

#[autodiff(Reverse, wrt(x), name = reverse)]
#[autodiff(Forward, wrt(x), name = forward)]
fn operation(x: &[f64], case: &str) -> f64 {
    let (v, up) = (Vector3::new(x[0], x[1], x[2]), Vector3::new(0.0, 0.0, 1.0));
    let (turn, start) = (
        UnitQuaternion::from_scaled_axis(v),
        UnitQuaternion::from_euler_angles(0.1, 0.2, 0.3),
    );
    let (t, sheared) = (
        0.3 + x[0],
        Matrix3::identity() + v * Vector3::new(0.4, 0.7, -0.2).transpose(),
    );
    match case {
        "quaternion" => weigh(turn.into()),
        "matrix" => weigh(Rotation3::new(v)),
        "axis_angle" => weigh(Rotation3::from_axis_angle(&Vector3::z_axis(), v.sum())),
        "euler" => Rotation3::new(v).euler_angles().1,
        "logarithm" => turn.scaled_axis().sum().exp(),
        "matrix_logarithm" => Rotation3::new(v).scaled_axis().sum().exp(),
        "slerp" => weigh(start.slerp(&(start * turn), t).into()),
        "try_slerp" => weigh(
            turn.try_slerp(&UnitQuaternion::identity(), 0.25, 1e-12)
                .unwrap()
                .into(),
        ),
        "matrix_slerp" => weigh(Rotation3::identity().slerp(&Rotation3::new(v), t)),
        "direction_slerp" => Unit::new_normalize(up + v)
            .slerp(&Vector3::z_axis(), t)
            .sum(),
        "pose" => {
            let pose = Isometry3::new(up, v).lerp_slerp(&Isometry3::identity(), t);
            weigh(pose.rotation.into()) + pose.translation.z
        }
        "between" => weigh(
            UnitQuaternion::rotation_between(&up, &(up + v))
                .unwrap()
                .into(),
        ),
        "matrix_between" => weigh(Rotation3::rotation_between(&(up + v), &up).unwrap()),
        "nearest" => {
            weigh(Rotation3::from_matrix(&sheared)) + UnitQuaternion::from_matrix(&sheared).i
        }
        "nearest_in_the_plane" => {
            Rotation2::from_matrix(&Matrix2::new(1.0, x[0], x[1], 1.0 + x[2])).angle()
        }
        "right_angle" => (Vector3::x() + v).angle(&up),
        "too_short" => Unit::try_new(v, 1e-5).map_or(v.sum(), |_| v.sum()) + v.dotc(&v),
        "power" => weigh(turn.powf(t).into()) + turn.ln().i,
        "matrix_power" => weigh(Rotation3::new(v).powf(t)),
        "quaternion_exp" => Quaternion::from_imag(v).exp().coords.sum(),
        "alias" => weigh(Attitude::new(v)),
        "view" => {
            weigh(Rotation3::new(
                sheared.fixed_view::<3, 1>(0, 1) - Vector3::y(),
            )) + UnitQuaternion::new(v.column(0)).i
        }
        "homogeneous" => {
            let about_point = Matrix4::new_rotation_wrt_point(v, Point3::from(up));
            (Matrix4::new_rotation(v) * Matrix4::from_scaled_axis(v) * about_point)
                .row(1)
                .sum()
        }
        "poses" => {
            let point =
                Isometry3::rotation(v) * (Similarity3::new(up, v, t) * Point3::new(1.0, 2.0, 3.0));
            (IsometryMatrix3::new(up, v)
                * IsometryMatrix3::rotation(v)
                * (SimilarityMatrix3::new(v, v, 2.0) * point))
                .x
        }
        "try_pose" => {
            let pose = Isometry3::new(up, v)
                .try_lerp_slerp(&Isometry3::identity(), t, 1e-12)
                .unwrap();
            let other = IsometryMatrix3::new(up, v)
                .try_lerp_slerp(&IsometryMatrix3::identity(), t, 1e-12)
                .unwrap();
            weigh(pose.rotation.into()) + weigh(other.rotation)
        }
        "vector_slerp" => {
            (up + v).slerp(&up, t).sum()
                + Unit::new_normalize(up + v)
                    .try_slerp(&Vector3::z_axis(), t, 1e-12)
                    .unwrap()
                    .x
        }
        "scaled_between" => {
            let of_axes = UnitQuaternion::rotation_between_axis(
                &Vector3::z_axis(),
                &Unit::new_normalize(up + v),
            );
            let scaled = UnitQuaternion::scaled_rotation_between(&up, &(up + v), t);
            of_axes.unwrap().i
                + scaled.unwrap().j
                + weigh(Rotation3::scaled_rotation_between(&up, &(up + v), t).unwrap())
        }
        _ => unreachable!(),
    }
}

crate::checks!();

#[test]
fn by_nothing_by_little_and_by_much() {
    let cases = "quaternion matrix axis_angle euler logarithm slerp try_slerp matrix_slerp direction_slerp pose \
        nearest nearest_in_the_plane right_angle too_short power quaternion_exp alias view homogeneous poses \
        try_pose vector_slerp";
    for angle in [0.0, 1e-17, 1e-9, 0.05, 0.8] {
        for case in cases.split_whitespace() {
            check(&[0.6 * angle, -0.3 * angle, 0.7 * angle], case);
        }
    }
}

/// nalgebra takes these angles from a cosine, which near zero leaves too few digits for differences.
#[test]
fn angles_from_cosines() {
    for case in [
        "between",
        "matrix_between",
        "scaled_between",
        "matrix_logarithm",
        "matrix_power",
    ] {
        check(&[0.05, -0.03, 0.04], case);
        check(&[0.5, -0.3, 0.4], case);
    }
    let up = Vector3::<f64>::z();
    for v in [Vector3::zeros(), Vector3::new(1e-9, -2e-9, 1e-9)] {
        let (_, jacobian) = jacobian!(|v: &Vector3<f64>| Rotation3::new(*v).scaled_axis(), &v);
        crate::near(
            "logarithm",
            jacobian.as_slice(),
            Matrix3::identity().as_slice(),
        );
        let (_, jacobian) = jacobian!(
            |v: &Vector3<f64>| Rotation3::rotation_between(&(Vector3::z() + v), &Vector3::z())
                .unwrap()
                .scaled_axis(),
            &v
        );
        // The rows of `-[up]x` are the columns of `[up]x`.
        crate::near("between", jacobian.as_slice(), up.cross_matrix().as_slice());
    }
}

fn about_z<T: RealField + Copy>(angle: T) -> T {
    Rotation3::from_axis_angle(&Vector3::z_axis(), angle)[(1, 0)]
}

fn halfway<T: RealField + Copy>(angle: T) -> T {
    let turn = UnitQuaternion::from_axis_angle(&Vector3::z_axis(), angle);
    UnitQuaternion::identity()
        .slerp(&turn, nalgebra::convert(0.5))
        .k
}

/// Differences over a long step see what the library's own formulas lose at the identity.
#[test]
fn angles_from_cosines_at_the_identity() {
    let [v, _] = crate::directions(3);
    for case in ["scaled_between", "matrix_power"] {
        let [ahead, behind] =
            [1e-3, -1e-3].map(|step| operation(&[step * v[0], step * v[1], step * v[2]], case));
        let slope = crate::dot(&gradient(&[0.0; 3], case), &v);
        assert!(
            (slope - (ahead - behind) / 2e-3).abs() < 1e-5,
            "{case}: {slope}"
        );
    }
}

#[autodiff(Reverse, wrt(v), name = length_gradient)]
#[autodiff(Forward, wrt(v), name = length_tangent)]
fn length(v: &Vector3<f64>, case: &str) -> f64 {
    match case {
        "norm" => v.norm(),
        "matrix" => Rotation3::new(*v).angle(),
        "quaternion" => UnitQuaternion::identity().angle_to(&UnitQuaternion::new(*v)),
        _ => unreachable!(),
    }
}

#[test]
fn a_length_of_nothing_has_slope_zero_and_its_curvature_is_refused() {
    let (zero, message) = (Vector3::zeros(), "a zero norm or angle has no second");
    for case in ["norm", "matrix", "quaternion"] {
        let mut gradient = Vector3::zeros();
        assert_eq!(
            (length_gradient(&zero, &mut gradient, case, 1.0), gradient),
            (0.0, zero)
        );
        assert_eq!(length_tangent(&zero, &Vector3::x(), case), (0.0, 0.0));
        crate::refuses(message, || {
            hessian!(|v: &Vector3<f64>| length(v, case).powi(2), &zero)
        });
    }
}

#[test]
fn a_length_that_stays_zero_has_no_kink() {
    let (_, _, hessian) = hessian!(
        |v: &Vector3<f64>| (v - v.clone_owned()).norm().exp() * v.x * v.x,
        &Vector3::x()
    );
    assert_eq!(
        hessian.as_slice(),
        Matrix3::from_diagonal(&(Vector3::x() * 2.0)).as_slice()
    );
}

#[test]
fn generic_code_runs_away_from_the_short_cuts() {
    let (_, gradient) = gradient!(|x: &[f64]| about_z(x[0]) + halfway(x[0]), &[0.4]);
    ui_tests::close(gradient[0], 0.4_f64.cos() + 0.1_f64.cos() / 4.0);
}

#[test]
fn constructors_take_captured_and_untyped_vectors() {
    let (offset, axis) = (Vector3::new(1.0, 2.0, 3.0), Vector3::<f64>::z_axis());
    let (_, gradient) = gradient!(
        |v: &Vector3<f64>| {
            let poses = Isometry3::new(offset, *v)
                * Isometry3::new(*v, Vector3::zeros())
                * Isometry3::new(Vector3::x(), *v);
            poses.translation.y + Rotation3::from_axis_angle(&axis, v.x)[(1, 0)]
        },
        &Vector3::zeros()
    );
    assert_eq!(gradient, Vector3::new(1.0, 1.0, 1.0));
}

#[autodiff(Forward, DuplicatedNoNeed, Duplicated, name = slope)]
fn turn_of_shear(shear: f64) -> f64 {
    Matrix2::new(1.0, 0.0, shear, 1.0).polar().1[(1, 0)]
}

#[autodiff(Forward, DuplicatedNoNeed, Duplicated, name = bend)]
fn first(shear: f64) -> f64 {
    slope(shear, 1.0)
}

#[autodiff(Forward, DuplicatedNoNeed, Duplicated, name = third)]
fn second(shear: f64) -> f64 {
    bend(shear, 1.0)
}

#[test]
fn a_refined_rotation_is_right_at_third_order() {
    // The sine of the turn is `s / sqrt(4 + s²) = s / 2 - s³ / 16 + ..`.
    crate::near(
        "third",
        &[first(0.0), second(0.0), third(0.0, 1.0)],
        &[0.5, 0.0, -0.375],
    );
}
