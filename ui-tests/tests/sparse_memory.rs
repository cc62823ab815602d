//! A warm plan allocates nothing, and holds memory in proportion to its entries. It is one test, to be alone on the heap.
use autodiff_runtime::prelude::*;
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// An upwind scheme, and one dense row.
#[autodiff]
fn residuals(x: &[f64]) -> Vec<f64> {
    let flux = |w: &[f64]| w[1] * if w[1] > 0.0 { w[1] - w[0] } else { w[2] - w[1] };
    let mut all: Vec<f64> = x.windows(3).map(flux).collect();
    all.push(x.iter().fold(0.0, |sum, it| (sum + it).sin()));
    all
}

/// The most heap that `run` holds.
fn peak<T>(run: impl FnOnce() -> T) -> (T, usize) {
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    (run(), HEAP.peak_usage() - before)
}

#[test]
fn memory_follows_the_entries() {
    let [small, large] = [2_000, 32_000].map(|size| {
        let (ones, wave) = (
            vec![1.0; size],
            Vec::from_iter((0..size).map(|i| (i as f64).sin())),
        );
        let (plan, bytes) = peak(|| sparse_jacobian!(|x: &[f64]| residuals(x), &ones));
        let mut values = vec![0.0; plan.pattern().len()];
        assert_eq!(peak(|| plan.evaluate(&wave, &mut values)), (Ok(()), 0));
        bytes
    });
    assert!(large < 20 * small, "{small} and {large} bytes");
}
