//! The heap stays flat over many calls, and can be given back. It is one test, to be alone on the heap.
use autodiff_runtime::prelude::*;
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

#[autodiff(Reverse, wrt(x), name = compiled, engine = compiled)]
#[autodiff(Reverse, wrt(x), name = lifted, engine = lifted)]
fn power(x: f64, exponent: usize) -> f64 {
    (0..exponent).fold(1.0, |power, _| power * x)
}

#[test]
fn a_million_calls_keep_the_heap_flat() {
    for derivative in [compiled, lifted] {
        let start = HEAP.current_usage();
        assert_eq!(derivative(1.0, 100_000, 1.0), (1.0, 100_000.0));
        assert_eq!(derivative(3.0, 2, 1.0), (9.0, 6.0));
        let warm = HEAP.current_usage();
        assert!(warm > start + 500_000, "the tape is kept for the next call");

        for _ in 0..1_000_000 {
            assert_eq!(derivative(3.0, 2, 1.0), (9.0, 6.0));
        }
        assert!(HEAP.current_usage() < warm + 10_000);

        autodiff_runtime::release_memory();
        assert!(HEAP.current_usage() < start + 10_000);
    }
}
