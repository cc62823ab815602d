//! Its loop rests on a fixed point while that is unstable, and magnifies rounding by 4e14. At the last point both
//! engines give what the chain rule gives in `f64`, which is 2% from the slope.

use autodiff_runtime::prelude::*;
use ui_tests::generator::oracle::*;

#[autodiff]
mod marked {
    use super::draw;
    extern "autodiff" {
        fn ruled_wave(a: f64, b: f64) -> f64 {
            a * b.sin()
        }
        #[autodiff(Reverse, DuplicatedNoNeed, Active, Active)]
        fn wave_by_both(a: f64, b: f64, seed: f64) -> (f64, f64) {
            (seed * b.sin(), seed * a * b.cos())
        }
        #[autodiff(Forward, DuplicatedNoNeed, Duplicated, Const)]
        fn wave_by_first(_a: f64, da: f64, b: f64) -> f64 {
            da * b.sin()
        }
    }
    fn v1(v2: &[f64], mut v3: f64, n: usize) -> f64 {
        v3 -= (0.3 * (v2[(n + 8) % v2.len()].abs() + 0.5).ln());
        (-(0.8 * v2[2].tanh()).atanh()).atan()
    }
    fn v4(v5: &[f64], mut v6: f64, n: usize) -> f64 {
        let mut v7 = v5.to_vec();
        for v8 in 0..v7.len() - 2 {
            v7[v8] = 0.5 * v7[v8] * v7[v8 + 2] + 0.3 * v7[v8 + 1] * v5[(v8 + 6) % v5.len()];
        }
        let v9 = 1;
        v7[v9] = v7[2];
        v5[1].sin()
    }
    #[autodiff(Forward, Duplicated, Duplicated, Const, Duplicated, Const, Const, name = forward_lifted, width = 1, engine = lifted)]
    #[autodiff(Reverse, Duplicated, Duplicated, Const, Duplicated, Const, Const, name = reverse_lifted, width = 1, engine = lifted)]
    #[autodiff(Forward, Duplicated, Duplicated, Const, Duplicated, Const, Const, name = forward, width = 1)]
    #[autodiff(Reverse, Duplicated, Duplicated, Const, Duplicated, Const, Const, name = reverse, width = 1)]
    #[autodiff(Forward, DuplicatedNoNeed, Duplicated, Const, Duplicated, Const, Const, name = without_value, width = 1)]
    pub fn f(x: &[f64], c: &[f64], y: &mut [f64], s: f64, n: usize) -> f64 {
        let mut v10 = (v1(
            &y[..],
            (0.2 * x
                .chunks_exact(3)
                .map(|v11| v11[2] * x[(n + 9) % x.len()].asinh())
                .sum::<f64>()),
            n,
        ) - y[(n + 5) % y.len()]);
        let v12 = 2;
        y[v12] *= (x[2].sin() - x[(n + 6) % x.len()]).cos();
        v10 = c[2].sin();
        for v13 in 0..x.len() {
            let mut v14 = vec![draw(v13); n + 3];
            for v15 in 0..x.len() {
                for v16 in 0..n + 2 {
                    v14[v16] = (s + v10).max(v10);
                }
                v14[n + 2] += x[v15].sin();
                v10 += v14[n + 2] * v14[0].sin();
            }
        }
        let mut v17 = [
            v1(&x[..], v10.tanh().exp2(), n),
            ruled_wave(((s * v10) - v10), y[(n + 8) % y.len()]),
            x[x.len() - 1],
        ];
        s + v10 + v17[1]
    }
}
use marked::*;

mod model {
    use ui_tests::generator::oracle::{draw, shaken};
    fn ruled_wave(a: f64, b: f64) -> f64 {
        a * b.sin()
    }
    fn v1(v2: &[f64], mut v3: f64, n: usize) -> f64 {
        v3 -= shaken((0.3 * shaken((shaken(v2[(n + 8) % v2.len()]).abs() + 0.5).ln())));
        shaken(shaken((-shaken((0.8 * shaken(v2[2]).tanh()).atanh()))).atan())
    }
    fn v4(v5: &[f64], mut v6: f64, n: usize) -> f64 {
        let mut v7 = v5.to_vec();
        for v8 in 0..v7.len() - 2 {
            v7[v8] = 0.5 * v7[v8] * v7[v8 + 2] + 0.3 * v7[v8 + 1] * shaken(v5[(v8 + 6) % v5.len()]);
        }
        let v9 = 1;
        v7[v9] = v7[2];
        shaken(shaken(v5[1]).sin())
    }
    pub fn f(x: &[f64], c: &[f64], y: &mut [f64], s: f64, n: usize) -> f64 {
        let mut v10 = shaken(
            (shaken(v1(
                &y[..],
                shaken(
                    (0.2 * x
                        .chunks_exact(3)
                        .map(|v11| v11[2] * shaken(shaken(x[(n + 9) % x.len()]).asinh()))
                        .sum::<f64>()),
                ),
                n,
            )) - shaken(y[(n + 5) % y.len()])),
        );
        let v12 = 2;
        y[v12] *= shaken((shaken(shaken(shaken(x[2]).sin())) - shaken(x[(n + 6) % x.len()]))).cos();
        v10 = shaken(shaken(c[2]).sin());
        for v13 in 0..x.len() {
            let mut v14 = vec![shaken(draw(v13)); n + 3];
            for v15 in 0..x.len() {
                for v16 in 0..n + 2 {
                    v14[v16] = shaken(shaken((shaken(s) + shaken(v10))).max(shaken(v10)));
                }
                v14[n + 2] += shaken(shaken(x[v15]).sin());
                v10 += v14[n + 2] * v14[0].sin();
            }
        }
        let mut v17 = [
            shaken(v1(&x[..], shaken(shaken(shaken(v10).tanh()).exp2()), n)),
            shaken(ruled_wave(
                shaken((shaken((shaken(s) * shaken(v10))) - shaken(v10))),
                shaken(y[(n + 8) % y.len()]),
            )),
            shaken(x[x.len() - 1]),
        ];
        shaken(s) + v10 + v17[1]
    }
}

pub const CASE: Case<f64> = Case {
    seed: 16577,
    active: [true, false, true, false],
    tolerances: Tolerances::F64,
    primal: f,
    model: model::f,
    derivatives: &[
        Derivative {
            name: "forward_lifted",
            reverse: false,
            with_value: true,
            width: 1,
            call: |a, [d, e]| {
                (a.result, d.result) =
                    forward_lifted(&a.x, &d.x, &a.c, &mut a.y, &mut d.y, a.s, a.n)
            },
        },
        Derivative {
            name: "reverse_lifted",
            reverse: true,
            with_value: true,
            width: 1,
            call: |a, [d, e]| {
                a.result =
                    reverse_lifted(&a.x, &mut d.x, &a.c, &mut a.y, &mut d.y, a.s, a.n, d.result)
            },
        },
        Derivative {
            name: "forward",
            reverse: false,
            with_value: true,
            width: 1,
            call: |a, [d, e]| {
                (a.result, d.result) = forward(&a.x, &d.x, &a.c, &mut a.y, &mut d.y, a.s, a.n)
            },
        },
        Derivative {
            name: "reverse",
            reverse: true,
            with_value: true,
            width: 1,
            call: |a, [d, e]| {
                a.result = reverse(&a.x, &mut d.x, &a.c, &mut a.y, &mut d.y, a.s, a.n, d.result)
            },
        },
        Derivative {
            name: "without_value",
            reverse: false,
            with_value: false,
            width: 1,
            call: |a, [d, e]| {
                d.result = without_value(&a.x, &d.x, &a.c, &mut a.y, &mut d.y, a.s, a.n)
            },
        },
    ],
    hessian_times: None,
};
