//! The derivative of code that only the lifted engine takes. Each evaluation is recorded and swept.

use super::compression::{self, Compression, Lanes, Product, Sweeps, WIDTH};
use super::graph::{Factor, Graph, Order};
use super::lists::Lists;
use super::pattern::Pattern;
use crate::Error;
use crate::recording::trace::Call;
use crate::recording::{Evaluation, defined};
use crate::scalar::Dual;
use std::iter::zip;
use std::rc::Rc;

/// A colouring, which serves for as long as the recordings have this graph.
pub(crate) struct Colouring {
    pub graph: Graph,
    pub pattern: Rc<Pattern>,
    compression: Compression,
}

impl Colouring {
    pub fn new(graph: Graph, pattern: Rc<Pattern>, order: Order) -> Colouring {
        Colouring {
            compression: Compression::new(&pattern, order),
            graph,
            pattern,
        }
    }

    pub fn evaluate(
        &mut self,
        (evaluation, order): (&Evaluation, Order),
        weights: &[f64],
        values: &mut [f64],
    ) -> Result<(), Error> {
        let sweeps = &mut Weighted(evaluation, weights);
        self.compression.evaluate(sweeps, values)?;
        (values.iter_mut()).for_each(|it| *it = defined(*it));
        // A rule's word is the one part of the graph that has not been seen.
        let mut calls = evaluation.trace.calls.iter();
        let Some(call) = calls.find(|it| it.rule.pattern().is_some()) else {
            return Ok(());
        };
        match compression::row_in_doubt((&self.pattern, values), order, sweeps)? {
            Some(row) => Err(Error::WrongPattern {
                rule: call.rule.name(),
                row,
            }),
            None => Ok(()),
        }
    }
}

/// The graph of a recording, whose factors mean nothing.
pub(crate) fn graph(
    Evaluation {
        trace,
        inputs,
        outputs,
    }: &Evaluation,
    order: Order,
) -> Graph {
    let (mut graph, mut nodes) = (Graph::new(inputs.len()), vec![0; trace.len()]);
    zip(inputs, 1..).for_each(|(&input, node)| nodes[input] = node);
    let mut calls = trace
        .calls
        .iter()
        .filter(|it| !it.outputs.is_empty())
        .peekable();
    let mut choices = trace.choices.iter().flatten().peekable();
    let mut at = inputs.last().map_or(1, |it| it + 1);
    while at < trace.len() {
        if let Some(call) = calls.next_if(|it| it.outputs.start == at) {
            add_call(&mut graph, &mut nodes, call, order);
            at = call.outputs.end;
            continue;
        }
        let operation = &trace.nodes[at];
        let choice = choices.next_if(|it| it.node as usize == at);
        let parents = choice.map_or(operation.parents, |it| it.candidates);
        let [a, b] = parents.map(|it| nodes[it as usize]);
        graph.edge(a, Factor::ONE);
        graph.edge(b, Factor::ONE);
        for (pair, is_curved) in zip([[a, a], [a, b], [b, b]], operation.curves()) {
            if is_curved && order == Order::Hessian {
                graph.bend(pair, Factor::ONE);
            }
        }
        nodes[at] = graph.close();
        at += 1;
    }
    graph.outputs.extend(outputs.iter().map(|&it| nodes[it]));
    graph
}

/// Each output may be any function of its inputs, which are all of them unless the rule says otherwise.
fn add_call(graph: &mut Graph, nodes: &mut [u32], call: &Call, order: Order) {
    let mut function_of = |nodes: &[u32], inputs: &mut dyn Iterator<Item = usize>| {
        inputs.for_each(|it| graph.edge(nodes[call.inputs[it]], Factor::ONE));
        let all = graph.close();
        graph.edge(all, Factor::ONE);
        if order == Order::Hessian {
            graph.bend([all; 2], Factor::ONE);
        }
        graph.close()
    };
    let Some(entries) = call.rule.pattern() else {
        let node = function_of(nodes, &mut (0..call.inputs.len()));
        return nodes[call.outputs.clone()].fill(node);
    };
    let (name, count) = (call.rule.name(), call.outputs.len());
    if let Some((output, _)) = entries.iter().find(|it| it.0 >= count) {
        panic!("the pattern of `{name}` names output {output}, but it has {count} outputs");
    }
    let rows = Lists::grouped(count, entries.into_iter());
    for (row, output) in call.outputs.clone().enumerate() {
        nodes[output] = function_of(nodes, &mut rows[row].iter().copied());
    }
}

/// A Jacobian has no weights.
struct Weighted<'a>(&'a Evaluation, &'a [f64]);

impl Sweeps for Weighted<'_> {
    fn multiply(&mut self, by: Product, seeds: &[Lanes], found: &mut [Lanes]) -> Result<(), Error> {
        let Weighted(
            Evaluation {
                trace,
                inputs,
                outputs,
            },
            weights,
        ) = *self;
        let (seeded, read) = match by {
            Product::Jacobian => (inputs, outputs),
            Product::Transpose => (outputs, inputs),
            Product::Hessian => (inputs, inputs),
        };
        let seeds = zip(seeded.iter().copied(), seeds.iter().copied());
        let all = match by {
            Product::Transpose => trace.adjoints(seeds)?,
            _ => trace.tangents(seeds)?,
        };
        if by != Product::Hessian {
            zip(found, read).for_each(|(found, &node)| *found = all[node]);
            return Ok(());
        }
        let weights = weights.iter().map(|&it| Dual::new(it, [0.0; WIDTH]));
        let all = trace.adjoints_with_tangents(zip(outputs.iter().copied(), weights), &all)?;
        zip(found, read).for_each(|(found, &node)| *found = all[node].tangents());
        Ok(())
    }
}
