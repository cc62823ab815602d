//! The three sweeps over a trace. Each carries `W` lanes, and gives a list with an entry per node.

use super::partials;
use super::trace::{Call, Node, Trace};
use crate::Error;
use crate::lifted::number::linear::{Number, constants, floats, vanish, zeros};
use crate::scalar::{Dual, Scalar};
use std::array::from_fn;

type Lanes<const W: usize> = [f64; W];

impl Trace {
    /// Sweeps forward from the tangents of some variables.
    pub fn tangents<const W: usize>(
        &self,
        seeds: impl Iterator<Item = (usize, Lanes<W>)>,
    ) -> Result<Vec<Lanes<W>>, Error> {
        let mut tangents = self.seeded([0.0; W], seeds, sum);
        let mut done = 1;
        for call in self.calls.iter().map(Some).chain([None]) {
            let end = call.map_or(self.nodes.len(), |call| call.outputs.start);
            for (index, Node { parents, first, .. }) in (done..).zip(&self.nodes[done..end]) {
                let [a, b] = parents.map(|parent| tangents[parent as usize]);
                tangents[index] = sum(tangents[index], combination([a, b], *first));
            }
            let Some(call) = call else { break };
            for lane in 0..W {
                let (inputs, mut outputs) =
                    (input_lane(call, &tangents, lane), zeros(call.outputs.len()));
                if !vanish(&inputs) {
                    call.rule.pushforward(&inputs, &mut outputs)?;
                }
                for (node, output) in call.outputs.clone().zip(outputs) {
                    tangents[node][lane] = output.value;
                }
            }
            done = call.outputs.end;
        }
        Ok(tangents)
    }

    /// Sweeps back from the seeds of some results.
    pub fn adjoints<const W: usize>(
        &self,
        seeds: impl Iterator<Item = (usize, Lanes<W>)>,
    ) -> Result<Vec<Lanes<W>>, Error> {
        let through_node = |node: &Node, adjoint: Lanes<W>| {
            (adjoint != [0.0; W]).then(|| {
                node.first
                    .map(|partial| adjoint.map(|lane| lane.scale(partial)))
            })
        };
        let through_call = |call: &Call, seeds: &[Lanes<W>]| {
            let mut terms = vec![[0.0; W]; call.inputs.len()];
            for lane in 0..W {
                let adjoints =
                    pullback(call, &Vec::from_iter(seeds.iter().map(|seed| seed[lane])))?;
                terms
                    .iter_mut()
                    .zip(adjoints)
                    .for_each(|(term, adjoint)| term[lane] = adjoint);
            }
            Ok(terms)
        };
        self.sweep_back(
            self.seeded([0.0; W], seeds, sum),
            sum,
            through_node,
            through_call,
        )
    }

    /// Sweeps back from some results with the adjoints' tangents, given the tangent of every node.
    pub fn adjoints_with_tangents<const W: usize>(
        &self,
        seeds: impl Iterator<Item = (usize, Dual<f64, W>)>,
        tangents: &[Lanes<W>],
    ) -> Result<Vec<Dual<f64, W>>, Error> {
        let through_node = |node: &Node, adjoint: Dual<f64, W>| {
            let parents = node.parents.map(|parent| tangents[parent as usize]);
            let ([a, b], [aa, ab, bb]) = (node.first, node.second);
            let term =
                |first, second| adjoint.scale(Dual::new(first, change_of_partial(parents, second)));
            Some([term(a, [aa, ab]), term(b, [ab, bb])])
        };
        let through_call = |call: &Call, seeds: &[Dual<f64, W>]| {
            let values = Vec::from_iter(seeds.iter().map(|seed| seed.primal()));
            let mut slopes = vec![[0.0; W]; call.inputs.len()];
            for lane in 0..W {
                let seed_tangents = Vec::from_iter(seeds.iter().map(|seed| seed.tangents()[lane]));
                if vanish(&values) && vanish(&seed_tangents) {
                    continue;
                }
                let mut found = zeros(slopes.len());
                call.rule.curvature(
                    &constants(&values),
                    &constants(&seed_tangents),
                    &input_lane(call, tangents, lane),
                    &mut found,
                )?;
                for (slope, found) in slopes.iter_mut().zip(found) {
                    slope[lane] = found.value;
                }
            }
            let adjoints = pullback(call, &values)?.into_iter().zip(slopes);
            Ok(adjoints
                .map(|(adjoint, slopes)| Dual::new(adjoint, slopes))
                .collect())
        };
        let add = |a, b| a + b;
        let adjoints = self.seeded(Dual::passive(0.0), seeds, add);
        self.sweep_back(adjoints, add, through_node, through_call)
    }

    fn seeded<A: Copy>(
        &self,
        zero: A,
        seeds: impl Iterator<Item = (usize, A)>,
        add: impl Fn(A, A) -> A,
    ) -> Vec<A> {
        let mut all = vec![zero; self.nodes.len()];
        for (node, seed) in seeds.filter(|&(node, _)| node != 0) {
            all[node] = add(all[node], seed);
        }
        all
    }

    fn sweep_back<A: Copy>(
        &self,
        mut adjoints: Vec<A>,
        add: impl Fn(A, A) -> A,
        through_node: impl Fn(&Node, A) -> Option<[A; 2]>,
        through_call: impl Fn(&Call, &[A]) -> Result<Vec<A>, Error>,
    ) -> Result<Vec<A>, Error> {
        let mut done = self.nodes.len();
        for call in self.calls.iter().rev().map(Some).chain([None]) {
            for index in (call.map_or(1, |call| call.outputs.end)..done).rev() {
                let node = &self.nodes[index];
                if let Some(terms) = through_node(node, adjoints[index]) {
                    let parents = node.parents.map(|parent| parent as usize);
                    for (parent, term) in parents.into_iter().zip(terms) {
                        adjoints[parent] = add(adjoints[parent], term);
                    }
                }
            }
            let Some(call) = call else { break };
            let terms = through_call(call, &adjoints[call.outputs.clone()])?;
            for (&input, term) in call.inputs.iter().zip(terms) {
                adjoints[input] = add(adjoints[input], term);
            }
            done = call.outputs.start;
        }
        Ok(adjoints)
    }
}

#[inline(always)]
fn sum<const W: usize>(a: Lanes<W>, b: Lanes<W>) -> Lanes<W> {
    from_fn(|lane| a[lane] + b[lane])
}

#[inline(always)]
fn combination<const W: usize>([a, b]: [Lanes<W>; 2], [by_a, by_b]: [f64; 2]) -> Lanes<W> {
    from_fn(|lane| a[lane].scale(by_a) + b[lane].scale(by_b))
}

#[inline(always)]
fn change_of_partial<const W: usize>(tangents: [Lanes<W>; 2], second: [f64; 2]) -> Lanes<W> {
    let felt = |side: usize| match partials::is_straight(second[side]) {
        true => [0.0; W],
        false => tangents[side],
    };
    combination([felt(0), felt(1)], second)
}

fn input_lane<const W: usize>(call: &Call, tangents: &[Lanes<W>], lane: usize) -> Vec<Number> {
    call.inputs
        .iter()
        .map(|&node| Number::constant(tangents[node][lane]))
        .collect()
}

fn pullback(call: &Call, seeds: &[f64]) -> Result<Vec<f64>, Error> {
    let mut adjoints = zeros(call.inputs.len());
    if !vanish(seeds) {
        call.rule.pullback(&constants(seeds), &mut adjoints)?;
    }
    Ok(floats(&adjoints))
}
