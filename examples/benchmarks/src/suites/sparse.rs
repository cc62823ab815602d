//! Sparse Jacobians and Hessians: an evaluation, and the making of its plan.

use super::{Row, Suite};
use crate::subject::Entry;
use crate::table::Column::{Memory, Ratio, Time};
use autodiff_runtime::{SparseHessian, SparseJacobian, prelude::*};
use problems::model;
use std::hint::black_box;

#[path = "../../../../ui-tests/tests/sparse/problems.rs"]
mod problems;

#[autodiff]
extern "autodiff" {
    fn source(u: f64) -> f64 {
        u.exp()
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active)]
    fn source_rev(u: f64, seed: f64) -> f64 {
        seed * u.exp()
    }
}

#[autodiff]
mod more {
    /// Bratu's equation on a line, with a rule for each cell.
    pub fn ruled(x: &[f64]) -> Vec<f64> {
        let residual = |w: &[f64]| 2.0 * w[1] - w[0] - w[2] - 1e-4 * super::source(w[1]);
        x.windows(3).map(residual).collect()
    }

    pub fn upwind(x: &[f64]) -> Vec<f64> {
        let flux = |w: &[f64]| w[1] * if w[1] > 0.0 { w[1] - w[0] } else { w[2] - w[1] };
        x.windows(3).map(flux).collect()
    }

    /// Springs between joints in space, which an index array picks.
    pub fn truss(x: &[f64], bars: &[[usize; 2]]) -> f64 {
        let length = |[a, b]: [usize; 2]| {
            let squares = (0..3).map(|k| (x[3 * a + k] - x[3 * b + k]).powi(2));
            squares.sum::<f64>().sqrt()
        };
        bars.iter().map(|&bar| (length(bar) - 1.0).powi(2)).sum()
    }
}

pub fn suite() -> Suite {
    let bars = |joints: usize| {
        Vec::from_iter((0..4 * joints).map(|i| [i / 4, (i / 4 + 1 + i % 4 * 37) % joints]))
    };
    let (truss, for_plan) = (bars(3000), bars(3000));
    let bratu = |name, n: usize| {
        let plan = move |u: &[f64]| sparse_jacobian!(move |u: &[f64]| model::bratu(u, n), u);
        jacobian(name, n * n, move |u| model::bratu(u, n), plan)
    };
    let rosenbrock = |name, size| {
        hessian(name, size, model::rosenbrock, |x| {
            sparse_hessian!(|x: &[f64]| model::rosenbrock(x), x)
        })
    };
    Suite {
        name: "sparse",
        columns: &[
            ("Function", Time("function")),
            ("Evaluation", Time("evaluation")),
            ("Evaluation / function", Ratio("evaluation", "function")),
            ("Planning", Time("planning")),
            ("Heap to plan", Memory("planning")),
        ],
        rows: vec![
            rosenbrock("Rosenbrock Hessian, 10,000", 10_000),
            jacobian("cart-pole Jacobian, 5,005", 5005, model::defects, |x| {
                sparse_jacobian!(|x: &[f64]| model::defects(x), x)
            }),
            hessian(
                "cart-pole Hessian, 5,005",
                5005,
                |x| (model::effort(x), model::defects(x)),
                |x| sparse_hessian!(|x: &[f64]| (model::effort(x), model::defects(x)), x),
            ),
            bratu("Bratu Jacobian, 10,000", 100),
            jacobian("upwind Jacobian, 10,000", 10_000, more::upwind, |x| {
                sparse_jacobian!(|x: &[f64]| more::upwind(x), x)
            }),
            hessian(
                "truss Hessian, 9,000",
                9000,
                move |x| more::truss(x, &truss),
                move |x| {
                    let bars = for_plan.clone();
                    sparse_hessian!(move |x: &[f64]| more::truss(x, &bars), x)
                },
            ),
            jacobian(
                "Bratu Jacobian, lifted, 10,000",
                10_000,
                |u| model::bratu(u, 100),
                |u| sparse_jacobian!(|u: &[f64]| model::bratu(u, 100), u, engine = lifted),
            ),
            jacobian(
                "Jacobian through a rule, 10,000",
                10_000,
                more::ruled,
                |x| sparse_jacobian!(|x: &[f64]| more::ruled(x), x),
            ),
            rosenbrock("Rosenbrock Hessian, 1,000,000", 1_000_000),
            bratu("Bratu Jacobian, 1,000,000", 1000),
        ],
    }
}

fn jacobian(
    name: &str,
    size: usize,
    function: impl Fn(&[f64]) -> Vec<f64> + Clone + 'static,
    plan: impl Fn(&[f64]) -> SparseJacobian<'static> + Clone + 'static,
) -> Row {
    row(name, size, function, plan, |plan, x, _, out| {
        out.resize(plan.pattern().len(), 0.0);
        plan.evaluate(x, out).expect("it fits the plan");
    })
}

/// The function's own result serves as the weights.
fn hessian<Y: autodiff_runtime::Differentiable + 'static>(
    name: &str,
    size: usize,
    function: impl Fn(&[f64]) -> Y + Clone + 'static,
    plan: impl Fn(&[f64]) -> SparseHessian<'static, [f64], Y> + Clone + 'static,
) -> Row {
    row(name, size, function, plan, |plan, x, weights, out| {
        out.resize(plan.pattern().len(), 0.0);
        plan.evaluate(x, weights, out).expect("it fits the plan");
    })
}

fn row<Y: 'static, P: 'static>(
    name: &str,
    size: usize,
    function: impl Fn(&[f64]) -> Y + Clone + 'static,
    plan: impl Fn(&[f64]) -> P + Clone + 'static,
    evaluate: fn(&P, &[f64], &Y, &mut Vec<f64>),
) -> Row {
    let point = move || Vec::from_iter((1..=size).map(|i| (i as f64).sin()));
    let (for_weights, for_evaluation) = (function.clone(), plan.clone());
    let planned = move || (for_evaluation(&point()), point(), for_weights(&point()));
    let entries = [
        Entry::call(
            "function",
            move || (function.clone(), point()),
            |(run, x), _| _ = black_box(run(x)),
        ),
        Entry::call("evaluation", planned, move |(plan, x, weights), out| {
            evaluate(plan, x, weights, out)
        }),
        Entry::call(
            "planning",
            move || (plan.clone(), point()),
            |(run, x), _| _ = black_box(run(x)),
        ),
    ];
    Row::new(name, entries)
}
