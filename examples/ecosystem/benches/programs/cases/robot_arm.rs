//! The cost of a robot arm's path: nalgebra's isometries, quaternions, rotations and 3 by 3
//! matrices.

use super::{Case, numbers};
use autodiff_runtime::prelude::*;
use nalgebra::{Isometry3, Matrix3, Point3, Vector3};

#[autodiff]
mod model {
    use nalgebra::{Isometry3, Matrix3, Point3, Translation3, Unit, UnitQuaternion, Vector3};

    const STEP: f64 = 0.1;

    pub enum Joint {
        Revolute(Unit<Vector3<f64>>),
        Prismatic { axis: Vector3<f64>, gear: f64 },
    }

    pub struct Link {
        pub mount: Isometry3<f64>,
        pub joint: Joint,
        pub centre: Point3<f64>,
        pub mass: f64,
        pub inertia: Matrix3<f64>,
    }

    impl Link {
        fn transform(&self, position: f64) -> Isometry3<f64> {
            match &self.joint {
                Joint::Revolute(axis) => {
                    self.mount * UnitQuaternion::from_axis_angle(axis, position)
                }
                Joint::Prismatic { axis, gear } => {
                    self.mount * Translation3::from(axis * (gear * position))
                }
            }
        }

        fn kinetic_energy(&self, from: &Isometry3<f64>, to: &Isometry3<f64>) -> f64 {
            let velocity = (to * self.centre - from * self.centre) / STEP;
            let spin = (to.rotation * from.rotation.inverse()).scaled_axis() / STEP;
            let rotation = to.rotation.to_rotation_matrix();
            let inertia = rotation.matrix() * self.inertia * rotation.matrix().transpose();
            0.5 * (self.mass * velocity.norm_squared() + spin.dot(&(inertia * spin)))
        }
    }

    fn forward_kinematics(links: &[Link], positions: &[f64]) -> Vec<Isometry3<f64>> {
        let mut frame = Isometry3::identity();
        let mut frames = Vec::with_capacity(links.len());
        for (link, &position) in links.iter().zip(positions) {
            frame *= link.transform(position);
            frames.push(frame);
        }
        frames
    }

    #[autodiff(Reverse, wrt(path))]
    pub fn objective(
        path: &[f64],
        links: &[Link],
        goal: &Isometry3<f64>,
        obstacle: Point3<f64>,
    ) -> f64 {
        let poses: Vec<_> = path
            .chunks(links.len())
            .map(|q| forward_kinematics(links, q))
            .collect();
        let mut cost = 0.0;
        for pair in poses.windows(2) {
            for (k, link) in links.iter().enumerate() {
                cost += STEP * link.kinetic_energy(&pair[0][k], &pair[1][k]);
                let clearance = nalgebra::distance(&(pair[1][k] * link.centre), &obstacle);
                cost += 50.0 * (0.6 - clearance).max(0.0).powi(2);
            }
        }
        if let Some(hand) = poses.last().and_then(|frames| frames.last()) {
            let miss = hand.translation.vector - goal.translation.vector;
            cost +=
                100.0 * miss.norm_squared() + 10.0 * hand.rotation.angle_to(&goal.rotation).powi(2);
        }
        cost
    }
}

pub fn case() -> Case {
    let link = |k: usize| model::Link {
        mount: Isometry3::new(Vector3::new(0.05, 0.0, 0.3), Vector3::x() * 0.2),
        joint: match k {
            3 => model::Joint::Prismatic {
                axis: Vector3::z(),
                gear: 0.2,
            },
            _ => model::Joint::Revolute([Vector3::z_axis(), Vector3::y_axis()][k % 2]),
        },
        centre: Point3::new(0.0, 0.02, 0.15),
        mass: 4.0 - 0.5 * k as f64,
        inertia: Matrix3::from_diagonal(&Vector3::new(0.04, 0.05, 0.01)),
    };
    let links: Vec<_> = (0..7).map(link).collect();
    let goal = Isometry3::new(Vector3::new(0.8, 0.3, 1.2), Vector3::new(0.1, 0.9, -0.3));
    case!(
        numbers(7 * 100, 0.2..0.6),
        &links,
        &goal,
        Point3::new(0.4, -0.2, 0.9)
    )
}
