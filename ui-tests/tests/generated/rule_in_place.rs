//! A rule whose result goes into a `Const` buffer once borrowed that buffer twice.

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
    #[autodiff(Forward, Duplicated, Duplicated, Const, Const, Duplicated, Const, name = forward_lifted, width = 1, engine = lifted)]
    #[autodiff(Reverse, Duplicated, Duplicated, Const, Const, Active, Const, name = reverse_lifted, width = 1, engine = lifted)]
    #[autodiff(Forward, Duplicated, Duplicated, Const, Const, Duplicated, Const, name = forward, width = 1)]
    #[autodiff(Reverse, Duplicated, Duplicated, Const, Const, Active, Const, name = reverse, width = 1)]
    #[autodiff(Reverse, DuplicatedNoNeed, Duplicated, Const, Const, Active, Const, name = without_value, width = 1)]
    pub fn f(x: &[f64], c: &[f64], y: &mut [f64], s: f64, n: usize) -> f64 {
        let mut v23 = 0.7_f64;
        let v28 = (n + 8) % y.len();
        y[v28] += ruled_wave(y[(n + 7) % y.len()], 0.7_f64);
        0.7_f64
    }
}
use marked::*;

pub const CASE: Case = Case {
    seed: 153,
    active: [true, false, false, true],
    tolerances: Tolerances::F64,
    primal: f,
    model: f,
    derivatives: &[
        Derivative {
            name: "forward_lifted",
            reverse: false,
            with_value: true,
            width: 1,
            call: |a, [d, e]| {
                (a.result, d.result) = forward_lifted(&a.x, &d.x, &a.c, &mut a.y, a.s, d.s, a.n)
            },
        },
        Derivative {
            name: "reverse_lifted",
            reverse: true,
            with_value: true,
            width: 1,
            call: |a, [d, e]| {
                (a.result, d.s) = reverse_lifted(&a.x, &mut d.x, &a.c, &mut a.y, a.s, a.n, d.result)
            },
        },
        Derivative {
            name: "forward",
            reverse: false,
            with_value: true,
            width: 1,
            call: |a, [d, e]| {
                (a.result, d.result) = forward(&a.x, &d.x, &a.c, &mut a.y, a.s, d.s, a.n)
            },
        },
        Derivative {
            name: "reverse",
            reverse: true,
            with_value: true,
            width: 1,
            call: |a, [d, e]| {
                (a.result, d.s) = reverse(&a.x, &mut d.x, &a.c, &mut a.y, a.s, a.n, d.result)
            },
        },
        Derivative {
            name: "without_value",
            reverse: true,
            with_value: false,
            width: 1,
            call: |a, [d, e]| {
                d.s = without_value(&a.x, &mut d.x, &a.c, &mut a.y, a.s, a.n, d.result)
            },
        },
    ],
    hessian_times: None,
};
