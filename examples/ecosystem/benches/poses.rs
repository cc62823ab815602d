//! Times four ways to the 6 by 12 Jacobian of the error between two poses and a measurement.
//!
//! Run it with `cargo bench -p ecosystem --bench poses --features peers`. Without the feature,
//! num-dual is left out. Further arguments select rows by a part of their name.

mod timing;

use autodiff_runtime::prelude::*;
use nalgebra::{Isometry3, SMatrix};
use std::hint::black_box;

type Jacobian = SMatrix<f64, 6, 12>;
type Method = fn(&[f64; 12], &Isometry3<f64>) -> Jacobian;

/// One call is too quick for the clock.
const CALLS: usize = 100;

#[autodiff]
mod isometries {
    use nalgebra::{Isometry3, Vector3, Vector6};

    /// From a translation and a scaled axis.
    pub fn pose(p: &[f64]) -> Isometry3<f64> {
        Isometry3::new(
            Vector3::new(p[0], p[1], p[2]),
            Vector3::new(p[3], p[4], p[5]),
        )
    }

    pub fn residual(x: &[f64; 12], measured: &Isometry3<f64>) -> Vector6<f64> {
        let error = measured.inverse() * (pose(&x[..6]).inverse() * pose(&x[6..]));
        let (v, w) = (error.translation.vector, error.rotation.scaled_axis());
        Vector6::new(v.x, v.y, v.z, w.x, w.y, w.z)
    }
}

/// The same arithmetic without nalgebra, and without its care for rotations by no angle.
#[autodiff]
mod arrays {
    use std::array::from_fn;

    /// The rotation is the quaternion of `real` and `imaginary`.
    pub struct Pose {
        pub translation: [f64; 3],
        pub imaginary: [f64; 3],
        pub real: f64,
    }

    fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
        a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    }

    fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
        [
            a[1] * b[2] - a[2] * b[1],
            a[2] * b[0] - a[0] * b[2],
            a[0] * b[1] - a[1] * b[0],
        ]
    }

    fn rotate(real: f64, imaginary: [f64; 3], v: [f64; 3]) -> [f64; 3] {
        let t = cross(imaginary, v).map(|c| 2.0 * c);
        let u = cross(imaginary, t);
        from_fn(|i| t[i] * real + u[i] + v[i])
    }

    fn pose(p: &[f64]) -> Pose {
        let half = [p[3] / 2.0, p[4] / 2.0, p[5] / 2.0];
        let angle = dot(half, half).sqrt();
        let scale = angle.sin() / angle;
        Pose {
            translation: [p[0], p[1], p[2]],
            imaginary: half.map(|c| c * scale),
            real: angle.cos(),
        }
    }

    fn inverse(a: &Pose) -> Pose {
        let imaginary = a.imaginary.map(|c| -c);
        Pose {
            translation: rotate(a.real, imaginary, a.translation.map(|c| -c)),
            imaginary,
            real: a.real,
        }
    }

    fn compose(a: &Pose, b: &Pose) -> Pose {
        let shift = rotate(a.real, a.imaginary, b.translation);
        let across = cross(a.imaginary, b.imaginary);
        Pose {
            translation: from_fn(|i| a.translation[i] + shift[i]),
            imaginary: from_fn(|i| a.real * b.imaginary[i] + b.real * a.imaginary[i] + across[i]),
            real: a.real * b.real - dot(a.imaginary, b.imaginary),
        }
    }

    pub fn residual(x: &[f64; 12], measured: &Pose) -> [f64; 6] {
        let relative = compose(&inverse(&pose(&x[..6])), &pose(&x[6..]));
        let error = compose(&inverse(measured), &relative);
        let sine = dot(error.imaginary, error.imaginary).sqrt();
        let angle = 2.0 * sine.atan2(error.real.abs()) * error.real.signum();
        let (v, w) = (error.translation, error.imaginary.map(|c| c / sine * angle));
        [v[0], v[1], v[2], w[0], w[1], w[2]]
    }
}

fn on_isometries(x: &[f64; 12], measured: &Isometry3<f64>) -> Jacobian {
    let (_, jacobian) = jacobian!(|x: &[f64; 12]| isometries::residual(x, measured), x);
    Jacobian::from_fn(|i, j| jacobian[(i, j)])
}

fn on_arrays(x: &[f64; 12], measured: &Isometry3<f64>) -> Jacobian {
    let measured = arrays::Pose {
        translation: measured.translation.vector.into(),
        imaginary: measured.rotation.imag().into(),
        real: measured.rotation.w,
    };
    let (_, jacobian) = jacobian!(|x: &[f64; 12]| arrays::residual(x, &measured), x);
    Jacobian::from_fn(|i, j| jacobian[(i, j)])
}

fn by_differences(x: &[f64; 12], measured: &Isometry3<f64>) -> Jacobian {
    const STEP: f64 = 1e-6;
    let mut jacobian = Jacobian::zeros();
    for (j, mut column) in jacobian.column_iter_mut().enumerate() {
        let at = |step: f64| {
            let mut x = *x;
            x[j] += step;
            isometries::residual(&x, measured)
        };
        column.copy_from(&((at(STEP) - at(-STEP)) / (2.0 * STEP)));
    }
    jacobian
}

#[cfg(feature = "peers")]
fn by_num_dual(x: &[f64; 12], measured: &Isometry3<f64>) -> Jacobian {
    use nalgebra::{SVector, Vector3, Vector6};
    type Dual = num_dual::DualSVec64<12>;

    let pose = |p: &[Dual]| {
        Isometry3::new(
            Vector3::new(p[0], p[1], p[2]),
            Vector3::new(p[3], p[4], p[5]),
        )
    };
    let residual = |x: SVector<Dual, 12>| {
        let (a, b) = x.as_slice().split_at(6);
        let error = measured.inverse().cast::<Dual>() * (pose(a).inverse() * pose(b));
        let (v, w) = (error.translation.vector, error.rotation.scaled_axis());
        Vector6::new(v.x, v.y, v.z, w.x, w.y, w.z)
    };
    num_dual::jacobian(residual, &SVector::from(*x)).1
}

/// Each with how far it may be from the first.
const METHODS: &[(&str, Method, f64)] = &[
    ("`jacobian!` on `Isometry3`", on_isometries, 0.0),
    ("`jacobian!` on arrays", on_arrays, 1e-13),
    ("central differences", by_differences, 1e-8),
    #[cfg(feature = "peers")]
    ("num-dual", by_num_dual, 1e-13),
];

fn main() {
    let x = [
        0.3, -1.2, 0.8, 0.4, -0.2, 0.7, 1.1, -0.4, 0.5, -0.3, 0.6, 0.9,
    ];
    let measured = isometries::pose(&[0.9, 0.2, -0.1, -0.2, 0.7, 0.3]);
    for (name, method, tolerance) in METHODS {
        let gap = (method(&x, &measured) - on_isometries(&x, &measured)).norm();
        assert!(gap <= *tolerance, "{name} is off by {gap}");
    }

    let batch = |method: Method| {
        let call = |_| black_box(method(black_box(&x), black_box(&measured)))[0];
        (0..CALLS).map(call).sum()
    };
    println!("| Method | Time, ns | Over `jacobian!` on `Isometry3` |\n|---|---|---|");
    for &(name, method, _) in METHODS.iter().filter(|row| timing::is_selected(row.0)) {
        let [ours, theirs] =
            timing::least(2000, [&mut || batch(on_isometries), &mut || batch(method)]);
        let nanoseconds = theirs * 1e9 / CALLS as f64;
        println!("| {name} | {nanoseconds:.0} | {:.2} |", theirs / ours);
    }
}
