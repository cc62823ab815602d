//! Reshapes loops whose iterations are independent, so that LLVM can vectorise them.
//!
//! This regroups the additions of adjoints.

use super::rewrite;
use crate::compile::ir::{
    Affine, Definitions, Effects, For, Order, Place, Program, Stmt, Symbols, visit,
};

pub fn run(Program { symbols, body }: &mut Program) {
    rewrite(symbols, body, &mut |symbols, stmt, out| match stmt {
        Stmt::For(mut it) if is_independent(symbols, &it) => {
            it.descending = false;
            out.push(Stmt::For(it));
        }
        _ => out.push(stmt),
    });
}

/// Whether each memory that the loop changes only gathers adjoints, or has an element for each
/// iteration.
fn is_independent(symbols: &Symbols, it: &For) -> bool {
    let effects = Effects::of(symbols, &it.body);
    if effects.foreign || effects.reenters || !effects.grows.is_empty() {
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
            stmt.accesses(symbols, |touched, _| {
                if touched == mem {
                    gathers &= matches!(stmt, Stmt::Add(.., Order::Free));
                    elements.push(None);
                    stmt.places(|place| *elements.last_mut().unwrap() = element(place));
                }
            });
        });
        gathers || elements.iter().all(|it| it.is_some() && *it == elements[0])
    })
}
