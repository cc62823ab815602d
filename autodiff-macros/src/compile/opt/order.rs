//! Reshapes loops whose iterations are independent, so that LLVM can vectorise them.
//!
//! This regroups the additions of adjoints.

use super::rewrite;
use crate::compile::ir::{
    Affine, Definitions, Effects, Expr, For, Mem, Order, Place, Program, Renaming, Stmt, Symbols,
    visit,
};
use std::collections::BTreeMap;

pub fn run(Program { symbols, body }: &mut Program) {
    rewrite(symbols, body, &mut |symbols, stmt, out| match stmt {
        Stmt::For(mut it) if is_independent(symbols, &it, false) => {
            it.descending = false;
            separate_overlaps(symbols, it, out);
        }
        _ => out.push(stmt),
    });
}

/// Whether each memory that the loop changes only gathers adjoints, or has an element for each
/// iteration. With `keeps_order`, it may also add one term per iteration to a sum of the primal's.
pub fn is_independent(symbols: &Symbols, it: &For, keeps_order: bool) -> bool {
    let effects = Effects::of(symbols, &it.body);
    if effects.foreign || effects.reenters || !effects.grows.is_subset(&effects.declares) {
        return false;
    }
    let definitions = Definitions::of(symbols, &it.body);
    let element = |place: &Place| -> Option<Vec<(Affine, i64)>> {
        let indices = place
            .indices
            .iter()
            .map(|&index| definitions.along(it.index, index));
        indices
            .collect::<Option<Vec<_>>>()
            .filter(|all| all.iter().any(|it| it.1 != 0))
    };
    effects.escaping_writes().all(|mem| {
        let (mut gathers, mut elements) = (true, Vec::new());
        visit(&it.body, &mut |stmt| {
            let mut touches = false;
            stmt.accesses(symbols, |touched, _| touches |= touched == mem);
            if touches {
                gathers &= matches!(stmt, Stmt::Add(.., Order::Free));
                let mut own = None;
                stmt.places(|place| own = element(place));
                elements.push(own);
            }
        });
        let adds_once = elements.len() == 1
            && it
                .body
                .iter()
                .any(|it| matches!(it, Stmt::Add(place, ..) if *place == Place::cell(mem)));
        gathers
            || keeps_order && adds_once && !it.descending
            || elements.iter().all(|it| it.is_some() && *it == elements[0])
    })
}

/// The adjoint of a stencil adds to neighbouring elements, so each iteration would wait for the
/// last one's store. Each offset gets a loop of its own, which computes its term again.
fn separate_overlaps(symbols: &mut Symbols, it: For, out: &mut Vec<Stmt>) {
    let is_plain = |stmt: &Stmt| match stmt {
        Stmt::Let(_, Expr::Op(op, _)) => !op.is_costly(),
        _ => matches!(stmt, Stmt::Let(..) | Stmt::Store(..) | Stmt::Add(..)),
    };
    let definitions = Definitions::of(symbols, &it.body);
    let mut starts: BTreeMap<Mem, Vec<(Place, Affine)>> = BTreeMap::new();
    let mut round_of = |stmt: &Stmt| {
        let Stmt::Add(place, _, Order::Free) = stmt else {
            return None;
        };
        let (start, 1) = definitions.along(it.index, *place.indices.last()?)? else {
            return None;
        };
        let known = starts.entry(place.mem).or_default();
        let same = known
            .iter()
            .position(|it| it.1 == start && it.0.indices.len() == 1 || it.0 == *place);
        known.extend(same.is_none().then(|| (place.clone(), start)));
        Some(same.unwrap_or(known.len() - 1)).filter(|&round| round > 0)
    };
    let rounds: Vec<Option<usize>> = it.body.iter().map(&mut round_of).collect();
    let last = rounds
        .iter()
        .flatten()
        .max()
        .copied()
        .filter(|_| it.body.iter().all(is_plain));
    // Whatever the loop overwrites is still as it was while the extra rounds run, provided that
    // it is not read back.
    let mut written = Vec::new();
    let reads_back = it.body.iter().any(|stmt| match stmt {
        Stmt::Store(place, _) | Stmt::Add(place, ..) => {
            written.push(place.mem);
            false
        }
        _ => matches!(stmt, Stmt::Let(_, Expr::Load(place)) if written.contains(&place.mem)),
    });
    let Some(last) = last.filter(|_| !reads_back) else {
        return out.push(Stmt::For(it));
    };
    for round in (1..=last).map(Some).chain([None]) {
        let kept = it
            .body
            .iter()
            .zip(&rounds)
            .filter(|(stmt, own)| matches!(stmt, Stmt::Let(..)) || **own == round);
        let part = For {
            body: kept.map(|it| it.0.clone()).collect(),
            ..it
        };
        out.extend(Renaming::default().copy(symbols, &[Stmt::For(part)]));
    }
}
