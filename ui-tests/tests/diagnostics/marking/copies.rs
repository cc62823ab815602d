use autodiff_runtime::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering};

#[autodiff]
struct Valve(f64);

impl Drop for Valve {
    fn drop(&mut self) {}
}

#[autodiff]
fn counted(x: f64) -> f64 {
    const FIRST: u32 = 1;
    static CALLS: AtomicU32 = AtomicU32::new(FIRST);
    x * f64::from(CALLS.fetch_add(1, Ordering::SeqCst))
}

fn main() {}
