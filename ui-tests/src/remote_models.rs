//! Marked code for the tests of the compiled engine to call from another crate.

use autodiff_runtime::prelude::*;
pub use chain::{Chain, Link, ends, energy};

/// An unmarked function that only this crate can call.
fn damping(steps: usize) -> f64 {
    1.0 / steps as f64
}

/// An unmarked function that any crate can call.
pub fn weight(index: usize) -> f64 {
    (index + 1) as f64
}

#[autodiff]
mod chain {
    const REST: f64 = 0.5;

    pub struct Link {
        pub stiffness: f64,
    }

    /// Its field is closed to other crates.
    pub struct Chain {
        links: Vec<Link>,
    }

    fn stretch(a: f64, b: f64) -> f64 {
        (b - a - REST).powi(2)
    }

    pub fn energy(x: &[f64], link: &Link) -> f64 {
        let terms = (1..x.len()).map(|i| super::weight(i) * stretch(x[i - 1], x[i]));
        link.stiffness * terms.sum::<f64>()
    }

    pub fn ends(x: &[f64]) -> [f32; 2] {
        [x[0] as f32, x[x.len() - 1] as f32]
    }

    impl Chain {
        pub fn new(stiffnesses: &[f64]) -> Chain {
            let links = stiffnesses.iter().map(|&stiffness| Link { stiffness });
            Chain {
                links: links.collect(),
            }
        }

        #[autodiff(Reverse, wrt(x))]
        pub fn potential(&self, x: &[f64]) -> f64 {
            self.energy(x)
        }

        pub fn energy(&self, x: &[f64]) -> f64 {
            let pairs = self.links.iter().zip(x.windows(2));
            pairs
                .map(|(link, x)| link.stiffness * stretch(x[0], x[1]))
                .sum()
        }
    }
}

#[autodiff(Reverse, wrt(x))]
pub fn damped(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x).sum::<f64>() * damping(x.len())
}

pub fn checksum(text: &str) -> f64 {
    text.bytes().map(f64::from).sum()
}

#[autodiff]
pub fn by_crate_name(x: f64) -> f64 {
    x * checksum(env!("CARGO_CRATE_NAME"))
}

/// A macro whose name a calling crate also defines.
#[macro_export]
macro_rules! power {
    ($base:expr) => {
        $base * $base * $base
    };
}
