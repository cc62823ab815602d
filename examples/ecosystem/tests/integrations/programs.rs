//! Code as users of these crates write it, marked without a change.
#![allow(clippy::op_ref, clippy::reversed_empty_ranges)]

use autodiff_runtime::prelude::*;
#[autodiff]
mod matrices {
    use nalgebra::{
        self as na, Cholesky, DMatrix, DVector, Dyn, Isometry3, Matrix2, Matrix3, Matrix4, Point3,
        Rotation3, SMatrix, SVector, UnitQuaternion, Vector2, Vector3, dmatrix, dvector, matrix,
        vector,
    };
    type V = Vector3<f64>;
    const G: Vector3<f64> = Vector3::new(0.0, 0.0, -9.81);
    pub struct Body {
        pub r: V,
        pub m: f64,
        pub inertia: Matrix3<f64>,
    }
    pub fn rigid_body(x: &[f64]) -> f64 {
        let b = Body {
            r: V::new(x[0], x[1], 1.0),
            m: x[2],
            inertia: Matrix3::identity() * x[3],
        };
        let w = Vector3::from_column_slice(&x[1..4]);
        -b.m * G.dot(&b.r)
            + 0.5 * w.dot(&(b.inertia * w))
            + b.r.normalize().x
            + (G * b.m).z
            + b.r.cross(&G).norm()
    }
    pub fn kinematics(x: &[f64]) -> f64 {
        let r = Rotation3::from_axis_angle(&Vector3::z_axis(), x[0])
            * Rotation3::from_euler_angles(x[1], 0.1, x[2]);
        let q = UnitQuaternion::from_scaled_axis(Vector3::new(x[0], x[1], x[2]));
        let iso = Isometry3::translation(x[0], 1.0, 2.0) * q;
        (r * Vector3::x()).y
            + iso.transform_point(&Point3::new(1.0, 2.0, x[3])).z
            + q.angle()
            + iso.inverse().translation.x
    }
    pub fn kalman_filter(x: &[f64]) -> f64 {
        let f = dmatrix![1.0, x[0]; 0.0, 1.0];
        let h = dmatrix![1.0, 0.0];
        let mut p = DMatrix::identity(2, 2);
        let mut s = dvector![0.0, x[1]];
        let mut ll = 0.0;
        for z in [1.0, 2.1, 2.9] {
            s = &f * &s;
            p = &f * &p * f.transpose() + DMatrix::from_diagonal_element(2, 2, x[2]);
            let y = dvector![z] - &h * &s;
            let sm = &h * &p * h.transpose() + DMatrix::from_element(1, 1, x[3]);
            let si = sm.clone().try_inverse().expect("singular");
            let k = &p * h.transpose() * &si;
            s += &k * &y;
            p -= &k * &h * &p;
            ll -= 0.5 * ((y.transpose() * si * &y)[(0, 0)] + sm.determinant().ln());
        }
        ll
    }
    fn quad<const N: usize>(a: &SMatrix<f64, N, N>, v: &SVector<f64, N>) -> f64 {
        v.dot(&(a * v)) + a.norm() + a.trace()
    }
    pub fn fixed_sizes(x: &[f64]) -> f64 {
        let m = matrix![x[0], 1.0; 2.0, x[1]];
        let v: na::Vector2<f64> = vector![x[2], x[3]];
        let mut z = Matrix2::zeros();
        z[(0, 0)] = x[0];
        z += m;
        z *= 2.0;
        let mut t = Matrix4::<f64>::identity();
        t.fixed_view_mut::<2, 2>(0, 0).copy_from(&z);
        quad(&m, &v)
            + z.lu().solve(&Vector2::new(1.0, 2.0)).unwrap().x
            + t.determinant()
            + m.svd(true, true).singular_values[0]
            + m.qr().r()[(0, 1)]
    }
    pub struct Gp {
        chol: Cholesky<f64, Dyn>,
        alpha: DVector<f64>,
    }
    pub fn gaussian_process(x: &[f64]) -> f64 {
        let n = 8;
        let k = DMatrix::from_fn(n, n, |i, j| {
            (-(i as f64 - j as f64).powi(2) * x[0]).exp() + if i == j { x[1] } else { 0.0 }
        });
        let y = DVector::from_iterator(n, (0..n).map(|i| i as f64 * x[2]));
        let chol = k.cholesky().unwrap();
        let gp = Gp {
            alpha: chol.solve(&y),
            chol,
        };
        let mut out = DVector::zeros(n);
        out[0] = x[3];
        out.iter_mut().for_each(|o| *o += 1.0);
        gp.alpha.dot(&y)
            + gp.chol.l().diagonal().iter().map(|d| d.ln()).sum::<f64>()
            + out.component_mul(&y).add_scalar(1.0).amax()
            + out.mean()
    }
    pub fn plane_geometry(x: &[f64]) -> f64 {
        let v = na::vector![x[0], x[1]];
        let w = na::Vector2::new(x[2], 2.0).scale(3.0);
        na::distance(&v.into(), &na::Point2::from(w))
            + v.lerp(&w, 0.25).x
            + v.angle(&w)
            + v.map(|e| e.max(0.0)).sum()
            + (v / 2.0).y
            + (v * x[3]).magnitude()
    }
    /// The error of a pose graph's edge. It is called where the increment is zero.
    pub fn pose_error(x: &[f64]) -> f64 {
        let step = Vector3::new(x[0] - 0.3, x[1] - 0.7, x[2] - 1.1);
        let turn = UnitQuaternion::from_scaled_axis(step);
        let moved =
            Isometry3::new(Vector3::new(x[3], 0.0, 1.0), step * 2.0) * Point3::new(1.0, 2.0, 3.0);
        moved.x * moved.y
            + (Rotation3::new(step) * Vector3::x()).y
            + (turn * turn).scaled_axis().sum().exp()
            + step.norm_squared()
    }
}
#[autodiff]
mod arrays {
    use ndarray::prelude::*;
    use ndarray::{Slice, Zip};
    pub fn diffusion(x: &[f64]) -> f64 {
        let mut u = Array::linspace(0.0, 1.0, 10) * x[0];
        for _ in 0..3 {
            let from = |start: usize| u.slice_axis(Axis(0), Slice::from(start..start + 8));
            let lap = &from(2) - 2.0 * &from(1) + &from(0) + x[1];
            u.slice_axis_mut(Axis(0), Slice::from(1..9))
                .scaled_add(x[2], &lap);
        }
        u.mapv(|v| v * v).sum() * x[3]
    }
    fn softmax(z: &Array1<f64>) -> Array1<f64> {
        let m = z.fold(f64::NEG_INFINITY, |a, &b| a.max(b));
        let e = z.mapv(|v| (v - m).exp());
        &e / e.sum()
    }
    fn first(v: ArrayView1<f64>) -> f64 {
        v[0]
    }
    pub fn classifier(x: &[f64]) -> f64 {
        let w = array![[x[0], 1.0], [x[1], x[2]]];
        let mut z = Array1::zeros(2);
        Zip::from(&mut z)
            .and(w.rows())
            .for_each(|z, row| *z = row.sum() * x[3]);
        let eye = Array2::<f64>::eye(2);
        let v = Array1::from(x.to_vec());
        z += 1.0;
        softmax(&w.dot(&z))[0].ln()
            + (&w + &eye).sum_axis(Axis(0))[1]
            + first(v.view())
            + arr1(&[1.0, 2.0]).dot(&z)
            + aview1(x).dot(&v)
    }
}
#[autodiff]
mod waves {
    use num_complex::Complex;
    use num_complex::Complex64 as C;
    pub struct Circuit {
        r: f64,
        z: Complex<f64>,
    }
    pub fn circuit(x: &[f64]) -> f64 {
        let c = Circuit {
            r: x[0],
            z: C::new(0.0, x[1]),
        };
        let total: C = (1..4).map(|k| C::from_polar(x[2], k as f64 * x[3])).sum();
        let mut acc = C::new(0.0, 0.0);
        acc += c.r + 1.0 / c.z;
        acc *= C::I;
        (acc * total).arg() + acc.norm_sqr() + C::from(x[0]).re + Complex::cis(x[1]).im
    }
}

const POINT: [f64; 4] = [0.3, 0.7, 1.1, 1.9];

macro_rules! programs {
    ($($module:ident::$name:ident),*) => {$(
        #[test]
        fn $name() {
            let (value, gradient) = gradient!(|x: &[f64]| $module::$name(x), &POINT);
            assert_eq!(value, $module::$name(&POINT));
            for v in crate::directions(POINT.len()) {
                let want = crate::difference(|x| vec![$module::$name(x)], &POINT, &v);
                crate::near("the gradient", &[crate::dot(&gradient, &v)], &want);
            }
        }
    )*};
}

programs! {
    matrices::rigid_body, matrices::kinematics, matrices::kalman_filter, matrices::fixed_sizes,
    matrices::gaussian_process, matrices::plane_geometry, matrices::pose_error,
    arrays::diffusion, arrays::classifier, waves::circuit
}

#[test]
fn a_rotation_by_nothing_has_its_curvature() {
    let gradient = |x: &[f64]| gradient!(|x: &[f64]| matrices::pose_error(x), x).1;
    let [v, _] = crate::directions(POINT.len());
    let curvature = record!(|x: &[f64]| matrices::pose_error(x), &POINT)
        .hvp(&v)
        .unwrap();
    crate::near(
        "the curvature",
        &curvature,
        &crate::difference(gradient, &POINT, &v),
    );
}
