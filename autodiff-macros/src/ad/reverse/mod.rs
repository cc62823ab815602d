//! Reverse mode: a forward sweep that keeps what is needed, then the adjoints in reverse order.
//!
//! A block is *fused* when its reverse sweep follows it at once, and so sees its variables: the
//! region's body, and any loop or branch in a fused block that passes on no active value.

mod control;
mod parallel;
mod rerun;
mod undo;

use super::activity::Activity;
use super::linearise::{self, Factor};
use super::recall::{Frame, FrameKind, Plan, Sweeps, plan, recall};
use super::shadows::Shadows;
use super::twins::{self, Link};
use crate::ir::{
    Atom, Block, Builder, Decline, Effects, Expr, Label, Mem, Op, Order, Place, Region, Stmt,
    Storage, Summaries, Symbols, Ty, Var, functions, statements,
};
use std::collections::{BTreeSet, HashMap};
use undo::Undo;

pub fn differentiate(out: &mut Builder, region: &Region) -> Result<(), Decline> {
    let activity = &Activity::of(out.symbols, region)?;
    let shadows = Shadows::new(out, region, activity)?;
    let link = Link::new(out, region, activity);
    let summaries = &Summaries::of(out.symbols, &region.body);
    let mut in_functions = functions(&region.body)
        .into_iter()
        .flat_map(|it| statements(&it.body));
    let functions_call_twins = in_functions.any(|it| twins::Call::of(it, activity).is_some());
    let mut undo = Undo::candidates(out.symbols, region);
    loop {
        let mut reverse = Reverse {
            first_own_mem: Mem(out.symbols.mems.len() as u32),
            symbols: out.symbols,
            activity,
            shadows: &shadows,
            link: &link,
            undo: &mut undo,
            adjoints: HashMap::new(),
            summaries,
            functions_call_twins,
            pullbacks: HashMap::new(),
            preamble: Block::new(),
            weight: 1.0,
            grid: None,
            is_one_pass: false,
        };
        let sweeps = reverse.fused(&region.body);
        if undo.settle() {
            undo.join(out, sweeps);
            return Ok(());
        }
    }
}

struct Reverse<'a> {
    symbols: &'a mut Symbols,
    activity: &'a Activity,
    shadows: &'a Shadows,
    link: &'a Link,
    undo: &'a mut Undo,
    first_own_mem: Mem,
    /// The cell in which each active variable's adjoint adds up.
    adjoints: HashMap<Var, Mem>,
    summaries: &'a Summaries,
    functions_call_twins: bool,
    pullbacks: HashMap<Label, control::Pullback>,
    /// Tapes and cursors, to declare in the nearest fused block.
    preamble: Block,
    /// A guess at how often the current block runs.
    weight: f64,
    /// Present in a parallel loop, where every iteration reaches the current block.
    grid: Option<parallel::Grid>,
    /// Whether the current block is the body of a straight, outermost loop that can run as lanes.
    is_one_pass: bool,
}

/// The memories that may change between the end of some code and the start of its reverse sweep.
type Later = BTreeSet<Mem>;

/// The last statement of a block that changes each memory.
struct LastChanges(HashMap<Mem, usize>);

impl LastChanges {
    fn of(reverse: &Reverse, block: &[Stmt]) -> LastChanges {
        let mut last = HashMap::new();
        for (position, stmt) in block.iter().enumerate() {
            let effects = reverse.effects(stmt);
            let changed = effects.writes.into_iter().chain(effects.declares);
            last.extend(changed.map(|mem| (mem, position)));
        }
        LastChanges(last)
    }

    fn from(&self, position: usize) -> impl Iterator<Item = Mem> {
        (self.0.iter()).filter_map(move |(&mem, &last)| (last >= position).then_some(mem))
    }

    fn is_after(&self, mem: Mem, position: usize) -> bool {
        self.0.get(&mem).is_some_and(|&last| last > position)
    }
}

impl Reverse<'_> {
    fn adjoint_type(&self, atom: impl Into<Atom>) -> Ty {
        self.symbols.ty(atom).widened(self.shadows.width)
    }

    fn effects(&self, stmt: &Stmt) -> Effects {
        self.summaries.effects(self.symbols, stmt)
    }

    fn fused(&mut self, block: &[Stmt]) -> Sweeps {
        let changes = LastChanges::of(self, block);
        let (mut forward, mut backward) = (Block::new(), Vec::new());
        let mut frame = Frame::new(FrameKind::Once);
        for (position, stmt) in block.iter().enumerate() {
            // Fused code further on adds to these adjoints, so they start in the forward sweep.
            self.declare_adjoints(&mut forward, stmt);
            if self.can_fuse(stmt, position, &changes) {
                forward.push(self.fuse(stmt));
                continue;
            }
            self.undo.note_reads(self.symbols, stmt);
            let later = later_than(stmt, position, &changes, &Later::new());
            let sweeps = self.stmt(stmt, &later, &mut frame);
            forward.append(&mut self.preamble);
            forward.extend(sweeps.forward);
            match stmt {
                // Fused code further on may call it.
                Stmt::Function(_) => forward.extend(sweeps.backward),
                _ => backward.push(sweeps.backward),
            }
        }
        let backward = backward.into_iter().rev().flatten().collect();
        Sweeps { forward, backward }
    }

    /// Whether the statement's adjoint needs nothing from, and disturbs nothing of, what follows.
    fn can_fuse(&self, stmt: &Stmt, position: usize, changes: &LastChanges) -> bool {
        if !matches!(stmt, Stmt::For(_) | Stmt::Repeat(..) | Stmt::If(..))
            || !stmt.any(&|inner| matches!(inner, Stmt::Seed(..)))
            || stmt.any(&|inner| twins::Call::of(inner, self.activity).is_some())
            || self.functions_call_twins && stmt.any(&|inner| matches!(inner, Stmt::Call(_)))
        {
            return false;
        }
        let effects = self.effects(stmt);
        let is_overwritten = |&mem: &Mem| self.activity.mem(mem) && changes.is_after(mem, position);
        !effects.escaping_writes().any(|mem| self.activity.mem(mem))
            && !effects.reads.iter().any(is_overwritten)
    }

    fn fuse(&mut self, stmt: &Stmt) -> Stmt {
        let effects = self.effects(stmt);
        self.undo.forbid(effects.escaping_writes());
        let mut fused = stmt.clone();
        let outer = self.enter(stmt);
        for block in fused.blocks_mut() {
            let Sweeps { forward, backward } = self.fused(block);
            *block = forward.into_iter().chain(backward).collect();
        }
        self.weight = outer;
        fused
    }

    /// Scales the weight for the statement's body, and gives the weight to go back to.
    fn enter(&mut self, stmt: &Stmt) -> f64 {
        let inner = self.weight * stmt.typical_runs();
        std::mem::replace(&mut self.weight, inner)
    }

    /// The sweeps of a block that is not fused. `ends` is a function's own share of the reverse
    /// sweep: what comes before the block's adjoints.
    fn separate(
        &mut self,
        block: &[Stmt],
        binders: &[Var],
        later: &Later,
        frame: &mut Frame,
        ends: impl FnOnce(&mut Self, &mut Block),
    ) -> Sweeps {
        let changes = LastChanges::of(self, block);
        let mut later = later.clone();
        let (mut sweeps, mut backward) = (Sweeps::default(), Vec::new());
        for &binder in binders {
            self.declare_adjoint(&mut sweeps.backward, binder);
        }
        for stmt in block {
            match *stmt {
                // Both sweeps use a buffer's shadow: the forward one makes room in it.
                Stmt::Declare(mem) if self.symbols[mem].is_pooled() => {
                    self.shadows
                        .declare_cleared(&mut self.symbols.append(&mut self.preamble), mem);
                }
                _ => self.declare_adjoints(&mut sweeps.backward, stmt),
            }
            if let Stmt::Declare(mem) = *stmt {
                later.insert(mem);
                self.undo
                    .forbid((!self.symbols[mem].is_pooled()).then_some(mem));
            }
        }
        ends(self, &mut sweeps.backward);
        for (position, stmt) in block.iter().enumerate() {
            // What is undone is read again after its block has ended.
            if matches!(*stmt, Stmt::Declare(mem) if self.undo.applies(mem)) {
                self.preamble.push(stmt.clone());
                continue;
            }
            let own = self.stmt(stmt, &later_than(stmt, position, &changes, &later), frame);
            sweeps.forward.extend(own.forward);
            match stmt {
                Stmt::Function(_) => sweeps.backward.extend(own.backward),
                _ => backward.push(own.backward),
            }
        }
        sweeps.backward.extend(backward.into_iter().rev().flatten());

        let plan = self.plan(&sweeps, binders, &later);
        recall(self.symbols, &mut sweeps, plan, frame, &mut self.preamble);
        sweeps
    }

    /// Chooses what a block stores, and notes how many values undoing spares it.
    fn plan(&mut self, sweeps: &Sweeps, binders: &[Var], later: &Later) -> Plan {
        let changes = LastChanges::of(self, &sweeps.forward);
        let attempt = |undoes: bool, repeats_calls: bool| {
            plan(sweeps, binders, |position, expr| match expr {
                Expr::Op(op, _) => !op.is_costly() || repeats_calls && op.is_approximate(),
                Expr::Load(Place { mem, .. }) => {
                    *mem < self.first_own_mem
                        && !changes.is_after(*mem, position)
                        && (!later.contains(mem) || undoes && self.undo.applies(*mem))
                }
                Expr::Len(Place { mem, .. }) => {
                    self.symbols[*mem].has_fixed_length() && !self.undo.is_local(*mem)
                }
                Expr::Literal(_) | Expr::Invariant(_) => true,
            })
        };
        // As vectors, approximate calls cost little more than a tape as long as the data.
        if self.is_one_pass
            && let untaped = attempt(false, true)
            && untaped.kept.is_empty()
            && untaped.calls() == 1
        {
            return untaped;
        }
        let chosen = attempt(true, false);
        let undone = Vec::from_iter(chosen.rereads().filter(|mem| later.contains(mem)));
        if !undone.is_empty() {
            let spared = attempt(false, false)
                .kept
                .len()
                .saturating_sub(chosen.kept.len());
            let share = self.weight * spared as f64 / undone.len() as f64;
            undone
                .into_iter()
                .for_each(|mem| self.undo.note_gain(mem, share));
        }
        chosen
    }

    fn declare_adjoints(&mut self, block: &mut Block, stmt: &Stmt) {
        for &var in stmt.results() {
            self.declare_adjoint(block, var);
        }
        if let Stmt::Declare(mem) = *stmt {
            self.shadows
                .declare_cleared(&mut self.symbols.append(block), mem);
        }
    }

    fn declare_adjoint(&mut self, block: &mut Block, var: Var) {
        if self.activity.atom(var) {
            let nothing = Atom::empty_sum(self.adjoint_type(var));
            (self.adjoints).insert(var, self.symbols.append(block).cell("adjoint", nothing));
        }
    }

    fn adjoint(&mut self, block: &mut Block, var: Var) -> Atom {
        match self.adjoints.get(&var) {
            Some(&cell) => self.symbols.append(block).get(cell),
            None => Atom::empty_sum(self.adjoint_type(var)),
        }
    }

    fn contribute(&self, block: &mut Block, to: Atom, part: Atom) {
        if let Some(&cell) = to.var().and_then(|var| self.adjoints.get(&var)) {
            block.push(Stmt::Add(Place::cell(cell), part, Order::Free));
        }
    }

    fn stmt(&mut self, stmt: &Stmt, later: &Later, frame: &mut Frame) -> Sweeps {
        if let Some(sweeps) = self.control(stmt, later, frame) {
            return sweeps;
        }
        if let Some(call) = twins::Call::of(stmt, self.activity) {
            let (forward, backward) = call.reverse(self.link, self.shadows);
            let backward = vec![backward];
            return Sweeps { forward, backward };
        }
        let (activity, shadows, mut sweeps) = (self.activity, self.shadows, Sweeps::default());
        let Sweeps { forward, backward } = &mut sweeps;
        if let Stmt::Store(place, _) | Stmt::Add(place, ..) = stmt
            && self.undo.saves(place.mem, self.weight)
        {
            let old = self.symbols.append(forward).load(place.clone());
            backward.push(Stmt::Store(place.clone(), old));
        }
        if !matches!(stmt, Stmt::Seed(..)) {
            forward.push(stmt.clone());
        }
        match stmt {
            Stmt::Let(var, Expr::Load(place)) if activity.atom(*var) => {
                let adjoint = self.adjoint(backward, *var);
                shadows.add(&mut self.symbols.append(backward), place, adjoint);
            }
            Stmt::Let(var, Expr::Op(op, args)) if activity.atom(*var) => {
                self.operation(&mut sweeps, *var, op, args);
            }
            Stmt::Store(place, value) if activity.mem(place.mem) => {
                let out = &mut self.symbols.append(backward);
                let adjoint = shadows.load(out, place);
                clear(out, shadows, place, out.symbols.ty(adjoint));
                self.contribute(backward, *value, adjoint);
            }
            Stmt::Add(place, value, _) if activity.mem(place.mem) && activity.atom(*value) => {
                let adjoint = shadows.load(&mut self.symbols.append(backward), place);
                self.contribute(backward, *value, adjoint);
            }
            Stmt::Reserve(mem, len) => {
                shadows.reserve(&mut self.symbols.append(forward), *mem, *len)
            }
            Stmt::Seed(value, seed) => self.contribute(backward, *value, *seed),
            _ => {}
        }
        sweeps
    }

    /// The partials join the forward sweep, so that they can be stored like any other value.
    fn operation(&mut self, sweeps: &mut Sweeps, var: Var, op: &Op, args: &[Atom]) {
        let Sweeps { forward, backward } = sweeps;
        let (adjoint, mut first) = (self.adjoint(backward, var), None);
        for (position, arg) in linearise::operands(op, args) {
            if self.activity.atom(arg) {
                let ty = self.adjoint_type(arg);
                let factor = match first {
                    // Both operands of a choice hang on one condition, which is stored once.
                    Some(Factor::When(condition, taken)) => Factor::When(condition, !taken),
                    _ => {
                        let out = &mut self.symbols.append(forward);
                        linearise::factor(out, var.into(), op, args, position)
                    }
                };
                first = Some(factor.clone());
                let part = factor.apply(&mut self.symbols.append(backward), adjoint, ty);
                self.contribute(backward, arg, part);
            }
        }
    }
}

fn later_than(stmt: &Stmt, position: usize, changes: &LastChanges, later: &Later) -> Later {
    if stmt.blocks().next().is_none() {
        return Later::new();
    }
    let from = position + usize::from(!stmt.is_loop());
    changes.from(from).chain(later.iter().copied()).collect()
}

fn clear(out: &mut Builder, shadows: &Shadows, place: &Place, ty: Ty) {
    let users_see_it = matches!(out.symbols[place.mem].storage, Storage::Native(_));
    let zero = match users_see_it {
        true => Atom::zero(ty),
        false => Atom::empty_sum(ty),
    };
    shadows.store(out, place, zero);
}
