//! The derivative of compiled code along one path through it.
//!
//! The code comes in two forms. One tells a [`Recorder`] its graph. The other writes the partials
//! that the graph refers to, and a log of its *decisions*: every integer and condition from outside,
//! or from a float, that could change the graph. While the log stays the same, so does the graph.

use super::compression::Compression;
use super::graph::{Graph, Order};
use super::pattern::Pattern;
use super::schedule::Schedule;
use super::sweeps::Swept;
use crate::Error;
use std::rc::Rc;

/// Fills the partials and the log, as far as they have room.
pub(crate) type Run<'a> = &'a dyn Fn(&mut [f64], &mut [u64]);

// What the log starts with. The macro's `ad/sparse/streams.rs` writes it.
const LOG_LENGTH: usize = 0;
const PARTIALS: usize = 1;
const NEEDS_RECORDING: usize = 2;
const HEADER: usize = 3;

enum Method {
    Scheduled(Schedule),
    Coloured(Swept, Compression),
}

/// What a run has shown.
#[derive(PartialEq)]
pub(crate) enum Outcome {
    Fits,
    AnotherPath,
    /// The partials cannot be trusted: one may have left the range where the whole derivative does
    /// not, a norm is zero, or a rule has failed.
    NeedsRecording,
}

pub(crate) struct Path {
    pub pattern: Rc<Pattern>,
    method: Method,
    partials: usize,
    work: Vec<f64>,
    decisions: Vec<u64>,
    log: Vec<u64>,
}

impl Path {
    /// `run` is at the point where the graph was recorded. Absent if it does not go the same way.
    pub fn new(graph: Graph, pattern: Rc<Pattern>, order: Order, run: Run) -> Option<Path> {
        let (partials, mut log) = (graph.partials, vec![0; HEADER]);
        run(&mut [], &mut log);
        log.resize(log[LOG_LENGTH] as usize, 0);
        let schedule = Schedule::new(&graph, &pattern, order);
        let mut work = vec![1.0; schedule.as_ref().map_or(1 + partials, |it| it.slots)];
        run(&mut work[1..=partials], &mut log);
        let coloured = || Method::Coloured(Swept::new(graph), Compression::new(&pattern, order));
        let method = schedule.map_or_else(coloured, Method::Scheduled);
        (log[..=PARTIALS] == [log.len() as u64, partials as u64]).then(|| Path {
            pattern,
            method,
            partials,
            work,
            decisions: log.clone(),
            log,
        })
    }

    pub fn run(&mut self, run: Run) {
        run(&mut self.work[1..=self.partials], &mut self.log);
    }

    pub fn outcome(&self) -> Outcome {
        let (log, expected) = (&self.log, &self.decisions);
        if log[NEEDS_RECORDING] != 0 {
            Outcome::NeedsRecording
        } else if log[..=PARTIALS] == expected[..=PARTIALS] && log[HEADER..] == expected[HEADER..] {
            Outcome::Fits
        } else {
            Outcome::AnotherPath
        }
    }

    /// The entries at the point of the last run, which must fit.
    pub fn evaluate(&mut self, weights: &[f64], values: &mut [f64]) -> Result<(), Error> {
        match &mut self.method {
            Method::Scheduled(schedule) => {
                schedule.evaluate(&mut self.work, weights, values);
                Ok(())
            }
            Method::Coloured(swept, compression) => {
                compression.evaluate(&mut swept.at(&self.work, weights), values)
            }
        }
    }
}
