//! The structure of one evaluation: which number is computed from which, and where it curves.
//!
//! Node 0 stands for every constant, and the point's floats come next. The graph holds no number
//! that depends on the point. It says where such a number will be in the *work* list, whose first
//! element is 1.

use super::lists::Lists;
use std::cell::{Cell, RefCell};
use std::ops::Range;

/// Which derivative is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Jacobian,
    Hessian,
}

/// `coefficient * work[slot]`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Factor {
    pub coefficient: f64,
    pub slot: u32,
}

impl Factor {
    pub const ONE: Factor = Factor {
        coefficient: 1.0,
        slot: 0,
    };

    #[inline]
    pub fn value(self, work: &[f64]) -> f64 {
        self.coefficient * work[self.slot as usize]
    }
}

/// A node's first partial by one parent.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Edge {
    pub parent: u32,
    // Not a `Factor`, whose padding would make the largest list half as large again.
    slot: u32,
    coefficient: f64,
}

impl Edge {
    #[inline]
    pub fn factor(self) -> Factor {
        let (coefficient, slot) = (self.coefficient, self.slot);
        Factor { coefficient, slot }
    }
}

/// A node's second partial: its Hessian has `factor * (a bᵀ + b aᵀ)`, for the gradients of two nodes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Bend {
    pub nodes: [u32; 2],
    pub factor: Factor,
}

#[derive(PartialEq)]
pub(crate) struct Graph {
    pub inputs: usize,
    /// The node of each float of the result.
    pub outputs: Vec<u32>,
    pub edges: Lists<Edge>,
    pub bends: Lists<Bend>,
    /// How many partials follow the 1 in the work list.
    pub partials: usize,
}

/// A count as the graph stores it.
pub(crate) fn narrow(count: usize) -> u32 {
    u32::try_from(count).expect("a sparse derivative follows at most 2^32 values")
}

impl Graph {
    pub fn new(inputs: usize) -> Graph {
        Graph {
            inputs,
            outputs: Vec::new(),
            edges: Lists::empty(inputs + 1),
            bends: Lists::empty(inputs + 1),
            partials: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.edges.count()
    }

    /// The nodes that are neither constant nor inputs, each after its parents.
    pub fn computed(&self) -> Range<usize> {
        self.inputs + 1..self.len()
    }

    /// Adds an edge to the node that is being made.
    pub fn edge(&mut self, parent: u32, Factor { coefficient, slot }: Factor) {
        let edge = Edge {
            parent,
            slot,
            coefficient,
        };
        self.edges.items.extend((parent != 0).then_some(edge));
    }

    /// Adds a bend to the node that is being made.
    pub fn bend(&mut self, nodes: [u32; 2], factor: Factor) {
        (self.bends.items).extend((!nodes.contains(&0)).then_some(Bend { nodes, factor }));
    }

    /// Ends the node that is being made, and gives its number. With no edge or bend it is a constant.
    pub fn close(&mut self) -> u32 {
        let node = self.len();
        if self.edges.starts[node] == self.edges.items.len()
            && self.bends.starts[node] == self.bends.items.len()
        {
            return 0;
        }
        self.edges.close();
        self.bends.close();
        narrow(node)
    }
}

/// What compiled code tells its structure to. There a node's number takes the place of a tangent,
/// so it is a float.
pub struct Recorder {
    graph: RefCell<Graph>,
    is_abandoned: Cell<bool>,
}

impl Recorder {
    pub(crate) fn new(inputs: usize) -> Recorder {
        Recorder {
            graph: RefCell::new(Graph::new(inputs)),
            is_abandoned: Cell::new(false),
        }
    }

    /// Leaves the closure to a recording.
    pub(crate) fn abandon(&self) {
        self.is_abandoned.set(true);
    }

    /// Makes a node. Its first and second partials each name positions in `parents`, and have their
    /// value if that is a constant. The others are the next in the work list, in this order.
    #[inline(never)]
    pub fn node(
        &self,
        parents: &[f64],
        first: &[(usize, Option<f64>)],
        second: &[(usize, usize, Option<f64>)],
    ) -> f64 {
        let graph = &mut *self.graph.borrow_mut();
        let factor = |graph: &mut Graph, constant: Option<f64>, share: f64| {
            graph.partials += usize::from(constant.is_none());
            Factor {
                coefficient: share * constant.unwrap_or(1.0),
                slot: constant.map_or(narrow(graph.partials), |_| 0),
            }
        };
        for &(parent, constant) in first {
            let factor = factor(graph, constant, 1.0);
            graph.edge(parents[parent] as u32, factor);
        }
        for &(a, b, constant) in second {
            let factor = factor(graph, constant, if a == b { 0.5 } else { 1.0 });
            graph.bend([parents[a] as u32, parents[b] as u32], factor);
        }
        graph.close().into()
    }

    pub(crate) fn finish(self) -> Option<Graph> {
        (!self.is_abandoned.get()).then(|| self.graph.into_inner())
    }
}
