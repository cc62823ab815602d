//! Derivatives for the bridge, which is worth taking only if the function does more work than
//! copying its arguments would.

use super::repeatable::without_effects;
use super::{Compiled, finish};
use crate::driver::timing::stage;
use crate::front::model::Derivative;
use crate::ir::{Atom, Expr, Mem, Program, Stmt, Var, visit};
use crate::lift::Lifter;
use crate::lower;
use std::collections::HashSet;

/// `is_asked_for` says that the user declares this derivative too, and that the primal runs only within it.
pub fn derivative(
    lifter: &Lifter,
    derivative: &Derivative,
    is_asked_for: bool,
) -> Option<Compiled> {
    let mut request = super::request(lifter, derivative);
    // Every candidate pays for this in build time, whether or not lifted code calls it.
    request.most_variables = Some(if is_asked_for { 10_000 } else { 2500 });
    let mut entry = stage("lower", || lower::lower(&request, &[])).ok()?;
    if !is_asked_for {
        entry = without_effects(&request, entry).ok()?;
    }
    let program = &entry.program;
    let mut natives = program.symbols.mems.iter().filter_map(|it| it.native());
    // A pullback needs its seeds in the shape that the argument had.
    let keeps_shapes = natives.all(|it| !it.resizable);
    let is_heavy = |stmt: &Stmt| stmt.any(&|it| is_heavy(program, it));
    let gains = program.body.iter().any(is_heavy) && !picks_a_part(program);
    // A rank takes the bridge or not by the size of its own data.
    (entry.is_plain && keeps_shapes && gains && !entry.communicates)
        .then(|| finish(entry, &[]).ok())?
}

/// Whether it is a loop whose length is open, with another loop or much arithmetic in it.
fn is_heavy(program: &Program, stmt: &Stmt) -> bool {
    /// Taping this many operations costs about as much as carrying one element over the bridge and back.
    const FEWEST_OPERATIONS: usize = 8;
    const LONGEST_FIXED: usize = 16;
    let is_short =
        matches!(stmt, Stmt::For(it) if it.count.as_usize().is_some_and(|it| it <= LONGEST_FIXED));
    if !stmt.is_loop() || is_short {
        return false;
    }
    let (mut operations, mut nests) = (0, false);
    for block in stmt.blocks() {
        visit(block, &mut |inner| {
            nests |= inner.is_loop();
            let is_float = matches!(inner, Stmt::Let(var, Expr::Op(..)) if program.symbols.ty(*var).is_float());
            operations += usize::from(is_float || matches!(inner, Stmt::Add(..)));
        });
    }
    nests || operations >= FEWEST_OPERATIONS
}

/// Whether an integer parameter says where to look, and not how much to do, as in `row(matrix, i)`.
/// A caller's loop over it would copy all of the arguments for each part.
fn picks_a_part(program: &Program) -> bool {
    let is_parameter = |mem: &Mem| {
        let info = &program.symbols[*mem];
        info.ty.is_int() && info.native().is_some_and(|it| it.path.is_empty())
    };
    let mems = (0..program.symbols.mems.len() as u32).map(Mem);
    mems.filter(is_parameter).any(|parameter| {
        let (mut vars, mut cells) = (HashSet::<Var>::new(), HashSet::from([parameter]));
        let (mut indexes, mut counts) = (false, false);
        visit(&program.body, &mut |stmt| {
            let follows = |atom: &Atom| atom.var().is_some_and(|it| vars.contains(&it));
            match stmt {
                Stmt::For(it) => counts |= follows(&it.count),
                Stmt::Let(var, Expr::Op(_, args)) if args.iter().any(follows) => {
                    _ = vars.insert(*var)
                }
                Stmt::Let(var, Expr::Load(place)) if cells.contains(&place.mem) => {
                    _ = vars.insert(*var)
                }
                Stmt::Let(_, Expr::Load(place) | Expr::Len(place)) => {
                    indexes |= place.indices.iter().any(follows)
                }
                Stmt::Store(place, value) if place.indices.is_empty() && follows(value) => {
                    _ = cells.insert(place.mem)
                }
                _ => {}
            }
        });
        indexes && !counts
    })
}
