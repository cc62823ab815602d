//! Gives loops of their own to the additions that an iteration makes just beyond its element.
//!
//! The adjoint of a stencil adds to `d[i]`, `d[i + 1]` and so on. As vectors these overlap, and
//! each would wait for the one before to reach memory. The terms for the neighbours wait in a
//! scratch array instead, which also frees a stencil in place of its order. This regroups the
//! additions of adjoints.
//!
//! Precondition: the loop is innermost, and could run as lanes without those additions. It only
//! adds adjoints to the memory, or else runs downwards and otherwise touches only its own element.

use crate::ir::{
    Affine, Atom, Block, Definitions, For, Mem, Order, Place, Program, Stmt, Storage, Symbols, Var,
    rewrite,
};
use std::collections::{BTreeMap, HashMap};

/// Additions that lie further apart than a vector is wide do not overlap.
const FARTHEST: i64 = 7;

pub fn run(Program { symbols, body }: &mut Program) {
    rewrite(symbols, body, &mut |symbols, stmt, out| match &stmt {
        Stmt::For(it) if separate(symbols, it, out).is_some() => {}
        _ => out.push(stmt),
    });
}

fn separate(symbols: &mut Symbols, original: &For, out: &mut Block) -> Option<()> {
    original.is_innermost().then_some(())?;
    let walks = Walks {
        symbols,
        it: original,
        definitions: Definitions::of(symbols, &original.body),
    };
    let starts = walks.deferrable();
    starts.iter().any(Option::is_some).then_some(())?;

    let (mut rest, mut deferred) = (original.clone(), Vec::new());
    for (stmt, start) in std::mem::take(&mut rest.body).into_iter().zip(starts) {
        match (stmt, start) {
            (Stmt::Add(place, term, _), Some(start)) => deferred.push((place.mem, start, term)),
            (stmt, _) => rest.body.push(stmt),
        }
    }
    rest.as_lanes(symbols)?;

    let mut scratch: HashMap<Atom, Mem> = HashMap::new();
    for &(_, _, term) in &deferred {
        scratch.entry(term).or_insert_with(|| {
            let terms = symbols.mem("terms", symbols.ty(term), Storage::Tape);
            out.extend([Stmt::Declare(terms), Stmt::Reserve(terms, rest.count)]);
            (rest.body).push(Stmt::Store(Place::at(terms, rest.index.into()), term));
            terms
        });
    }
    out.push(Stmt::For(rest));
    let mut out = symbols.append(out);
    for (mem, start, term) in deferred {
        let start = start.build(&mut out);
        out.repeat(original.count, |body, index| {
            let to = body.add(start, index);
            let term = body.load(Place::at(scratch[&term], index));
            body.push(Stmt::Add(Place::at(mem, to), term, Order::Free));
        });
    }
    Some(())
}

/// Where a loop's accesses start, of those that move up one element with each iteration.
struct Walks<'a> {
    symbols: &'a Symbols,
    it: &'a For,
    definitions: Definitions,
}

impl Walks<'_> {
    fn start(&self, place: &Place) -> Option<Affine> {
        let (symbols, index) = (self.symbols, self.it.index);
        let start = self.definitions.run_start(symbols, index, place);
        start.filter(|_| symbols[place.mem].ty.is_float())
    }

    /// For each statement of the body, its start if it is an addition that can wait.
    fn deferrable(&self) -> Vec<Option<Affine>> {
        // Writes whose starts differ by a constant are neighbours, and the lowest is the loop's own.
        let mut lowest: BTreeMap<(Mem, BTreeMap<Var, i64>), i64> = BTreeMap::new();
        for stmt in &self.it.body {
            if let Stmt::Store(place, _) | Stmt::Add(place, ..) = stmt
                && let Some(Affine { terms, constant }) = self.start(place)
            {
                let own = lowest.entry((place.mem, terms)).or_insert(constant);
                *own = constant.min(*own);
            }
        }
        let neighbour = |stmt: &Stmt| {
            let Stmt::Add(place, _, Order::Free) = stmt else {
                return None;
            };
            let start = self.start(place)?;
            let own = Affine {
                constant: lowest[&(place.mem, start.terms.clone())],
                ..start.clone()
            };
            let is_near = (1..=FARTHEST).contains(&start.constant.checked_sub(own.constant)?);
            is_near.then_some((place.mem, own, start))
        };
        let others = Vec::from_iter(self.it.body.iter().filter(|it| neighbour(it).is_none()));
        let deferrable = |stmt: &Stmt| {
            let (mem, own, start) = neighbour(stmt)?;
            self.is_unread(&others, mem, &own).then_some(start)
        };
        self.it.body.iter().map(deferrable).collect()
    }

    /// Whether the statements only add to the memory, or go down it and so never look back.
    fn is_unread(&self, stmts: &[&Stmt], mem: Mem, own: &Affine) -> bool {
        let accesses = self.symbols.accesses_to(stmts.iter().copied(), mem);
        let gathers = |stmt: &Stmt| matches!(stmt, Stmt::Add(.., Order::Free));
        let is_own = |stmt: &Stmt| stmt.place().and_then(|it| self.start(it)).as_ref() == Some(own);
        accesses.iter().all(|it| gathers(it.0))
            || self.it.descending && accesses.iter().all(|it| is_own(it.0))
    }
}
