//! Marked code for the tests of the language to use from another crate.

use autodiff_runtime::prelude::*;

#[autodiff]
pub mod fluid {
    pub const GRAVITY: f64 = 10.0;

    pub trait Drag {
        const SCALE: f64 = 1.0;
        fn drag(&self, speed: f64) -> f64;
        fn power(&self, speed: f64) -> f64 {
            Self::SCALE * speed * self.drag(speed)
        }
    }

    #[derive(Clone, Copy)]
    pub enum Regime {
        Laminar(f64),
        Turbulent { coefficient: f64 },
    }

    impl Drag for Regime {
        fn drag(&self, speed: f64) -> f64 {
            match *self {
                Regime::Laminar(viscosity) => viscosity * speed,
                Regime::Turbulent { coefficient } => coefficient * speed * speed,
            }
        }
    }

    pub fn total<D: Drag>(parts: &[D], speed: f64) -> f64 {
        parts.iter().map(|part| part.drag(speed)).sum()
    }
}

#[autodiff]
#[derive(Clone, Copy)]
pub struct Pair<T>(pub T, pub T);

#[autodiff]
impl<T: std::ops::Add<Output = T>> std::ops::Add for Pair<T> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Pair(self.0 + other.0, self.1 + other.1)
    }
}

#[autodiff(Forward, wrt(x))]
pub fn cubed(x: f64) -> f64 {
    x * x * x
}

pub fn unmarked_mean(samples: &[f64]) -> f64 {
    samples.iter().sum::<f64>() / samples.len() as f64
}
