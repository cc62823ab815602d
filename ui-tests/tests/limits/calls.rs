//! Programs that would be too large if every call were inlined.
use crate::recursion::{differentiated, near};
use autodiff_runtime::checkpoint;
use autodiff_runtime::prelude::*;

/// Each function calls the one after it twice.
macro_rules! tree {
    ($last:ident) => {
        #[autodiff]
        fn $last(t: f64, x: &[f64]) -> f64 { (t * x[0]).sin() + x[1] }
    };
    ($first:ident $next:ident $($rest:ident)*) => {
        #[autodiff]
        fn $first(t: f64, x: &[f64]) -> f64 { 0.5 * $next(t, x) + 0.4 * $next(0.9 * t + x[2], x) }
        tree!($next $($rest)*);
    };
}
tree!(t12 t11 t10 t9 t8 t7 t6 t5 t4 t3 t2 t1 t0);

/// The same, where each passes on vectors of its own and gives one back.
macro_rules! tree_of_vectors {
    ($last:ident) => {
        #[autodiff]
        fn $last(x: &[f64]) -> Vec<f64> { x.iter().map(|it| (it + x[0]).sin()).collect() }
    };
    ($first:ident $next:ident $($rest:ident)*) => {
        #[autodiff]
        fn $first(x: &[f64]) -> Vec<f64> {
            let left = $next(x);
            $next(&left).iter().zip(x).map(|(a, b)| 0.3 * a + 0.5 * b).collect()
        }
        tree_of_vectors!($next $($rest)*);
    };
}
tree_of_vectors!(v10 v9 v8 v7 v6 v5 v4 v3 v2 v1 v0);

#[autodiff]
fn step(state: &mut f64, x: &[f64], _: usize) {
    *state = t9(*state, x);
}

differentiated! {
    twelve_levels: |x| t12(x[3], x);
    in_a_sum_over_data: |x| x.iter().map(|&t| t10(t, x).powi(2)).sum();
    with_vectors: |x| v10(x).iter().sum();
    in_a_checkpoint: |x| t9(checkpoint(t9(x[3], x), x, 7, step), x);
}
