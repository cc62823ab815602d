//! The spot size of a lens by ray tracing: `Box<dyn Trait>`, `Option`, nalgebra's small vectors.

use super::Case;
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    use nalgebra::{Point3, Unit, Vector2, Vector3};

    struct Ray {
        origin: Point3<f64>,
        direction: Unit<Vector3<f64>>,
    }

    trait Element {
        /// The ray that leaves, unless it is lost.
        fn trace(&self, ray: Ray) -> Option<Ray>;
    }

    struct Sphere {
        centre: Point3<f64>,
        radius: f64,
        index_ratio: f64,
    }

    struct Stop {
        z: f64,
        aperture: f64,
    }

    impl Element for Sphere {
        fn trace(&self, ray: Ray) -> Option<Ray> {
            let offset = ray.origin - self.centre;
            let along = offset.dot(&ray.direction);
            let discriminant = along * along - offset.norm_squared() + self.radius.powi(2);
            let root = (discriminant > 0.0).then(|| discriminant.sqrt())?;
            let origin = ray.origin - ray.direction.scale(along + root.copysign(self.radius));
            let normal = (origin - self.centre) / self.radius;
            let (eta, cos_in) = (self.index_ratio, -normal.dot(&ray.direction));
            let sin_out_squared = eta * eta * (1.0 - cos_in * cos_in);
            if sin_out_squared >= 1.0 {
                return None;
            }
            let bend = eta * cos_in - (1.0 - sin_out_squared).sqrt();
            let direction = Unit::new_normalize(eta * ray.direction.into_inner() + bend * normal);
            Some(Ray { origin, direction })
        }
    }

    impl Element for Stop {
        fn trace(&self, ray: Ray) -> Option<Ray> {
            let distance = (self.z - ray.origin.z) / ray.direction.z;
            let origin = ray.origin + ray.direction.as_ref() * distance;
            (origin.coords.xy().norm() <= self.aperture).then_some(Ray { origin, ..ray })
        }
    }

    /// `design` holds the radius of each surface and the gap after it.
    #[autodiff(Reverse, wrt(design))]
    pub fn objective(design: &[f64], indices: &[f64], pupil: &[[f64; 2]]) -> f64 {
        let mut system: Vec<Box<dyn Element>> = vec![Box::new(Stop {
            z: -2.0,
            aperture: 7.3,
        })];
        let mut z = 0.0;
        for (surface, media) in design.chunks_exact(2).zip(indices.windows(2)) {
            let (radius, index_ratio) = (surface[0], media[0] / media[1]);
            let centre = Point3::new(0.0, 0.0, z + radius);
            system.push(Box::new(Sphere {
                centre,
                radius,
                index_ratio,
            }));
            z += surface[1];
        }
        system.push(Box::new(Stop { z, aperture: 50.0 }));

        let direction = Unit::new_normalize(Vector3::new(0.0, 0.05, 1.0));
        let hits: Vec<Vector2<f64>> = pupil
            .iter()
            .map(|&[x, y]| Ray {
                origin: Point3::new(x, y, -5.0),
                direction,
            })
            .filter_map(|ray| {
                system
                    .iter()
                    .try_fold(ray, |ray, element| element.trace(ray))
            })
            .map(|ray| ray.origin.coords.xy())
            .collect();
        let count = hits.len() as f64;
        let centroid = hits.iter().sum::<Vector2<f64>>() / count;
        (hits
            .iter()
            .map(|hit| (hit - centroid).norm_squared())
            .sum::<f64>()
            / count)
            .sqrt()
    }
}

pub fn case() -> Case {
    let design = vec![
        22.0, 3.3, -435.8, 6.0, -22.2, 1.0, 20.3, 4.8, 79.7, 3.0, -18.4, 41.0,
    ];
    let indices = [1.0, 1.62, 1.0, 1.617, 1.0, 1.62, 1.0];
    let pupil: Vec<_> = (0..900)
        .map(|k| [k / 30, k % 30].map(|i| 0.5 * f64::from(i) - 7.25))
        .collect();
    case!(design, &indices, &pupil)
}
