//! Lightens the work on wide derivatives in the inner loop of a nest.
//!
//! In a Jacobian most tangents are zero, since each part of a model depends on few parameters.
//! A table notes the iterations that load only zeros, and those skip their tangents. The others
//! test their scalar factors once, in place of testing every lane of every product for zero.
//! Results may differ in the sign of a zero, and must not be differentiated.
//!
//! Precondition: no loop has been widened, and the wide statements, which are neither few nor
//! very many, can run after the scalar ones. To be skipped, they must only add derivatives that
//! are zero if some loads are, and those loads can be [tabulated](tabulate).

use super::tabulate::{self, Inner};
use super::zeros::is_idle;
use crate::ir::{
    Atom, Block, Builder, Expr, Op, Program, Renaming, Stmt, Symbols, Ty, Var, rewrite,
};
use std::collections::{BTreeSet, HashSet};

/// The lanes of all the tested products, below which a branch costs more than it saves.
const FEWEST_LANES: usize = 64;
const LANES_PER_FACTOR: usize = 16;
/// The statements are written twice.
const MOST_STATEMENTS: usize = 120;

pub fn run(Program { symbols, body }: &mut Program) {
    rewrite(symbols, body, &mut |symbols, mut stmt, out| {
        if let Stmt::For(outer) = &mut stmt {
            for inner in tabulate::inner_loops(symbols, outer) {
                lighten(&mut symbols.append(out), inner);
            }
        }
        out.push(stmt);
    });
}

fn lighten(before: &mut Builder, inner: Inner) {
    let Some((mut body, wide)) = split(before.symbols, &inner.it.body) else {
        return;
    };
    let (lanes, factors) = tested_products(before.symbols, &wide);
    if lanes < FEWEST_LANES.max(LANES_PER_FACTOR * factors.len()) || wide.len() > MOST_STATEMENTS {
        return;
    }
    let is_needed = where_needed(before, &inner, &wide);
    let mut work = Block::new();
    test_factors(&mut before.symbols.append(&mut work), &factors, wide);
    match is_needed {
        Some(load) => {
            let mut out = before.symbols.append(&mut body);
            let is_needed = out.bind(Ty::Bool, load);
            out.push(Stmt::If(is_needed, work, Block::new()));
        }
        None => body.append(&mut work),
    }
    inner.it.body = body;
}

/// The scalar statements and the wide ones, if no value or memory passes from wide to scalar.
fn split(symbols: &Symbols, body: &[Stmt]) -> Option<(Block, Block)> {
    let is_wide = |stmt: &Stmt| match stmt {
        Stmt::Let(var, _) => symbols.ty(*var).is_wide(),
        Stmt::Declare(mem) | Stmt::Reserve(mem, _) => symbols[*mem].ty.is_wide(),
        _ => stmt.moved_type(symbols).is_some_and(Ty::is_wide),
    };
    let touches_lanes = |stmt: &Stmt| {
        is_wide(stmt)
            || stmt.uses(|var| symbols.ty(var).is_wide())
            || stmt.place().is_some_and(|it| symbols[it.mem].ty.is_wide())
    };
    let (wide, scalar): (Block, Block) = body.iter().cloned().partition(is_wide);
    (!scalar.iter().any(|it| it.any(&touches_lanes))).then_some((scalar, wide))
}

/// The factor of a product that tests its lanes for zero, if that factor is one scalar.
fn scalar_factor(symbols: &Symbols, stmt: &Stmt) -> Option<Var> {
    let Stmt::Let(_, Expr::Op(Op::Scale { either: false }, args)) = stmt else {
        return None;
    };
    args[1].var().filter(|&it| symbols.ty(it).is_float())
}

/// How many lanes such products have in all, and their factors.
fn tested_products(symbols: &Symbols, wide: &[Stmt]) -> (usize, BTreeSet<Var>) {
    let (mut lanes, mut factors) = (0, BTreeSet::new());
    for stmt in wide {
        if let Some(factor) = scalar_factor(symbols, stmt) {
            lanes += symbols.ty(stmt.results()[0]).width();
            factors.insert(factor);
        }
    }
    (lanes, factors)
}

/// Tabulates whether each iteration's wide statements can change anything, and gives that load.
fn where_needed(before: &mut Builder, inner: &Inner, wide: &[Stmt]) -> Option<Expr> {
    let sources = Vec::from_iter(wide.iter().filter_map(|stmt| match stmt {
        Stmt::Let(var, Expr::Load(_)) if inner.steady.contains(var) => Some(*var),
        _ => None,
    }));
    is_idle(wide, &mut HashSet::from_iter(sources.clone())).then_some(())?;
    let any_nonzero = |out: &mut Builder, values: &[Atom]| out.is_any_nonzero(values);
    let place = inner.tabulate(before, ("is_needed", Ty::Bool), &sources, any_nonzero);
    Some(Expr::Load(place))
}

/// A zero times a finite factor is zero without a test.
fn test_factors(out: &mut Builder, factors: &BTreeSet<Var>, careful: Block) {
    let mut quick = Renaming::default().copy(out.symbols, &careful);
    for stmt in &mut quick {
        if scalar_factor(out.symbols, stmt).is_some()
            && let Stmt::Let(_, Expr::Op(op, _)) = stmt
        {
            *op = Op::Stretch;
        }
    }
    let are_finite = factors.iter().fold(Atom::TRUE, |all, &factor| {
        let is_finite = out.method(Ty::Bool, "is_finite", &[factor.into()]);
        out.op(Op::And, &[all, is_finite])
    });
    out.push(Stmt::If(are_finite, quick, careful));
}
