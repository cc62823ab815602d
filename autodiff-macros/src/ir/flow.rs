//! Where values can pass, whatever the order of the statements.

use super::{Atom, Foreign, Hole, Mem, Var};
use std::collections::{HashMap, HashSet};

/// Something that holds a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Var(Var),
    Mem(Mem),
}

impl Node {
    /// Absent for a constant.
    pub fn of(atom: Atom) -> Option<Node> {
        atom.var().map(Node::Var)
    }
}

impl Foreign {
    /// What the code is shown.
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        self.holes.iter().flat_map(|hole| match hole {
            Hole::Value(atom) => Vec::from_iter(Node::of(*atom)),
            Hole::Place { covers, .. } => covers.iter().copied().map(Node::Mem).collect(),
        })
    }
}

/// The nodes that the edges lead to from those at the start, which are among them.
pub fn reach(
    start: impl IntoIterator<Item = Node>,
    edges: impl IntoIterator<Item = (Node, Node)>,
) -> HashSet<Node> {
    let mut next: HashMap<Node, Vec<Node>> = HashMap::new();
    for (from, to) in edges {
        next.entry(from).or_default().push(to);
    }
    let (mut reached, mut pending) = (HashSet::new(), Vec::from_iter(start));
    while let Some(node) = pending.pop() {
        if reached.insert(node) {
            pending.extend(next.remove(&node).unwrap_or_default());
        }
    }
    reached
}
