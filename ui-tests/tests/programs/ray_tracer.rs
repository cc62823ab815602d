//! Graphics: the brightness of a small ray-traced image, by the spheres' positions and the light.
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    use std::ops::{Add, Mul, Neg, Sub};

    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Vec3 {
        pub x: f64,
        pub y: f64,
        pub z: f64,
    }

    macro_rules! componentwise {
    ($name:ident, $method:ident, $op:tt) => {
        impl $name for Vec3 {
            type Output = Vec3;
            fn $method(self, other: Vec3) -> Vec3 {
                Vec3::new(self.x $op other.x, self.y $op other.y, self.z $op other.z)
            }
        }
    };
}
    componentwise!(Add, add, +);
    componentwise!(Sub, sub, -);

    impl Mul<Vec3> for f64 {
        type Output = Vec3;
        fn mul(self, v: Vec3) -> Vec3 {
            Vec3 {
                x: self * v.x,
                y: self * v.y,
                z: self * v.z,
            }
        }
    }

    impl Neg for Vec3 {
        type Output = Self;
        fn neg(self) -> Self {
            -1.0 * self
        }
    }

    impl Vec3 {
        pub const ORIGIN: Vec3 = Vec3::new(0.0, 0.0, 0.0);
        pub const fn new(x: f64, y: f64, z: f64) -> Self {
            Self { x, y, z }
        }
        pub fn dot(self, o: Self) -> f64 {
            self.x * o.x + self.y * o.y + self.z * o.z
        }
        pub fn unit(self) -> Self {
            self.dot(self).sqrt().recip() * self
        }
    }

    struct Hit {
        distance: f64,
        normal: Vec3,
    }

    trait Surface {
        fn intersect(&self, from: Vec3, along: Vec3) -> Option<Hit>;
        fn albedo(&self) -> f64 {
            0.8
        }
    }

    struct Sphere {
        centre: Vec3,
        radius: f64,
    }
    struct Floor(f64);

    impl Surface for Sphere {
        fn intersect(&self, from: Vec3, along: Vec3) -> Option<Hit> {
            let offset = from - self.centre;
            let b = offset.dot(along);
            let discriminant = b * b - offset.dot(offset) + self.radius.powi(2);
            let distance = (discriminant > 0.0).then(|| -b - discriminant.sqrt())?;
            (distance > 1e-9).then_some(Hit {
                distance,
                normal: (offset + distance * along).unit(),
            })
        }
    }

    impl Surface for Floor {
        fn intersect(&self, from: Vec3, along: Vec3) -> Option<Hit> {
            let distance = (self.0 - from.y) / along.y;
            if distance <= 1e-9 {
                return None;
            }
            Some(Hit {
                distance,
                normal: Vec3 {
                    y: 1.0,
                    ..Default::default()
                },
            })
        }
        fn albedo(&self) -> f64 {
            0.3
        }
    }

    pub fn objective(p: &[f64]) -> f64 {
        let &[x, y, z, radius, height, tilt] = p else {
            panic!("expected 6 parameters, got {}", p.len())
        };
        let scene: Vec<Box<dyn Surface>> = vec![
            Box::new(Sphere {
                centre: Vec3::new(x, y, z),
                radius,
            }),
            Box::new(Floor(height)),
        ];
        let light = -Vec3::new(tilt, -1.0, 0.4).unit();
        let mut total = 0.0;
        for (row, column) in (0..6).flat_map(|row| (0..6).map(move |column| (row, column))) {
            let along =
                Vec3::new(f64::from(column) / 6.0 - 0.42, 0.41 - row as f64 / 6.0, 1.0).unit();
            let nearest = scene
                .iter()
                .filter_map(|surface| {
                    Some((surface.intersect(Vec3::ORIGIN, along)?, surface.albedo()))
                })
                .min_by(|a, b| a.0.distance.total_cmp(&b.0.distance));
            if let Some((Hit { distance, normal }, albedo)) = nearest {
                total += albedo * normal.dot(light).max(0.0) * (-0.05 * distance).exp();
            }
        }
        total
    }
}

#[autodiff(Reverse, Active, Duplicated, of = model::objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = model::objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [0.1, 0.05, 3.0, 0.9, -1.2, 0.3];
    ui_tests::check_both_modes(&point, model::objective, reverse, forward);
}
