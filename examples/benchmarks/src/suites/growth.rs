//! How time and memory grow when a problem is ten times the work.

use super::{Row, Suite};
use crate::subject::Entry;
use crate::table::Column::{Memory, Ratio};
use autodiff_examples::evals::*;

pub fn suite() -> Suite {
    Suite {
        name: "growth",
        columns: &[
            ("Primal grows", Ratio("large primal", "primal")),
            ("Derivative grows", Ratio("large derivative", "derivative")),
            ("Heap before", Memory("derivative")),
            ("Heap after", Memory("large derivative")),
        ],
        rows: vec![
            row("gmm d=20 k=25, n from 1000", |times| {
                gmm::Problem::sample(20, 25, 1000 * times)
            }),
            row("ba, all sizes", |times| {
                ba::Problem::sample(49 * times, 7776 * times, 31843 * times)
            }),
            row("ht, vertices and points", |times| {
                ht::Problem::sample(544 * times, 100 * times)
            }),
            row("lstm, c from 1024", |times| {
                lstm::Problem::sample(2, 1024 * times)
            }),
            row("ode, n from 10000", |times| {
                ode::Problem::sample(10_000 * times, 100)
            }),
            row("llsq, n from 1024", |times| {
                llsq::Problem::sample(1024 * times)
            }),
            row("lse, n from 640000", |times| {
                lse::Problem::sample(640_000 * times)
            }),
            row("det, 9 to 10", |times| det::Problem::sample(9 + times / 10)),
            row("kmeans, n from 10000", |times| {
                kmeans::Problem::sample(100, 10_000 * times, 16)
            }),
        ],
    }
}

fn row<P: Eval + 'static>(name: &str, sample: fn(usize) -> P) -> Row {
    let (small, large) = (move || sample(1), move || sample(10));
    let entries = [
        Entry::call("primal", small, P::primal),
        Entry::call("derivative", small, P::derivative),
        Entry::call("large primal", large, P::primal),
        Entry::call("large derivative", large, P::derivative),
    ];
    Row::new(name, entries)
}
