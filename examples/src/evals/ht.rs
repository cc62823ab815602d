//! Hand tracking: the distance of a skinned mesh from a cloud of points, with a tall, dense Jacobian.

use super::{Eval, zeroed};
use crate::random::Random;
use autodiff_runtime::prelude::*;
pub use model::*;

/// The length of a pose: a rotation (3), a translation (3), and four angles for each of five fingers.
pub const POSE: usize = 26;
/// The directions: every `u` at once, every `v` at once, then each entry of the pose.
const LANES: usize = 2 + POSE;
/// The directions of one pass. With all at once, the bones' tangents would not fit the nearest cache.
const WIDTH: usize = 16;

#[autodiff]
mod model {
    /// A homogeneous transform, by rows.
    pub type Transform = [[f64; 4]; 4];

    /// The skeleton and its skin.
    pub struct Hand {
        /// Each bone's parent, which comes before it.
        pub parents: Vec<Option<usize>>,
        /// Each bone at rest, relative to its parent.
        pub base_relatives: Vec<Transform>,
        /// From the hand's frame at rest to each bone's.
        pub inverse_base_absolutes: Vec<Transform>,
        /// The vertices at rest.
        pub base_positions: Vec<[f64; 4]>,
        /// For each vertex, the pull of each bone.
        pub weights: Vec<f64>,
        /// The corners of the mesh's triangles.
        pub triangles: Vec<[usize; 3]>,
        /// Whether this is the other hand.
        pub is_mirrored: bool,
    }

    /// A hand and what was seen of it.
    pub struct Data {
        /// The model.
        pub hand: Hand,
        /// The vertex or triangle that each point belongs to.
        pub correspondences: Vec<usize>,
        /// The points.
        pub points: Vec<[f64; 3]>,
    }

    fn compose(a: &Transform, b: &Transform) -> Transform {
        let mut product = [[0.0; 4]; 4];
        for i in 0..4 {
            for k in 0..4 {
                for j in 0..4 {
                    product[i][j] += a[i][k] * b[k][j];
                }
            }
        }
        product
    }

    fn apply(transform: &Transform, p: &[f64; 4]) -> [f64; 3] {
        std::array::from_fn(|i| {
            let row = &transform[i];
            row[0] * p[0] + row[1] * p[1] + row[2] * p[2] + row[3] * p[3]
        })
    }

    /// A turn by `flexion` about x, then by `abduction` about z.
    fn joint(flexion: f64, abduction: f64) -> Transform {
        let (sx, cx) = flexion.sin_cos();
        let (sz, cz) = abduction.sin_cos();
        [
            [cz, -sz * cx, sz * sx, 0.0],
            [sz, cz * cx, -cz * sx, 0.0],
            [0.0, sx, cx, 0.0],
            [0.0, 0.0, 0.0, 1.0],
        ]
    }

    /// The rotation and translation of the whole hand.
    fn placement(pose: &[f64]) -> Transform {
        let angle = (pose[0] * pose[0] + pose[1] * pose[1] + pose[2] * pose[2]).sqrt();
        let (x, y, z, s, c) = if angle < 1e-4 {
            (0.0, 0.0, 0.0, 0.0, 1.0)
        } else {
            (
                pose[0] / angle,
                pose[1] / angle,
                pose[2] / angle,
                angle.sin(),
                angle.cos(),
            )
        };
        let t = 1.0 - c;
        [
            [x * x * t + c, x * y * t - z * s, x * z * t + y * s, pose[3]],
            [x * y * t + z * s, y * y * t + c, y * z * t - x * s, pose[4]],
            [x * z * t - y * s, y * z * t + x * s, z * z * t + c, pose[5]],
            [0.0, 0.0, 0.0, 1.0],
        ]
    }

    /// How each bone has moved from rest.
    fn bone_transforms(pose: &[f64], hand: &Hand) -> Vec<Transform> {
        let bones = hand.parents.len();
        let mut angles = vec![[0.0; 2]; bones];
        for finger in 0..5 {
            let bend = &pose[4 * finger + 6..][..4];
            angles[4 * finger + 2] = [bend[0], bend[1]];
            angles[4 * finger + 3][0] = bend[2];
            angles[4 * finger + 4][0] = bend[3];
        }
        let mut absolutes = vec![[[0.0; 4]; 4]; bones];
        for bone in 0..bones {
            let relative = compose(
                &hand.base_relatives[bone],
                &joint(angles[bone][0], angles[bone][1]),
            );
            absolutes[bone] = match hand.parents[bone] {
                Some(parent) => compose(&absolutes[parent], &relative),
                None => relative,
            };
        }
        absolutes
            .iter()
            .zip(&hand.inverse_base_absolutes)
            .map(|(now, rest)| compose(now, rest))
            .collect()
    }

    fn skinned_vertices(pose: &[f64], hand: &Hand) -> Vec<[f64; 3]> {
        let bones = bone_transforms(pose, hand);
        let placement = placement(pose);
        let mut vertices = vec![[0.0; 3]; hand.base_positions.len()];
        for (v, weights) in hand.weights.chunks_exact(bones.len()).enumerate() {
            let mut blended = [0.0, 0.0, 0.0, 1.0];
            for (bone, weight) in bones.iter().zip(weights) {
                let moved = apply(bone, &hand.base_positions[v]);
                for i in 0..3 {
                    blended[i] += weight * moved[i];
                }
            }
            if hand.is_mirrored {
                blended[0] = -blended[0];
            }
            vertices[v] = apply(&placement, &blended);
        }
        vertices
    }

    /// Three residuals for each point: from a vertex if `us` is empty, else from the place `(u, v)` on a triangle.
    #[autodiff_forward(d_residuals, 16, Dualv, Dualv, Const, DualvOnly)]
    pub fn residuals(pose: &[f64], us: &[f64], data: &Data, out: &mut [f64]) {
        let vertices = skinned_vertices(pose, &data.hand);
        for (i, point) in data.points.iter().enumerate() {
            let place = data.correspondences[i];
            let on_hand = if us.is_empty() {
                vertices[place]
            } else {
                let [a, b, c] = data.hand.triangles[place];
                let (u, v) = (us[2 * i], us[2 * i + 1]);
                std::array::from_fn(|j| {
                    u * vertices[a][j] + v * vertices[b][j] + (1.0 - u - v) * vertices[c][j]
                })
            };
            for j in 0..3 {
                out[3 * i + j] = point[j] - on_hand[j];
            }
        }
    }
}

/// The arguments of [`residuals`]. The derivative is the Jacobian by rows, [`Problem::columns`] wide.
pub struct Problem {
    pub pose: Vec<f64>,
    pub us: Vec<f64>,
    pub data: Data,
}

impl Problem {
    /// A random hand of 22 bones and that many vertices, and `count` points on its triangles.
    pub fn sample(vertices: usize, count: usize) -> Self {
        const BONES: usize = 22;
        const TRIANGLES: usize = 1084;
        let mut random = Random::default();
        let mut transforms = || -> Vec<Transform> {
            let affine = |_| {
                [
                    random.array(),
                    random.array(),
                    random.array(),
                    [0.0, 0.0, 0.0, 1.0],
                ]
            };
            (0..BONES).map(affine).collect()
        };
        let parent = |bone: usize| {
            bone.checked_sub(1)
                .map(|before| if before % 4 == 0 { 0 } else { before })
        };
        let hand = Hand {
            parents: (0..BONES).map(parent).collect(),
            base_relatives: transforms(),
            inverse_base_absolutes: transforms(),
            base_positions: (0..vertices)
                .map(|_| random.array())
                .map(|[x, y, z]| [x, y, z, 1.0])
                .collect(),
            weights: random.uniform(vertices * BONES),
            triangles: (0..TRIANGLES)
                .map(|_| [(); 3].map(|()| random.index(vertices)))
                .collect(),
            is_mirrored: false,
        };
        let data = Data {
            hand,
            correspondences: (0..count).map(|_| random.index(TRIANGLES)).collect(),
            points: (0..count).map(|_| random.array()).collect(),
        };
        Self {
            pose: random.normal(POSE),
            us: random.uniform(2 * count),
            data,
        }
    }

    /// The width of the Jacobian: the row's own `u` and `v` if there are any, then the pose.
    pub fn columns(&self) -> usize {
        if self.us.is_empty() { POSE } else { LANES }
    }
}

impl Eval for Problem {
    fn primal(&mut self, out: &mut Vec<f64>) {
        residuals(
            &self.pose,
            &self.us,
            &self.data,
            zeroed(out, 3 * self.data.points.len()),
        );
    }

    fn derivative(&mut self, out: &mut Vec<f64>) {
        const PADDED: usize = LANES.next_multiple_of(WIDTH);
        let mut d_pose = [[0.0; POSE]; PADDED];
        for i in 0..POSE {
            d_pose[2 + i][i] = 1.0;
        }
        // A residual reads only its own `u` and `v`, so all points share two directions.
        let count = self.us.len();
        let mut d_us = vec![0.0; PADDED * count];
        for i in 0..count {
            d_us[i % 2 * count + i] = 1.0;
        }
        let rows = 3 * self.data.points.len();
        let (mut values, mut by_lane) = (vec![0.0; rows], vec![0.0; PADDED * rows]);
        for first in (0..LANES).step_by(WIDTH) {
            d_residuals(
                &self.pose,
                d_pose[first..][..WIDTH].as_flattened(),
                &self.us,
                &d_us[first * count..][..WIDTH * count],
                &self.data,
                &mut values,
                &mut by_lane[first * rows..][..WIDTH * rows],
            );
        }
        out.clear();
        for row in 0..rows {
            out.extend((LANES - self.columns()..LANES).map(|lane| by_lane[lane * rows + row]));
        }
    }
}
