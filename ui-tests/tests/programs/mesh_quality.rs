//! Geometry: the bending and area energy of a triangle mesh, with views that borrow from it.
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    use std::collections::hash_map::{Entry, HashMap};

    type Point = [f64; 3];

    trait Vector: Sized {
        fn minus(&self, other: &Self) -> Self;
        fn dot(&self, other: &Self) -> f64;
        fn length(&self) -> f64 {
            self.dot(self).sqrt()
        }
    }

    impl<const N: usize> Vector for [f64; N] {
        fn minus(&self, other: &Self) -> Self {
            std::array::from_fn(|i| self[i] - other[i])
        }
        fn dot(&self, other: &Self) -> f64 {
            std::iter::zip(self, other).map(|(a, b)| a * b).sum()
        }
    }

    trait Mean {
        fn mean(self) -> Option<f64>;
    }

    impl<I: Iterator<Item = f64>> Mean for I {
        fn mean(self) -> Option<f64> {
            let (count, total) = self.fold((0u32, 0.0), |(count, total), value| {
                (count + 1, total + value)
            });
            (count > 0).then(|| total / f64::from(count))
        }
    }

    struct Mesh {
        points: Vec<Point>,
        faces: Vec<[u16; 3]>,
    }

    #[derive(Clone, Copy)]
    struct Face<'m> {
        corners: [&'m Point; 3],
    }

    struct Faces<'m> {
        mesh: &'m Mesh,
        rest: std::slice::Iter<'m, [u16; 3]>,
    }

    impl<'m> Iterator for Faces<'m> {
        type Item = Face<'m>;
        fn next(&mut self) -> Option<Face<'m>> {
            self.rest.next().map(|face| Face {
                corners: face.map(|i| &self.mesh.points[usize::from(i)]),
            })
        }
    }

    impl<'m> IntoIterator for &'m Mesh {
        type Item = Face<'m>;
        type IntoIter = Faces<'m>;
        fn into_iter(self) -> Self::IntoIter {
            Faces {
                mesh: self,
                rest: self.faces.iter(),
            }
        }
    }

    impl Face<'_> {
        fn normal(self) -> Point {
            let [a, b, c] = self.corners;
            let (u, v) = (b.minus(a), c.minus(a));
            [1, 2, 0].map(|i| u[i] * v[(i + 1) % 3] - u[(i + 1) % 3] * v[i])
        }
    }

    pub fn objective(p: &[f64]) -> f64 {
        let mut points = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0]];
        points.extend(
            p.chunks_exact(3)
                .map(|chunk| Point::try_from(chunk).unwrap()),
        );
        let mesh = Mesh {
            points,
            faces: vec![[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]],
        };
        let (mut waiting, mut bending) = (HashMap::<_, Point>::new(), 0.0);
        for (face, indices) in mesh.into_iter().zip(&mesh.faces) {
            let normal = face.normal();
            for k in 0..3 {
                let (a, b) = (indices[k], indices[(k + 1) % 3]);
                match waiting.entry((a.min(b), a.max(b))) {
                    Entry::Vacant(place) => {
                        place.insert(normal);
                    }
                    Entry::Occupied(other) => {
                        bending +=
                            (normal.dot(other.get()) / normal.length() / other.remove().length())
                                .acos()
                                .powi(2)
                    }
                }
            }
        }
        bending
            + mesh
                .into_iter()
                .map(Face::normal)
                .map(|normal| normal.length() / 2.0)
                .mean()
                .unwrap_or_default()
    }
}

#[autodiff(Reverse, Active, Duplicated, of = model::objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = model::objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [0.4, 0.9, 0.1, 0.5, 0.3, 0.8];
    ui_tests::check_both_modes(&point, model::objective, reverse, forward);
}
