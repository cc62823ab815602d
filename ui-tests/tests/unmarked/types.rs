//! Unmarked types are constants: their fields, methods and constructors mix with active values.
use autodiff_runtime::prelude::*;
use std::cell::Cell;
use std::collections::HashMap;
use ui_tests::{all_close, close};

#[derive(Clone, Copy, PartialEq)]
enum Scheme {
    Explicit,
    Damped(f64),
}

struct Settings {
    step: f64,
    floor: f64,
    weights: Vec<f64>,
    scheme: Scheme,
    name: String,
    table: HashMap<u8, f64>,
}

impl Settings {
    const LIMIT: f64 = 100.0;
    fn new(step: f64, weights: &[f64]) -> Self {
        Settings {
            step,
            floor: 1.0,
            weights: weights.to_vec(),
            scheme: Scheme::Damped(0.5),
            name: "test".into(),
            table: HashMap::from([(1, 7.0)]),
        }
    }
    fn weights(&self) -> &[f64] {
        &self.weights
    }
    fn ramp(&self, time: f64) -> f64 {
        self.step * time
    }
    fn blend(&self, values: &[f64]) -> f64 {
        values.iter().zip(&self.weights).map(|(v, w)| v * w).sum()
    }
}

#[derive(Default)]
struct Statistics {
    calls: u32,
    elapsed: f64,
    history: Vec<f64>,
}

trait Noise {
    fn sample(&mut self, spread: f64) -> f64;
}

impl Noise for Statistics {
    fn sample(&mut self, spread: f64) -> f64 {
        self.calls += 1;
        spread * f64::from(self.calls)
    }
}

#[autodiff]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[autodiff(Reverse, wrt(x))]
fn relaxed(x: &[f64], data: &[f64], settings: &Settings, statistics: &mut Statistics) -> f64 {
    let mut total = settings.step;
    total += dot(x, &settings.weights) + dot(settings.weights(), x);
    total += settings.floor.max(x[0])
        + if x[1] > settings.floor {
            x[1]
        } else {
            settings.floor
        };
    let doubled: Vec<f64> = settings.weights.iter().map(|w| 2.0 * w).collect();
    let copied: Vec<f64> = settings.weights.iter().copied().collect();
    let weights: &[f64] = &settings.weights;
    for (i, w) in weights.iter().enumerate() {
        total += (w + doubled[i] - copied[i]) * x[i] + w.powf(x[i]) * 0.0;
    }
    let gain = match settings.scheme {
        Scheme::Explicit => 1.0,
        Scheme::Damped(by) => by,
    };
    assert!(
        settings.scheme != Scheme::Explicit && settings.name == "test" && total < Settings::LIMIT
    );
    statistics.calls += 1;
    statistics.elapsed += settings.ramp(2.0);
    statistics.history.push(gain * 3.0);
    let Settings { step, .. } = settings;
    gain * total
        + x[0]
            * (settings.table[&1]
                + settings.table.get(&2).copied().unwrap_or(0.0)
                + step
                + settings.blend(data))
}

#[test]
fn fields_and_methods() {
    let (settings, mut statistics, mut dx) = (
        Settings::new(0.25, &[2.0, 3.0]),
        Statistics::default(),
        [0.0; 2],
    );
    let value = d_relaxed(
        &[4.0, 0.5],
        &mut dx,
        &[1.0, 1.0],
        &settings,
        &mut statistics,
        1.0,
    );
    assert_eq!(
        (
            statistics.calls,
            statistics.elapsed,
            &statistics.history[..]
        ),
        (1, 0.5, &[1.5][..])
    );
    assert_eq!(
        value,
        relaxed(&[4.0, 0.5], &[1.0, 1.0], &settings, &mut statistics)
    );
    all_close(&dx, &[4.5 + 12.25, 6.0]);
}

#[autodiff(Forward, wrt(x))]
fn built_inside(x: f64, step: f64) -> f64 {
    let settings = Settings::new(step, &[1.0, step]);
    let other = Settings {
        floor: 2.0 * step,
        weights: vec![step; 3],
        scheme: Scheme::Damped(step),
        ..Settings::new(0.0, &[])
    };
    x * settings.ramp(other.floor) * other.weights.iter().sum::<f64>()
}

#[test]
fn constructors() {
    close(d_built_inside(1.0, 1.0, 2.0).1, 48.0);
}

#[autodiff(Reverse, wrt(x))]
fn noisy<N: Noise>(x: f64, first: &mut N, second: &mut dyn Noise, third: &mut impl Noise) -> f64 {
    let mut shock = first.sample(0.5);
    shock *= x;
    shock + x * second.sample(2.0) * third.sample(3.0)
}

#[test]
fn unmarked_traits() {
    let [mut a, mut b, mut c]: [Statistics; 3] = Default::default();
    close(d_noisy(1.0, &mut a, &mut b, &mut c, 1.0).1, 6.5);
    assert_eq!([a.calls, b.calls, c.calls], [1; 3]);
}

#[derive(Clone)]
struct Label(&'static str);

#[autodiff]
struct Spring {
    stiffness: f64,
    label: Label,
    #[autodiff(passive)]
    lengths: Vec<f64>,
    calls: Cell<u32>,
}

#[autodiff]
impl Spring {
    fn new(stiffness: f64, lengths: Vec<f64>) -> Self {
        Self {
            stiffness,
            label: Label("steel"),
            lengths,
            calls: Cell::new(0),
        }
    }

    #[autodiff(Reverse, wrt(self))]
    fn energy(&self, #[autodiff(passive)] gains: &[f64]) -> f64 {
        self.calls.set(self.calls.get() + 1);
        assert_eq!(self.label.0, "steel");
        self.lengths
            .iter()
            .zip(gains)
            .map(|(length, gain)| self.stiffness * length * gain)
            .sum::<f64>()
            + Self::offset(2.0)
    }

    #[autodiff(passive)]
    fn offset(x: f64) -> f64 {
        f64::from_bits(x.to_bits())
    }
}

impl Spring {
    fn longest(&self) -> f64 {
        self.lengths.iter().copied().fold(0.0, f64::max)
    }
}

#[autodiff(Reverse, wrt(x))]
fn with_spring(x: f64, fixed: &Spring, gains: &[f64]) -> f64 {
    Spring::new(x, vec![1.0, 2.0]).energy(gains) * fixed.longest()
}

#[test]
fn passive_fields_parameters_and_methods() {
    let (spring, mut shadow) = (
        Spring::new(3.0, vec![1.0, 5.0]),
        Spring::new(0.0, Vec::new()),
    );
    close(spring.d_energy(&mut shadow, &[1.0, 2.0], 1.0), 35.0);
    assert_eq!((shadow.stiffness, spring.calls.get()), (11.0, 1));
    close(d_with_spring(1.0, &spring, &[1.0, 2.0], 1.0).1, 25.0);
}

#[derive(Clone, Copy)]
struct Gravity(f64);

impl std::ops::Mul<f64> for Gravity {
    type Output = Gravity;
    fn mul(self, by: f64) -> Gravity {
        Gravity(self.0 * by)
    }
}

impl std::ops::Mul<Gravity> for f64 {
    type Output = Gravity;
    fn mul(self, gravity: Gravity) -> Gravity {
        gravity * self
    }
}

#[autodiff(Reverse, wrt(mass))]
fn impulse(mass: f64, gravity: Gravity, time: f64) -> f64 {
    mass * (0.5 * gravity * time).0
}

#[test]
fn operators_with_passive_operands() {
    close(d_impulse(2.0, Gravity(10.0), 3.0, 1.0).1, 15.0);
}

impl std::ops::Add<f64> for Gravity {
    type Output = Gravity;
    fn add(self, more: f64) -> Gravity {
        Gravity(self.0 + more)
    }
}

impl std::ops::DivAssign<f64> for Gravity {
    fn div_assign(&mut self, by: f64) {
        self.0 /= by;
    }
}

impl From<Gravity> for f64 {
    fn from(gravity: Gravity) -> f64 {
        gravity.0
    }
}

impl Settings {
    fn fill(&self, values: &mut [f64]) {
        values.fill(self.step);
    }
    fn times(&self) -> impl Iterator<Item = f64> {
        self.weights.iter().map(|weight| weight * self.step)
    }
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn gathered(x: f64, settings: &Settings, limit: Option<Gravity>) -> f64 {
    let (offset, mut buffer) = (2.0, [0.0; 2]);
    let mut gravity = Gravity(10.0) + offset;
    gravity /= offset;
    settings.fill(&mut buffer);
    let mut all: Vec<f64> = settings.times().collect();
    all.extend_from_slice(&settings.weights);
    all.extend(&settings.weights);
    all.push(limit.map(|limit| limit.0).unwrap_or(x));
    x * f64::from(gravity) * buffer[1] * all.iter().sum::<f64>()
}

#[test]
fn sums_conversions_buffers_and_collections() {
    // 3x (10 + x).
    assert_eq!(
        d_gathered(1.0, &Settings::new(0.5, &[1.0, 3.0]), None, 1.0),
        (33.0, 36.0)
    );
}

#[autodiff]
impl Spring {
    fn lengths(&self) -> &[f64] {
        &self.lengths
    }
}

impl Settings {
    fn map(&self, change: impl Fn(f64) -> f64) -> Result<f64, std::fmt::Error> {
        Ok(change(self.step))
    }
}

fn checked(value: f64) -> Result<f64, std::fmt::Error> {
    Ok(value)
}

#[autodiff]
fn doubled_step(settings: &Settings, by: f64) -> Result<f64, std::fmt::Error> {
    checked(settings.map(|step| by * step)?)
}

#[autodiff(Reverse, wrt(x))]
fn lent_out(x: f64, spring: &Spring, settings: &Settings) -> f64 {
    dot(spring.lengths(), &[x, x]) * doubled_step(settings, 2.0).unwrap()
}

#[test]
fn getters_errors_and_methods_named_as_those_of_std() {
    let (spring, settings) = (Spring::new(1.0, vec![1.0, 2.0]), Settings::new(2.0, &[]));
    assert_eq!(d_lent_out(1.0, &spring, &settings, 1.0), (12.0, 12.0));
}

type Curve = fn(f64) -> f64;

#[autodiff(Reverse, wrt(x))]
fn rebound(x: f64, settings: &Settings) -> f64 {
    let Settings { mut step, .. } = *settings;
    step *= x;
    for mut weight in settings.weights.clone() {
        weight *= x;
        step += weight;
    }
    (f64::abs as Curve)(step)
}

#[test]
fn a_mutable_copy_of_a_plain_float_takes_active_values() {
    assert_eq!(
        d_rebound(2.0, &Settings::new(0.5, &[1.0, 3.0]), 1.0),
        (9.0, 4.5)
    );
}

#[autodiff]
#[derive(Clone, Copy)]
struct Damper(f64);

#[autodiff]
impl Damper {
    fn force(self, speed: f64) -> f64 {
        self.0 * speed
    }
}

struct Rig(Vec<Damper>);

#[autodiff(Reverse, wrt(speed))]
fn braking(speed: f64, rig: &Rig) -> f64 {
    rig.0.iter().map(|damper| damper.force(speed)).sum()
}

#[test]
fn a_marked_value_inside_an_unmarked_one_takes_active_arguments() {
    assert_eq!(
        d_braking(2.0, &Rig(vec![Damper(1.0), Damper(3.0)]), 1.0),
        (8.0, 4.0)
    );
}

#[derive(Debug, PartialEq)]
struct Negative;

#[autodiff]
fn checked_root(x: f64) -> Result<f64, Negative> {
    if x < 0.0 { Err(Negative) } else { Ok(x.sqrt()) }
}

#[autodiff]
fn doubled_root(x: Option<f64>) -> Result<Option<f64>, Negative> {
    x.map(|x| Ok(2.0 * checked_root(x)?)).transpose()
}

#[autodiff(Reverse, wrt(x))]
fn sum_of_roots(x: &[f64]) -> Result<f64, Negative> {
    x.iter()
        .try_fold(0.0, |sum, &x| Ok(sum + doubled_root(Some(x))?.unwrap()))
}

#[test]
fn the_error_of_a_closure_is_inferred_from_the_result() {
    let mut dx = [0.0; 2];
    let value = d_sum_of_roots(&[4.0, 16.0], &mut dx, Ok(1.0));
    assert_eq!((value, dx), (Ok(12.0), [0.5, 0.25]));
}
