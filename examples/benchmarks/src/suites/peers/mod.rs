//! The lifted engine alone, beside other Rust crates that also overload operators.

mod generic;

use super::{Row, Suite};
use crate::subject::Entry;
use crate::table::Column::{Memory, Ratio, Time};
use ad_trait::AD;
use ad_trait::reverse_ad::adr::adr;
use autodiff_examples::evals::{Eval, gmm, ode, zeroed};
use autodiff_runtime::prelude::*;
use generic::Objective;
use num_dual::Dual64;

#[autodiff(Reverse, DuplicatedNoNeed, Duplicated, Const, of = gmm::log_posterior, engine = lifted)]
fn gmm_gradient(params: &[f64], gradient: &mut [f64], data: &gmm::Data, seed: f64);

#[autodiff(Forward, DuplicatedNoNeed, Duplicated, Const, of = gmm::log_posterior, engine = lifted)]
fn gmm_along(params: &[f64], direction: &[f64], data: &gmm::Data) -> f64;

#[autodiff(Reverse, DuplicatedNoNeed, Duplicated, Const, of = ode::last_state, engine = lifted)]
fn ode_gradient(x: &[f64], gradient: &mut [f64], steps: usize, seed: f64);

#[autodiff(Forward, DuplicatedNoNeed, Duplicated, Const, of = ode::last_state, engine = lifted)]
fn ode_along(x: &[f64], direction: &[f64], steps: usize) -> f64;

const GMM: (&str, fn() -> gmm::Problem) = ("gmm d=10 k=25", || gmm::Problem::sample(10, 25, 1000));
const ODE: (&str, fn() -> ode::Problem) = ("ode n=100 s=1000", || ode::Problem::sample(100, 1000));

pub fn reverse_suite() -> Suite {
    Suite {
        name: "peers, reverse",
        columns: &[
            ("Primal", Time("primal")),
            ("Lifted", Time("lifted")),
            ("`reverse`", Time("reverse")),
            ("`aad`", Time("aad")),
            ("`ad_trait`", Time("ad_trait")),
            ("Lifted heap", Memory("lifted")),
            ("`reverse` heap", Memory("reverse")),
        ],
        rows: vec![
            reverse_row(GMM, |p, out| {
                gmm_gradient(&p.params, zeroed(out, p.params.len()), &p.data, 1.0)
            }),
            reverse_row(ODE, |p, out| {
                ode_gradient(&p.x, zeroed(out, p.x.len()), p.steps, 1.0)
            }),
        ],
    }
}

pub fn forward_suite() -> Suite {
    Suite {
        name: "peers, forward",
        columns: &[
            ("Primal", Time("primal")),
            ("Lifted", Time("lifted")),
            ("`num-dual`", Time("num-dual")),
            ("Lifted / `num-dual`", Ratio("lifted", "num-dual")),
        ],
        rows: vec![
            forward_row(GMM, |p, out| {
                zeroed(out, 1)[0] = gmm_along(&p.params, &p.params, &p.data)
            }),
            forward_row(ODE, |p, out| {
                zeroed(out, 1)[0] = ode_along(&p.x, &p.x, p.steps)
            }),
        ],
    }
}

/// Each crate keeps its tape between calls, or where it cannot, sizes the tape in advance.
fn reverse_row<P: Eval + Objective + 'static>(
    (name, sample): (&str, fn() -> P),
    lifted: fn(&mut P, &mut Vec<f64>),
) -> Row {
    let peers = [
        Entry::call(
            "reverse",
            move || (sample(), reverse::Tape::new()),
            |(problem, tape), out| {
                tape.clear();
                let x = tape.add_vars(problem.point());
                *out = reverse::Gradient::wrt(&problem.evaluate(&x, tape.add_var(0.0)).grad(), &x);
            },
        ),
        Entry::call("aad", sample, |problem, out| {
            let tape = aad::Tape::with_capacity(1 << 23);
            let x: Vec<_> = tape.create_variables_iter(problem.point()).collect();
            let adjoints = problem
                .evaluate(&x, aad::Variable::constant(0.0))
                .compute_gradients()
                .expect("the result is active");
            *out = x
                .iter()
                .map(|x| adjoints.get_gradient(x).expect("an input is active"))
                .collect();
        }),
        Entry::call("ad_trait", sample, |problem, out| {
            let inputs = problem.point().iter().enumerate();
            let x: Vec<adr> = inputs.map(|(i, &x)| adr::new_variable(x, i == 0)).collect();
            let adjoints = problem
                .evaluate(&x, adr::constant(0.0))
                .get_backwards_mode_grad();
            *out = x.iter().map(|x| adjoints.wrt(x)).collect();
        }),
    ];
    row(name, sample, lifted, peers)
}

/// The direction is the point itself.
fn forward_row<P: Eval + Objective + 'static>(
    (name, sample): (&str, fn() -> P),
    lifted: fn(&mut P, &mut Vec<f64>),
) -> Row {
    let peer = Entry::call("num-dual", sample, |problem, out| {
        let x: Vec<Dual64> = problem.point().iter().map(|&x| Dual64::new(x, x)).collect();
        zeroed(out, 1)[0] = problem.evaluate(&x, Dual64::from(0.0)).eps;
    });
    row(name, sample, lifted, [peer])
}

fn row<P: Eval + 'static>(
    name: &str,
    sample: fn() -> P,
    lifted: fn(&mut P, &mut Vec<f64>),
    peers: impl IntoIterator<Item = Entry>,
) -> Row {
    let ours = [
        Entry::call("primal", sample, P::primal),
        Entry::call("lifted", sample, lifted),
    ];
    Row::new(
        name,
        ours.into_iter()
            .chain(peers.into_iter().map(|peer| peer.agreeing_with("lifted"))),
    )
}
