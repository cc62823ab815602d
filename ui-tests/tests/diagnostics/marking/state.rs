use autodiff_runtime::checkpoint;
use autodiff_runtime::prelude::*;

#[derive(Clone)]
struct Counter(u32);

#[autodiff]
fn counted(rate: f64) -> f64 {
    checkpoint(Counter(0), &rate, 10, |counter, _, _| counter.0 += 1);
    rate
}

fn main() {}
