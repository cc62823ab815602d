//! Products with a graph's derivatives.

use super::compression::{Lanes, Product, Sweeps, WIDTH};
use super::graph::Graph;
use crate::Error;
use crate::compiled::{dispatch, scale_either};
use std::iter::zip;

/// A graph, and room for the derivatives of its nodes.
pub(crate) struct Swept {
    graph: Graph,
    tangents: Vec<Lanes>,
    /// Adjoints, or for a Hessian their tangents.
    backward: Vec<Lanes>,
    /// The adjoints of the weighted result.
    adjoints: Vec<f64>,
}

/// The same at one point.
pub(crate) struct AtPoint<'a> {
    swept: &'a mut Swept,
    work: &'a [f64],
}

impl Swept {
    pub fn new(graph: Graph) -> Swept {
        Swept {
            graph,
            tangents: Vec::new(),
            backward: Vec::new(),
            adjoints: Vec::new(),
        }
    }

    /// A Jacobian has no weights.
    pub fn at<'a>(&'a mut self, work: &'a [f64], weights: &[f64]) -> AtPoint<'a> {
        let (graph, adjoints) = (&self.graph, &mut self.adjoints);
        if !weights.is_empty() {
            adjoints.clear();
            adjoints.resize(graph.len(), 0.0);
            zip(&graph.outputs, weights).for_each(|(&node, it)| adjoints[node as usize] += it);
            for node in graph.computed().rev() {
                for edge in &graph.edges[node] {
                    adjoints[edge.parent as usize] +=
                        scale_either(adjoints[node], edge.factor().value(work));
                }
            }
        }
        AtPoint { swept: self, work }
    }
}

/// A zero on either side wins, since the edges of an arm that was not taken may hold anything.
#[inline(always)]
fn add_scaled(sum: &mut Lanes, lanes: Lanes, factor: f64) {
    for lane in 0..WIDTH {
        sum[lane] += scale_either(lanes[lane], factor);
    }
}

impl AtPoint<'_> {
    #[inline(always)]
    fn forward(&mut self, seeds: &[Lanes]) {
        let (graph, tangents) = (&self.swept.graph, &mut self.swept.tangents);
        tangents.resize(graph.len(), [0.0; WIDTH]);
        tangents[1..=graph.inputs].copy_from_slice(seeds);
        for node in graph.computed() {
            let mut sum = [0.0; WIDTH];
            for edge in &graph.edges[node] {
                let factor = edge.factor().value(self.work);
                add_scaled(&mut sum, tangents[edge.parent as usize], factor);
            }
            tangents[node] = sum;
        }
    }

    /// A Hessian has no seeds here: its bends start the sweep.
    #[inline(always)]
    fn back(&mut self, seeds: &[Lanes], found: &mut [Lanes]) {
        let Swept {
            graph,
            tangents,
            backward,
            adjoints,
        } = &mut *self.swept;
        backward.clear();
        backward.resize(graph.len(), [0.0; WIDTH]);
        for (&node, &seed) in zip(&graph.outputs, seeds) {
            add_scaled(&mut backward[node as usize], seed, 1.0);
        }
        for node in graph.computed().rev() {
            let own = backward[node];
            for edge in &graph.edges[node] {
                let factor = edge.factor().value(self.work);
                add_scaled(&mut backward[edge.parent as usize], own, factor);
            }
            for bend in &graph.bends[node] {
                let factor = scale_either(adjoints[node], bend.factor.value(self.work));
                let [a, b] = bend.nodes.map(|it| it as usize);
                add_scaled(&mut backward[a], tangents[b], factor);
                add_scaled(&mut backward[b], tangents[a], factor);
            }
        }
        found.copy_from_slice(&backward[1..=graph.inputs]);
    }
}

impl Sweeps for AtPoint<'_> {
    fn multiply(&mut self, by: Product, seeds: &[Lanes], found: &mut [Lanes]) -> Result<(), Error> {
        dispatch(
            #[inline(always)]
            || {
                if by == Product::Transpose {
                    return self.back(seeds, found);
                }
                self.forward(seeds);
                if by == Product::Hessian {
                    return self.back(&[], found);
                }
                for (found, &node) in zip(found, &self.swept.graph.outputs) {
                    *found = self.swept.tangents[node as usize];
                }
            },
        );
        Ok(())
    }
}
