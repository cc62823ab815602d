//! The reverse sweeps of branches, loops and functions.

use super::{Later, Reverse};
use crate::ad::recall::{Frame, FrameKind, Sweeps, new_cursor, pop_slots, push_slots};
use crate::ir::{
    Atom, Block, Call, Effects, Expr, For, Function, Label, Mem, Op, Stmt, Threads, Ty, Var,
    substitute,
};
use std::collections::HashMap;

/// A loop with no more iterations than this keeps its values on the stack.
const SLOTS_ON_STACK: usize = 64;

/// The reverse sweep of a function: from the adjoints of its results to those of its parameters.
#[derive(Clone)]
pub struct Pullback {
    label: Label,
    params: Vec<usize>,
    results: Vec<usize>,
}

impl Reverse<'_> {
    pub fn control(&mut self, stmt: &Stmt, later: &Later, frame: &mut Frame) -> Option<Sweeps> {
        let outer = self.enter(stmt);
        let keeps_grid = matches!(stmt, Stmt::For(it) if !it.reruns && it.threads == Threads::One);
        let grid = self.grid.take_if(|_| !keeps_grid);
        let sweeps = match stmt {
            Stmt::If(condition, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|it| self.body(it, later, frame));
                let mut sweeps = Sweeps::default();
                (sweeps.forward).push(Stmt::If(*condition, then.forward, otherwise.forward));
                if !then.backward.is_empty() || !otherwise.backward.is_empty() {
                    (sweeps.backward).push(Stmt::If(*condition, then.backward, otherwise.backward));
                }
                Some(sweeps)
            }
            Stmt::For(it) if self.can_rerun(it, later) => Some(self.rerun(it, later)),
            Stmt::For(it) if it.threads == Threads::Many => {
                Some(self.parallel(it, later, frame.kind))
            }
            Stmt::For(it) => {
                let is_straight = || it.body.iter().all(|it| it.blocks().next().is_none());
                self.is_one_pass =
                    outer == 1.0 && is_straight() && it.as_lanes(self.symbols).is_some();
                let sweeps = self.counted(it, later, frame.kind);
                self.is_one_pass = false;
                Some(sweeps)
            }
            Stmt::Repeat(body, again) => Some(self.repeated(body, *again, later)),
            Stmt::Function(it) => Some(self.function(it, later)),
            Stmt::Call(call) => Some(self.call(call)),
            _ => None,
        };
        self.grid = grid.or(self.grid.take());
        self.weight = outer;
        sweeps
    }

    fn body(&mut self, block: &[Stmt], later: &Later, frame: &mut Frame) -> Sweeps {
        self.separate(block, &[], later, frame, |_, _| {})
    }

    /// `outer` is the kind of frame that the loop stands in.
    pub(super) fn counted(&mut self, original: &For, later: &Later, outer: FrameKind) -> Sweeps {
        // Through a call the loop may start again before it has ended.
        let reenters = Effects::of(self.symbols, &original.body).calls_out();
        let runs_once = matches!(outer, FrameKind::Once);
        let (index, count) = (original.index, original.count);
        let slot = self.symbols.var(Ty::USIZE);
        let fits_stack = |&slots: &usize| runs_once && slots <= SLOTS_ON_STACK;
        let slots = count.as_usize().filter(fits_stack);
        let mut frame = Frame::new(match reenters {
            true => FrameKind::Stacked,
            false => FrameKind::Indexed { slot, slots },
        });
        let mut body = self.in_grid(original, |this| {
            this.body(&original.body, later, &mut frame)
        });
        let mut sweeps = Sweeps::default();
        let mut back = For::new(self.symbols, count);
        let mut renamed = HashMap::from([(index, back.index.into())]);
        if !reenters && !frame.mems.is_empty() {
            let (pushed, popped) = match self.slots_in_grid(&mut sweeps, &frame.mems, count) {
                Some(first) => (first, first),
                None => self.take_slots(&mut sweeps, &frame.mems, count, runs_once),
            };
            let own_slot = Expr::Op(Op::Add, vec![pushed, index.into()]);
            body.forward.insert(0, Stmt::Let(slot, own_slot));
            let mut out = self.symbols.append(&mut back.body);
            renamed.insert(slot, out.add(popped, back.index.into()));
        }
        sweeps.forward.push(Stmt::For(For {
            body: body.forward,
            ..*original
        }));
        if !body.backward.is_empty() || !frame.mems.is_empty() {
            substitute(&mut body.backward, &renamed);
            back.body.append(&mut body.backward);
            (back.descending, back.threads) = (!original.descending, original.threads);
            sweeps.backward.push(Stmt::For(back));
        }
        sweeps
    }

    /// The first slot of a loop, as each sweep finds it.
    fn take_slots(
        &mut self,
        sweeps: &mut Sweeps,
        tapes: &[Mem],
        count: Atom,
        runs_once: bool,
    ) -> (Atom, Atom) {
        if runs_once {
            let pooled = tapes.iter().filter(|&&it| self.symbols[it].is_pooled());
            let reservations = pooled.map(|&it| Stmt::Reserve(it, count));
            sweeps.forward.extend(reservations);
            return (Atom::usize(0), Atom::usize(0));
        }
        let cursor = new_cursor(self.symbols, &mut self.preamble);
        let out = &mut self.symbols.append(&mut sweeps.forward);
        let pushed = push_slots(out, cursor, count, tapes);
        let out = &mut self.symbols.append(&mut sweeps.backward);
        (pushed, pop_slots(out, cursor, count))
    }

    fn repeated(&mut self, original: &[Stmt], again: Mem, later: &Later) -> Sweeps {
        let mut body = self.body(original, later, &mut Frame::new(FrameKind::Stacked));
        let mut sweeps = Sweeps::default();
        let mut out = self.symbols.append(&mut sweeps.forward);
        let rounds = out.cell("rounds", Atom::usize(0));
        let mut out = self.symbols.append(&mut body.forward);
        out.advance(rounds, Atom::usize(1));
        sweeps.forward.push(Stmt::Repeat(body.forward, again));
        let count = self.symbols.append(&mut sweeps.forward).get(rounds);
        if !body.backward.is_empty() {
            sweeps.backward.push(Stmt::For(For {
                body: body.backward,
                ..For::new(self.symbols, count)
            }));
        }
        sweeps
    }

    /// The definitions of the two sweeps. The second must be in scope wherever a call is reversed.
    fn function(&mut self, original: &Function, later: &Later) -> Sweeps {
        let written = Effects::of(self.symbols, &original.body).writes;
        self.undo.forbid(written);
        let pullback = Pullback {
            label: self.symbols.label(),
            params: self.activity.positions(&original.params),
            results: self.activity.positions(&original.returned),
        };
        self.pullbacks.insert(original.label, pullback.clone());
        let returned = pullback.results.iter().map(|&it| original.returned[it]);
        let seeds: Vec<(Atom, Var)> = returned.map(|it| (it, self.adjoint_var(it))).collect();
        let seed_results = |this: &mut Self, block: &mut Block| {
            (seeds.iter()).for_each(|&(result, seed)| this.contribute(block, result, seed.into()));
        };
        let frame = &mut Frame::new(FrameKind::Stacked);
        let mut body = self.separate(&original.body, &original.params, later, frame, seed_results);
        let params = pullback.params.iter().map(|&it| original.params[it]);
        let adjoints = Vec::from_iter(params.map(|it| self.adjoint(&mut body.backward, it)));
        let forward = Function {
            label: original.label,
            params: original.params.clone(),
            body: body.forward,
            returned: original.returned.clone(),
            lent: original.lent.clone(),
        };
        let backward = Function {
            label: pullback.label,
            params: seeds.iter().map(|it| it.1).collect(),
            body: body.backward,
            returned: adjoints,
            lent: Vec::new(),
        };
        let [forward, backward] = [forward, backward].map(|it| vec![Stmt::Function(it.into())]);
        Sweeps { forward, backward }
    }

    fn adjoint_var(&mut self, of: Atom) -> Var {
        self.symbols.var(self.adjoint_type(of))
    }

    fn call(&mut self, original: &Call) -> Sweeps {
        let (forward, mut backward) = (vec![Stmt::Call(original.clone())], Block::new());
        let pullback = self.pullbacks[&original.label].clone();
        let results = pullback.results.iter().map(|&it| original.results[it]);
        let args = Vec::from_iter(pullback.params.iter().map(|&it| original.args[it]));
        let call = Call {
            label: pullback.label,
            args: results.map(|it| self.adjoint(&mut backward, it)).collect(),
            results: args.iter().map(|&it| self.adjoint_var(it)).collect(),
        };
        let adjoints = call.results.clone();
        backward.push(Stmt::Call(call));
        for (arg, adjoint) in args.into_iter().zip(adjoints) {
            self.contribute(&mut backward, arg, adjoint.into());
        }
        Sweeps { forward, backward }
    }
}
