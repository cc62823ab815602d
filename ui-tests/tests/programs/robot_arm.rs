//! Robotics: how far an arm ends from its target, with quaternions, a linked chain and a controller.
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    use std::fmt::{self, Display, Write};
    use std::ops::{Mul, MulAssign};

    #[derive(Copy, Clone, Debug)]
    pub struct Quaternion {
        w: f64,
        v: [f64; 3],
    }

    fn cross(&[a, b, c]: &[f64; 3], [x, y, z]: [f64; 3]) -> [f64; 3] {
        [b * z - c * y, c * x - a * z, a * y - b * x]
    }

    impl Quaternion {
        pub const IDENTITY: Self = Self {
            w: 1.0,
            v: [0.0; 3],
        };

        pub fn about(axis: Axis, angle: f64) -> Self {
            let mut v = <[f64; 3]>::default();
            v[axis as usize] = (angle / 2.0).sin();
            Self {
                w: (angle / 2.0).cos(),
                v,
            }
        }

        pub fn rotate(&self, point: [f64; 3]) -> [f64; 3] {
            let conjugate = Self {
                v: self.v.map(std::ops::Neg::neg),
                ..*self
            };
            (&(self * Self { w: 0.0, v: point }) * conjugate).v
        }
    }

    impl<'a> Mul<Quaternion> for &'a Quaternion {
        type Output = Quaternion;
        fn mul(self, Quaternion { w, v }: Quaternion) -> Quaternion {
            let turn = cross(&self.v, v);
            let dot: f64 = self.v.iter().zip(&v).map(|(a, b)| a * b).sum();
            Quaternion {
                w: self.w * w - dot,
                v: std::array::from_fn(|i| self.w * v[i] + w * self.v[i] + turn[i]),
            }
        }
    }

    impl MulAssign for Quaternion {
        fn mul_assign(&mut self, other: Self) {
            *self = &*self * other
        }
    }

    impl Display for Quaternion {
        fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
            write!(f, "{:+.2} {v:.2?}", self.w, v = self.v)
        }
    }

    #[derive(Copy, Clone)]
    pub enum Axis {
        X,
        Y,
        Z,
    }

    struct Link {
        axis: Axis,
        length: f64,
        servo: Servo,
        next: Option<Box<Link>>,
    }

    #[derive(Default)]
    struct Servo {
        angle: f64,
        speed: f64,
        last_error: Option<f64>,
    }

    impl Servo {
        fn track(&mut self, goal: f64, (stiffness, damping): (f64, f64)) {
            let error = goal - self.angle;
            let change = self
                .last_error
                .replace(error)
                .map_or(0.0, |last| error - last);
            self.speed += (stiffness * error + damping * change).clamp(-0.4, 0.4);
            self.angle += 0.1 * self.speed;
        }
    }

    pub fn objective(p: &[f64]) -> f64 {
        let mut base = [(Axis::X, 0.4), (Axis::Y, 0.7), (Axis::Z, 1.0)]
            .iter()
            .fold(None, |next, &(axis, length)| {
                Some(Box::new(Link {
                    axis,
                    length,
                    servo: Servo::default(),
                    next,
                }))
            });
        let (goals, gains) = p.split_at(3);
        let (mut frame, mut tip, mut log) = (Quaternion::IDENTITY, [0.0, 0.0, 0.0], String::new());
        let (mut cursor, mut goals) = (&mut base, goals.iter());
        while let (Some(link), Some(&goal)) = (cursor, goals.next()) {
            (0..8).for_each(|_| link.servo.track(goal, (gains[0], gains[1])));
            frame *= Quaternion::about(link.axis, link.servo.angle);
            for (coordinate, step) in tip.iter_mut().zip(frame.rotate([link.length, 0.1, 0.2])) {
                *coordinate += step;
            }
            writeln!(log, "{frame}").unwrap();
            cursor = &mut link.next;
        }
        assert_eq!(log.lines().count(), 3);
        let [x, y, z] = tip;
        (x - 1.0).hypot(y - 0.8).hypot(z + 0.3)
    }
}

#[autodiff(Reverse, Active, Duplicated, of = model::objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = model::objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [0.6, -0.4, 0.9, 0.3, 0.8];
    ui_tests::check_both_modes(&point, model::objective, reverse, forward);
}
