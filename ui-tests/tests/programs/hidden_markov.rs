//! Speech: the likelihood of a sequence under a hidden Markov model, over any semiring.
use autodiff_runtime::prelude::*;
use std::iter::Sum;
use std::ops::{Add, Mul};

#[autodiff]
pub trait Semiring: Copy + Add<Output = Self> + Mul<Output = Self> + Sum + From<f64> {
    const ZERO: Self;
    fn log_value(&self) -> f64;
}

#[autodiff]
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Log<const BEST: bool>(f64);

#[autodiff]
impl<const BEST: bool> From<f64> for Log<BEST> {
    fn from(probability: f64) -> Self {
        Log(probability.ln())
    }
}

#[autodiff]
impl<const BEST: bool> Add for Log<BEST> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let (Log(high), Log(low)) = if self >= other {
            (self, other)
        } else {
            (other, self)
        };
        Self(if BEST || low.is_infinite() {
            high
        } else {
            high + (low - high).exp().ln_1p()
        })
    }
}

#[autodiff]
impl<const BEST: bool> Mul for Log<BEST> {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[autodiff]
impl<const BEST: bool> Sum for Log<BEST> {
    fn sum<I>(terms: I) -> Self
    where
        I: Iterator<Item = Self>,
    {
        terms.fold(Self::ZERO, |a, b| a + b)
    }
}

#[autodiff]
impl<const BEST: bool> Semiring for Log<BEST> {
    const ZERO: Self = Log(f64::NEG_INFINITY);
    fn log_value(&self) -> f64 {
        self.0
    }
}

#[autodiff]
struct Model<const N: usize> {
    start: [f64; N],
    moves: [[f64; N]; N],
    means: [f64; N],
}

#[autodiff]
impl<const N: usize> Model<N> {
    fn emit<S: Semiring>(&self, state: usize, heard: f64) -> S {
        let z = heard - self.means[state];
        (f64::exp(-z * z / 2.0) / std::f64::consts::TAU.sqrt()).into()
    }

    fn score<S: Semiring>(&self, sounds: &[f64]) -> f64 {
        let Some((&first, rest)) = sounds.split_first() else {
            return 0.0;
        };
        let initial: [S; N] = std::array::from_fn(|i| S::from(self.start[i]) * self.emit(i, first));
        let last = rest.iter().fold(initial, |before, &heard| {
            std::array::from_fn(|j| {
                (0..N)
                    .map(|i| before[i] * self.moves[i][j].into())
                    .sum::<S>()
                    * self.emit::<S>(j, heard)
            })
        });
        last.into_iter().sum::<S>().log_value()
    }
}

#[autodiff]
fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

#[autodiff]
pub fn objective(p: &[f64]) -> f64 {
    let [stay, back] = [p[0], p[1]].map(logistic);
    let model = Model {
        start: [1.0, 0.0],
        moves: [[stay, 1.0 - stay], [back, 1.0 - back]],
        means: [p[2], p[3]],
    };
    let sounds = &[0.1, -0.3, 1.9, 2.4, 0.2, 1.7];
    model.score::<Log<false>>(sounds) + 0.5 * model.score::<Log<true>>(&sounds[1..])
}

#[autodiff(Reverse, Active, Duplicated, of = objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [0.8, -0.5, 0.1, 2.0];
    ui_tests::check_both_modes(&point, objective, reverse, forward);
}
