//! The pattern of a graph's Jacobian or Hessian.
//!
//! Both need the set of inputs that some nodes depend on. A set for every node would take quadratic
//! time along a running sum. So only small sets are passed forward, and a large one is found when
//! it is read, by a search back to the sets that are known.

use super::graph::{Graph, Order, narrow};
use super::lists::Lists;
use super::pattern::Pattern;

/// The largest set that is passed on to a node that may never be read.
const SMALL: usize = 32;
/// A node with more children keeps its set however large, so that they do not each search for it.
const FEW_CHILDREN: u8 = 16;

pub(crate) fn pattern(graph: &Graph, order: Order) -> Pattern {
    match order {
        Order::Jacobian => jacobian(graph),
        Order::Hessian => hessian(graph),
    }
}

fn jacobian(graph: &Graph) -> Pattern {
    let sets = Sets::of(graph, graph.outputs.iter().copied());
    let rows = graph.outputs.iter().enumerate();
    let entries =
        rows.flat_map(|(row, &node)| sets.columns(sets.at(node)).map(move |it| (it, row)));
    Pattern::new(graph.outputs.len(), Lists::grouped(graph.inputs, entries))
}

fn hessian(graph: &Graph) -> Pattern {
    let children = children(graph, graph.outputs.iter().copied());
    let used = graph.computed().filter(|&node| children[node] > 0);
    let bends = used.flat_map(|node| &graph.bends[node]).map(|it| it.nodes);
    let sets = Sets::of(graph, bends.clone().flatten());
    let mut blocks = Vec::from_iter(bends.map(|nodes| nodes.map(|node| sets.at(node))));
    blocks.sort_unstable();
    blocks.dedup();

    let mirrored = blocks.iter().flat_map(|&[a, b]| [[a, b], [b, a]]);
    let by_column = mirrored.flat_map(|[a, b]| sets.columns(a).map(move |column| (column, b)));
    let by_column = Lists::grouped(graph.inputs, by_column);
    let (mut columns, mut last_column) = (Lists::empty(0), vec![usize::MAX; graph.inputs]);
    for column in 0..graph.inputs {
        for row in by_column[column].iter().flat_map(|&it| sets.columns(it)) {
            if row >= column && std::mem::replace(&mut last_column[row], column) != column {
                columns.items.push(row);
            }
        }
        columns.items[columns.starts[column]..].sort_unstable();
        columns.close();
    }
    Pattern::new(graph.inputs, columns)
}

/// For each node, how many of its children lead to one of the roots. A root has the greatest count.
fn children(graph: &Graph, roots: impl Iterator<Item = u32>) -> Vec<u8> {
    let mut children = vec![0_u8; graph.len()];
    roots.for_each(|root| children[root as usize] = u8::MAX);
    for node in graph.computed().rev() {
        if children[node] > 0 {
            for edge in &graph.edges[node] {
                let count = &mut children[edge.parent as usize];
                *count = count.saturating_add(1);
            }
        }
    }
    children
}

struct Sets {
    /// Sets of input nodes, in no order. Set 0 is empty.
    sets: Lists<u32>,
    /// The set of each node, if it is known.
    of: Vec<Option<u32>>,
}

impl Sets {
    /// Finds at least the sets of the nodes that will be read.
    fn of(graph: &Graph, read: impl Iterator<Item = u32>) -> Sets {
        let (mut sets, mut of) = (Lists::empty(1), vec![None; graph.len()]);
        of[0] = Some(0);
        for input in 1..=narrow(graph.inputs) {
            sets.items.push(input);
            sets.close();
            of[input as usize] = Some(input);
        }
        let (mut all, children) = (Sets { sets, of }, children(graph, read));
        let (mut last_search, mut pending) = (vec![0; graph.len()], Vec::new());
        for node in graph.computed().filter(|&node| children[node] > 0) {
            let is_small = |parent: u32| {
                all.of[parent as usize].is_some_and(|it| all.sets[it as usize].len() <= SMALL)
            };
            let mut parents = graph.edges[node].iter().map(|it| it.parent);
            if children[node] > FEW_CHILDREN || parents.all(is_small) {
                all.of[node] = Some(all.search(graph, node, &mut last_search, &mut pending));
            }
        }
        all
    }

    /// The union of the nearest known sets behind the node. `last_search` marks what has been met.
    fn search(
        &mut self,
        graph: &Graph,
        node: usize,
        last_search: &mut [u32],
        pending: &mut Vec<u32>,
    ) -> u32 {
        let (start, search, mut largest) = (self.sets.items.len(), narrow(node), 0);
        let mut is_new =
            |it: u32| std::mem::replace(&mut last_search[it as usize], search) != search;
        pending.push(search);
        while let Some(next) = pending.pop() {
            let Some(set) = self.of[next as usize].map(|it| it as usize) else {
                let parents = graph.edges[next as usize].iter().map(|it| it.parent);
                pending.extend(parents.filter(|&it| it as usize <= graph.inputs || is_new(it)));
                continue;
            };
            if self.sets[set].len() > self.sets[largest].len() {
                largest = set;
            }
            for position in self.sets.starts[set]..self.sets.starts[set + 1] {
                let input = self.sets.items[position];
                self.sets.items.extend(is_new(input).then_some(input));
            }
        }
        if self.sets.items.len() - start == self.sets[largest].len() {
            self.sets.items.truncate(start);
            return narrow(largest);
        }
        self.sets.close();
        narrow(self.sets.count() - 1)
    }

    fn at(&self, node: u32) -> u32 {
        self.of[node as usize].expect("it was named as read")
    }

    fn columns(&self, set: u32) -> impl Iterator<Item = usize> + Clone {
        self.sets[set as usize].iter().map(|&it| it as usize - 1)
    }
}
