//! One function under each kind of derivative.

use super::{Row, Suite};
use crate::subject::Entry;
use crate::table::Column::{Ratio, Time};
use autodiff_examples::evals::gmm::{self, Problem, log_posterior};
use autodiff_examples::evals::{Eval, zeroed};
use autodiff_examples::random::Random;
use autodiff_runtime::prelude::*;

/// A function in the same crate as the `gradient!` that calls it, as gmm is not.
#[autodiff(Reverse, wrt(x))]
fn rosenbrock(x: &[f64]) -> f64 {
    x.windows(2)
        .map(|x| 100.0 * (x[1] - x[0] * x[0]).powi(2) + (1.0 - x[0]).powi(2))
        .sum()
}

fn rosenbrock_row() -> Row {
    let point = || Random::default().uniform(10_000);
    let entries = [
        Entry::call("primal", point, |x, out| zeroed(out, 1)[0] = rosenbrock(x)),
        Entry::call("gradient", point, |x, out| {
            _ = d_rosenbrock(x, zeroed(out, x.len()), 1.0)
        }),
        Entry::call("call site", point, |x, out| {
            *out = gradient!(|x: &[f64]| rosenbrock(x), x).1
        })
        .agreeing_with("gradient"),
    ];
    Row::new("Rosenbrock n=10000", entries)
}

pub fn suite() -> Suite {
    let sample = || Problem::sample(20, 25, 1000);
    let entries = [
        Entry::call("primal", sample, Problem::primal),
        Entry::call("gradient", sample, Problem::derivative),
        Entry::call("direction", sample, |Problem { params, data }, out| {
            zeroed(out, 1)[0] = gmm::log_posterior_along(params, params, data);
        }),
        Entry::call("product", sample, |Problem { params, data }, out| {
            let (gradient, product) = zeroed(out, 2 * params.len()).split_at_mut(params.len());
            gmm::hessian_times(params, params, data, gradient, product);
        }),
        Entry::call("call site", sample, |problem, out| {
            let data = &problem.data;
            *out = gradient!(
                |params: &[f64]| log_posterior(params, data),
                &problem.params
            )
            .1;
        })
        .agreeing_with("gradient"),
    ];
    Suite {
        name: "modes",
        columns: &[
            ("Primal", Time("primal")),
            ("Gradient / primal", Ratio("gradient", "primal")),
            ("One direction / primal", Ratio("direction", "primal")),
            ("Hessian-vector / gradient", Ratio("product", "gradient")),
            ("`gradient!` / declared", Ratio("call site", "gradient")),
        ],
        rows: vec![Row::new("gmm d=20 k=25", entries), rosenbrock_row()],
    }
}
