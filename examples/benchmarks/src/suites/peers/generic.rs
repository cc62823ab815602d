//! The gmm and ode evals again, generic over the number, as the other crates need them.

use autodiff_examples::evals::{gmm, ode};
use std::ops::{Add, Mul, Sub};

pub trait Number: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    fn plain(self) -> f64;
    fn times(self, constant: f64) -> Self;
    fn plus(self, constant: f64) -> Self;
    fn exp(self) -> Self;
    fn ln(self) -> Self;
}

macro_rules! number {
    ($number:ty, $value:expr, $constant:expr, $exp:expr, $ln:expr) => {
        impl Number for $number {
            fn plain(self) -> f64 {
                $value(&self)
            }
            fn times(self, constant: f64) -> Self {
                self * $constant(constant)
            }
            fn plus(self, constant: f64) -> Self {
                self + $constant(constant)
            }
            fn exp(self) -> Self {
                $exp(&self)
            }
            fn ln(self) -> Self {
                $ln(&self)
            }
        }
    };
}

number!(
    reverse::Var<'_>,
    reverse::Var::val,
    f64::from,
    reverse::Var::exp,
    reverse::Var::ln
);
number!(
    aad::Variable<'_, f64>,
    Self::value,
    f64::from,
    |x: &Self| Self::exp(*x),
    |x: &Self| Self::ln(*x)
);
number!(
    num_dual::Dual64,
    |x: &Self| x.re,
    f64::from,
    num_dual::DualNum::exp,
    num_dual::DualNum::ln
);
number!(
    ad_trait::reverse_ad::adr::adr,
    Self::value,
    <Self as ad_trait::AD>::constant,
    |x: &Self| simba::scalar::ComplexField::exp(*x),
    |x: &Self| simba::scalar::ComplexField::ln(*x)
);

/// An eval's scalar function, up to a constant.
pub trait Objective {
    fn point(&self) -> &[f64];
    /// Takes a `zero`, because some crates cannot make a constant without their tape.
    fn evaluate<N: Number>(&self, point: &[N], zero: N) -> N;
}

fn sum<N: Number>(terms: impl Iterator<Item = N>) -> N {
    terms.reduce(N::add).expect("a sum has terms")
}

fn squared_norm<N: Number>(x: &[N]) -> N {
    sum(x.iter().map(|&x| x * x))
}

fn log_sum_exp<N: Number>(x: &[N]) -> N {
    let largest = x.iter().fold(x[0], |largest, &x| {
        if x.plain() > largest.plain() {
            x
        } else {
            largest
        }
    });
    largest + sum(x.iter().map(|&x| (x - largest).exp())).ln()
}

impl Objective for gmm::Problem {
    fn point(&self) -> &[f64] {
        &self.params
    }

    fn evaluate<N: Number>(&self, params: &[N], zero: N) -> N {
        let gmm::Data {
            d,
            k,
            ref x,
            m,
            gamma,
        } = self.data;
        let (alpha, mu) = (&params[..k], &params[k..][..k * d]);
        let (q, l) = params[k + k * d..].split_at(k * d);
        let diagonals: Vec<N> = q.iter().map(|&q| q.exp()).collect();
        let log_determinants: Vec<N> = q.chunks_exact(d).map(|q| sum(q.iter().copied())).collect();
        let (mut offset, mut whitened, mut terms) = (vec![zero; d], vec![zero; d], vec![zero; k]);
        let likelihood = sum(x.chunks_exact(d).map(|point| {
            let mut below = l;
            for c in 0..k {
                for j in 0..d {
                    offset[j] = mu[c * d + j].plus(-point[j]);
                    whitened[j] = diagonals[c * d + j] * offset[j];
                }
                for j in 0..d {
                    let column;
                    (column, below) = below.split_at(d - j - 1);
                    for (out, &entry) in whitened[j + 1..].iter_mut().zip(column) {
                        *out = *out + entry * offset[j];
                    }
                }
                terms[c] = alpha[c] + log_determinants[c] - squared_norm(&whitened).times(0.5);
            }
            log_sum_exp(&terms)
        }));
        let frobenius = squared_norm(&diagonals) + squared_norm(l);
        likelihood - log_sum_exp(alpha).times((x.len() / d) as f64)
            + sum(q.iter().copied()).times(m as f64)
            - frobenius.times(0.5 * gamma * gamma)
    }
}

impl Objective for ode::Problem {
    fn point(&self) -> &[f64] {
        &self.x
    }

    fn evaluate<N: Number>(&self, x: &[N], zero: N) -> N {
        let slope = |y: &[N], out: &mut [N]| {
            out[0] = x[0];
            out[1..]
                .iter_mut()
                .zip(&x[1..])
                .zip(y)
                .for_each(|((out, &x), &y)| *out = x * y);
        };
        let h = 2.0 / self.steps as f64;
        let [mut y, mut trial, mut k @ ..] = [(); 6].map(|()| vec![zero; x.len()]);
        for _ in 0..self.steps {
            slope(&y, &mut k[0]);
            for (stage, step) in [h / 2.0, h / 2.0, h].into_iter().enumerate() {
                trial
                    .iter_mut()
                    .zip(&y)
                    .zip(&k[stage])
                    .for_each(|((out, &y), &k)| *out = y + k.times(step));
                slope(&trial, &mut k[stage + 1]);
            }
            let [k1, k2, k3, k4] = &k;
            for i in 0..x.len() {
                y[i] = y[i] + (k1[i] + k2[i].times(2.0) + k3[i].times(2.0) + k4[i]).times(h / 6.0);
            }
        }
        y[x.len() - 1]
    }
}
