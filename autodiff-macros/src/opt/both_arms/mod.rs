//! Runs both arms of each branch that depends on the arguments' values, and selects the results.
//! A sparse pattern then has the entries of both, whichever way the start goes.
//!
//! Precondition: jumps are gone, and the arms hold nothing that could not run unasked: no call, no
//! open-ended loop, no count that the arguments decide, and no foreign code that writes or binds.
//! Unlike other passes, it makes the program slower.

pub mod chosen_index;
mod overwritten;
mod speculate;

use crate::ir::{
    Atom, Block, Builder, Effects, Expr, Mem, Node, Op, Place, Program, Role, Stmt, Symbols, reach,
    rewrite, visit,
};
use speculate::Arm;
use std::collections::{BTreeSet, HashSet};

/// The arguments are the first `arguments` roots.
pub fn run(Program { symbols, body }: &mut Program, arguments: usize) {
    let moving = Moving::of(symbols, body, arguments);
    rewrite(symbols, body, &mut |symbols, stmt, block| {
        let out = &mut symbols.append(block);
        match stmt {
            Stmt::If(condition, then, otherwise)
                if moving.at_all(condition)
                    && !(only_checks(out.symbols, &then)
                        && only_checks(out.symbols, &otherwise))
                    && moving.can_run_unasked(&then)
                    && moving.can_run_unasked(&otherwise) =>
            {
                flatten(out, condition, then, otherwise)
            }
            // The reverse: what is never chosen stays out of the pattern.
            Stmt::Let(var, Expr::Op(Op::Select, args))
                if out.symbols.ty(var).is_float()
                    && !moving.at_all(args[0])
                    && args[1..].iter().any(|&it| moving.at_all(it)) =>
            {
                let cell = out.cell("chosen", args[2]);
                let store = Stmt::Store(Place::cell(cell), args[1]);
                out.push(Stmt::If(args[0], vec![store], Block::new()));
                out.push(Stmt::Let(var, Expr::Load(Place::cell(cell))));
            }
            other => out.push(other),
        }
    });
}

/// What may differ from one point to another.
struct Moving {
    /// What is computed from the arguments.
    directly: HashSet<Node>,
    /// Also what is written under a condition that moves.
    at_all: HashSet<Node>,
}

impl Moving {
    fn of(symbols: &Symbols, body: &[Stmt], arguments: usize) -> Moving {
        let (mut flows, mut controls) = (Vec::new(), Vec::new());
        let functions = crate::ir::functions(body);
        visit(body, &mut |stmt| {
            let mut from = Vec::new();
            stmt.vars(|var| from.push(Node::Var(var)));
            let mut to = Vec::from_iter(stmt.results().iter().map(|&it| Node::Var(it)));
            match stmt {
                Stmt::Let(_, Expr::Load(place)) => from.push(Node::Mem(place.mem)),
                Stmt::Store(place, _) | Stmt::Add(place, ..) => to.push(Node::Mem(place.mem)),
                Stmt::Foreign(it) => from.extend(it.nodes()),
                Stmt::If(..) => {
                    let written = Vec::from_iter(stmt.effects(symbols).escaping_writes());
                    let written = written.iter().map(|&it| Node::Mem(it));
                    controls.extend(written.flat_map(|to| from.iter().map(move |&it| (it, to))));
                }
                Stmt::Call(call) => {
                    for callee in functions.iter().filter(|it| it.label == call.label) {
                        let args = call.args.iter().zip(&callee.params);
                        let pairs = args.chain(callee.returned.iter().zip(&call.results));
                        flows.extend(
                            pairs.filter_map(|(&a, &b)| Some((Node::of(a)?, Node::Var(b)))),
                        );
                    }
                    to.clear();
                }
                Stmt::Differentiate(region) => {
                    from.extend(region.shadowed.iter().map(|it| Node::Mem(it.mem)));
                    let lanes = region.shadowed.iter().flat_map(|it| &it.lanes);
                    to.extend(lanes.map(|&it| Node::Mem(it)));
                }
                _ => {}
            }
            flows.extend(from.iter().flat_map(|&a| to.iter().map(move |&b| (a, b))));
        });
        let is_argument = |mem: &Mem| symbols[*mem].native().is_some_and(|it| it.root < arguments);
        let start = (0..symbols.mems.len() as u32)
            .map(Mem)
            .filter(is_argument)
            .map(Node::Mem);
        Moving {
            directly: reach(start.clone(), flows.iter().copied()),
            at_all: reach(start, flows.into_iter().chain(controls)),
        }
    }

    fn at_all(&self, atom: Atom) -> bool {
        Node::of(atom).is_some_and(|it| self.at_all.contains(&it))
    }

    fn can_run_unasked(&self, arm: &[Stmt]) -> bool {
        let moves = |atom: Atom| Node::of(atom).is_some_and(|it| self.directly.contains(&it));
        let is_obstacle = |stmt: &Stmt| match stmt {
            Stmt::Let(..) | Stmt::Declare(_) | Stmt::Store(..) | Stmt::Add(..) => false,
            Stmt::Bound(..) | Stmt::Require(..) | Stmt::If(..) => false,
            Stmt::For(it) => moves(it.count),
            Stmt::Reserve(_, len) => moves(*len),
            // Our own code may move a value, which rustc allows in only one arm.
            Stmt::Foreign(it) => {
                it.role == Role::Plumbing || it.binds() || it.holes.iter().any(|it| it.is_written())
            }
            _ => true,
        };
        !arm.iter().any(|stmt| stmt.any(&is_obstacle))
    }
}

/// Whether it leaves nothing behind, and can at most panic.
fn only_checks(symbols: &Symbols, block: &[Stmt]) -> bool {
    let effects = Effects::of(symbols, block);
    effects.escaping_writes().next().is_none() && effects.grows.is_subset(&effects.declares)
}

/// Each arm starts from the same cells, so where both leave the same length, it is still known.
fn flatten(out: &mut Builder, condition: Atom, then: Block, otherwise: Block) {
    let effects = [&then, &otherwise].map(|arm| Effects::of(out.symbols, arm));
    let written = effects.iter().flat_map(Effects::escaping_writes);
    let cells = BTreeSet::from_iter(written.filter(|&it| out.symbols[it].is_cell()));
    let contents = |out: &mut Builder| Vec::from_iter(cells.iter().map(|&it| out.get(it)));
    let [first_stores, second_stores] = overwritten::in_both(out.symbols, &then, &otherwise);

    let before = contents(out);
    let arm = Arm::new(condition, &effects[0].declares);
    for (position, stmt) in then.into_iter().enumerate() {
        match first_stores.contains(&position) {
            true => out.push(stmt),
            false => arm.stmt(out, stmt),
        }
    }
    let first = contents(out);
    (cells.iter().zip(before)).for_each(|(&cell, value)| out.set(cell, value));
    let arm = Arm::new(out.not(condition), &effects[1].declares);
    for (position, stmt) in otherwise.into_iter().enumerate() {
        match second_stores.contains(&position) {
            true => arm.access(out, stmt),
            false => arm.stmt(out, stmt),
        }
    }
    let second = contents(out);
    for (&cell, (a, b)) in cells.iter().zip(first.into_iter().zip(second)) {
        let value = out.select(condition, a, b);
        out.set(cell, value);
    }
}
