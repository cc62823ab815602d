//! Structs, their methods and operators, and references.
#![allow(unused, nonstandard_style, clippy::all, reason = "awkward on purpose")]

use autodiff_runtime::prelude::*;

#[autodiff(Reverse, wrt(x))]
fn chosen_reference(x: &[f64]) -> f64 {
    let (mut a, mut b) = (x[0], x[1]);
    let larger = if a > b { &mut a } else { &mut b };
    *larger *= x[2];
    a + 2.0 * b
}

#[autodiff(Reverse, wrt(x))]
fn chosen_slice(x: &[f64]) -> f64 {
    let (a, b) = (vec![x[0], x[1]], vec![x[2], x[3], x[4]]);
    let s = if x[0] > 0.0 { &a } else { &b };
    s.iter().product()
}

#[autodiff(Reverse, wrt(x), engine = compiled)]
fn special_functions(x: &[f64]) -> f64 {
    use autodiff_runtime::special::{self, erf, log_sum_exp};
    erf(x[0]) * special::lgamma(x[1])
        + log_sum_exp(&x[2..]) * special::softplus(x[3])
        + log_sum_exp(&[special::erfc(x[0]), special::sigmoid(0.5)])
}

#[autodiff]
mod vector_algebra {
    use std::ops::*;

    #[derive(Clone, Copy, Default, Debug, PartialEq)]
    struct V {
        x: f64,
        y: f64,
        z: f64,
    }

    impl V {
        const UP: V = V {
            x: 0.0,
            y: 0.0,
            z: 1.0,
        };

        fn new(x: f64, y: f64, z: f64) -> Self {
            Self { x, y, z }
        }

        fn dot(self, o: V) -> f64 {
            self.x * o.x + self.y * o.y + self.z * o.z
        }

        fn norm(&self) -> f64 {
            self.dot(*self).sqrt()
        }

        fn cross(&self, o: &V) -> V {
            V::new(
                self.y * o.z - self.z * o.y,
                self.z * o.x - self.x * o.z,
                self.x * o.y - self.y * o.x,
            )
        }
    }

    impl Add for V {
        type Output = V;
        fn add(self, o: V) -> V {
            V::new(self.x + o.x, self.y + o.y, self.z + o.z)
        }
    }

    impl Add<&V> for &V {
        type Output = V;
        fn add(self, o: &V) -> Self::Output {
            *self + *o
        }
    }

    impl Sub for V {
        type Output = V;
        fn sub(self, o: V) -> V {
            self + -o
        }
    }

    impl Neg for V {
        type Output = V;
        fn neg(self) -> V {
            self * -1.0
        }
    }

    impl Mul<f64> for V {
        type Output = V;
        fn mul(self, k: f64) -> V {
            V::new(self.x * k, self.y * k, self.z * k)
        }
    }

    impl Mul<V> for f64 {
        type Output = V;
        fn mul(self, v: V) -> V {
            v * self
        }
    }

    impl AddAssign for V {
        fn add_assign(&mut self, o: V) {
            *self = *self + o;
        }
    }

    impl DivAssign<f64> for V {
        fn div_assign(&mut self, k: f64) {
            *self = *self * k.recip();
        }
    }

    impl Index<usize> for V {
        type Output = f64;
        fn index(&self, i: usize) -> &f64 {
            match i {
                0 => &self.x,
                1 => &self.y,
                _ => &self.z,
            }
        }
    }

    impl IndexMut<usize> for V {
        fn index_mut(&mut self, i: usize) -> &mut f64 {
            match i {
                0 => &mut self.x,
                1 => &mut self.y,
                2 => &mut self.z,
                _ => panic!("no axis {i}"),
            }
        }
    }

    impl std::iter::Sum for V {
        fn sum<I: Iterator<Item = V>>(items: I) -> V {
            items.fold(V::default(), |a, b| a + b)
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let (a, b) = (
            V::new(x[0], x[1], x[2]),
            V {
                z: x[5],
                ..V::new(x[3], x[4], 0.0)
            },
        );
        let mut c = 2.0 * a - b * x[0] + -a.cross(&b);
        c += &a + &b;
        c[1] *= c[2];
        c /= c.norm();
        [a, b, c].into_iter().sum::<V>().dot(V::UP + c) + V::default().x
    }
}

#[autodiff]
mod axes_in_a_loop {

    struct V {
        x: f64,
        y: f64,
    }

    impl std::ops::Index<usize> for V {
        type Output = f64;
        fn index(&self, i: usize) -> &f64 {
            match i {
                0 => &self.x,
                _ => &self.y,
            }
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let v = V { x: x[0], y: x[1] };
        (0..2).map(|i| v[i] * x[i + 2]).sum()
    }
}

#[autodiff]
mod matrices {

    #[derive(Clone, Copy)]
    struct Matrix<const R: usize, const C: usize>([[f64; C]; R]);

    impl<const R: usize, const C: usize> Matrix<R, C> {
        const SIZE: usize = R * C;

        fn from_fn(g: impl Fn(usize, usize) -> f64) -> Self {
            Self(std::array::from_fn(|i| std::array::from_fn(|j| g(i, j))))
        }

        fn transposed(&self) -> Matrix<C, R> {
            Matrix::from_fn(|i, j| self[(j, i)])
        }

        fn times<const K: usize>(&self, o: &Matrix<C, K>) -> Matrix<R, K> {
            let mut out = Matrix([[0.0; K]; R]);
            for i in 0..R {
                for j in 0..K {
                    for k in 0..C {
                        out.0[i][j] += self.0[i][k] * o.0[k][j];
                    }
                }
            }
            out
        }
    }

    impl<const R: usize, const C: usize> std::ops::Index<(usize, usize)> for Matrix<R, C> {
        type Output = f64;
        fn index(&self, (i, j): (usize, usize)) -> &f64 {
            &self.0[i][j]
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let a = Matrix::<2, 3>::from_fn(|i, j| x[3 * i + j]);
        let p = a.times(&a.transposed());
        p[(0, 1)] * p.0[1][1] + Matrix::<2, 2>::SIZE as f64 * x[0]
    }
}

#[autodiff]
mod network {

    struct Layer {
        rows: Vec<Vec<f64>>,
        bias: Vec<f64>,
    }

    impl Layer {
        fn new(w: &[f64], n: usize) -> Self {
            Layer {
                rows: w.chunks(w.len() / n).map(|c| c.to_vec()).collect(),
                bias: vec![0.1; n],
            }
        }

        fn forward(&self, input: &[f64]) -> Vec<f64> {
            self.rows
                .iter()
                .zip(&self.bias)
                .map(|(r, b)| (r.iter().zip(input).map(|(w, v)| w * v).sum::<f64>() + b).tanh())
                .collect()
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let layers = vec![Layer::new(&x[..4], 2), Layer::new(&x[4..], 1)];
        let mut signal = vec![0.5, -0.25];
        for layer in &layers {
            signal = layer.forward(&signal);
        }
        signal[0]
    }
}

#[autodiff]
mod particles {

    #[derive(Clone)]
    struct Particle {
        at: [f64; 2],
        speed: [f64; 2],
        id: usize,
    }

    impl Particle {
        fn drift(&mut self, dt: f64) {
            let Self { at, speed, .. } = self;
            for (a, s) in at.iter_mut().zip(speed) {
                *a += dt * *s;
            }
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        let mut all: Vec<Particle> = x
            .chunks(2)
            .map(|c| Particle {
                at: [c[0], c[1]],
                speed: [0.0; 2],
                id: 0,
            })
            .collect();
        for _ in 0..2 {
            let old = all.clone();
            for (i, p) in all.iter_mut().enumerate() {
                p.id = i;
                for q in &old {
                    let Particle { at: [a, b], .. } = q;
                    p.speed[0] += a * p.at[1];
                    p.speed[1] -= b;
                }
                p.drift(0.1);
            }
        }
        all.iter().map(|p| p.at[0] * p.at[1] * p.id as f64).sum()
    }
}

#[autodiff]
mod builder {
    type Real = f64;

    #[derive(Default)]
    struct Spring {
        k: Real,
        rest: Real,
    }

    impl Spring {
        fn new() -> Self {
            Self {
                k: 1.0,
                ..Default::default()
            }
        }
        fn stiffness(mut self, k: Real) -> Self {
            self.k = k;
            self
        }

        fn rest(&mut self, r: Real) -> &mut Self {
            self.rest = r;
            self
        }
        fn energy(&self, at: Real) -> Real {
            0.5 * self.k * Real::powi(at - self.rest, 2)
        }
    }

    #[autodiff(Reverse, wrt(x), engine = compiled)]
    pub fn f(x: &[f64]) -> f64 {
        Spring::new().stiffness(x[0]).rest(x[1]).energy(x[2])
    }
}

#[autodiff]
mod enum_with_numbers {

    enum Shape {
        Circle(f64),
        Box { w: f64, h: f64 },
    }

    #[autodiff(Reverse, wrt(x))]
    pub fn f(x: &[f64]) -> f64 {
        let shapes = [Shape::Circle(x[0]), Shape::Box { w: x[1], h: x[2] }];
        shapes
            .iter()
            .map(|s| match s {
                Shape::Circle(r) => r * r,
                Shape::Box { w, h } => w * h,
            })
            .sum()
    }
}

ui_tests::cases! {
    vector_algebra in vector_algebra,
    axes_in_a_loop in axes_in_a_loop,
    matrices in matrices,
    network in network,
    particles in particles,
    builder in builder,
    chosen_reference by d_chosen_reference,
    chosen_slice by d_chosen_slice,
    enum_with_numbers in enum_with_numbers,
    special_functions by d_special_functions,
}
