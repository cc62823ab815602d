//! Repeats a computation as often as a message asks.

use serde_json::{Value, json};
use std::hint::black_box;
use std::time::{Duration, Instant};

pub struct Timer {
    min_runs: u64,
    min_seconds: f64,
    runs: Vec<Duration>,
}

impl Timer {
    pub fn for_input(input: &Value) -> Self {
        Self {
            min_runs: input["min_runs"].as_u64().unwrap_or(1),
            min_seconds: input["min_seconds"].as_f64().unwrap_or(0.0),
            runs: Vec::new(),
        }
    }

    /// Returns the result of the last run.
    pub fn repeat<T>(&mut self, mut run: impl FnMut() -> T) -> T {
        let mut total = Duration::ZERO;
        loop {
            let start = Instant::now();
            let result = black_box(black_box(&mut run)());
            let elapsed = start.elapsed();
            self.runs.push(elapsed);
            total += elapsed;
            if self.runs.len() as u64 >= self.min_runs && total.as_secs_f64() >= self.min_seconds {
                return result;
            }
        }
    }

    pub fn timings(&self) -> Value {
        let timing =
            |run: &Duration| json!({"name": "evaluate", "nanoseconds": run.as_nanos() as u64});
        self.runs.iter().map(timing).collect()
    }
}
