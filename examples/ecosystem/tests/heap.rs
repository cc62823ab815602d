//! A gradient leaves the process's allocator as it was. This measures the whole process, so it has one to itself.
#![cfg(target_os = "linux")]

use autodiff_runtime::prelude::*;
use nalgebra::DMatrix;
use std::{hint::black_box, sync::Barrier};

fn resident_mib() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status
        .lines()
        .find(|line| line.starts_with("VmRSS"))
        .unwrap();
    line.split_whitespace()
        .nth(1)
        .unwrap()
        .parse::<usize>()
        .unwrap()
        >> 10
}

#[test]
fn other_threads_still_return_what_they_free() {
    const THREADS: usize = 8;
    gradient!(|a: &DMatrix<f64>| a.sum(), &DMatrix::repeat(510, 510, 1.0));
    autodiff_runtime::release_memory();
    let barrier = Barrier::new(THREADS + 1);
    let resident = std::thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                drop(black_box(Vec::from_iter(
                    (0..50).map(|_| vec![1_u8; 1 << 20]),
                )));
                barrier.wait();
                barrier.wait();
            });
        }
        barrier.wait();
        let resident = resident_mib();
        barrier.wait();
        resident
    });
    assert!(
        resident < 60,
        "{resident} MiB are resident with everything freed"
    );
}
