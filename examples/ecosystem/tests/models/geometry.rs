//! nalgebra's points, rotations and isometries.

use crate::harness::Bits;
use crate::nalgebra as model;
use ::nalgebra as library;

macro_rules! geometry_bits {
    ($($side:ident)*) => {$(
        bits! {
            [const N: usize] $side::Point<f64, N>, |p| p.coords;
            [const N: usize] $side::Translation<f64, N>, |t| t.vector;
            [const N: usize] $side::Rotation<f64, N>, |r| r.matrix();
            [] $side::Quaternion<f64>, |q| q.coords;
            [V: Bits] $side::Unit<V>, |unit| (**unit);
            [R: Bits, const N: usize] $side::Isometry<f64, R, N>, |pose| (&pose.translation,
             &pose.rotation);
        }
    )*};
}

geometry_bits!(library model);

same! { points, |inputs| {
        let [p, q] = [0; 2].map(|_| Point3::new(inputs.float(), inputs.float(), inputs.float()));
        let (v, t) = (Vector3::<f64>::from_fn(|_, _| inputs.float()), inputs.float());
        let shift = Translation3::from(v);
    }
    [p + v, p - v, p * t, t * p, p / t, -p, after!(p, p += v), p.lerp(&q, t), center(&p, &q),
     Point3::origin()];
    (p - q, distance(&p, &q), distance_squared(&p, &q));
    (p.to_homogeneous(), p.xy().to_homogeneous(), v.cross_matrix() * p);
    [Point3::from_slice(v.as_slice()), Point3::from([t, p[1], 1.0]), shift * p,
     shift.inverse_transform_point(&p)];
    [shift.inverse(), shift * Translation3::new(t, 1.0, 2.0), Translation3::identity()];
    (Unit::new_and_get(v), Unit::try_new(v, 0.5), -Unit::new_normalize(v));
}

same! { quaternions, |inputs| {
        let [a, b] = [0; 2].map(|_| Quaternion::new(inputs.float(), inputs.float(), inputs.float(),
            inputs.float()));
        let (v, t) = (Vector3::<f64>::from_fn(|_, _| inputs.float()), inputs.float());
        let p = UnitQuaternion::try_new(a, 1e-100).unwrap_or(UnitQuaternion::identity());
        let (q, axis) = (UnitQuaternion::from_scaled_axis(v),
            Unit::try_new(b.imag(), 1e-100).unwrap_or(Vector3::z_axis()));
        let flipped = Unit::new_unchecked(-q.into_inner());
        let all = [p, q, flipped];
    }
    [a + b, a - b, a * b, a * t, t * a, a / t, -a, after!(a, a *= b), a.conjugate(), a.normalize(),
     a.lerp(&b, t)];
    (a.dot(&b), a.norm(), a.vector());
    [q, UnitQuaternion::from_quaternion(a), UnitQuaternion::from_axis_angle(&axis, t),
     after!(p, p.renormalize())];
    UnitQuaternion::from_euler_angles(v[0], v[1], v[2]);
    all.map(|q| (q.angle(), q.axis()));
    all.map(|q| (q.scaled_axis(), q.ln()));
    all.map(|q| q.powf(t));
    all.map(|q| (q.to_rotation_matrix(), q.to_homogeneous(), q.euler_angles()));
    all.map(|q| UnitQuaternion::from_rotation_matrix(&q.to_rotation_matrix()));
    all.map(|other| [q.slerp(&other, t), other.slerp(&(other * q), t), q.nlerp(&other, t)]);
    (p * q.to_rotation_matrix(), p.to_rotation_matrix() * q);
    Isometry3::new(b.imag(), v).lerp_slerp(&Isometry3::rotation(a.imag()), t).to_homogeneous();
    (Isometry3::translation(t, 1.0, 2.0), IsometryMatrix3::new(a.imag(), v));
}

same! { single_precision, |inputs| {
        let [v, w] = [0; 2].map(|_| Vector3::<f32>::from_fn(|_, _| inputs.float() as f32 * 1e-3));
        let error = Isometry3::new(v, w).inv_mul(&Isometry3::new(w, 2.0 * v));
    }
    error.rotation.scaled_axis().as_slice();
    error.translation.vector.as_slice();
    Rotation3::new(v).matrix().as_slice();
}

same! { rotation_matrices, |inputs| {
        let [v, w] = [0; 2].map(|_| Vector3::<f64>::from_fn(|_, _| inputs.float()));
        let (t, axis) = (inputs.float(), Unit::try_new(w, 1e-100).unwrap_or(Vector3::z_axis()));
        let all = [Rotation3::new(v), Rotation3::from_axis_angle(&axis, t),
            Rotation3::from_euler_angles(v[0], v[1], v[2])];
    }
    all;
    all.map(|r| (r.angle(), r.axis()));
    all.map(|r| r.scaled_axis());
    all.map(|r| (r.euler_angles(), r.to_homogeneous()));
    all.map(|r| (r * w.cross_matrix(), w.transpose() * r));
}

same! { planar_rotations, |inputs| {
        let (a, b, t) = (UnitComplex::new(inputs.float()), UnitComplex::from_angle(inputs.float()),
            inputs.float());
        let v = Vector2::new(inputs.float(), inputs.float());
    }
    [a.powf(t), a.slerp(&b, t), UnitComplex::from_complex(Complex::new(v[0], v[1]))];
    ([a.angle(), a.cos_angle(), a.sin_angle(), Rotation2::new(t).angle()], a.to_rotation_matrix());
    [Isometry2::new(v, t), Isometry2::rotation(t), Isometry2::translation(v[0], v[1])];
}

macro_rules! motions {
    ($($name:ident $R:ident $N:literal |$inputs:ident| $argument:expr;)*) => {$(
        same! { $name, |$inputs| {
                let [r, s] = [0; 2].map(|_| $R::<f64>::new($argument));
                let [u, v, w] = [0; 3].map(|_| SVector::<f64, $N>::from_fn(|_, _| $inputs.float()));
                let (shift, p) = (Translation::from(u), Point::from(w));
                let (a, b) = (shift * r, Isometry::from_parts(Translation::from(v), s));
            }
            ([r * s, r / s, r.inverse(), r.rotation_to(&s), after!(r, r *= s)], r.angle_to(&s));
            [r * v, r.inverse_transform_vector(&v), a * v, a.inverse_transform_vector(&v)];
            [r * p, r.inverse_transform_point(&p), a * p, a.inverse_transform_point(&p)];
            [r * Unit::new_unchecked(v), a * Unit::new_unchecked(v)];
            [a * b, a.inverse(), a.inv_mul(&b), after!(a, a *= b), Isometry::identity()];
            [a * s, s * a, s * shift, b * shift, shift * b];
        }
    )*};
}

motions! {
    complex_motions UnitComplex 2 |inputs| inputs.float();
    planar_motions Rotation2 2 |inputs| inputs.float();
    quaternion_motions UnitQuaternion 3 |inputs| Vector3::from_fn(|_, _| inputs.float());
    matrix_motions Rotation3 3 |inputs| Vector3::from_fn(|_, _| inputs.float());
}
