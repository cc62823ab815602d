//! Marks the calls of `exp`, `ln`, `tanh`, `sin` and `cos` that may round otherwise than the
//! library does, and so can run as vectors. This changes the last bits of derivatives.
//!
//! Precondition: one region is left to differentiate, and only its derivatives depend on the
//! call. The result reaches nothing that the caller or foreign code sees, and no comparison,
//! integer, kink or step, where a last bit could decide.

use crate::ir::{
    Atom, Expr, Node, Op, Program, Stmt, Symbols, functions, reach, statements, visit, visit_mut,
};
use std::collections::{HashMap, HashSet};

pub fn run(Program { symbols, body }: &mut Program) {
    let regions = statements(body).filter(|it| matches!(it, Stmt::Differentiate(_)));
    if regions.count() != 1 {
        return;
    }
    let exact = must_be_exact(symbols, body);
    visit_mut(body, &mut |stmt| {
        if let Stmt::Let(var, Expr::Op(Op::Method(primitive), _)) = stmt
            && !exact.contains(&Node::Var(*var))
        {
            *primitive = primitive.approximation().unwrap_or(primitive);
        }
    });
}

fn must_be_exact(symbols: &Symbols, body: &[Stmt]) -> HashSet<Node> {
    let callees = HashMap::<_, _>::from_iter(functions(body).into_iter().map(|it| (it.label, it)));
    // Each edge leads from a value to one that it is computed from.
    let (mut roots, mut edges) = (Vec::new(), Vec::new());
    let mut edge = |to: Node, from: Atom| edges.extend(Node::of(from).map(|from| (to, from)));
    let mut loads = Vec::new();
    visit(body, &mut |stmt| match stmt {
        Stmt::Let(var, Expr::Load(place)) => loads.push((Node::Var(*var), Node::Mem(place.mem))),
        Stmt::Let(var, Expr::Op(op, args))
            if symbols.ty(*var).lane().is_float() && is_smooth(op) =>
        {
            args.iter().for_each(|&arg| edge(Node::Var(*var), arg));
        }
        Stmt::Let(_, Expr::Op(_, args)) => roots.extend(args.iter().filter_map(|&it| Node::of(it))),
        Stmt::Store(place, value) | Stmt::Add(place, value, _) => {
            let is_observed = symbols[place.mem].native().is_some_and(|it| it.observed);
            roots.extend(is_observed.then_some(Node::Mem(place.mem)));
            edge(Node::Mem(place.mem), *value);
        }
        Stmt::Call(call) => {
            let callee = callees[&call.label];
            let args = callee.params.iter().zip(&call.args);
            for (&to, &from) in args.chain(call.results.iter().zip(&callee.returned)) {
                edge(Node::Var(to), from);
            }
        }
        Stmt::Foreign(foreign) => roots.extend(foreign.nodes()),
        _ => {}
    });
    reach(roots, edges.into_iter().chain(loads))
}

/// Whether a small change in a float operand changes the result and its slopes only a little.
fn is_smooth(op: &Op) -> bool {
    use Op::*;
    match op {
        Method(primitive) => primitive.has_no_kink(),
        Slope(slope) => slope.primitive.has_no_kink(),
        Add | Sub | Mul | Div | Neg | Scale { .. } | Stretch => true,
        _ => matches!(op, Copy | Select | Cast | Detach | Graft | Pack | Lane(_)),
    }
}
