//! Statics are not duplicated where that could show, and passive calls run the real function once.
use autodiff_runtime::prelude::*;

mod tables {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    use std::sync::{LazyLock, OnceLock};

    static READS: AtomicUsize = AtomicUsize::new(0);
    pub static CALLS: AtomicUsize = AtomicUsize::new(0);
    static COEFFICIENTS: [f64; 3] = [1.0, 2.0, 3.0];
    static SQUARES: LazyLock<Vec<f64>> =
        LazyLock::new(|| (0..4).map(|i| f64::from(i * i)).collect());

    fn factorials() -> &'static [f64] {
        static ALL: OnceLock<Vec<f64>> = OnceLock::new();
        ALL.get_or_init(|| vec![1.0, 1.0, 2.0, 6.0])
    }

    pub fn reads() -> usize {
        READS.load(Relaxed)
    }

    pub fn measured(scale: f64) -> f64 {
        READS.fetch_add(1, Relaxed);
        2.0 * scale
    }

    pub fn series(x: f64) -> f64 {
        CALLS.fetch_add(1, Relaxed);
        COEFFICIENTS[1] * x + SQUARES[2] * x * x + measured(0.5) * x.powi(3) / factorials()[2]
    }
}

#[autodiff(Reverse, wrt(x))]
fn tabulated(x: &[f64], scales: &[f64]) -> f64 {
    x.iter()
        .zip(scales)
        .map(|(x, scale)| tables::series(*x) * tables::measured(*scale))
        .sum()
}

#[test]
fn tables_are_read_and_counters_are_shared() {
    let mut gradient = [0.0];
    assert_eq!(d_tabulated(&[2.0], &mut gradient, &[0.5], 1.0), 24.0);
    assert_eq!(gradient, [24.0]);
    assert_eq!(tables::reads(), 2);
    assert_eq!(tables::CALLS.load(std::sync::atomic::Ordering::Relaxed), 1);
}
