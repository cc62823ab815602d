//! Signal processing: the output power of a chain of effects, with complex numbers of its own.
use autodiff_runtime::prelude::*;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::f64::consts::PI;
use std::ops::{Add, Mul};
use std::rc::Rc;

#[autodiff]
#[derive(Clone, Copy, Debug, Default)]
struct Complex<T = f64> {
    re: T,
    im: T,
}

#[autodiff]
impl<T: Add<Output = T>> Add for Complex<T> {
    type Output = Self;
    fn add(self, o: Self) -> Self {
        Complex {
            re: self.re + o.re,
            im: self.im + o.im,
        }
    }
}

#[autodiff]
impl<T> Mul<T> for Complex<T>
where
    T: Mul<Output = T> + Copy,
{
    type Output = Self;
    fn mul(self, by: T) -> Self {
        Complex {
            re: self.re * by,
            im: self.im * by,
        }
    }
}

#[autodiff]
impl Complex {
    fn turn(angle: f64) -> Self {
        let (im, re) = angle.sin_cos();
        Self { re, im }
    }
}

#[autodiff]
impl std::iter::Sum for Complex {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}

macro_rules! square {
    ($x:expr) => {{
        let value = $x;
        value * value
    }};
}
macro_rules! decibels { ($($part:expr),+) => { 10.0 * (0.0 $(+ square!($part))+).log10() }; }

#[autodiff]
fn low_pass(cutoff: f64) -> impl FnMut(f64) -> f64 {
    let (mut memory, keep) = (0.0, (-2.0 * PI * cutoff).exp());
    move |sample| {
        memory = keep * memory + (1.0 - keep) * sample;
        memory
    }
}

#[autodiff]
fn echo(delay: usize, gain: f64, peak: Rc<RefCell<f64>>) -> impl FnMut(f64) -> f64 {
    let mut line: VecDeque<f64> = std::iter::repeat_n(0.0, delay).collect();
    move |sample| {
        let out = sample + gain * line.pop_front().unwrap_or_default();
        line.push_back(out);
        let mut peak = peak.borrow_mut();
        *peak = peak.max(out.abs());
        out
    }
}

#[autodiff]
pub fn objective(p: &[f64]) -> f64 {
    let peak = Rc::new(RefCell::new(0.0));
    let drive = p[2];
    let mut chain: Vec<Box<dyn FnMut(f64) -> f64>> = vec![
        Box::new(low_pass(p[0])),
        Box::new(echo(3, p[1], Rc::clone(&peak))),
        Box::new(move |sample| (drive * sample).clamp(-0.9, 0.9)),
    ];
    let output: Vec<_> = (0..32)
        .map(|n| (n as f64 * 0.7).sin())
        .map(|sample| {
            chain
                .iter_mut()
                .fold(sample, |signal, effect| effect(signal))
        })
        .collect();
    let value: Complex = output
        .iter()
        .enumerate()
        .map(|(n, &sample)| Complex::turn(-0.7 * n as f64) * sample)
        .sum();
    let headroom = 1.0 - *peak.borrow();
    decibels!(value.re, value.im) + headroom
}

#[autodiff(Reverse, Active, Duplicated, of = objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [0.12, 0.4, 1.3];
    ui_tests::check_both_modes(&point, objective, reverse, forward);
}
