//! Bundle adjustment: a sparse Jacobian made of many small blocks.

use super::Eval;
use autodiff_runtime::prelude::*;
pub use model::*;

#[autodiff]
mod model {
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

    /// Rodrigues' formula: turns `v` about `rotation` by the length of that vector.
    #[inline]
    fn rotate(rotation: [f64; 3], v: [f64; 3]) -> [f64; 3] {
        let angle_squared = dot(rotation, rotation);
        if angle_squared == 0.0 {
            let across = cross(rotation, v);
            return std::array::from_fn(|i| v[i] + across[i]);
        }
        let angle = angle_squared.sqrt();
        let (sin, cos) = (angle.sin(), angle.cos());
        let inverse = 1.0 / angle;
        let axis = rotation.map(|r| r * inverse);
        let across = cross(axis, v);
        let along = dot(axis, v) * (1.0 - cos);
        std::array::from_fn(|i| v[i] * cos + across[i] * sin + axis[i] * along)
    }

    /// A camera is a rotation (3), a centre (3), a focal length, a principal point (2) and a radial distortion (2).
    #[autodiff(
        Reverse,
        DuplicatedNoNeed,
        Duplicated,
        Duplicated,
        Active,
        Const,
        width = 2
    )]
    #[inline]
    pub fn reprojection_error(
        camera: &[f64; 11],
        point: &[f64; 3],
        weight: f64,
        feature: &[f64; 2],
    ) -> [f64; 2] {
        let offset = [
            point[0] - camera[3],
            point[1] - camera[4],
            point[2] - camera[5],
        ];
        let seen = rotate([camera[0], camera[1], camera[2]], offset);
        let (u, v) = (seen[0] / seen[2], seen[1] / seen[2]);
        let radius_squared = u * u + v * v;
        let distortion =
            1.0 + camera[9] * radius_squared + camera[10] * radius_squared * radius_squared;
        let scale = camera[6] * distortion;
        [
            weight * (u * scale + camera[7] - feature[0]),
            weight * (v * scale + camera[8] - feature[1]),
        ]
    }

    /// Keeps the weights from falling to zero.
    #[autodiff(Reverse, DuplicatedNoNeed, Active)]
    #[inline]
    pub fn weight_error(weight: f64) -> f64 {
        1.0 - weight * weight
    }
}

/// One sighting of a point by a camera.
pub struct Observation {
    pub camera: usize,
    pub point: usize,
    pub weight: f64,
    pub feature: [f64; 2],
}

/// A scene. The primal is the reprojection errors and then the weight errors; the derivative is the values of their
/// Jacobian in compressed sparse row form, whose structure is left in `row_offsets` and `columns`.
pub struct Problem {
    pub cameras: Vec<[f64; 11]>,
    pub points: Vec<[f64; 3]>,
    pub observations: Vec<Observation>,
    pub row_offsets: Vec<u32>,
    pub columns: Vec<u32>,
}

impl Problem {
    /// `n` copies of the camera, `m` of the point and `p` of the observation.
    pub fn repeated(
        [n, m, p]: [usize; 3],
        camera: [f64; 11],
        point: [f64; 3],
        weight: f64,
        feature: [f64; 2],
    ) -> Self {
        let observe = |i| Observation {
            camera: i % n,
            point: i % m,
            weight,
            feature,
        };
        Self {
            cameras: vec![camera; n],
            points: vec![point; m],
            observations: (0..p).map(observe).collect(),
            row_offsets: vec![0; 3 * p + 1],
            columns: vec![0; 31 * p],
        }
    }

    /// A scene with `n` cameras, `m` points and `p` observations.
    pub fn sample(n: usize, m: usize, p: usize) -> Self {
        let camera = [
            -0.7, -1.1, -0.8, 35.0, 40.0, 54.0, 420.0, 6.0, -8.5, 0.09, 0.003,
        ];
        Self::repeated([n, m, p], camera, [7.0, 0.1, 3.0], 0.4, [270.0, 830.0])
    }
}

impl Eval for Problem {
    fn primal(&mut self, out: &mut Vec<f64>) {
        let p = self.observations.len();
        out.resize(3 * p, 0.0);
        let (pairs, singles) = out.split_at_mut(2 * p);
        for (seen, pair) in self.observations.iter().zip(pairs.as_chunks_mut().0) {
            let (camera, point) = (&self.cameras[seen.camera], &self.points[seen.point]);
            *pair = reprojection_error(camera, point, seen.weight, &seen.feature);
        }
        for (seen, single) in self.observations.iter().zip(singles) {
            *single = weight_error(seen.weight);
        }
    }

    fn derivative(&mut self, out: &mut Vec<f64>) {
        let p = self.observations.len();
        let first_point = 11 * self.cameras.len();
        let first_weight = first_point + 3 * self.points.len();
        out.resize(31 * p, 0.0);
        let blocks = out
            .as_chunks_mut::<30>()
            .0
            .iter_mut()
            .zip(self.columns.as_chunks_mut::<30>().0);
        for (i, (seen, (values, columns))) in self.observations.iter().zip(blocks).enumerate() {
            let (mut by_camera, mut by_point) = ([[0.0; 11]; 2], [[0.0; 3]; 2]);
            let ([camera_u, camera_v], [point_u, point_v]) = (&mut by_camera, &mut by_point);
            let by_weight = d_reprojection_error(
                &self.cameras[seen.camera],
                camera_u,
                camera_v,
                &self.points[seen.point],
                point_u,
                point_v,
                seen.weight,
                &seen.feature,
                [[1.0, 0.0], [0.0, 1.0]],
            );
            for lane in 0..2 {
                let (values, columns) = (&mut values[15 * lane..], &mut columns[15 * lane..]);
                values[..11].copy_from_slice(&by_camera[lane]);
                values[11..14].copy_from_slice(&by_point[lane]);
                values[14] = by_weight[lane];
                count_from(11 * seen.camera, &mut columns[..11]);
                count_from(first_point + 3 * seen.point, &mut columns[11..14]);
                columns[14] = (first_weight + i) as u32;
                self.row_offsets[2 * i + lane + 1] = (15 * (2 * i + lane + 1)) as u32;
            }
        }
        for (i, seen) in self.observations.iter().enumerate() {
            out[30 * p + i] = d_weight_error(seen.weight, 1.0);
            self.columns[30 * p + i] = (first_weight + i) as u32;
            self.row_offsets[2 * p + i + 1] = (30 * p + i + 1) as u32;
        }
    }
}

fn count_from(first: usize, columns: &mut [u32]) {
    for (j, column) in columns.iter_mut().enumerate() {
        *column = first as u32 + j as u32;
    }
}
