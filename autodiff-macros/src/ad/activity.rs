//! Which values carry a derivative: those that depend on an input and reach an output.

use super::linearise;
use crate::front::model::Mode;
use crate::ir::{
    Atom, Call, Decline, Effects, Expr, Foreign, Function, Label, Mem, Node, Program, Region, Role,
    Stmt, Symbols, decline, reach, visit,
};
use std::collections::{HashMap, HashSet};

pub struct Activity {
    active: HashSet<Node>,
}

impl Activity {
    pub fn of(symbols: &Symbols, region: &Region) -> Result<Activity, Decline> {
        // Each level of such a recursion would need a derivative of a higher order.
        if Effects::of(symbols, &region.body).calls_out() {
            return decline("a function calls itself from inside a derivative");
        }
        let flow = Flow::of(symbols, region.mode, &region.body);
        let inputs = region.shadowed.iter().map(|it| Node::Mem(it.mem));
        let varied = reach(inputs, flow.edges.iter().copied());
        let is_varied = |node| varied.contains(&node);
        if let Some(foreign) = flow.opaque.iter().find(|it| it.nodes().any(is_varied)) {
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
        let active = reach(inputs, edges);
        Activity { active }
    }

    pub fn atom(&self, atom: impl Into<Atom>) -> bool {
        Node::of(atom.into()).is_some_and(|node| self.active.contains(&node))
    }

    pub fn mem(&self, mem: Mem) -> bool {
        self.active.contains(&Node::Mem(mem))
    }

    /// Whether code that was passed through is given something active.
    pub fn reaches(&self, foreign: &Foreign) -> bool {
        foreign.nodes().any(|node| self.active.contains(&node))
    }

    /// The positions of those that are active.
    pub fn positions<T: Copy + Into<Atom>>(&self, atoms: &[T]) -> Vec<usize> {
        Vec::from_iter((0..atoms.len()).filter(|&it| self.atom(atoms[it])))
    }
}

/// Where derivatives can pass, whatever the order of the statements.
#[derive(Default)]
struct Flow<'a> {
    edges: Vec<(Node, Node)>,
    functions: HashMap<Label, &'a Function>,
    seeded: Vec<Node>,
    opaque: Vec<&'a Foreign>,
}

impl<'a> Flow<'a> {
    fn of(symbols: &Symbols, mode: Mode, body: &'a [Stmt]) -> Flow<'a> {
        let mut flow = Flow::default();
        visit(body, &mut |stmt| flow.note(symbols, mode, stmt));
        flow
    }

    fn note(&mut self, symbols: &Symbols, mode: Mode, stmt: &'a Stmt) {
        match stmt {
            Stmt::Let(var, Expr::Load(place)) => {
                self.edges.push((Node::Mem(place.mem), Node::Var(*var)));
            }
            Stmt::Let(var, Expr::Op(op, args)) if symbols.ty(*var).lane().is_float() => {
                linearise::operands(op, args).for_each(|(_, arg)| self.edge(arg, Node::Var(*var)));
            }
            Stmt::Store(place, value) | Stmt::Add(place, value, _) => {
                self.edge(*value, Node::Mem(place.mem));
            }
            Stmt::Seed(value, _) => self.seeded.extend(Node::of(*value)),
            Stmt::Function(it) => _ = self.functions.insert(it.label, it),
            Stmt::Call(call) => self.call(call),
            Stmt::Foreign(foreign) => match (foreign.flow(mode), foreign.role) {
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
        let callee = self.functions[&call.label];
        let args = call.args.iter().zip(&callee.params);
        for (&from, &to) in args.chain(callee.returned.iter().zip(&call.results)) {
            self.edge(from, Node::Var(to));
        }
    }

    fn edge(&mut self, from: Atom, to: Node) {
        self.edges.extend(Node::of(from).map(|from| (from, to)));
    }
}
