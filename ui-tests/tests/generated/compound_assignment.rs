//! `v[i] += v[j]` on a vector that stays passive once failed to borrow in the twin.

use autodiff_runtime::prelude::*;
use ui_tests::generator::oracle::*;

#[autodiff]
mod marked {
    use super::draw;
    fn v1(v2: &mut f64, v3: &[f64], n: usize) -> f64 {
        let mut v4 = v3.to_vec();
        *v2 += (0.3
            * (v3[(n + 7) % v3.len()] * (*v2))
                .max((v4[(n + 8) % v4.len()] * v4[(n + 6) % v4.len()])));
        ((*v2) * (*v2)).tanh()
    }
    fn v5(v6: &mut [f64], v7: &[f64], v8: f64, n: usize) {
        let v9 = v6.len() - 1;
        v6[v9] = v8.atan();
        v6[(n + 5) % v6.len()] = ((if (v8 > v7[(n + 9) % v7.len()]) {
            v7[(n + 9) % v7.len()]
        } else {
            v7[(n + 7) % v7.len()]
        }) + v8)
            .clamp(-0.3, 0.2);
    }
    #[autodiff(Forward, Duplicated, Duplicated, Const, Duplicated, Duplicated, Const, name = forward_lifted, width = 1, engine = lifted)]
    #[autodiff(Reverse, Duplicated, Duplicated, Const, Duplicated, Active, Const, name = reverse_lifted, width = 1, engine = lifted)]
    #[autodiff(Forward, Duplicated, Duplicated, Const, Duplicated, Duplicated, Const, name = forward, width = 1)]
    #[autodiff(Reverse, Duplicated, Duplicated, Const, Duplicated, Active, Const, name = reverse, width = 1)]
    #[autodiff(Forward, DuplicatedNoNeed, Duplicated, Const, Duplicated, Duplicated, Const, name = without_value, width = 2)]
    pub fn f(x: &[f64], c: &[f64], y: &mut [f64], s: f64, n: usize) -> f64 {
        let v14 = s;
        if (n >= 2) {
            let mut v15 = (
                y.iter()
                    .map(|&v16| (x[(n + 9) % x.len()] / ((0.3 * v14).powi(2) + 1.1)))
                    .fold(f64::INFINITY, f64::min),
                (0.2 * x
                    .iter()
                    .map(|&v17| (draw(n).sin() + 1.5).powf(v17.cos()))
                    .sum::<f64>()),
            );
        }
        if (n == 0 || (c[(n + 6) % c.len()].sin().tan() - x[1]) >= 0.25) {
            let mut v18: usize = 0;
        }
        let mut v10 = vec![0.0_f64; 4];
        let mut v11 = 0.0;
        for v12 in 0..x.len() {
            for v13 in 0..4 {
                v10[v13] = ((y[1].cos().exp().sin() + 1.5).log10().sin() + 1.5)
                    .powf((0.2 * (0..y.len()).map(|v19| (0.3 * y[v19]).exp2()).sum::<f64>()).cos());
            }
            let v20 = 2;
            v10[v20] += (0.3 * ((v10[(n + 7) % v10.len()] + s) * (0.8 * v14.cos()).acos()));
            let mut v21 = 0;
            let v22 = loop {
                v21 += 1;
                let v23 = 2;
                v10[v23] *= s.cos();
                if v21 > 2 || (n % 2 == 0) {
                    break ((-(x[v12] * v14)) + v14);
                }
            };
            v11 += y[(v12 + 8) % y.len()];
        }
        0.4 * v11 + y[0]
    }
}
use marked::*;

pub const CASE: Case = Case {
    seed: 3,
    active: [true, false, true, true],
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
                    forward_lifted(&a.x, &d.x, &a.c, &mut a.y, &mut d.y, a.s, d.s, a.n)
            },
        },
        Derivative {
            name: "reverse_lifted",
            reverse: true,
            with_value: true,
            width: 1,
            call: |a, [d, e]| {
                (a.result, d.s) =
                    reverse_lifted(&a.x, &mut d.x, &a.c, &mut a.y, &mut d.y, a.s, a.n, d.result)
            },
        },
        Derivative {
            name: "forward",
            reverse: false,
            with_value: true,
            width: 1,
            call: |a, [d, e]| {
                (a.result, d.result) = forward(&a.x, &d.x, &a.c, &mut a.y, &mut d.y, a.s, d.s, a.n)
            },
        },
        Derivative {
            name: "reverse",
            reverse: true,
            with_value: true,
            width: 1,
            call: |a, [d, e]| {
                (a.result, d.s) =
                    reverse(&a.x, &mut d.x, &a.c, &mut a.y, &mut d.y, a.s, a.n, d.result)
            },
        },
        Derivative {
            name: "without_value",
            reverse: false,
            with_value: false,
            width: 2,
            call: |a, [d, e]| {
                [d.result, e.result] = without_value(
                    &a.x, &d.x, &e.x, &a.c, &mut a.y, &mut d.y, &mut e.y, a.s, d.s, e.s, a.n,
                )
            },
        },
    ],
    hessian_times: None,
};
