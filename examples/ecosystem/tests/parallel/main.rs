//! rayon inside a derivative: the right slopes, with the same bits on any number of threads.

/// Makes a test of each row, which is the body of a function of a list, for one engine.
macro_rules! table {
    ($engine:ident, |$x:ident| $($name:ident { $($body:tt)* })*) => {$(
        #[autodiff_runtime::prelude::autodiff]
        mod $name {
            use super::*;

            #[autodiff(Reverse, wrt($x), name = reverse, engine = $engine)]
            #[autodiff(Forward, wrt($x), name = forward, engine = $engine)]
            pub fn function($x: &[f64]) -> f64 {
                $($body)*
            }
        }

        #[test]
        fn $name() {
            for len in LENGTHS {
                crate::check(len, $name::function, $name::reverse, $name::forward);
            }
        }
    )*};
}

mod arguments;
mod compiled;
mod lifted;
mod matrices;
mod orders;
mod stealing;

use rayon::{ThreadPool, ThreadPoolBuilder};
use std::fmt::Debug;
use std::sync::LazyLock;

static POOLS: LazyLock<[ThreadPool; 3]> = LazyLock::new(|| {
    [1, 2, 5].map(|threads| {
        ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
    })
});

/// What `run` gives, which must not depend on the threads.
#[track_caller]
fn on_any_pool<T: PartialEq + Debug + Send>(run: impl Fn() -> T + Sync) -> T {
    let outside = run();
    for pool in &*POOLS {
        let threads = pool.current_num_threads();
        assert!(pool.install(&run) == outside, "{threads} threads differ");
    }
    outside
}

fn numbers(len: usize, step: f64) -> Vec<f64> {
    Vec::from_iter((0..len).map(|i| (1.0 + (i % 9973) as f64 * step).sin()))
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn moved(point: &[f64], direction: &[f64], by: f64) -> Vec<f64> {
    Vec::from_iter(point.iter().zip(direction).map(|(x, d)| x + by * d))
}

#[track_caller]
fn agree(got: f64, want: f64, tolerance: f64) {
    let error = (got - want).abs();
    assert!(
        error <= tolerance * (1.0 + want.abs()),
        "{got}, want {want}"
    );
}

/// Holds forward mode against differences of the function, and reverse mode against forward mode.
fn check(
    len: usize,
    function: fn(&[f64]) -> f64,
    reverse: fn(&[f64], &mut [f64], f64) -> f64,
    forward: fn(&[f64], &[f64]) -> (f64, f64),
) {
    let (point, direction) = (numbers(len, 0.37), numbers(len, 1.93));
    let (value, gradient) = on_any_pool(|| {
        let mut gradient = vec![0.0; len];
        (reverse(&point, &mut gradient, 1.0), gradient)
    });
    let (same, slope) = on_any_pool(|| forward(&point, &direction));
    let expected = function(&point);
    agree(value, expected, 1e-10);
    agree(same, expected, 1e-10);

    let [above, below] = [1e-6, -1e-6].map(|by| function(&moved(&point, &direction, by)));
    let rounding = 1e-8 * (1.0 + expected.abs()) / (1.0 + slope.abs());
    agree(slope, (above - below) / 2e-6, 1e-7 + rounding);
    agree(dot(&gradient, &direction), slope, 1e-9);
    assert!(slope != 0.0, "a constant tests nothing");
}
