//! The things that are timed.

use crate::Result;
use peak_alloc::PeakAlloc;
use std::hint::black_box;
use std::time::{Duration, Instant};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// One computation on one input.
pub trait Subject {
    /// The time of that many calls in a row, by the clock. A virtual machine can report too little
    /// processor time, and a minimum would seek out that error.
    fn time(&mut self, calls: u32) -> Result<Duration>;

    /// What one call computes.
    fn output(&mut self) -> Result<Vec<f64>>;

    /// The most heap that the first call holds, beside its inputs and an output of `len` numbers.
    fn peak_bytes(&mut self, len: usize) -> Result<usize>;
}

/// A subject under the name by which columns refer to it. It is made only when its row runs.
pub struct Entry {
    pub name: &'static str,
    /// The entry of the same row whose output this one must reproduce.
    pub agrees_with: Option<&'static str>,
    pub make: Box<dyn Fn() -> Result<Box<dyn Subject>>>,
}

impl Entry {
    pub fn new<S: Subject + 'static>(
        name: &'static str,
        make: impl Fn() -> Result<S> + 'static,
    ) -> Self {
        Self {
            name,
            agrees_with: None,
            make: Box::new(move || Ok(Box::new(make()?))),
        }
    }

    /// An entry that calls `run` on a fresh `input` and a reused output buffer.
    pub fn call<I: 'static>(
        name: &'static str,
        input: impl Fn() -> I + 'static,
        run: impl Fn(&mut I, &mut Vec<f64>) + Copy + 'static,
    ) -> Self {
        Self::new(name, move || {
            Ok(Call {
                input: input(),
                run,
                out: Vec::new(),
            })
        })
    }

    pub fn agreeing_with(self, other: &'static str) -> Self {
        Self {
            agrees_with: Some(other),
            ..self
        }
    }
}

struct Call<I, F> {
    input: I,
    run: F,
    out: Vec<f64>,
}

impl<I, F: Fn(&mut I, &mut Vec<f64>)> Subject for Call<I, F> {
    fn time(&mut self, calls: u32) -> Result<Duration> {
        let start = Instant::now();
        for _ in 0..calls {
            (self.run)(black_box(&mut self.input), black_box(&mut self.out));
        }
        Ok(start.elapsed())
    }

    fn output(&mut self) -> Result<Vec<f64>> {
        self.time(1)?;
        Ok(self.out.clone())
    }

    fn peak_bytes(&mut self, len: usize) -> Result<usize> {
        self.out.reserve(len);
        HEAP.reset_peak_usage();
        let before = HEAP.current_usage();
        self.time(1)?;
        Ok(HEAP.peak_usage().saturating_sub(before))
    }
}
