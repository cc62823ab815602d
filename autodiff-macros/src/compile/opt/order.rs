//! Turns loops whose iterations are independent to run upwards, so that LLVM can vectorise them.
//!
//! This regroups the additions of adjoints.

use crate::compile::ir::{
    Access, Affine, Definitions, Effects, For, Order, Place, Program, Stmt, Symbols, visit,
    visit_mut,
};

pub fn run(Program { symbols, body }: &mut Program) {
    visit_mut(body, &mut |stmt| {
        if let Stmt::For(it) = stmt
            && it.descending
            && is_independent(symbols, it, false)
        {
            it.descending = false;
        }
    });
}

/// For each index of a place, where it starts and how far it moves with each iteration.
type Walk = Vec<(Affine, i64)>;

/// Whether each memory that the loop changes only gathers adjoints, or has an element for each
/// iteration. Run `as_lanes`, a rising loop may also add one term per iteration to a sum of the
/// primal's, and read ahead of its element before it writes.
pub fn is_independent(symbols: &Symbols, it: &For, as_lanes: bool) -> bool {
    let effects = Effects::of(symbols, &it.body);
    if effects.foreign || effects.reenters || !effects.grows.is_subset(&effects.declares) {
        return false;
    }
    let definitions = Definitions::of(symbols, &it.body);
    let walk = |place: &Place| -> Option<Walk> {
        let indices = place.indices.iter();
        let indices = indices.map(|&index| definitions.along(it.index, index));
        (indices.collect::<Option<Walk>>()).filter(|all| all.iter().any(|it| it.1 != 0))
    };
    let keeps_order = as_lanes && !it.descending;
    effects.escaping_writes().all(|mem| {
        let (mut gathers, mut early_reads, mut others) = (true, Vec::new(), Vec::new());
        for top in &it.body {
            visit(std::slice::from_ref(top), &mut |stmt| {
                let mut access = None;
                stmt.accesses(symbols, |touched, how| {
                    access = access.or((touched == mem).then_some(how));
                });
                let Some(access) = access else { return };
                gathers &= matches!(stmt, Stmt::Add(.., Order::Free));
                let mut own = None;
                stmt.places(|place| own = walk(place));
                match access == Access::Read && others.is_empty() && std::ptr::eq(stmt, top) {
                    true => early_reads.push(own),
                    false => others.push(own),
                }
            });
        }
        let is_sum = |stmt: &Stmt| matches!(stmt, Stmt::Add(to, ..) if *to == Place::cell(mem));
        let adds_once = early_reads.is_empty() && others.len() == 1 && it.body.iter().any(is_sum);
        let is_own = |walk: &Option<Walk>| walk.is_some() && *walk == others[0];
        let is_unwritten =
            |walk: &Option<Walk>| is_own(walk) || keeps_order && is_ahead(walk, &others[0]);
        gathers
            || keeps_order && adds_once
            || others.iter().all(is_own) && early_reads.iter().all(is_unwritten)
    })
}

/// Whether `read` is always an element that `own` will reach in a later iteration.
fn is_ahead(read: &Option<Walk>, own: &Option<Walk>) -> bool {
    match (read.as_deref(), own.as_deref()) {
        (Some([(read, 1)]), Some([(own, 1)])) => {
            read.terms == own.terms && read.constant > own.constant
        }
        _ => false,
    }
}
