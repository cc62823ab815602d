//! Turns a parallel loop into a loop over its pieces, each of which works on windows of the arrays.
//!
//! The runtime makes the plan. It is told which elements a range of iterations may reach, and
//! runs two pieces at once only if their windows are apart. This regroups the loop's sums.
//!
//! Precondition: the loop has [`Threads::Many`] and no [obstacle](For::obstacle). What it changes
//! can be cut along one index, and its foreign code changes nothing from outside.

mod reach;
mod staging;

use crate::ir::{
    Atom, Block, Builder, Decline, Division, Effects, For, Foreign, Hole, Mem, Place, Program,
    Role, Stmt, Symbols, Threads, Ty, Var, Window, rewrite, statements, substitute,
};
use proc_macro2::TokenStream;
use quote::quote;
use staging::Staging;
use std::collections::{BTreeSet, HashMap};

/// The reason is for `AUTODIFF_EXPLAIN`.
type Divided<T> = Result<T, &'static str>;

pub fn run(Program { symbols, body }: &mut Program) {
    let is_parallel = |stmt: &Stmt| matches!(stmt, Stmt::For(it) if it.threads == Threads::Many);
    if !statements(body).any(is_parallel) {
        return;
    }
    let mutable = mutable_variables(body);
    rewrite(symbols, body, &mut |symbols, mut stmt, out| {
        if let Stmt::For(it) = &mut stmt
            && it.threads == Threads::Many
        {
            it.threads = Threads::One;
            match divide(symbols, it.clone(), &mutable) {
                Ok(divided) => return out.extend(divided),
                Err(reason) => _ = symbols.serial_reasons.insert(reason),
            }
        }
        out.push(stmt);
    });
}

/// The variables that lowering keeps its own state in, such as an iterator or a list of strings.
///
/// It makes each by an absolute path. The user's own variables need no check: rayon's closures
/// cannot change what they capture.
fn mutable_variables(block: &[Stmt]) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for foreign in foreign_code(block) {
        let tokens = Vec::from_iter(foreign.code.clone().into_iter().map(|it| it.to_string()));
        let binds = |it: &&[String]| it[0] == "mut" && it[2..] == ["=", ":", ":"];
        found.extend(tokens.windows(5).filter(binds).map(|it| it[1].clone()));
    }
    found
}

fn foreign_code(block: &[Stmt]) -> impl Iterator<Item = &Foreign> {
    statements(block).filter_map(|stmt| match stmt {
        Stmt::Foreign(it) => Some(&**it),
        _ => None,
    })
}

/// The pieces share what foreign code uses from outside, so it must be used by `&` alone.
fn check_foreign(symbols: &Symbols, it: &For, mutable: &BTreeSet<String>) -> Divided<()> {
    let written = BTreeSet::from_iter(Effects::of(symbols, &it.body).escaping_writes());
    let root = |mem: Mem| symbols[mem].native().map(|it| it.root);
    let roots = BTreeSet::from_iter(written.iter().filter_map(|&mem| root(mem)));
    let mut changing = mutable - &mutable_variables(&it.body);
    changing.extend(roots.iter().map(|&it| symbols.roots[it].to_string()));
    let is_changing = |hole: &Hole| match hole {
        Hole::Place { place, covers, .. } => {
            covers.iter().any(|it| written.contains(it))
                || root(place.mem).is_some_and(|it| roots.contains(&it))
        }
        Hole::Value(_) => false,
    };
    let is_shared =
        |it: &Foreign| !it.holes.iter().any(is_changing) && it.words().is_disjoint(&changing);
    let all_shared = foreign_code(&it.body).all(is_shared);
    all_shared
        .then_some(())
        .ok_or("code outside the numeric core uses a variable that may change")
}

fn divide(symbols: &mut Symbols, mut it: For, mutable: &BTreeSet<String>) -> Divided<Block> {
    it.obstacle(symbols).map_or(Ok(()), Err)?;
    check_foreign(symbols, &it, mutable)?;
    let mut staging = Staging::of(symbols, &mut it)?;
    let mut body = Block::from_iter(staging.piece_start.drain(..));
    let (count, index) = (it.count, it.index);
    body.push(Stmt::For(it));
    let position = body.len() - 1;
    body.append(&mut staging.piece_end);

    let window = |mem| {
        let accesses = symbols.accesses_to(&body, mem);
        let only_adds = accesses.iter().all(|it| matches!(it.0, Stmt::Add(..)));
        let gathers = only_adds && symbols[mem].is_flat();
        Window { mem, gathers }
    };
    let windows = Vec::from_iter(Effects::of(symbols, &body).escaping_writes().map(window));
    let number = symbols.divisions.len();
    let (plan, piece) = (Division::plan(number), Division::piece());
    let mut out = symbols.append(&mut staging.before);
    let (code, holes) = reach::plan(&mut out, &body, (index, count), &windows)?;
    out.push(plumbing(quote!(let #plan = #code;), holes, None));
    let mut pieces = For {
        threads: Threads::Pieces(number),
        ..For::new(out.symbols, Atom::usize(0))
    };
    pieces.count = ask(&mut out, quote!(#plan.pieces()));

    let mut out = symbols.append(&mut pieces.body);
    let (first, len) = (
        ask(&mut out, quote!(#piece.first)),
        ask(&mut out, quote!(#piece.len)),
    );
    let start = |(k, it): (usize, &Window)| (it.mem, ask(&mut out, quote!(#piece.start(#k))));
    let starts = HashMap::from_iter(windows.iter().enumerate().map(start));
    if let Stmt::For(it) = &mut body[position] {
        narrow(symbols, it, first, len);
    }
    shift(symbols, &mut body, &starts);
    pieces.body.append(&mut body);

    symbols.divisions.push(Division { windows });
    staging.before.push(Stmt::For(pieces));
    Ok([staging.before, staging.after].concat())
}

fn plumbing(code: TokenStream, holes: Vec<Hole>, result: Option<Var>) -> Stmt {
    Stmt::Foreign(Box::new(Foreign {
        code,
        holes,
        result,
        role: Role::Plumbing,
        why: Decline::whole("it divides a parallel loop"),
    }))
}

/// A number that the runtime gives.
fn ask(out: &mut Builder, code: TokenStream) -> Atom {
    let var = out.symbols.var(Ty::USIZE);
    out.push(plumbing(code, Vec::new(), Some(var)));
    var.into()
}

/// Has the loop run `len` iterations from `first` on.
fn narrow(symbols: &mut Symbols, it: &mut For, first: Atom, len: Atom) {
    let (whole, mut start) = (it.index, Block::new());
    (it.index, it.count) = (symbols.var(Ty::USIZE), len);
    let index = symbols.append(&mut start).add(first, it.index.into());
    substitute(&mut it.body, &HashMap::from([(whole, index)]));
    it.body.splice(0..0, start);
}

/// Counts each index of these memories from the start of its window.
fn shift(symbols: &mut Symbols, body: &mut Block, starts: &HashMap<Mem, Atom>) {
    rewrite(symbols, body, &mut |symbols, mut stmt, out| {
        stmt.places_mut(|Place { mem, indices }| {
            if let Some(&start) = starts.get(mem) {
                indices[0] = symbols.append(out).sub(indices[0], start);
            }
        });
        out.push(stmt);
    });
}
