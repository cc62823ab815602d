//! Pharmacology: exposure to a drug under a schedule of events, with an adaptive step.
use autodiff_runtime::prelude::*;
use std::collections::VecDeque;

#[autodiff]
#[derive(Debug, Clone, PartialEq)]
enum Event {
    Swallow { milligrams: f64 },
    Infuse(f64),
    Sample(&'static str),
}

#[autodiff]
#[derive(Debug, Clone)]
pub struct Patient {
    pub absorption: f64,
    pub clearance: f64,
    pub volume: f64,
    pub saturation: Option<f64>,
}

#[autodiff]
pub struct Options {
    tolerance: f64,
    first_step: f64,
    observer: Option<Box<dyn FnMut(f64, &[f64; 3])>>,
}

#[autodiff]
impl Default for Options {
    fn default() -> Self {
        Options {
            tolerance: 1e-3,
            first_step: 0.25,
            observer: None,
        }
    }
}

#[autodiff]
impl Patient {
    fn rates(&self, infusion: f64) -> impl Fn(&[f64; 3]) -> [f64; 3] + use<'_> {
        move |&[gut, blood, _]| {
            let level = blood / self.volume;
            let removal = self.clearance
                * self
                    .saturation
                    .map_or(level, |half| half * level / (half + level));
            [
                -self.absorption * gut,
                self.absorption * gut + infusion - removal,
                level,
            ]
        }
    }
}

#[autodiff]
fn advance<F>(state: &mut [f64; 3], span: std::ops::Range<f64>, rates: F, options: &mut Options)
where
    F: for<'a> Fn(&'a [f64; 3]) -> [f64; 3],
{
    let (mut time, mut step) = (span.start, options.first_step);
    while time < span.end {
        let h = step.min(span.end - time);
        let first = rates(state);
        let mut euler = *state;
        for (y, k) in euler.iter_mut().zip(first) {
            *y += h * k
        }
        let second = rates(&euler);
        let error = first
            .iter()
            .zip(&second)
            .map(|(a, b)| (h * (a - b) / 2.0).abs())
            .fold(0.0_f64, |a, b| a.max(b));
        if error > options.tolerance * 100.0 {
            step /= 2.0;
            continue;
        }
        (0..3).for_each(|i| state[i] += h * (first[i] + second[i]) / 2.0);
        time += h;
        if let Some(observe) = options.observer.as_mut() {
            observe(time, state)
        }
    }
}

#[autodiff]
pub fn objective(p: &[f64]) -> f64 {
    let patient = Patient {
        absorption: p[0],
        clearance: p[1],
        volume: 30.0,
        saturation: Some(p[2]),
    };
    let mut schedule = VecDeque::from(vec![
        (0.0, Event::Swallow { milligrams: p[3] }),
        (2.0, Event::Sample("peak")),
        (4.0, Event::Infuse(5.0)),
        (8.0, Event::Sample("late")),
    ]);
    let mut steps = 0;
    let mut options = Options {
        observer: Some(Box::new(move |_, state| {
            steps += 1;
            assert!(steps < 10_000 && state[1] >= 0.0)
        })),
        ..Default::default()
    };
    let (mut state, mut now, mut infusion, mut samples) =
        ([0.0; 3], 0.0, 0.0, std::collections::HashMap::new());
    while let Some((time, event)) = schedule.pop_front() {
        advance(&mut state, now..time, patient.rates(infusion), &mut options);
        now = time;
        match event {
            Event::Swallow { milligrams } => state[0] += milligrams,
            Event::Infuse(rate) => infusion = rate,
            Event::Sample(name) => drop(samples.insert(name, state[1] / patient.volume)),
        }
    }
    state[2] + samples["peak"] * samples["late"]
}

#[autodiff(Reverse, Active, Duplicated, of = objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [1.1, 6.0, 4.0, 100.0];
    ui_tests::check_both_modes(&point, objective, reverse, forward);
}
