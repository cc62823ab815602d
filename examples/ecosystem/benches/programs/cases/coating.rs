//! The reflectance of a stack of thin films, by transfer matrices: num-complex, and operators on a
//! type of one's own.

use super::{Case, numbers};
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    use num_complex::Complex64;
    use std::f64::consts::TAU;
    use std::ops::Mul;

    #[derive(Clone, Copy)]
    pub enum Material {
        Cauchy { a: f64, b: f64 },
        Drude { plasma: f64, damping: f64 },
    }

    impl Material {
        fn index(self, wavelength: f64) -> Complex64 {
            match self {
                Self::Cauchy { a, b } => (a + b / (wavelength * wavelength)).into(),
                Self::Drude { plasma, damping } => {
                    let omega = TAU / wavelength;
                    (1.0 - plasma * plasma / Complex64::new(omega * omega, damping * omega)).sqrt()
                }
            }
        }
    }

    struct Transfer([[Complex64; 2]; 2]);

    impl Transfer {
        fn of_film(index: Complex64, thickness: f64, wavelength: f64) -> Self {
            let phase = index * (TAU * thickness / wavelength);
            let (cos, sin) = (phase.cos(), -Complex64::i() * phase.sin());
            Self([[cos, sin / index], [sin * index, cos]])
        }

        fn reflectance(&self, substrate: f64) -> f64 {
            let [electric, magnetic] = self.0.map(|[a, b]| a + b * substrate);
            ((electric - magnetic) / (electric + magnetic)).norm_sqr()
        }
    }

    impl Mul for Transfer {
        type Output = Self;

        fn mul(self, other: Self) -> Self {
            let [top, bottom] = other.0;
            Self(
                self.0
                    .map(|[a, b]| [a * top[0] + b * bottom[0], a * top[1] + b * bottom[1]]),
            )
        }
    }

    /// `design` holds the metal's plasma frequency and damping, then each film's thickness.
    #[autodiff(Reverse, wrt(design))]
    pub fn objective(design: &[f64], spectrum: &[(f64, f64)]) -> f64 {
        let [plasma, damping, thicknesses @ ..] = design else {
            panic!("the design has no metal");
        };
        let materials = [
            Material::Cauchy { a: 2.2, b: 0.06 },
            Material::Cauchy { a: 1.45, b: 0.004 },
            Material::Drude {
                plasma: *plasma,
                damping: *damping,
            },
        ];
        let error = |&(wavelength, wanted): &(f64, f64)| {
            let films = thicknesses.iter().zip(materials.iter().cycle());
            let stack = films
                .map(|(&thickness, material)| {
                    Transfer::of_film(material.index(wavelength), thickness, wavelength)
                })
                .reduce(Mul::mul);
            stack.map_or(0.0, |stack| (stack.reflectance(1.52) - wanted).powi(2))
        };
        spectrum.iter().map(error).sum()
    }
}

pub fn case() -> Case {
    let design = [vec![12.0, 0.8], numbers(18, 0.02..0.12)].concat();
    let sample = |k: u8| (0.4 + 0.002 * f64::from(k), f64::from(k > 90));
    let spectrum: Vec<_> = (0..200).map(sample).collect();
    case!(design, &spectrum)
}
