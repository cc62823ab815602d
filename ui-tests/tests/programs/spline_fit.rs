//! Numerical analysis: the arc length of a spline, by code that is generic over its own number trait.
use autodiff_runtime::prelude::*;
use std::ops::{Add, Div, Mul, Sub};

#[autodiff]
pub trait Field:
    Copy
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    const ONE: Self;
    fn of(value: f64) -> Self;
    fn root(self) -> Self;
    fn two() -> Self {
        Self::ONE + Self::ONE
    }
}

#[autodiff]
impl Field for f64 {
    const ONE: f64 = 1.0;
    fn of(value: f64) -> f64 {
        value
    }
    fn root(self) -> f64 {
        self.sqrt()
    }
}

#[autodiff]
impl Field for f32 {
    const ONE: Self = 1.0;
    fn of(value: f64) -> Self {
        value as _
    }
    fn root(self) -> Self {
        Self::sqrt(self)
    }
}

#[autodiff]
pub struct Spline<T: Field, const N: usize> {
    values: [T; N],
    slopes: [T; N],
}

#[autodiff]
impl<T: Field, const N: usize> Spline<T, N> {
    pub fn through(values: [T; N]) -> Self {
        let mut slopes = [T::of(0.0); N];
        for (slope, around) in slopes[1..].iter_mut().zip(values.windows(3)) {
            if let [before, _, after] = *around {
                *slope = (after - before) / T::two();
            }
        }
        Self { values, slopes }
    }

    pub fn slope(&self, piece: usize, t: T) -> T {
        let rise = self.values[piece + 1] - self.values[piece];
        let (a, b) = (self.slopes[piece], self.slopes[piece + 1]);
        a + t
            * (T::two() * (T::of(3.0) * rise - T::two() * a - b)
                + T::of(3.0) * t * (a + b - T::two() * rise))
    }
}

#[autodiff]
fn gauss<T, F>(mut f: F) -> T
where
    T: Field,
    F: FnMut(T) -> T,
{
    static RULE: &[(f64, f64)] = &[
        (0.112_701_665, 5.0 / 18.0),
        (0.5, 8.0 / 18.0),
        (0.887_298_335, 5.0 / 18.0),
    ];
    RULE.iter().fold(T::of(0.0), |sum, &(node, weight)| {
        sum + T::of(weight) * f(T::of(node))
    })
}

#[autodiff]
fn length<T: Field, const N: usize>(spline: &Spline<T, N>) -> T {
    (0..N - 1)
        .map(|piece| {
            gauss(|t| {
                let slope = spline.slope(piece, t);
                (T::ONE + slope * slope).root()
            })
        })
        .reduce(|a, b| a + b)
        .unwrap_or(<T as Field>::ONE)
}

#[autodiff]
pub fn objective(p: &[f64]) -> f64 {
    let heights: [f64; 5] = p.try_into().expect("five heights");
    let reference = length::<f32, 3>(&Spline::through([0.0, 1.0, 0.5]));
    length(&Spline::through(heights)) / reference as f64
}

#[autodiff(Reverse, Active, Duplicated, of = objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [0.2, 1.4, 0.9, -0.6, 0.3];
    ui_tests::check_both_modes(&point, objective, reverse, forward);
}
