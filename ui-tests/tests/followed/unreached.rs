//! What no derivative reaches has no twin, so it may be anything.
use autodiff_runtime::{prelude::*, zeros_like};

pub trait Nearly {
    fn nearly(&self, other: &Self) -> bool;
}

impl Nearly for f64 {
    fn nearly(&self, other: &f64) -> bool {
        (self - other).abs() < 1e-9
    }
}

#[autodiff]
mod model {
    use super::Nearly;
    use std::sync::Mutex;

    pub static LOG: Mutex<Vec<f64>> = Mutex::new(Vec::new());

    pub fn archive(values: &[f64]) {
        LOG.lock().unwrap().extend(values.iter().map(|it| 2.0 * it));
    }

    #[derive(Debug, PartialEq)]
    pub struct Settings {
        pub tolerance: f64,
    }

    pub struct Spring(pub f64);

    impl Spring {
        pub fn energy(&self, x: f64) -> f64 {
            self.0 * x * x
        }

        pub fn is_slack(&self) -> bool {
            self.0.nearly(&0.0)
        }
    }

    pub fn energy(x: f64) -> f64 {
        Spring(x).energy(x)
    }

    pub fn clipped(x: f64) -> f64 {
        if x.nearly(&1.0) { 1.0 } else { x * x }
    }
}

#[test]
fn plain_code_runs_as_it_did() {
    model::archive(&[1.0]);
    assert!(model::Spring(0.0).is_slack() && model::LOG.lock().unwrap()[0] == 2.0);
}

#[test]
fn what_is_reached_has_its_derivative() {
    assert_eq!(record!(|x: f64| model::energy(x), 2.0).gradient(), 12.0);
    assert_eq!(record!(|x: f64| model::clipped(x), 2.0).gradient(), 4.0);
}

#[test]
fn plain_data_can_still_be_walked() {
    let settings = |tolerance| model::Settings { tolerance };
    assert_eq!(zeros_like(&settings(1.0)), settings(0.0));
}
