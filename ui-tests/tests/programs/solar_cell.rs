//! Finds a solar cell's working point by Newton's method, with dual numbers of the program's own.
use autodiff_runtime::prelude::*;

#[autodiff]
mod model {
    use std::ops::{Add, Div, Mul, Sub};

    pub trait Number:
        Copy
        + Add<Output = Self>
        + Sub<Output = Self>
        + Mul<Output = Self>
        + Div<Output = Self>
        + From<f64>
    {
        fn exp(self) -> Self;
        fn value(&self) -> f64;
    }

    impl Number for f64 {
        fn exp(self) -> f64 {
            f64::exp(self)
        }
        fn value(&self) -> f64 {
            *self
        }
    }

    #[derive(Debug, Clone, Copy)]
    pub struct Jet<T, const N: usize> {
        v: T,
        d: [T; N],
    }

    impl<T: Number, const N: usize> Jet<T, N> {
        pub fn variable(v: T, i: usize) -> Self {
            let mut j = Self {
                v,
                d: [0.0.into(); N],
            };
            j.d[i] = T::from(1.0);
            j
        }
        fn chain(self, o: Self, v: T, a: T, b: T) -> Self {
            Jet {
                v,
                d: std::array::from_fn(|i| a * self.d[i] + b * o.d[i]),
            }
        }
    }

    impl<T: Number, const N: usize> From<f64> for Jet<T, N> {
        fn from(x: f64) -> Self {
            Jet {
                v: x.into(),
                d: [T::from(0.0); N],
            }
        }
    }

    macro_rules! rule {
        ($tr:ident, $m:ident, |$a:ident, $b:ident| $da:expr, $db:expr) => {
            impl<T: Number, const N: usize> $tr for Jet<T, N> {
                type Output = Self;
                fn $m(self, o: Self) -> Self {
                    let ($a, $b) = (self.v, o.v);
                    self.chain(o, $a.$m($b), $da, $db)
                }
            }
        };
    }
    rule!(Add, add, |a, b| 1.0.into(), 1.0.into());
    rule!(Sub, sub, |a, b| 1.0.into(), (-1.0).into());
    rule!(Mul, mul, |a, b| b, a);
    rule!(
        Div,
        div,
        |a, b| T::from(1.0) / b,
        T::from(-1.0) * a / (b * b)
    );

    impl<T: Number, const N: usize> Number for Jet<T, N> {
        fn exp(self) -> Self {
            let e = self.v.exp();
            self.chain(self, e, e, 0.0.into())
        }
        fn value(&self) -> f64 {
            self.v.value()
        }
    }

    pub trait Equations<const N: usize> {
        fn residual<T: Number>(&self, x: [T; N]) -> [T; N];
    }

    struct SolarCell {
        light: f64,
        saturation: f64,
        series: f64,
        load: f64,
    }

    impl Equations<2> for SolarCell {
        fn residual<T: Number>(&self, [i, v]: [T; 2]) -> [T; 2] {
            let c = T::from;
            [
                c(self.light) - c(self.saturation) * ((v + i * c(self.series)).exp() - c(1.0)) - i,
                v - i * c(self.load),
            ]
        }
    }

    fn solve(eq: &impl Equations<2>, mut x: [f64; 2]) -> [f64; 2] {
        for _ in 0..12 {
            let [a, b] = eq.residual([Jet::<f64, 2>::variable(x[0], 0), Jet::variable(x[1], 1)]);
            let det = a.d[0] * b.d[1] - a.d[1] * b.d[0];
            x = [
                x[0] - (b.d[1] * a.value() - a.d[1] * b.value()) / det,
                x[1] - (a.d[0] * b.v - b.d[0] * a.v) / det,
            ];
        }
        x
    }

    #[autodiff(Reverse, wrt(p), name = reverse)]
    #[autodiff(Forward, wrt(p), name = forward)]
    pub fn objective(p: &[f64]) -> f64 {
        solve(
            &SolarCell {
                light: p[1],
                saturation: 0.1 * p[0],
                series: p[2],
                load: p[3],
            },
            [0.5; 2],
        )
        .iter()
        .product()
    }
}

#[test]
fn matches_finite_differences() {
    let point = [0.7, 1.3, 0.4, 2.1];
    ui_tests::check_both_modes(&point, model::objective, model::reverse, model::forward);
}
