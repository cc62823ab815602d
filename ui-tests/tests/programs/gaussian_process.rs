//! Statistics: the evidence of a Gaussian process, with kernels composed by operators.
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    use std::ops::{Add, Index, IndexMut, Mul};

    #[derive(Clone, Debug)]
    pub enum Kernel {
        Constant(f64),
        Squared { length: f64 },
        Periodic { length: f64, period: f64 },
        Sum(Box<Kernel>, Box<Kernel>),
        Product(Box<(Kernel, Kernel)>),
    }

    impl Add for Kernel {
        type Output = Self;
        fn add(self, other: Self) -> Self {
            Self::Sum(self.into(), other.into())
        }
    }

    impl<K: Into<Kernel>> Mul<K> for Kernel {
        type Output = Self;
        fn mul(self, other: K) -> Self {
            Kernel::Product(Box::new((self, other.into())))
        }
    }

    impl From<f64> for Kernel {
        fn from(value: f64) -> Self {
            Kernel::Constant(value)
        }
    }

    impl Kernel {
        pub fn at(&self, gap: f64) -> f64 {
            use Kernel::*;
            match self {
                &Constant(value) => value,
                Squared { length } => (-0.5 * (gap / length).powi(2)).exp(),
                Periodic { length, period } => {
                    (-2.0 * ((std::f64::consts::PI * gap / *period).sin() / length).powi(2)).exp()
                }
                Sum(a, b) => a.at(gap) + b.at(gap),
                Product(pair) => pair.0.at(gap) * pair.1.at(gap),
            }
        }
    }

    struct Lower {
        size: usize,
        packed: Box<[f64]>,
    }

    impl Index<usize> for Lower {
        type Output = [f64];
        fn index(&self, row: usize) -> &[f64] {
            &self.packed[row * (row + 1) / 2..][..=row]
        }
    }

    impl IndexMut<usize> for Lower {
        fn index_mut(&mut self, row: usize) -> &mut [f64] {
            &mut self.packed[row * (row + 1) / 2..][..=row]
        }
    }

    fn dot<'a>(a: impl IntoIterator<Item = &'a f64>, b: &[f64]) -> f64 {
        a.into_iter().zip(b).map(|(a, b)| a * b).sum()
    }

    fn cholesky(size: usize, entry: &dyn Fn(usize, usize) -> f64) -> Option<Lower> {
        let mut l = Lower {
            size,
            packed: vec![0.0; size * (size + 1) / 2].into_boxed_slice(),
        };
        for i in 0..size {
            for j in 0..=i {
                l[i][j] = entry(i, j);
                l[i][j] -= dot(&l[i][..j], &l[j]);
                l[i][j] = if i == j {
                    Some(l[i][i]).filter(|pivot| *pivot > 0.0)?.sqrt()
                } else {
                    l[i][j] / l[j][j]
                };
            }
        }
        Some(l)
    }

    pub fn objective(p: &[f64]) -> f64 {
        let (times, heights): (Vec<f64>, Vec<f64>) =
            [(0.0, 0.3), (0.7, 1.1), (1.9, -0.2), (2.4, 0.1), (3.8, 0.9)]
                .into_iter()
                .unzip();
        let kernel = Kernel::Squared { length: p[0] } * p[1]
            + Kernel::Periodic {
                length: 1.0,
                period: p[2],
            } * Kernel::Squared { length: 5.0 };
        let Some(l) = cholesky(times.len(), &|i, j| {
            kernel.at(times[i] - times[j]) + if i == j { p[3] } else { 0.0 }
        }) else {
            return f64::NEG_INFINITY;
        };
        let mut whitened = Vec::with_capacity(l.size);
        for (i, height) in heights.iter().enumerate() {
            whitened.push((height - dot(&whitened, &l[i])) / l[i][i]);
        }
        -0.5 * dot(&whitened, &whitened) - (0..l.size).map(|i| l[i][i].ln()).sum::<f64>()
    }
}

#[autodiff(Reverse, Active, Duplicated, of = model::objective)]
fn reverse(x: &[f64], dx: &mut [f64], seed: f64) -> f64;

#[autodiff(Forward, Duplicated, Duplicated, of = model::objective)]
fn forward(x: &[f64], dx: &[f64]) -> (f64, f64);

#[test]
fn matches_finite_differences() {
    let point = [1.2, 0.8, 2.9, 0.05];
    ui_tests::check_both_modes(&point, model::objective, reverse, forward);
}
