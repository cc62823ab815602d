//! Runs independent iterations of a loop side by side, as the lanes of vectors.
//!
//! This speeds up what LLVM must leave alone: short inner loops, chains of dependent operations,
//! and sums of adjoints. Each lane computes what its iteration did, and the primal's own sums are
//! still added in order; only adjoints are regrouped.
//!
//! Precondition: the loop could run as lanes, by `For::as_lanes`, and is not short, huge or
//! wide already. All its iterations take one path, and the lanes save enough instructions.

mod cost;
mod flatten;
mod reach;
mod transpose;
mod varying;

use crate::ir::{
    Atom, Block, Builder, Definitions, Expr, For, Mem, Op, Order, Place, Program, Renaming, Stmt,
    Storage, Symbols, Var, statements, substitute,
};
use std::collections::{BTreeMap, HashMap};
use varying::Varying;

const WIDTH: usize = 8;
/// A longer body is slow to compile as lanes, and again for the leftovers.
const MOST_STATEMENTS: usize = 1200;
/// In a program with more loops, only those in a nest repay the time to build their lanes.
const MOST_LOOPS: usize = 64;

/// Widens the loops that have loops inside, or those that have none.
pub fn run(Program { symbols, body }: &mut Program, nests: bool) {
    let loops = statements(body)
        .filter(|it| matches!(it, Stmt::For(_)))
        .count();
    block(symbols, body, nests, loops <= MOST_LOOPS);
}

fn block(symbols: &mut Symbols, stmts: &mut Block, nests: bool, may_be_hot: bool) {
    for mut stmt in std::mem::take(stmts) {
        if let Stmt::For(it) = &stmt
            && (may_be_hot || nests)
            && nests != it.is_innermost()
            && widen(symbols, it, stmts).is_some()
        {
            continue;
        }
        let may_be_hot = may_be_hot || matches!(stmt, Stmt::For(_) | Stmt::Repeat(..));
        stmt.blocks_mut()
            .for_each(|inner| block(symbols, inner, nests, may_be_hot));
        stmts.push(stmt);
    }
}

fn widen(symbols: &mut Symbols, original: &For, out: &mut Block) -> Option<()> {
    let is_wide = |stmt: &Stmt| {
        let mut atoms = Vec::from_iter(stmt.results().iter().map(|&it| Atom::from(it)));
        stmt.atoms(|&atom| atoms.push(atom));
        atoms.into_iter().any(|it| symbols.ty(it).is_wide())
    };
    let is_unsuited = |stmt: &Stmt| is_wide(stmt) || matches!(stmt, Stmt::Function(_));
    let is_short = original.count.as_usize().is_some_and(|count| count < WIDTH);
    let is_huge = statements(&original.body).count() > MOST_STATEMENTS;
    if is_short
        || is_huge
        || original.as_transfer(symbols).is_some()
        || original.contains(is_unsuited)
    {
        return None;
    }
    let apart = original.as_lanes(symbols)?;
    let mut body = Renaming::default().copy(symbols, &original.body);
    let chunks = reach::fill_chunks(&Definitions::of(symbols, &body), original.index, &mut body);
    flatten::run(symbols, &mut body);
    let mut varying = Varying::of(symbols, original.index, &body)?;
    if transpose::run(symbols, &varying, &mut body) {
        varying = Varying::of(symbols, original.index, &body)?;
    }
    cost::is_worthwhile(symbols, &varying, &body).then_some(())?;

    for &mem in &varying.mems {
        symbols[mem].ty = symbols[mem].ty.widened(WIDTH);
    }
    let mut out = symbols.append(out);
    let reach = reach::of(&mut out, original.count, &chunks, &apart);
    let groups = out.op(Op::Div, &[reach, Atom::usize(WIDTH)]);
    let mut wide = For::new(out.symbols, groups);
    let mut inside = out.symbols.append(&mut wide.body);
    let first = inside.mul(wide.index.into(), Atom::usize(WIDTH));
    let indices = Vec::from_iter((0..WIDTH).map(|lane| inside.add(first, Atom::usize(lane))));
    let mut pass = Widen {
        varying: &varying,
        values: HashMap::from([(original.index, Value::Split(indices))]),
        sums: BTreeMap::new(),
    };
    body.into_iter()
        .for_each(|stmt| pass.stmt(&mut inside, stmt));

    for &sum in pass.sums.values() {
        out.push(Stmt::Declare(sum));
    }
    out.push(Stmt::For(wide));
    for (&cell, &sum) in &pass.sums {
        let lanes = out.get(sum);
        let lanes = out.op(Op::Pin, &[lanes]);
        let total = out.typed(out.symbols[cell].ty, Op::Sum, &[lanes]);
        out.push(Stmt::Add(Place::cell(cell), total, Order::Free));
    }
    leftovers(&mut out, original, reach, groups);
    Some(())
}

/// The iterations that do not fill a vector, or are beyond the reach of lanes.
fn leftovers(out: &mut Builder, original: &For, reach: Atom, groups: Atom) {
    let done = out.mul(groups, Atom::usize(WIDTH));
    // A remainder tells LLVM that the loop is short, and not worth its own vectors.
    let count = match reach == original.count {
        true => out.op(Op::Rem, &[reach, Atom::usize(WIDTH)]),
        false => out.sub(original.count, done),
    };
    let mut rest = For {
        descending: original.descending,
        is_leftover: reach == original.count,
        ..For::new(out.symbols, count)
    };
    let index = (out.symbols.append(&mut rest.body)).add(done, rest.index.into());
    rest.body.extend(original.body.iter().cloned());
    substitute(&mut rest.body, &HashMap::from([(original.index, index)]));
    out.push(Stmt::For(rest));
}

/// A value that differs between lanes. Integers stay scalar, since they are mostly indices.
#[derive(Clone)]
enum Value {
    Wide(Atom),
    Split(Vec<Atom>),
}

struct Widen<'a> {
    varying: &'a Varying,
    values: HashMap<Var, Value>,
    /// For each cell outside that gathers adjoints, one sum for each lane.
    sums: BTreeMap<Mem, Mem>,
}

impl Widen<'_> {
    fn lane(&self, out: &mut Builder, atom: Atom, lane: usize) -> Atom {
        match atom.var().and_then(|var| self.values.get(&var)) {
            Some(&Value::Wide(all)) => out.typed(out.symbols.ty(atom), Op::Lane(lane), &[all]),
            Some(Value::Split(lanes)) => lanes[lane],
            None => atom,
        }
    }

    /// An operand of a wide operation. A scalar stands for itself in every lane.
    fn operand(&self, atom: Atom) -> Atom {
        match atom.var().and_then(|var| self.values.get(&var)) {
            Some(&Value::Wide(all)) => all,
            _ => atom,
        }
    }

    fn wide(&self, out: &mut Builder, atom: Atom) -> Atom {
        match (self.operand(atom), out.symbols.ty(atom).widened(WIDTH)) {
            (Atom::Const(_, bits), ty) => Atom::Const(ty, bits),
            (same, ty) if same == atom => out.typed(ty, Op::Splat, &[atom]),
            (wide, _) => wide,
        }
    }

    fn in_lane(&self, out: &mut Builder, stmt: &Stmt, lane: usize) -> Stmt {
        let mut copy = stmt.clone();
        copy.atoms_mut(|atom| *atom = self.lane(out, *atom, lane));
        copy
    }

    fn first_place(&self, out: &mut Builder, place: &Place) -> Place {
        let indices = Vec::from_iter(place.indices.iter().map(|&it| self.lane(out, it, 0)));
        Place { indices, ..*place }
    }

    fn stmt(&mut self, out: &mut Builder, mut stmt: Stmt) {
        use varying::Treatment::*;
        match (self.varying.treatment(out.symbols, &stmt), &mut stmt) {
            (Whole, Stmt::Let(var, expr)) => {
                match expr {
                    Expr::Op(_, args) => args.iter_mut().for_each(|it| *it = self.operand(*it)),
                    Expr::Load(place) => *place = self.first_place(out, place),
                    _ => {}
                }
                let wide = out.symbols.var(out.symbols.ty(*var).widened(WIDTH));
                self.values.insert(*var, Value::Wide(wide.into()));
                out.push(Stmt::Let(wide, expr.clone()));
            }
            (Whole, Stmt::Store(place, value) | Stmt::Add(place, value, _)) => {
                (*place, *value) = (self.first_place(out, place), self.wide(out, *value));
                out.push(stmt);
            }
            (Summed, Stmt::Add(place, value, _)) => {
                let (info, lanes) = (out.symbols[place.mem].clone(), self.wide(out, *value));
                *value = match info.storage {
                    Storage::Cell => {
                        let ty = info.ty.widened(WIDTH);
                        let sum = || out.symbols.mem(info.name, ty, Storage::Cell);
                        place.mem = *self.sums.entry(place.mem).or_insert_with(sum);
                        lanes
                    }
                    _ => {
                        // LLVM would compute the terms in pairs, as it adds them last.
                        let lanes = out.op(Op::Pin, &[lanes]);
                        out.typed(info.ty, Op::Sum, &[lanes])
                    }
                };
                out.push(stmt);
            }
            (Repeated, Stmt::Let(var, _)) => {
                let (var, ty) = (*var, out.symbols.ty(*var));
                let mut lanes = Vec::new();
                for lane in 0..WIDTH {
                    if let Stmt::Let(_, expr) = self.in_lane(out, &stmt, lane) {
                        lanes.push(out.bind(ty, expr));
                    }
                }
                let value = if ty.is_int() {
                    Value::Split(lanes)
                } else {
                    Value::Wide(out.typed(ty.widened(WIDTH), Op::Pack, &lanes))
                };
                self.values.insert(var, value);
            }
            (Repeated, _) => {
                // Without a vector to store, LLVM would leave scalar all that leads up to here.
                if let Stmt::Store(_, value) | Stmt::Add(_, value, _) = &mut stmt
                    && self.operand(*value) != *value
                {
                    let lanes = out.op(Op::Pin, &[self.operand(*value)]);
                    let alias = out.symbols.var(out.symbols.ty(*value));
                    self.values.insert(alias, Value::Wide(lanes));
                    *value = alias.into();
                }
                for lane in 0..WIDTH {
                    let copy = self.in_lane(out, &stmt, lane);
                    out.push(copy);
                }
            }
            _ => {
                for inner in stmt.blocks_mut() {
                    for stmt in std::mem::take(inner) {
                        self.stmt(&mut out.symbols.append(inner), stmt);
                    }
                }
                let sums = self.sums_of(out.symbols, &stmt);
                out.push(stmt);
                // LLVM would shape them to suit the code after the loop, which may take them apart.
                for sum in sums {
                    let lanes = out.get(sum);
                    let lanes = out.op(Op::Pin, &[lanes]);
                    out.set(sum, lanes);
                }
            }
        }
    }

    /// The wide cells that an innermost loop changes.
    fn sums_of(&self, symbols: &Symbols, stmt: &Stmt) -> Vec<Mem> {
        if !matches!(stmt, Stmt::For(it) if it.is_innermost()) {
            return Vec::new();
        }
        let is_sum = |&mem: &Mem| symbols[mem].is_cell() && self.varying.mems.contains(&mem);
        Vec::from_iter(stmt.effects(symbols).escaping_writes().filter(is_sum))
    }
}
