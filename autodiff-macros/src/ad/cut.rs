//! Which values of a block to store, so that the reverse sweep can compute all that it needs.
//!
//! Values that cannot be computed again are sources, values that are needed are sinks, and the
//! fewest values that separate them are a minimum vertex cut. Of those cuts, the one nearest the
//! sinks leaves least to compute.

use std::collections::VecDeque;

pub struct Value {
    /// The earlier values that it can be computed from; absent if it cannot be.
    pub operands: Option<Vec<usize>>,
    pub needed: bool,
}

const UNLIMITED: u32 = u32::MAX / 2;
const SOURCE: usize = 0;
const SINK: usize = 1;

/// For each value, whether to store it.
pub fn choose(values: &[Value]) -> Vec<bool> {
    let (into, out_of) = (|value: usize| 2 + 2 * value, |value: usize| 3 + 2 * value);
    let mut network = Network::new(2 + 2 * values.len());
    for (position, value) in values.iter().enumerate() {
        network.connect(into(position), out_of(position), 1);
        match &value.operands {
            None => network.connect(SOURCE, into(position), UNLIMITED),
            Some(operands) => {
                for &operand in operands {
                    network.connect(out_of(operand), into(position), UNLIMITED);
                }
            }
        }
        if value.needed {
            network.connect(out_of(position), SINK, UNLIMITED);
        }
    }
    let toward_sink = network.saturate();
    let reaches_sink = |node: usize| toward_sink[node].is_some();
    let is_cut = |value| reaches_sink(out_of(value)) && !reaches_sink(into(value));
    (0..values.len()).map(is_cut).collect()
}

/// A flow network. Edge `e ^ 1` is the reverse of edge `e`.
struct Network {
    leaving: Vec<Vec<usize>>,
    heads: Vec<usize>,
    capacities: Vec<u32>,
}

impl Network {
    fn new(nodes: usize) -> Network {
        Network {
            leaving: vec![Vec::new(); nodes],
            heads: Vec::new(),
            capacities: Vec::new(),
        }
    }

    fn connect(&mut self, from: usize, to: usize, capacity: u32) {
        for (from, to, capacity) in [(from, to, capacity), (to, from, 0)] {
            self.leaving[from].push(self.heads.len());
            self.heads.push(to);
            self.capacities.push(capacity);
        }
    }

    /// Sends all the flow that fits, and gives the last result of [`Network::paths_to_sink`].
    fn saturate(&mut self) -> Vec<Option<usize>> {
        loop {
            let toward_sink = self.paths_to_sink();
            if toward_sink[SOURCE].is_none() {
                return toward_sink;
            }
            // One search usually serves many disjoint paths.
            for first in self.leaving[SOURCE].clone() {
                let next = |&edge: &usize| {
                    toward_sink[self.heads[edge]].filter(|_| self.heads[edge] != SINK)
                };
                let path: Vec<usize> = std::iter::successors(Some(first), next).collect();
                let arrives = path.last().is_some_and(|&edge| self.heads[edge] == SINK);
                if arrives && path.iter().all(|&edge| self.capacities[edge] > 0) {
                    for edge in path {
                        self.capacities[edge] -= 1;
                        self.capacities[edge ^ 1] += 1;
                    }
                }
            }
        }
    }

    /// For each node that can still reach the sink, the edge to leave by.
    fn paths_to_sink(&self) -> Vec<Option<usize>> {
        let mut toward_sink = vec![None; self.leaving.len()];
        toward_sink[SINK] = Some(usize::MAX);
        let mut queue = VecDeque::from([SINK]);
        while let Some(node) = queue.pop_front() {
            for &edge in self.leaving[node].iter().filter(|_| node != SOURCE) {
                let tail = self.heads[edge];
                if self.capacities[edge ^ 1] > 0 && toward_sink[tail].is_none() {
                    toward_sink[tail] = Some(edge ^ 1);
                    queue.push_back(tail);
                }
            }
        }
        toward_sink
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(operands: Option<&[usize]>, needed: bool) -> Value {
        let operands = operands.map(<[usize]>::to_vec);
        Value { operands, needed }
    }

    #[test]
    fn one_source_serves_two_needs() {
        let values = [
            value(None, false),
            value(Some(&[0]), true),
            value(Some(&[0]), true),
        ];
        assert_eq!(choose(&values), [true, false, false]);
    }

    #[test]
    fn one_need_of_two_sources_is_stored_itself() {
        let values = [
            value(None, false),
            value(None, false),
            value(Some(&[0, 1]), true),
        ];
        assert_eq!(choose(&values), [false, false, true]);
    }

    #[test]
    fn nothing_is_stored_without_a_source() {
        let values = [value(Some(&[]), false), value(Some(&[0]), true)];
        assert_eq!(choose(&values), [false, false]);
    }
}
