//! Estimation: the likelihood of a tracking model, on matrices with constant sizes.
use autodiff_runtime::prelude::*;
use core::ops::{Add, Index, IndexMut, Mul, Sub};

#[autodiff]
#[derive(Clone, Copy)]
struct Matrix<const R: usize, const C: usize>([[f64; C]; R]);

type Vector<const N: usize> = Matrix<N, 1>;

#[autodiff]
impl<const R: usize, const C: usize> Matrix<R, C> {
    const ZERO: Self = Matrix([[0.0; C]; R]);

    fn from_fn(entry: impl Fn(usize, usize) -> f64) -> Self {
        Self(core::array::from_fn(|i| {
            core::array::from_fn(|j| entry(i, j))
        }))
    }

    fn transpose(&self) -> Matrix<C, R> {
        Matrix::from_fn(|i, j| self[(j, i)])
    }
}

#[autodiff]
impl<const N: usize> Matrix<N, N> {
    fn diagonal(entries: [f64; N]) -> Self {
        let mut matrix = Self::ZERO;
        for (i, entry) in entries.into_iter().enumerate() {
            matrix[(i, i)] = entry;
        }
        matrix
    }
}

#[autodiff]
impl<const R: usize, const C: usize> Index<(usize, usize)> for Matrix<R, C> {
    type Output = f64;
    fn index(&self, (i, j): (usize, usize)) -> &f64 {
        &self.0[i][j]
    }
}

#[autodiff]
impl<const R: usize, const C: usize> IndexMut<(usize, usize)> for Matrix<R, C> {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut Self::Output {
        &mut self.0[i][j]
    }
}

#[autodiff]
impl<const R: usize, const C: usize> Add for Matrix<R, C> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::from_fn(|i, j| self[(i, j)] + other[(i, j)])
    }
}

#[autodiff]
impl<const R: usize, const C: usize> Sub for Matrix<R, C> {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::from_fn(|i, j| self[(i, j)] - other[(i, j)])
    }
}

#[autodiff]
impl<const R: usize, const K: usize, const C: usize> Mul<Matrix<K, C>> for Matrix<R, K> {
    type Output = Matrix<R, C>;
    fn mul(self, other: Matrix<K, C>) -> Matrix<R, C> {
        Matrix::<R, C>::from_fn(|i, j| (0..K).map(|k| self[(i, k)] * other[(k, j)]).sum())
    }
}

const READINGS: &[f64] = &[0.9, 2.2, 2.8, 4.3, 5.1, 5.8];
const SENSOR: Matrix<1, 2> = Matrix([[1.0, 0.0]]);

#[autodiff]
pub fn objective(p: &[f64]) -> f64 {
    let (damping, noise) = (p[0], p[3].exp());
    let motion = Matrix([[1.0, 1.0], [0.0, damping]]);
    let process = Matrix::diagonal([p[1].exp(), p[2].exp()]);
    let mut state: Vector<2> = Matrix([[0.0], [1.0]]);
    let mut covariance = Matrix::<2, 2>::diagonal([1.0; 2]);
    let mut log_likelihood = 0.0;
    for &reading in READINGS {
        state = motion * state;
        covariance = motion * covariance * motion.transpose() + process;
        let surprise = reading - (SENSOR * state)[(0, 0)];
        let Matrix([[spread]]) = SENSOR * covariance * SENSOR.transpose() + Matrix([[noise]]);
        let gain = covariance * SENSOR.transpose() * Matrix([[1.0 / spread]]);
        state = state + gain * Matrix([[surprise]]);
        covariance = covariance - gain * SENSOR * covariance;
        log_likelihood -=
            0.5 * ((std::f64::consts::TAU * spread).ln() + surprise * surprise / spread);
    }
    log_likelihood
}

#[autodiff(Reverse, Active, Duplicated, of = objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [0.95, -2.0, -3.0, -1.5];
    ui_tests::check_both_modes(&point, objective, reverse, forward);
}
