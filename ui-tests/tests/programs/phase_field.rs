//! Steps the Allen-Cahn equation with expression templates.
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    use std::ops::{Add, Mul};

    pub trait Expr: Sized {
        fn len(&self) -> usize;
        fn at(&self, i: usize) -> f64;
        fn sum(&self) -> f64 {
            let (mut s, mut c) = (0.0, 0.0);
            for i in 0..self.len() {
                let y = self.at(i) - c;
                let t = s + y;
                c = (t - s) - y;
                s = t;
            }
            s
        }
        fn apply<G: Fn(f64) -> f64>(self, g: G) -> Lazy<Apply<Self, G>> {
            Lazy(Apply(self, g))
        }
        fn shift(self, by: isize) -> Lazy<Shift<Self>> {
            Lazy(Shift { inner: self, by })
        }
        fn eval(&self) -> Vec<f64> {
            Vec::from_iter((0..self.len()).map(|i| self.at(i)))
        }
    }

    #[derive(Clone, Copy)]
    pub struct Lazy<E>(E);

    #[derive(Clone, Copy)]
    pub struct Apply<E, G>(E, G);

    #[derive(Clone, Copy)]
    pub struct Shift<E> {
        inner: E,
        by: isize,
    }

    #[derive(Clone, Copy)]
    pub struct Zip<A, B, Op>(A, B, Op);

    pub trait BinOp: Copy {
        fn call(a: f64, b: f64) -> f64;
    }

    #[derive(Clone, Copy)]
    pub struct Plus;

    #[derive(Clone, Copy)]
    pub struct Times;

    impl BinOp for Plus {
        fn call(a: f64, b: f64) -> f64 {
            a + b
        }
    }

    impl BinOp for Times {
        fn call(a: f64, b: f64) -> f64 {
            a * b
        }
    }

    impl Expr for f64 {
        fn len(&self) -> usize {
            usize::MAX
        }
        fn at(&self, _: usize) -> f64 {
            *self
        }
    }

    impl Expr for &[f64] {
        fn len(&self) -> usize {
            <[f64]>::len(self)
        }
        fn at(&self, i: usize) -> f64 {
            self[i]
        }
    }

    impl<E: Expr> Expr for Lazy<E> {
        fn len(&self) -> usize {
            self.0.len()
        }
        fn at(&self, i: usize) -> f64 {
            self.0.at(i)
        }
    }

    impl<E: Expr, G: Fn(f64) -> f64> Expr for Apply<E, G> {
        fn len(&self) -> usize {
            self.0.len()
        }
        fn at(&self, i: usize) -> f64 {
            self.1(self.0.at(i))
        }
    }

    impl<E: Expr> Expr for Shift<E> {
        fn len(&self) -> usize {
            self.inner.len()
        }
        fn at(&self, i: usize) -> f64 {
            self.inner
                .at((i as isize + self.by).rem_euclid(self.len() as isize) as usize)
        }
    }

    impl<A: Expr, B: Expr, Op: BinOp> Expr for Zip<A, B, Op> {
        fn len(&self) -> usize {
            self.0.len().min(self.1.len())
        }
        fn at(&self, i: usize) -> f64 {
            Op::call(self.0.at(i), self.1.at(i))
        }
    }

    impl<A: Expr, B: Expr> Add<B> for Lazy<A> {
        type Output = Lazy<Zip<A, B, Plus>>;
        fn add(self, o: B) -> Self::Output {
            Lazy(Zip(self.0, o, Plus))
        }
    }

    impl<A: Expr, B: Expr> Mul<B> for Lazy<A> {
        type Output = Lazy<Zip<A, B, Times>>;
        fn mul(self, o: B) -> Self::Output {
            Lazy(Zip(self.0, o, Times))
        }
    }

    #[autodiff(Reverse, wrt(p), name = reverse)]
    #[autodiff(Forward, wrt(p), name = forward)]
    pub fn objective(p: &[f64]) -> f64 {
        let mut phi: Vec<f64> = (0..8).map(|i| p[0] * (i as f64 * p[1]).sin()).collect();
        for _ in 0..3 {
            let u = Lazy(phi.as_slice());
            let laplacian = u.shift(1) + u.shift(-1) + u * -2.0;
            phi = (u + (laplacian * p[2] + u.apply(|x| x - x.powi(3)) * p[3]) * 0.1).eval();
        }
        Lazy(&phi[..]).apply(|x| (1.0 - x * x).powi(2)).sum()
    }
}

#[test]
fn matches_finite_differences() {
    let point = [0.7, 1.3, 0.4, 2.1];
    ui_tests::check_both_modes(&point, model::objective, model::reverse, model::forward);
}
