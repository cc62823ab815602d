//! Sparse derivatives: a forward region becomes code that gives the partials of each value that it stores.
//!
//! Between a load and a store the partials are multiplied out here, so the body of a loop becomes a
//! kernel for its own small Jacobian or Hessian. Each store is a *node* of a graph, from which the
//! runtime assembles the matrix. There are two programs, which make the same nodes in the same order:
//!
//! - one tells the runtime the graph. A node's number takes the place of each tangent;
//! - one writes the partials that are not constants, and logs what [`decisions`] asks for.

mod calls;
mod decisions;
mod local;
mod streams;

pub use calls::variable as calls_variable;
pub use streams::variables as stream_variables;

use super::activity::Activity;
use super::linearise;
use super::shadows::Shadows;
use crate::ir::{
    Atom, Block, Builder, Call, Decline, Effects, Expr, Foreign, Function, Hole, Label, Mem, Node,
    Op, Place, Program, Region, Role, Stmt, Symbols, Ty, Var, decline, reach, statements,
};
use crate::syntax::local;
use local::{Local, Operation, Source};
use proc_macro2::{Ident, Literal};
use quote::quote;
use std::collections::{BTreeSet, HashMap, HashSet};
use streams::Streams;

/// The most sources that one value may have. Each is tried in turn, until the code is short enough.
const MOST_SOURCES: [usize; 4] = [12, 6, 3, 2];
/// How many variables the derivative may add, besides a few for each that the function has.
const SPARE_VARIABLES: usize = 12_000;

pub struct Programs {
    pub graph: Program,
    pub partials: Program,
}

/// The variable in which the program of the graph expects the runtime's `Recorder`.
pub fn recorder() -> Ident {
    local("__recorder")
}

/// The program has one region, which is forward and one lane wide.
pub fn differentiate(program: &Program, is_hessian: bool) -> Result<Programs, Decline> {
    let mut parts = program.body.iter().enumerate();
    let Some((position, Stmt::Differentiate(region))) =
        parts.find(|it| matches!(it.1, Stmt::Differentiate(_)))
    else {
        return decline("its derivative stands inside other code");
    };
    let is_linked =
        |it: &Stmt| matches!(it, Stmt::Foreign(it) if matches!(it.role, Role::Linked { .. }));
    if statements(&program.body).any(is_linked) {
        return decline("it calls a rule from inside another derivative");
    }
    let (symbols, activity) = (&program.symbols, &Activity::of(&program.symbols, region)?);
    let (running, building) = program.body.split_at(position + 1);
    let written = Effects::of(symbols, &region.body).writes;
    let shadowed = region.shadowed.iter().map(|it| it.mem);
    let mut job = Job {
        program,
        position,
        activity,
        is_hessian,
        inputs: shadowed.filter(|it| !written.contains(it)).collect(),
        decisions: decisions::of(symbols, activity, running, building),
        most_sources: 0,
        needs_slopes: None,
    };
    let budget = symbols.vars.len() + 8 * statements(running).count() + SPARE_VARIABLES;
    let (partials, bearings) = (MOST_SOURCES.iter().enumerate())
        .find_map(|(attempt, &most)| {
            job.most_sources = most;
            let is_last = attempt + 1 == MOST_SOURCES.len();
            job.partials(if is_last { usize::MAX } else { budget })
        })
        .expect("the last attempt has no limit");
    job.needs_slopes = is_hessian.then(|| reach(bearings.curved, bearings.parents));
    let again = is_hessian.then(|| job.partials(usize::MAX)).flatten();
    Ok(Programs {
        partials: again.map_or(partials, |it| it.0),
        graph: job.graph(region)?,
    })
}

/// What both programs are made from.
struct Job<'a> {
    program: &'a Program,
    /// Where the region stands.
    position: usize,
    activity: &'a Activity,
    is_hessian: bool,
    /// The memories of the point.
    inputs: HashSet<Mem>,
    decisions: HashSet<Var>,
    most_sources: usize,
    /// For a Hessian, the memories whose first partials by the point matter, once that is known.
    needs_slopes: Option<HashSet<Node>>,
}

/// How memories bear on a Hessian.
#[derive(Default)]
struct Bearings {
    /// Those whose first partials are certainly needed.
    curved: Vec<Node>,
    /// Each memory, with one that its values are computed from.
    parents: Vec<(Node, Node)>,
}

impl Job<'_> {
    /// Absent if it takes more variables than the budget.
    fn partials(&self, budget: usize) -> Option<(Program, Bearings)> {
        let (mut symbols, mut body) = (self.program.symbols.clone(), Block::new());
        let mut out = symbols.append(&mut body);
        let streams = Streams::new(&mut out);
        let mut pass = Pass::new(self, Target::Partials(&streams), budget);
        for stmt in &self.program.body[..=self.position] {
            match stmt {
                Stmt::Differentiate(region) => pass.splice(&mut out, region.body.clone()),
                other => pass.stmt(&mut out, other.clone()),
            }
        }
        streams.finish(&mut out);
        (symbols.vars.len() <= budget).then_some((Program { symbols, body }, pass.bearings))
    }

    fn graph(&self, region: &Region) -> Result<Program, Decline> {
        let mut symbols = self.program.symbols.clone();
        let mut body = self.program.body[..self.position].to_vec();
        let mut out = symbols.append(&mut body);
        let shadows = Shadows::new(&mut out, region, self.activity)?;
        Pass::new(self, Target::Graph(&shadows), usize::MAX).splice(&mut out, region.body.clone());
        body.extend_from_slice(&self.program.body[self.position + 1..]);
        Ok(Program { symbols, body })
    }
}

#[derive(Clone, Copy)]
enum Target<'a> {
    /// The shadows hold the node of each element.
    Graph(&'a Shadows),
    Partials(&'a Streams),
}

struct SourceInfo {
    /// Its node's number. Only the program of the graph knows it.
    node: Atom,
    /// Where it was loaded from, if it was.
    mem: Option<Mem>,
}

const NO_NODE: Atom = Atom::Const(Ty::F64, 0);

struct Pass<'a> {
    job: &'a Job<'a>,
    target: Target<'a>,
    budget: usize,
    sources: Vec<SourceInfo>,
    locals: HashMap<Atom, Local>,
    /// What to put back in `locals` when a block ends, and the nodes that it made go out of scope.
    replaced: Vec<(Atom, Local)>,
    /// For each function, the positions of its active parameters and results.
    functions: HashMap<Label, (Vec<usize>, Vec<usize>)>,
    bearings: Bearings,
}

impl<'a> Pass<'a> {
    fn new(job: &'a Job, target: Target<'a>, budget: usize) -> Self {
        Pass {
            job,
            target,
            budget,
            sources: Vec::new(),
            locals: HashMap::new(),
            replaced: Vec::new(),
            functions: HashMap::new(),
            bearings: Bearings::default(),
        }
    }

    fn splice(&mut self, out: &mut Builder, block: Block) {
        for stmt in block {
            if out.symbols.vars.len() <= self.budget {
                self.stmt(out, stmt);
            }
        }
    }

    /// Rewrites a block, and gives the nodes of some values at its end.
    fn block(&mut self, symbols: &mut Symbols, block: &mut Block, last: &[Atom]) -> Vec<Atom> {
        let (outer, stmts) = (self.replaced.len(), std::mem::take(block));
        let out = &mut symbols.append(block);
        self.splice(out, stmts);
        let nodes = last.iter().map(|&it| self.node_of(out, it)).collect();
        self.locals.extend(self.replaced.drain(outer..).rev());
        nodes
    }

    fn stmt(&mut self, out: &mut Builder, mut stmt: Stmt) {
        let activity = self.job.activity;
        match &mut stmt {
            Stmt::Foreign(it) if it.role == Role::Apex => return self.apex(out, it),
            Stmt::Foreign(it) if calls::is_active(it, activity) => return self.rule(out, it),
            Stmt::Function(it) => self.function(out.symbols, it),
            Stmt::Call(call) => self.call(out, call),
            _ => (stmt.blocks_mut()).for_each(|inner| _ = self.block(out.symbols, inner, &[])),
        }
        if stmt.blocks().next().is_some() {
            return out.push(stmt);
        }
        out.push(stmt.clone());
        match (&stmt, self.target) {
            (Stmt::Let(var, Expr::Load(place)), _) if activity.atom(*var) => {
                let local = self.loaded(out, place);
                self.locals.insert((*var).into(), local);
            }
            (Stmt::Let(var, Expr::Op(op, args)), _) if activity.atom(*var) => self.operation(
                out,
                Operation {
                    var: *var,
                    op,
                    args,
                },
            ),
            (Stmt::Store(place, value), _) if activity.mem(place.mem) => {
                self.store(out, place, self.local(*value))
            }
            (Stmt::Add(place, value, _), _) if activity.mem(place.mem) && activity.atom(*value) => {
                let mut sum = self.local(*value);
                sum.first.extend(self.loaded(out, place).first);
                self.store(out, place, sum);
            }
            (Stmt::Declare(mem), Target::Graph(shadows)) => {
                (out.block).extend(shadows.mems(*mem).iter().map(|&it| Stmt::Declare(it)))
            }
            (Stmt::Reserve(mem, len), Target::Graph(shadows)) => shadows.reserve(out, *mem, *len),
            (_, Target::Partials(streams)) => {
                let decisions = stmt
                    .results()
                    .iter()
                    .filter(|it| self.job.decisions.contains(it));
                decisions.for_each(|&var| streams.log(out, var.into()));
            }
            _ => {}
        }
    }

    fn apex(&self, out: &mut Builder, marker: &Foreign) {
        if let (Target::Partials(streams), &[Hole::Value(square)]) =
            (self.target, &marker.holes[..])
            && self.job.activity.atom(square)
        {
            let is_elsewhere = out.is_nonzero(square);
            let is_there = out.not(is_elsewhere);
            streams.leave_to_a_recording(out, is_there);
        }
    }

    fn local(&self, value: Atom) -> Local {
        self.locals.get(&value).cloned().unwrap_or_default()
    }

    fn source(&mut self, ty: Ty, node: Atom, mem: Option<Mem>) -> Local {
        self.sources.push(SourceInfo { node, mem });
        Local::of(Source(self.sources.len() - 1), Atom::float(ty, 1.0))
    }

    fn loaded(&mut self, out: &mut Builder, place: &Place) -> Local {
        let node = match self.target {
            Target::Graph(shadows) => shadows.load(out, place),
            Target::Partials(_) => NO_NODE,
        };
        let node = out.typed(Ty::F64, Op::Cast, &[node]);
        self.source(out.symbols[place.mem].ty, node, Some(place.mem))
    }

    fn store(&mut self, out: &mut Builder, place: &Place, local: Local) {
        let node = self.node(out, local, Some(place.mem));
        if let Target::Graph(shadows) = self.target {
            let node = out.typed(out.symbols[place.mem].ty, Op::Cast, &[node]);
            shadows.store(out, place, node);
        }
    }

    fn operation(&mut self, out: &mut Builder, operation: Operation) {
        let Operation { var, op, args } = operation;
        let mut operands = Vec::from_iter(linearise::operands(op, args));
        operands.retain(|it| self.locals.contains_key(&it.1));
        // Past the limit, the widest operands become nodes, and so sources.
        operands.sort_by_key(|it| std::cmp::Reverse(self.locals[&it.1].sources().len()));
        for &(_, widest) in &operands {
            let all = operands.iter().flat_map(|it| self.locals[&it.1].sources());
            if BTreeSet::from_iter(all).len() > self.job.most_sources {
                self.node_of(out, widest);
            }
        }
        for &(position, arg) in &operands {
            let is_input = |it: &Source| {
                self.sources[it.0]
                    .mem
                    .is_some_and(|it| self.job.inputs.contains(&it))
            };
            if let Target::Partials(streams) = self.target
                && streams::is_steep(op, args, position)
                && !self.locals[&arg].first.keys().all(is_input)
            {
                streams.watch_range(out, arg);
            }
        }
        let local = match self.job.is_hessian {
            true => operation.second_order(out, &self.locals),
            false => operation.first_order(out, &self.locals),
        };
        self.locals.insert(var.into(), local);
    }

    /// Makes a node of a variable, which is a source for the rest of the block.
    fn node_of(&mut self, out: &mut Builder, value: Atom) -> Atom {
        let local = self.local(value);
        let node = self.node(out, local.clone(), None);
        if local.only_source().is_none() && !local.sources().is_empty() {
            let source = self.source(out.symbols.ty(value), node, None);
            self.locals.insert(value, source);
            self.replaced.push((value, local));
        }
        node
    }

    /// The node of a value with these partials, which goes to this memory.
    fn node(&mut self, out: &mut Builder, mut local: Local, to: Option<Mem>) -> Atom {
        self.note_bearings(&local, to);
        if let Some(source) = local.only_source() {
            return self.sources[source.0].node;
        }
        // Nothing curves further on, so the first partials only carry adjoints, which the point does not need.
        if let (Some(needed), Some(to)) = (&self.job.needs_slopes, to)
            && !needed.contains(&Node::Mem(to))
        {
            let is_input = |it: Mem| self.job.inputs.contains(&it);
            (local.first).retain(|it, _| !self.sources[it.0].mem.is_some_and(is_input));
        }
        let constant = |it: &Atom| it.as_float().filter(|it| it.is_finite());
        let parents = Vec::from_iter(local.sources());
        match self.target {
            _ if parents.is_empty() => NO_NODE,
            Target::Partials(streams) => {
                let all = local.first.values().chain(local.second.values());
                let varying = Vec::from_iter(all.filter(|it| constant(it).is_none()).copied());
                streams.write_partials(out, &varying);
                NO_NODE
            }
            Target::Graph(_) => {
                let position = |source: &Source| parents.iter().position(|it| it == source);
                let value = |it: &Atom| match constant(it).map(Literal::f64_suffixed) {
                    Some(value) => quote!(::core::option::Option::Some(#value)),
                    None => quote!(::core::option::Option::None),
                };
                let first = local.first.iter().map(|(a, it)| {
                    let (a, it) = (position(a), value(it));
                    quote!((#a, #it))
                });
                let second = local.second.iter().map(|((a, b), it)| {
                    let (a, b, it) = (position(a), position(b), value(it));
                    quote!((#a, #b, #it))
                });
                let (recorder, holes) = (recorder(), (0..parents.len()).map(Hole::ident));
                let node = out.symbols.var(Ty::F64);
                out.push(Stmt::Foreign(Box::new(Foreign {
                    code: quote!(#recorder.node(&[#(#holes),*], &[#(#first),*], &[#(#second),*])),
                    holes: (parents
                        .iter()
                        .map(|it| Hole::Value(self.sources[it.0].node)))
                    .collect(),
                    result: Some(node),
                    role: Role::Plumbing,
                    why: Decline::whole("it makes a node of a sparse derivative"),
                })));
                node.into()
            }
        }
    }

    fn note_bearings(&mut self, local: &Local, to: Option<Mem>) {
        let mem = |source: &Source| self.sources[source.0].mem.map(Node::Mem);
        let curved = local.second.keys().flat_map(|(a, b)| [a, b]);
        self.bearings.curved.extend(curved.filter_map(mem));
        let parents = local.first.keys().filter_map(mem);
        match to {
            Some(to) => (self.bearings.parents).extend(parents.map(|it| (Node::Mem(to), it))),
            None => self.bearings.curved.extend(parents),
        }
    }

    /// A value that a call hands over is a source. Its node comes in a variable that is added to `vars`.
    fn handed_over(&mut self, symbols: &mut Symbols, vars: &mut Vec<Var>, positions: &[usize]) {
        for &position in positions {
            let (var, mut node) = (vars[position], NO_NODE);
            if let Target::Graph(_) = self.target {
                vars.push(symbols.var(Ty::F64));
                node = vars[vars.len() - 1].into();
            }
            let source = self.source(symbols.ty(var), node, None);
            self.locals.insert(var.into(), source);
        }
    }

    fn function(&mut self, symbols: &mut Symbols, it: &mut Function) {
        let activity = self.job.activity;
        let (params, results) = (
            activity.positions(&it.params),
            activity.positions(&it.returned),
        );
        self.handed_over(symbols, &mut it.params, &params);
        let returned = Vec::from_iter(results.iter().map(|&position| it.returned[position]));
        self.functions.insert(it.label, (params, results));
        let nodes = self.block(symbols, &mut it.body, &returned);
        if let Target::Graph(_) = self.target {
            it.returned.extend(nodes);
        }
    }

    fn call(&mut self, out: &mut Builder, call: &mut Call) {
        let (params, results) = self.functions[&call.label].clone();
        for position in params {
            let node = self.node_of(out, call.args[position]);
            (call.args).extend(matches!(self.target, Target::Graph(_)).then_some(node));
        }
        self.handed_over(out.symbols, &mut call.results, &results);
    }
}
