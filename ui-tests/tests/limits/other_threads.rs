//! Without the feature `rayon`, its loops are refused every time, or are right every time.

use autodiff_runtime::prelude::*;
use rayon::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[autodiff(Reverse, wrt(mean))]
#[autodiff(Forward, wrt(mean), name = misfit_along)]
fn misfit(mean: f64, data: &[f64]) -> f64 {
    let terms = data.par_iter().zip(data.par_iter());
    terms.map(|(a, b)| (mean - a) * (mean - b)).sum()
}

#[autodiff(Reverse, wrt(x))]
fn joined(x: f64) -> f64 {
    let (square, double) = rayon::join(|| x * x, || 2.0 * x);
    square + double
}

#[autodiff(Reverse, wrt(x), engine = lifted)]
fn scaled(x: f64, data: &[f64]) -> f64 {
    let pairs = data.par_iter().zip(data.par_iter());
    x * pairs.map(|(a, b)| a * b).sum::<f64>() * x
}

/// In a pool of one thread every task runs beside its tape, so only a deliberate refusal stops it.
/// Another crate of the workspace may have turned the feature on.
#[track_caller]
fn assert_same_on_any_pool(run: fn() -> f64, slope: f64) {
    let outcomes = [1, 4].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
        let pool = pool.build().unwrap();
        let outcome = catch_unwind(AssertUnwindSafe(|| pool.install(run)));
        outcome.map_err(|panic| {
            panic
                .downcast_ref::<String>()
                .is_some_and(|it| it.contains("feature `rayon`"))
        })
    });
    let outside = catch_unwind(run).map_err(|_| true);
    assert!(outside == Ok(slope) || outside == Err(true));
    assert_eq!(outcomes, [outside; 2]);
}

#[test]
fn reverse_mode_does_not_depend_on_work_stealing() {
    assert_same_on_any_pool(|| d_misfit(3.0, &[1.0; 100], 1.0).1, 400.0);
    assert_same_on_any_pool(|| d_joined(3.0, 1.0).1, 8.0);
    let recorded = || {
        record!(|x: &[f64]| misfit(x[0], &[1.0; 100]), &[3.0])
            .hvp(&[1.0])
            .unwrap()[0]
    };
    assert_same_on_any_pool(recorded, 200.0);
}

#[test]
fn forward_mode_and_passive_loops_need_no_feature() {
    assert_eq!(misfit_along(3.0, 1.0, &[1.0; 100]), (400.0, 400.0));
    assert_eq!(d_scaled(3.0, &[2.0; 100], 1.0), (3600.0, 2400.0));
}
