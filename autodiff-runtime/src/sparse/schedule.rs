//! A table of the products that add up to each entry.
//!
//! It is made by one reverse sweep over the graph with symbols for numbers, which for a Hessian is
//! Gower and Mello's *edge pushing*. Constant partials are multiplied out on the way. So for a sum or
//! a map of independent iterations, what is left adds each local partial to its entry, and no more.

use super::graph::{Factor, Graph, Order, narrow};
use super::pattern::Pattern;
use crate::compiled::scale_either;
use std::iter::zip;

/// Past this many terms for each edge and entry, sweeps of a colouring are quicker and smaller.
const MOST_TERMS: usize = 6;

/// `coefficient * work[slots[0]] * work[slots[1]]`. The slot of the 1 comes last.
#[derive(Clone, Copy)]
struct Term {
    coefficient: f64,
    slots: [u32; 2],
}

impl Term {
    fn of(slot: usize) -> Term {
        Term {
            coefficient: 1.0,
            slots: [narrow(slot), 0],
        }
    }

    fn scaled(self, by: f64) -> Term {
        let coefficient = self.coefficient * by;
        Term {
            coefficient,
            ..self
        }
    }

    /// A zero wins, since the partials of an arm that was not taken may hold anything.
    #[inline(always)]
    fn value(self, work: &[f64]) -> f64 {
        let [a, b] = self.slots.map(|slot| work[slot as usize]);
        #[cold]
        fn not_a_number(a: f64, b: f64) -> f64 {
            scale_either(a, b)
        }
        // A branch that is never taken costs less than two tests for zero.
        self.coefficient
            * if (a * b).is_nan() {
                not_a_number(a, b)
            } else {
                a * b
            }
    }
}

/// A term with one slot, and the entry that it is added to.
#[derive(Clone, Copy)]
struct Single {
    entry: u32,
    slot: u32,
    coefficient: f64,
}

pub(crate) struct Schedule {
    /// Sums that are used more than once, which follow the partials and the weights in the work list.
    first_sum: usize,
    sums: Vec<(u32, Term)>,
    /// The part of each entry that is the same at every point.
    constants: Vec<f64>,
    /// The slot and the coefficient of each entry's first term, if most have one. They save a pass over the entries.
    leading: (Vec<u32>, Vec<f64>),
    singles: Vec<Single>,
    products: Vec<(u32, Term)>,
    /// The length of the work list.
    pub slots: usize,
}

impl Schedule {
    /// Absent if it would be too long.
    pub fn new(graph: &Graph, pattern: &Pattern, order: Order) -> Option<Schedule> {
        let weights = match order {
            Order::Jacobian => 0,
            Order::Hessian => graph.outputs.len(),
        };
        let first_sum = 1 + graph.partials + weights;
        let size = graph.edges.items.len() + graph.bends.items.len() + graph.outputs.len();
        let mut sweep = Sweep {
            graph,
            pending: vec![Vec::new(); graph.len()],
            budget: MOST_TERMS * (size + pattern.len()) + 1,
            schedule: Schedule {
                first_sum,
                sums: Vec::new(),
                constants: vec![0.0; pattern.len()],
                leading: Default::default(),
                singles: Vec::new(),
                products: Vec::new(),
                slots: first_sum,
            },
        };
        match order {
            Order::Jacobian => sweep.jacobian()?,
            Order::Hessian => sweep.hessian()?,
        }
        Some(sweep.finish(pattern, order))
    }

    /// `work` has the partials. A Jacobian has no weights.
    pub fn evaluate(&self, work: &mut [f64], weights: &[f64], values: &mut [f64]) {
        work[self.first_sum - weights.len()..self.first_sum].copy_from_slice(weights);
        work[self.first_sum..].fill(0.0);
        for &(slot, term) in &self.sums {
            work[slot as usize] += term.value(work);
        }
        let (slots, coefficients) = &self.leading;
        if slots.is_empty() {
            values.copy_from_slice(&self.constants);
        }
        for ((value, constant), (&slot, coefficient)) in
            zip(zip(&mut *values, &self.constants), zip(slots, coefficients))
        {
            *value = constant + coefficient * work[slot as usize];
        }
        for it in &self.singles {
            values[it.entry as usize] += it.coefficient * work[it.slot as usize];
        }
        for &(entry, term) in &self.products {
            values[entry as usize] += term.value(work);
        }
        match *weights {
            [1.0] => {}
            [weight] if weight.is_normal() => values.iter_mut().for_each(|it| *it *= weight),
            [weight] => values
                .iter_mut()
                .for_each(|it| *it = scale_either(weight, *it)),
            _ => {}
        }
    }

    fn choose_leading_terms(&mut self) {
        // Slot 0 holds a 1.
        let (mut slots, mut coefficients) = (
            vec![0; self.constants.len()],
            vec![0.0; self.constants.len()],
        );
        let mut others = Vec::new();
        for &it in &self.singles {
            match slots[it.entry as usize] {
                0 => {
                    (slots[it.entry as usize], coefficients[it.entry as usize]) =
                        (it.slot, it.coefficient)
                }
                _ => others.push(it),
            }
        }
        if 4 * (self.singles.len() - others.len()) >= 3 * slots.len() {
            (self.leading, self.singles) = ((slots, coefficients), others);
        }
    }
}

/// The key of a node's adjoint, among its pairs with other nodes.
const ADJOINT: u32 = 0;

struct Sweep<'a> {
    graph: &'a Graph,
    /// The terms that have reached each node. In a Jacobian the key is a row. In a Hessian it is a
    /// node that is no later, and the term is the factor of a bend between the two.
    pending: Vec<Vec<(u32, Term)>>,
    /// How many more terms may be made.
    budget: usize,
    schedule: Schedule,
}

impl Sweep<'_> {
    fn jacobian(&mut self) -> Option<()> {
        let graph = self.graph;
        for (row, &node) in graph.outputs.iter().enumerate() {
            self.add(node, narrow(row), Term::of(0))?;
        }
        for node in graph.computed().rev() {
            for (row, mut term) in self.sums_at(node) {
                for edge in &graph.edges[node] {
                    let product = self.times(&mut term, edge.factor());
                    self.add(edge.parent, row, product)?;
                }
            }
        }
        Some(())
    }

    fn hessian(&mut self) -> Option<()> {
        let graph = self.graph;
        // Only these need an adjoint.
        let mut is_curved = vec![false; graph.len()];
        for node in graph.computed() {
            is_curved[node] = !graph.bends[node].is_empty()
                || (graph.edges[node].iter()).any(|it| is_curved[it.parent as usize]);
        }
        for (output, &node) in graph.outputs.iter().enumerate() {
            // A lone weight multiplies the finished entries, which leaves more of their terms constant.
            let slot = match graph.outputs.len() {
                1 => 0,
                _ => 1 + graph.partials + output,
            };
            if is_curved[node as usize] {
                self.add(node, ADJOINT, Term::of(slot))?;
            }
        }
        for node in graph.computed().rev() {
            let edges = &graph.edges[node];
            for (other, mut term) in self.sums_at(node) {
                if other == ADJOINT {
                    for edge in edges.iter().filter(|it| is_curved[it.parent as usize]) {
                        let product = self.times(&mut term, edge.factor());
                        self.add(edge.parent, ADJOINT, product)?;
                    }
                    for bend in &graph.bends[node] {
                        let product = self.times(&mut term, bend.factor);
                        self.add_bend(bend.nodes, product)?;
                    }
                    continue;
                }
                for (position, edge) in edges.iter().enumerate() {
                    let mut product = self.times(&mut term, edge.factor());
                    if other as usize != node {
                        self.add_bend([edge.parent, other], product)?;
                        continue;
                    }
                    for (offset, second) in edges[position..].iter().enumerate() {
                        let both = self.times(&mut product, second.factor());
                        let copies = if offset == 0 { 1.0 } else { 2.0 };
                        self.add_bend([edge.parent, second.parent], both.scaled(copies))?;
                    }
                }
            }
        }
        Some(())
    }

    fn add(&mut self, node: u32, key: u32, term: Term) -> Option<()> {
        self.pending[node as usize].push((key, term));
        self.budget = self.budget.checked_sub(1)?;
        Some(())
    }

    fn add_bend(&mut self, [a, b]: [u32; 2], term: Term) -> Option<()> {
        self.add(a.max(b), a.min(b), term)
    }

    /// A term with two slots is first replaced by its value.
    fn times(&mut self, term: &mut Term, factor: Factor) -> Term {
        if factor.slot != 0 && term.slots[1] != 0 {
            *term = self.sum([*term].into_iter());
        }
        let mut product = term.scaled(factor.coefficient);
        if factor.slot != 0 {
            let other = product.slots[0];
            product.slots = [other.max(factor.slot), other.min(factor.slot)];
        }
        product
    }

    fn sum(&mut self, terms: impl Iterator<Item = Term>) -> Term {
        let slot = self.schedule.slots;
        self.schedule.slots += 1;
        (self.schedule.sums).extend(terms.map(|it| (narrow(slot), it)));
        Term::of(slot)
    }

    /// The terms of a node in the order of their keys. Those that differ only in coefficient are one.
    fn take(&mut self, node: usize) -> Vec<(u32, Term)> {
        let mut terms = std::mem::take(&mut self.pending[node]);
        terms.sort_by_key(|(key, term)| (*key, term.slots));
        terms.dedup_by(|next, kept| {
            let is_alike = (next.0, next.1.slots) == (kept.0, kept.1.slots);
            kept.1.coefficient += if is_alike { next.1.coefficient } else { 0.0 };
            is_alike
        });
        terms
    }

    /// One term for each key.
    fn sums_at(&mut self, node: usize) -> Vec<(u32, Term)> {
        let terms = self.take(node);
        if terms.is_sorted_by(|a, b| a.0 < b.0) {
            return terms;
        }
        let sum = |group: &[(u32, Term)]| match group {
            [only] => *only,
            _ => (group[0].0, self.sum(group.iter().map(|it| it.1))),
        };
        terms.chunk_by(|a, b| a.0 == b.0).map(sum).collect()
    }

    /// What has reached the inputs is the matrix.
    fn finish(mut self, pattern: &Pattern, order: Order) -> Schedule {
        for input in 0..self.graph.inputs {
            for (key, term) in self.take(input + 1) {
                let (row, column) = match order {
                    Order::Jacobian => (key as usize, input),
                    Order::Hessian => (input, key as usize - 1),
                };
                let is_doubled = order == Order::Hessian && row == column;
                let term = term.scaled(if is_doubled { 2.0 } else { 1.0 });
                let entry = pattern.position(row, column);
                let entry = narrow(entry.expect("the pattern is of the same graph"));
                let (schedule, coefficient) = (&mut self.schedule, term.coefficient);
                match term.slots {
                    [0, _] => schedule.constants[entry as usize] += coefficient,
                    [slot, 0] => schedule.singles.push(Single {
                        entry,
                        slot,
                        coefficient,
                    }),
                    _ => schedule.products.push((entry, term)),
                }
            }
        }
        self.schedule.choose_leading_terms();
        self.schedule
    }
}
