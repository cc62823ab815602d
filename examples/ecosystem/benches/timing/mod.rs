//! What the benchmarks share.

use std::hint::black_box;
use std::time::Instant;

/// Whether the command line has a part of this name, or names no row at all.
pub fn is_selected(name: &str) -> bool {
    let mut filters = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .peekable();
    filters.peek().is_none() || filters.any(|filter| name.contains(&filter))
}

/// The least time of each run, in seconds. They take turns, so that a busy spell slows them alike.
pub fn least<const N: usize>(rounds: usize, mut runs: [&mut dyn FnMut() -> f64; N]) -> [f64; N] {
    let mut least = [f64::MAX; N];
    for _ in 0..rounds {
        for (run, least) in runs.iter_mut().zip(&mut least) {
            let start = Instant::now();
            black_box(run());
            *least = least.min(start.elapsed().as_secs_f64());
        }
    }
    least
}
