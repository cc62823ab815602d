//! Gathers each lane's row once, where a nest of loops would gather it again and again.
//!
//! A loop over points that meets each with every centroid reads one point for each lane. In a
//! table of the loop's own, those points' coordinates lie side by side, and load as vectors.
//!
//! Precondition: lanes would load the floats one by one, and they can be [tabulated](tabulate).

use super::varying::{Treatment, Varying};
use crate::ir::{Block, Expr, Stmt, Symbols, rewrite};
use crate::opt::tabulate;

/// Whether anything changed.
pub fn run(symbols: &mut Symbols, varying: &Varying, body: &mut Block) -> bool {
    let mut changed = false;
    rewrite(symbols, body, &mut |symbols, mut stmt, out| {
        if let Stmt::For(outer) = &mut stmt {
            for mut inner in tabulate::inner_loops(symbols, outer) {
                changed |= transpose(symbols, varying, &mut inner, out);
            }
        }
        out.push(stmt);
    });
    changed
}

fn transpose(
    symbols: &mut Symbols,
    varying: &Varying,
    inner: &mut tabulate::Inner,
    before: &mut Block,
) -> bool {
    let mut changed = false;
    for position in 0..inner.it.body.len() {
        let stmt = &inner.it.body[position];
        if let Stmt::Let(var, Expr::Load(_)) = *stmt
            && let ty = symbols.ty(var)
            && ty.is_float()
            && inner.steady.contains(&var)
            && varying.treatment(symbols, stmt) == Treatment::Repeated
        {
            let before = &mut symbols.append(before);
            let place = inner.tabulate(before, ("rows", ty), &[var], |_, values| values[0]);
            inner.it.body[position] = Stmt::Let(var, Expr::Load(place));
            changed = true;
        }
    }
    changed
}
