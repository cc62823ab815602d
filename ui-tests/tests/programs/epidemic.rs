//! Epidemiology: an SEIR model under an integrator that is generic over its state.
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    use std::ops::{Add, Mul};

    pub trait System {
        type State: Copy + Add<Output = Self::State> + Mul<f64, Output = Self::State>;
        const NAME: &'static str;
        const STEP: f64 = 0.5;
        fn rate(&self, time: f64, state: Self::State) -> Self::State;
    }

    struct Trajectory<'a, S: System> {
        system: &'a S,
        time: f64,
        state: S::State,
    }

    impl<S: System> Iterator for Trajectory<'_, S> {
        type Item = (f64, S::State);

        fn next(&mut self) -> Option<Self::Item> {
            let (t, y, h) = (self.time, self.state, S::STEP);
            let k1 = self.system.rate(t, y);
            let k2 = self.system.rate(t + h / 2.0, y + k1 * (h / 2.0));
            let k3 = self.system.rate(t + h / 2.0, y + k2 * (h / 2.0));
            let k4 = self.system.rate(t + h, y + k3 * h);
            self.state = y + (k1 + k2 * 2.0 + k3 * 2.0 + k4) * (h / 6.0);
            self.time += h;
            Some((self.time, self.state))
        }
    }

    fn solve<S>(system: &S, state: S::State) -> impl Iterator<Item = (f64, S::State)> + '_
    where
        S: System,
    {
        debug_assert!(S::STEP > 0.0, "{} must move forward", S::NAME);
        Trajectory {
            system,
            time: 0.0,
            state,
        }
    }

    #[derive(Clone, Copy)]
    pub struct People([f64; 4]);

    impl Add for People {
        type Output = People;
        fn add(mut self, other: People) -> People {
            self.0.iter_mut().zip(other.0).for_each(|(a, b)| *a += b);
            self
        }
    }

    impl Mul<f64> for People {
        type Output = People;
        fn mul(self, by: f64) -> People {
            People(self.0.map(|count| count * by))
        }
    }

    struct Seir {
        contact: Box<dyn Fn(f64) -> f64>,
        incubation: f64,
        recovery: f64,
    }

    impl System for Seir {
        type State = People;
        const NAME: &'static str = "SEIR";

        fn rate(&self, time: f64, People([s, e, i, _]): People) -> People {
            let infections = (self.contact)(time) * s * i;
            People([
                -infections,
                infections - self.incubation * e,
                self.incubation * e - self.recovery * i,
                self.recovery * i,
            ])
        }
    }

    pub fn objective(p: &[f64]) -> f64 {
        let (base, cut) = (p[0], p[1]);
        let contact = Box::new(move |day: f64| match day {
            ..10.0 => base,
            _ => base * (1.0 - cut),
        });
        let model = Seir {
            contact,
            incubation: p[2],
            recovery: p[3],
        };
        let reported = [0.011, 0.02, 0.03, 0.028];
        solve(&model, People([0.99, 0.0, 0.01, 0.0]))
            .step_by(10)
            .take_while(|&(day, _)| day < 30.0)
            .zip(&reported)
            .map(|((_, people), seen)| (people.0[2] / seen).ln().powi(2))
            .sum()
    }
}

#[autodiff(Reverse, Active, Duplicated, of = model::objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = model::objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [0.6, 0.4, 0.3, 0.15];
    ui_tests::check_both_modes(&point, model::objective, reverse, forward);
}
