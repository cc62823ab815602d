//! Which values carry a derivative: those that depend on an input and reach an output.

use super::linearise;
use crate::front::model::Mode;
use crate::ir::{
    Atom, Call, Decline, Effects, Expr, Foreign, Hole, Mem, Program, Recursion, Region, Role, Stmt,
    Symbols, Var, visit,
};
use std::collections::{HashMap, HashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Var(Var),
    Mem(Mem),
}

pub struct Activity {
    active: HashSet<Node>,
}

impl Activity {
    pub fn of(symbols: &Symbols, region: &Region) -> Result<Activity, Decline> {
        // Each level of such a recursion would need a derivative of a higher order.
        if Effects::of(symbols, &region.body).reenters {
            return Err(Decline::whole(
                "a function calls itself from inside a derivative",
            ));
        }
        let flow = Flow::of(symbols, region.mode, &region.body);
        let inputs = region.shadowed.iter().map(|it| Node::Mem(it.mem));
        let varied = reach(inputs, flow.edges.iter().copied());
        if let Some(foreign) = flow.opaque.iter().find(|it| touches(it, &varied)) {
            return Err(foreign.why.clone());
        }
        let outputs = region.shadowed.iter().filter(|it| it.output);
        let outputs = outputs.map(|it| Node::Mem(it.mem)).chain(flow.seeded);
        let useful = reach(outputs, flow.edges.iter().map(|&(from, to)| (to, from)));
        let active = varied.intersection(&useful).copied().collect();
        Ok(Activity { active })
    }

    /// What depends on an input of any derivative in the program, whether or not it reaches an output.
    pub fn varied(Program { symbols, body }: &Program) -> Activity {
        let mut inputs = Vec::new();
        visit(body, &mut |stmt| {
            if let Stmt::Differentiate(region) = stmt {
                inputs.extend(region.mems().map(Node::Mem));
            }
        });
        let edges = Flow::of(symbols, Mode::Forward, body).edges;
        let active = reach(inputs.into_iter(), edges.into_iter());
        Activity { active }
    }

    pub fn atom(&self, atom: impl Into<Atom>) -> bool {
        (atom.into().var()).is_some_and(|var| self.active.contains(&Node::Var(var)))
    }

    pub fn mem(&self, mem: Mem) -> bool {
        self.active.contains(&Node::Mem(mem))
    }

    /// The active memories, in a fixed order.
    pub fn mems(&self) -> Vec<Mem> {
        let mut mems = Vec::from_iter(self.active.iter().filter_map(|node| match node {
            Node::Mem(mem) => Some(*mem),
            Node::Var(_) => None,
        }));
        mems.sort();
        mems
    }
}

/// Where derivatives can pass, whatever the order of the statements.
struct Flow<'a> {
    symbols: &'a Symbols,
    mode: Mode,
    edges: Vec<(Node, Node)>,
    recursions: Vec<&'a Recursion>,
    seeded: Vec<Node>,
    opaque: Vec<&'a Foreign>,
}

impl<'a> Flow<'a> {
    fn of(symbols: &'a Symbols, mode: Mode, body: &'a [Stmt]) -> Flow<'a> {
        let mut flow = Flow {
            symbols,
            mode,
            edges: Vec::new(),
            recursions: Vec::new(),
            seeded: Vec::new(),
            opaque: Vec::new(),
        };
        visit(body, &mut |stmt| flow.note(stmt));
        flow
    }

    fn note(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::Let(var, Expr::Load(place)) => {
                self.edges.push((Node::Mem(place.mem), Node::Var(*var)));
            }
            Stmt::Let(var, Expr::Op(op, args)) if self.symbols.ty(*var).lane().is_float() => {
                linearise::operands(op, args).for_each(|(_, arg)| self.edge(arg, Node::Var(*var)));
            }
            Stmt::Store(place, value) | Stmt::Add(place, value, _) => {
                self.edge(*value, Node::Mem(place.mem));
            }
            Stmt::Seed(value, _) => self.seeded.extend(value.var().map(Node::Var)),
            Stmt::Recursion(it) => {
                self.recursions.push(it);
                self.call(&it.call);
            }
            Stmt::Recur(call) => self.call(call),
            Stmt::Foreign(foreign) => match (foreign.flow(self.mode), foreign.role) {
                (Some((inputs, outputs)), _) => {
                    for output in outputs {
                        (self.edges)
                            .extend(inputs.iter().map(|&it| (Node::Mem(it), Node::Mem(output))));
                    }
                }
                (None, Role::Opaque | Role::Read | Role::Linked { .. }) => {
                    self.opaque.push(foreign)
                }
                (None, _) => {}
            },
            _ => {}
        }
    }

    fn call(&mut self, call: &Call) {
        let callee = self
            .recursions
            .iter()
            .find(|it| it.call.label == call.label);
        let callee = *callee.expect("the region holds each recursion that it calls");
        let args = call.args.iter().zip(&callee.params);
        for (&from, &to) in args.chain(callee.returned.iter().zip(&call.results)) {
            self.edge(from, Node::Var(to));
        }
    }

    fn edge(&mut self, from: Atom, to: Node) {
        self.edges
            .extend(from.var().map(|var| (Node::Var(var), to)));
    }
}

fn touches(foreign: &Foreign, varied: &HashSet<Node>) -> bool {
    foreign.holes.iter().any(|hole| match hole {
        Hole::Value(atom) => (atom.var()).is_some_and(|var| varied.contains(&Node::Var(var))),
        Hole::Place { covers, .. } => covers.iter().any(|&mem| varied.contains(&Node::Mem(mem))),
    })
}

fn reach(
    start: impl Iterator<Item = Node>,
    edges: impl Iterator<Item = (Node, Node)>,
) -> HashSet<Node> {
    let mut next: HashMap<Node, Vec<Node>> = HashMap::new();
    edges.for_each(|(from, to)| next.entry(from).or_default().push(to));
    let (mut reached, mut pending) = (HashSet::new(), Vec::from_iter(start));
    while let Some(node) = pending.pop() {
        if reached.insert(node) {
            pending.extend(next.remove(&node).unwrap_or_default());
        }
    }
    reached
}
