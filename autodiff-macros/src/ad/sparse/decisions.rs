//! The values that a run must log, so that equal logs prove equal graphs.
//!
//! The graph follows from the indices of active memories, and from the loops and branches around active
//! code. Those are traced back through integers and conditions to where they come from outside the
//! program or from a float. All between is a function of what is logged there.

use crate::ad::activity::Activity;
use crate::ir::{
    Atom, Expr, Function, Label, Mem, Node, Stmt, Symbols, Var, reach, statements, visit,
};
use std::collections::{HashMap, HashSet};

/// `building` is the code after `block` that builds the result, whose shape is part of the graph.
pub fn of(
    symbols: &Symbols,
    activity: &Activity,
    block: &[Stmt],
    building: &[Stmt],
) -> HashSet<Var> {
    let mut search = Search {
        symbols,
        activity,
        written_outside: HashSet::new(),
        functions: HashMap::new(),
        controls: Vec::new(),
        roots: Vec::new(),
        needs: Vec::new(),
        origins: Vec::new(),
    };
    for stmt in statements(block) {
        if let Stmt::Foreign(it) = stmt {
            let written = it.holes.iter().filter(|it| it.is_written());
            (search.written_outside).extend(written.flat_map(|it| it.covers()));
        }
    }
    search.block(block);
    visit(building, &mut |stmt| {
        stmt.vars(|var| search.roots.push(Node::Var(var)));
        stmt.accesses(symbols, |mem, _| search.roots.push(Node::Mem(mem)));
    });
    let is_float = |node: &Node| match *node {
        Node::Var(var) => symbols.ty(var).is_float(),
        Node::Mem(mem) => symbols[mem].ty.is_float(),
    };
    search.roots.retain(|it| !is_float(it));
    let needed = reach(search.roots, search.needs);
    let origins = search.origins.into_iter();
    origins
        .filter(|&it| needed.contains(&Node::Var(it)))
        .collect()
}

struct Search<'a> {
    symbols: &'a Symbols,
    activity: &'a Activity,
    written_outside: HashSet<Mem>,
    functions: HashMap<Label, &'a Function>,
    /// The conditions and counts around the statement in hand.
    controls: Vec<Node>,
    roots: Vec<Node>,
    /// Each value, with one that it is a function of.
    needs: Vec<(Node, Node)>,
    /// The variables that are no function of other integers and conditions.
    origins: Vec<Var>,
}

impl<'a> Search<'a> {
    fn block(&mut self, block: &'a [Stmt]) {
        for stmt in block {
            self.stmt(stmt);
            let control = match stmt {
                Stmt::If(condition, ..) => Node::of(*condition),
                Stmt::For(it) => Node::of(it.count),
                Stmt::Repeat(_, again) => Some(Node::Mem(*again)),
                _ => None,
            };
            let outer = self.controls.len();
            self.controls.extend(control);
            stmt.blocks().for_each(|inner| self.block(inner));
            self.controls.truncate(outer);
        }
    }

    fn stmt(&mut self, stmt: &'a Stmt) {
        let (symbols, activity) = (self.symbols, self.activity);
        let indices = stmt.place().map_or(&[][..], |it| &it.indices);
        match stmt {
            Stmt::Let(var, _) if activity.atom(*var) => self.shapes_the_graph(indices),
            Stmt::Store(place, _) | Stmt::Add(place, ..) if activity.mem(place.mem) => {
                self.shapes_the_graph(indices)
            }
            Stmt::Declare(mem) if activity.mem(*mem) => self.shapes_the_graph(&[]),
            Stmt::Declare(mem) => self.follows(Node::Mem(*mem), &[]),
            Stmt::Store(place, value) | Stmt::Add(place, value, _) => {
                self.follows(Node::Mem(place.mem), &[indices, &[*value]].concat())
            }
            Stmt::Let(var, Expr::Op(_, args))
                if !args.iter().any(|&it| symbols.ty(it).is_float()) =>
            {
                self.follows(Node::Var(*var), args)
            }
            Stmt::Let(var, Expr::Load(place))
                if symbols[place.mem].native().is_none()
                    && !self.written_outside.contains(&place.mem) =>
            {
                self.follows(Node::Var(*var), indices);
                self.needs.push((Node::Var(*var), Node::Mem(place.mem)));
            }
            Stmt::Foreign(it) if super::calls::is_active(it, activity) => {
                self.shapes_the_graph(&[])
            }
            Stmt::Function(it) => _ = self.functions.insert(it.label, it),
            Stmt::Call(call) => {
                self.shapes_the_graph(&[]);
                let callee = self.functions[&call.label];
                let params = callee.params.iter().zip(&call.args);
                for (&var, &value) in params.chain(call.results.iter().zip(&callee.returned)) {
                    self.follows(Node::Var(var), &[value]);
                }
            }
            _ => {
                for &var in stmt.results() {
                    self.follows(Node::Var(var), &[]);
                    self.origins.push(var);
                }
            }
        }
    }

    fn with_controls(&self, atoms: &[Atom]) -> Vec<Node> {
        let nodes = atoms.iter().filter_map(|&it| Node::of(it));
        nodes.chain(self.controls.iter().copied()).collect()
    }

    fn shapes_the_graph(&mut self, indices: &[Atom]) {
        self.roots.extend(self.with_controls(indices));
    }

    fn follows(&mut self, node: Node, atoms: &[Atom]) {
        let needed = self.with_controls(atoms).into_iter();
        self.needs.extend(needed.map(|it| (node, it)));
    }
}
