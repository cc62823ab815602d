//! Astrodynamics: a satellite's range from a station, with units as types.
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    use std::marker::PhantomData;
    use std::ops::{Add, Deref, Div, Mul};

    #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
    pub struct Kilometres;
    #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
    pub struct Radians;

    #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
    pub struct Quantity<Unit>(f64, PhantomData<Unit>);

    impl<U> Quantity<U> {
        pub const fn new(value: f64) -> Self {
            Quantity(value, PhantomData)
        }
    }

    impl<U> Deref for Quantity<U> {
        type Target = f64;
        fn deref(&self) -> &f64 {
            &self.0
        }
    }

    impl<U> Add for Quantity<U> {
        type Output = Self;
        fn add(self, other: Self) -> Self {
            Self::new(self.0 + other.0)
        }
    }

    impl<U> Mul<f64> for Quantity<U> {
        type Output = Self;
        fn mul(self, by: f64) -> Self {
            Self(self.0 * by, self.1)
        }
    }

    impl<U> Div for Quantity<U> {
        type Output = f64;
        fn div(self, other: Self) -> f64 {
            *self / *other
        }
    }

    pub trait Units: Sized {
        fn km(self) -> Quantity<Kilometres>;
        fn degrees(self) -> Quantity<Radians>;
    }

    impl Units for f64 {
        fn km(self) -> Quantity<Kilometres> {
            Quantity::new(self)
        }
        fn degrees(self) -> Quantity<Radians> {
            Quantity::new(self * core::f64::consts::PI / 180.0)
        }
    }

    const MU: f64 = 398_600.4418;
    const EARTH: Quantity<Kilometres> = Quantity::new(6378.137);

    struct Elements {
        axis: Quantity<Kilometres>,
        eccentricity: f64,
        inclination: Quantity<Radians>,
    }

    fn kepler(mean: f64, e: f64) -> f64 {
        let mut anomaly = mean;
        let mut change = f64::MAX;
        while change.abs() > 1e-14 {
            change = (anomaly - e * anomaly.sin() - mean) / (1.0 - e * anomaly.cos());
            anomaly -= change;
        }
        anomaly
    }

    impl Elements {
        fn position(&self, time: std::time::Duration) -> [f64; 3] {
            let Self {
                axis,
                eccentricity: e,
                inclination,
            } = *self;
            let anomaly = kepler((MU / axis.powi(3)).sqrt() * time.as_secs_f64(), e);
            let angle = 2.0
                * ((1.0 + e).sqrt() * (anomaly / 2.0).sin())
                    .atan2((1.0 - e).sqrt() * (anomaly / 2.0).cos());
            let radius = axis * (1.0 - e * anomaly.cos()) / EARTH;
            [
                angle.cos(),
                angle.sin() * inclination.cos(),
                angle.sin() * inclination.sin(),
            ]
            .map(|part| part * radius)
        }
    }

    pub fn objective(p: &[f64]) -> f64 {
        let orbit = Elements {
            axis: EARTH + p[0].km(),
            eccentricity: p[1],
            inclination: p[2].degrees() + 1.5.degrees(),
        };
        assert!(orbit.axis > EARTH);
        let station = [0.6, 0.0, 0.8];
        let mut closest = f64::INFINITY;
        for minutes in [3.0, 9.5, 14.0] {
            let position = orbit.position(std::time::Duration::from_secs_f64(60.0 * minutes));
            let range = position
                .iter()
                .zip(station)
                .map(|(a, b)| (a - b) * (a - b))
                .sum::<f64>()
                .sqrt();
            if range < closest {
                closest = range
            }
        }
        closest
    }
}

#[autodiff(Reverse, Active, Duplicated, of = model::objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = model::objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [700.0, 0.05, 51.6];
    ui_tests::check_both_modes(&point, model::objective, reverse, forward);
}
