//! Other crates' types in marked code.

mod decompositions;
mod determinants;
mod low_rank;
mod programs;
mod rotations;
mod scales;
mod short_cuts;
mod sparse_matrices;
mod with_complex;
mod with_faer;
mod with_nalgebra;
mod with_ndarray;

/// A point with no structure, in (-1, 1).
fn point(length: usize) -> Vec<f64> {
    (1..=length).map(|i| ((i * i) as f64).sin()).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The central difference of `function` along `direction`.
fn difference(function: impl Fn(&[f64]) -> Vec<f64>, x: &[f64], direction: &[f64]) -> Vec<f64> {
    const STEP: f64 = 1e-6;
    let at = |step: f64| {
        function(&Vec::from_iter(
            x.iter().zip(direction).map(|(x, d)| x + step * d),
        ))
    };
    at(STEP)
        .iter()
        .zip(at(-STEP))
        .map(|(ahead, behind)| (ahead - behind) / (2.0 * STEP))
        .collect()
}

#[track_caller]
fn near(what: &str, got: &[f64], want: &[f64]) {
    let scale = want
        .iter()
        .fold(1e-3, |largest, x| f64::max(largest, x.abs()));
    let agree = got.len() == want.len()
        && got
            .iter()
            .zip(want)
            .all(|(g, w)| (g - w).abs() <= 1e-6 * scale);
    assert!(agree, "{what}: got {got:?}, want {want:?}");
}

#[track_caller]
fn refuses<R>(message: &str, derivative: impl FnOnce() -> R + std::panic::UnwindSafe) {
    let Err(panic) = std::panic::catch_unwind(derivative) else {
        panic!("no refusal with `{message}`");
    };
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap();
    assert!(text.contains(message), "{text}");
}

/// Two directions with no structure, which together see any wrong element of a gradient.
fn directions(length: usize) -> [Vec<f64>; 2] {
    [1.7, 2.9].map(|rate| {
        (1..=length)
            .map(|i| (rate * (i * i) as f64).cos())
            .collect()
    })
}

/// Declares `check(x, case)`, which holds the derivatives of the module's `operation` against
/// differences: both modes, and second order by nesting and by a recording.
macro_rules! checks {
    () => {
        #[autodiff(Forward, wrt(x), name = curvature)]
        fn gradient(x: &[f64], case: &str) -> Vec<f64> {
            let mut gradient = vec![0.0; x.len()];
            reverse(x, &mut gradient, case, 1.0);
            gradient
        }

        #[track_caller]
        fn check_first_order(x: &[f64], case: &str) {
            let mut gradient = vec![0.0; x.len()];
            assert_eq!(
                reverse(x, &mut gradient, case, 1.0),
                operation(x, case),
                "{case}: the value"
            );
            for v in crate::directions(x.len()) {
                let want = crate::difference(|x| vec![operation(x, case)], x, &v);
                crate::near(
                    &format!("{case}: reverse"),
                    &[crate::dot(&gradient, &v)],
                    &want,
                );
                let (value, tangent) = forward(x, &v, case);
                assert_eq!(value, operation(x, case), "{case}: the value");
                crate::near(&format!("{case}: forward"), &[tangent], &want);
            }
        }

        #[track_caller]
        fn check(x: &[f64], case: &str) {
            check_first_order(x, case);
            check_second_order(x, case);
        }

        #[track_caller]
        fn check_second_order(x: &[f64], case: &str) {
            let [v, _] = crate::directions(x.len());
            let want = crate::difference(|x| gradient(x, case), x, &v);
            crate::near(&format!("{case}: nested"), &curvature(x, &v, case).1, &want);
            let recording = record!(|x: &[f64]| operation(x, case), x);
            crate::near(
                &format!("{case}: recorded"),
                &recording.hvp(&v).unwrap(),
                &want,
            );
        }
    };
}
use checks;
