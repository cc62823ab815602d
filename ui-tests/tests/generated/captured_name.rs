//! A variable bound to unmarked code once took the name of one of the derivative's own.

use autodiff_runtime::prelude::*;
use ui_tests::generator::oracle::*;

#[autodiff]
mod marked {
    use super::draw;
    #[autodiff(Forward, Duplicated, Duplicated, Const, Duplicated, Const, Const, name = forward_lifted, width = 1, engine = lifted)]
    #[autodiff(Reverse, Duplicated, Duplicated, Const, Duplicated, Const, Const, name = reverse_lifted, width = 1, engine = lifted)]
    #[autodiff(Forward, Duplicated, Duplicated, Const, Duplicated, Const, Const, name = forward, width = 1)]
    #[autodiff(Reverse, Duplicated, Duplicated, Const, Duplicated, Const, Const, name = reverse, width = 1)]
    #[autodiff(Forward, DuplicatedNoNeed, Duplicated, Const, Duplicated, Const, Const, name = without_value, width = 1)]
    pub fn f(x: &[f64], c: &[f64], y: &mut [f64], s: f64, n: usize) -> f64 {
        let mut v5 = 0;
        while v5 < 4 && (n == 0 || ((y[(n + 6) % y.len()].abs() + 0.5).ln() + x[0]) >= 0.25) {
            v5 += 1;
            for v6 in (0..y.len()).rev() {
                for v7 in 0..x.len() {
                    let mut v8 = c[c.len() - 1];
                    v8 += v8.tanh();
                }
                if (c[1] > s) {
                    let v10 = x[0];
                }
            }
        }
        let mut v12 = [[y[(n + 7) % y.len()].max(y[2]); 3]; 3];
        for v13 in 0..3 {
            v12[v13][n % 3] += y[v13];
        }
        let mut v14 = s;
        let v15 = 1;
        v12[n % 3][v15] += v14.clamp(-0.4, 0.8);
        v14 /= 1.1 + v12[n % 3][(n + 5) % v12[n % 3].len()].tanh().powi(2);
        v14 = v14.sin();
        let mut v1 = vec![0.0_f64; 4];
        let mut v2 = 0.0;
        for v3 in 0..x.len() {
            for v4 in 0..4 {
                v1[v4] = s;
            }
            v14 = s;
            let mut v16 = y[0];
            std::mem::swap(&mut v16, &mut v14);
            v16 += (0.3 * v12[n % 3][2]);
            let v17 = 0;
            v1[v17] = v1[0];
            let mut v18 = draw(v3);
            v2 += v16;
        }
        0.3 * v2 + v14
    }
}
use marked::*;

pub const CASE: Case = Case {
    seed: 344,
    active: [true, false, true, false],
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
