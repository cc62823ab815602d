//! The trace of one call, as its pullback and its tangent form.

use super::Tracing;
use super::engine::nodes;
use super::trace::Trace;
use crate::Error;
use crate::lifted::number::Real;
use crate::lifted::number::linear::{Linear, Number, set};
use crate::scalar::Dual;
use std::iter::zip;

pub struct TracedCall {
    trace: Trace,
    inputs: Vec<usize>,
    outputs: Vec<usize>,
}

impl TracedCall {
    pub fn new(trace: Trace, inputs: &[Real<Tracing>], outputs: &[Real<Tracing>]) -> Self {
        TracedCall {
            inputs: nodes(&trace, inputs),
            outputs: nodes(&trace, outputs),
            trace,
        }
    }
}

fn one_lane(nodes: &[usize], numbers: &[Number]) -> impl Iterator<Item = (usize, [f64; 1])> {
    zip(nodes, numbers).map(|(&node, number)| (node, [number.value]))
}

impl Linear<Number> for TracedCall {
    fn name(&self) -> &'static str {
        "a recorded call"
    }

    fn pullback(&self, seeds: &[Number], adjoints: &mut [Number]) -> Result<(), Error> {
        let found = self.trace.adjoints(one_lane(&self.outputs, seeds))?;
        set(adjoints, self.inputs.iter().map(|&node| found[node][0]));
        Ok(())
    }

    fn pushforward(&self, tangents: &[Number], outputs: &mut [Number]) -> Result<(), Error> {
        let found = self.trace.tangents(one_lane(&self.inputs, tangents))?;
        set(outputs, self.outputs.iter().map(|&node| found[node][0]));
        Ok(())
    }

    fn curvature(
        &self,
        seeds: &[Number],
        seed_tangents: &[Number],
        tangents: &[Number],
        out: &mut [Number],
    ) -> Result<(), Error> {
        let tangents = self.trace.tangents(one_lane(&self.inputs, tangents))?;
        let seeds = zip(seeds, seed_tangents).map(|(it, by)| Dual::new(it.value, [by.value]));
        let seeds = zip(self.outputs.iter().copied(), seeds);
        let found = self.trace.adjoints_with_tangents(seeds, &tangents)?;
        set(out, self.inputs.iter().map(|&node| found[node].tangent()));
        Ok(())
    }
}
