//! GradBench's evals, beside the same algorithms in C with Enzyme.

use super::{Row, Suite};
use crate::enzyme;
use crate::measure::Figures;
use crate::subject::Entry;
use crate::table::Column::{Memory, Ratio, Time};
use autodiff_examples::evals::saddle::{Mode, NESTINGS};
use autodiff_examples::evals::*;
use std::collections::BTreeMap;

pub const NAME: &str = "evals";
pub const PRIMAL: &str = "primal";
pub const OURS: &str = "ours";
pub const ENZYME: &str = "Enzyme";
const C: &str = "C";

pub fn suite() -> Suite {
    let mut rows = vec![
        row(
            "gmm d=10 k=25",
            || gmm::Problem::sample(10, 25, 1000),
            gmm_inputs,
        ),
        row(
            "gmm d=32 k=50",
            || gmm::Problem::sample(32, 50, 1000),
            gmm_inputs,
        ),
        row(
            "ba p=31843",
            || ba::Problem::sample(49, 7776, 31843),
            ba_inputs,
        ),
        row("ht 100 points", || ht::Problem::sample(544, 100), ht_inputs),
        row(
            "lstm l=2 c=1024",
            || lstm::Problem::sample(2, 1024),
            |p| vec![p.layers, p.extra, p.state, p.sequence],
        ),
        row(
            "ode n=10000 s=100",
            || ode::Problem::sample(10_000, 100),
            ode_inputs,
        ),
        // At GradBench's sizes the gradient is zero, which checks nothing.
        row(
            "ode n=100 s=1000",
            || ode::Problem::sample(100, 1000),
            ode_inputs,
        ),
        row(
            "llsq n=1024",
            || llsq::Problem::sample(1024),
            |p| vec![p.coefficients, reals([p.n])],
        ),
        row(
            "lse n=640000",
            || lse::Problem::sample(640_000),
            |p| vec![p.x],
        ),
        row(
            "det 9",
            || det::Problem::sample(9),
            |p| vec![p.matrix, reals([p.n])],
        ),
        row(
            "kmeans k=100 n=10000 d=16",
            || kmeans::Problem::sample(100, 10_000, 16),
            |p| vec![p.centroids, p.points, reals([p.d])],
        ),
    ];
    rows.extend(nested_rows("particle", [0.0], |[w], outer, inner, out| {
        out.push(particle::solve(w, outer, inner))
    }));
    rows.extend(nested_rows(
        "saddle",
        [1.0; 2],
        |start, outer, inner, out| out.extend(saddle::solve(start, outer, inner).as_flattened()),
    ));
    Suite {
        name: NAME,
        columns: &[
            ("Primal", Time(PRIMAL)),
            ("Primal / C", Ratio(PRIMAL, C)),
            ("Ours", Time(OURS)),
            ("Ours / primal", Ratio(OURS, PRIMAL)),
            ("Enzyme", Time(ENZYME)),
            ("Ours / Enzyme", Ratio(OURS, ENZYME)),
            ("Our heap", Memory(OURS)),
            ("Enzyme's heap", Memory(ENZYME)),
        ],
        rows,
    }
}

/// Prints the geometric mean and the median of our time over Enzyme's. Each eval counts once however many rows it has.
pub fn print_summary(results: &[Figures]) {
    let mut logs: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    for figures in results {
        if let Some(ratio) = figures.ratio(OURS, ENZYME) {
            logs.entry(eval_of(&figures.row))
                .or_default()
                .push(ratio.ln());
        }
    }
    let mean = |logs: &Vec<f64>| logs.iter().sum::<f64>() / logs.len() as f64;
    let mut evals = Vec::from_iter(logs.values().map(mean));
    evals.sort_by(f64::total_cmp);
    if let count @ 2.. = evals.len() {
        let median = evals[(count - 1) / 2].midpoint(evals[count / 2]).exp();
        let mean = mean(&evals).exp();
        println!(
            "\nOurs / Enzyme over {count} evals: geometric mean {mean:.2}, median {median:.2}"
        );
    }
}

fn eval_of(row: &str) -> &str {
    row.split(' ').next().unwrap_or(row)
}

fn row<P: Eval + 'static>(
    name: &'static str,
    sample: fn() -> P,
    inputs: fn(P) -> Vec<Vec<f64>>,
) -> Row {
    let mut row = Row::new(
        name,
        [
            Entry::call(PRIMAL, sample, P::primal),
            Entry::call(OURS, sample, P::derivative),
        ],
    );
    if enzyme::compiler().is_some() {
        let (eval, inputs) = (eval_of(name), move || inputs(sample()));
        row.entries
            .push(enzyme::primal(C, eval, inputs).agreeing_with(PRIMAL));
        row.entries
            .push(enzyme::derivative(ENZYME, eval, inputs).agreeing_with(OURS));
    }
    row
}

fn nested_rows<const N: usize>(
    eval: &'static str,
    start: [f64; N],
    solve: fn([f64; N], Mode, Mode, &mut Vec<f64>),
) -> [Row; 4] {
    NESTINGS.map(|(name, outer, inner)| {
        let ours = Entry::call(
            OURS,
            move || start,
            move |start, out| {
                out.clear();
                solve(*start, outer, inner, out);
            },
        );
        let inputs = move || {
            vec![
                reals([outer, inner].map(|mode| usize::from(mode == Mode::Reverse))),
                start.into(),
            ]
        };
        let theirs = enzyme::compiler()
            .map(|_| enzyme::derivative(ENZYME, eval, inputs).agreeing_with(OURS));
        Row::new(format!("{eval} {name}"), [ours].into_iter().chain(theirs))
    })
}

fn reals(integers: impl IntoIterator<Item = usize>) -> Vec<f64> {
    integers.into_iter().map(|i| i as f64).collect()
}

fn gmm_inputs(gmm::Problem { params, data }: gmm::Problem) -> Vec<Vec<f64>> {
    vec![
        params,
        data.x,
        vec![data.d as f64, data.k as f64, data.m as f64, data.gamma],
    ]
}

fn ode_inputs(problem: ode::Problem) -> Vec<Vec<f64>> {
    vec![problem.x, reals([problem.steps])]
}

fn ba_inputs(problem: ba::Problem) -> Vec<Vec<f64>> {
    let observations = || problem.observations.iter();
    vec![
        problem.cameras.concat(),
        problem.points.concat(),
        observations().map(|seen| seen.weight).collect(),
        observations().flat_map(|seen| seen.feature).collect(),
        reals(observations().flat_map(|seen| [seen.camera, seen.point])),
    ]
}

fn ht_inputs(ht::Problem { pose, us, data }: ht::Problem) -> Vec<Vec<f64>> {
    let hand = data.hand;
    vec![
        pose,
        us,
        hand.base_relatives.concat().concat(),
        hand.inverse_base_absolutes.concat().concat(),
        hand.base_positions.concat(),
        hand.weights,
        data.points.concat(),
        hand.parents
            .iter()
            .map(|parent| parent.map_or(-1.0, |bone| bone as f64))
            .collect(),
        reals(hand.triangles.concat()),
        reals(data.correspondences),
        reals([hand.is_mirrored.into()]),
    ]
}
