//! Tests a loop's fixed adjoint for zero once, in place of at every product.
//!
//! Where that adjoint scales all that the loop does, a zero skips the loop: this is what makes the
//! losers of a `min` cheap. The test looks at a value, so the result must not be differentiated.
//!
//! Precondition: the loop's only effect is to add adjoints, and each is zero if the derivatives
//! from outside the loop are.

use crate::ir::{
    Atom, Block, Definitions, Expr, For, Op, Order, Program, Stmt, Symbols, Var, rewrite, visit,
    visit_mut,
};
use std::collections::{BTreeSet, HashSet};

pub fn run(Program { symbols, body }: &mut Program) {
    rewrite(symbols, body, &mut |symbols, stmt, out| {
        let guards = match &stmt {
            Stmt::For(it) => fixed_guards(symbols, it),
            _ => BTreeSet::new(),
        };
        let mut zeros = HashSet::from_iter(guards.iter().copied());
        if guards.is_empty() || !is_idle(stmt.blocks().flatten(), &mut zeros) {
            return out.push(stmt);
        }
        let mut guarded: Block = vec![stmt];
        let mut out = symbols.append(out);
        let guards = Vec::from_iter(guards.into_iter().map(Atom::from));
        let any = out.is_any_nonzero(&guards);
        // Of lanes, some may still be zero.
        if let [only] = guards[..]
            && !out.symbols.ty(only).is_wide()
        {
            visit_mut(&mut guarded, &mut |stmt| {
                if let Stmt::Let(_, Expr::Op(op @ Op::Scale { either: false }, args)) = stmt
                    && args[0] == only
                {
                    *op = Op::Stretch;
                }
            });
        }
        out.push(Stmt::If(any, guarded, Block::new()));
    });
}

/// The derivatives from outside the loop that it scales.
fn fixed_guards(symbols: &Symbols, it: &For) -> BTreeSet<Var> {
    let definitions = Definitions::of(symbols, &it.body);
    let mut guards = BTreeSet::new();
    visit(&it.body, &mut |stmt| {
        if let Stmt::Let(_, Expr::Op(Op::Scale { either }, args)) = stmt {
            let derivatives = args[..1 + usize::from(*either)].iter();
            let fixed = derivatives.filter(|&&it| !definitions.defines(it));
            guards.extend(fixed.take(1).filter_map(|it| it.var()));
        }
    });
    guards
}

/// Whether the statements change nothing when these variables are zero.
pub fn is_idle<'a>(block: impl IntoIterator<Item = &'a Stmt>, zeros: &mut HashSet<Var>) -> bool {
    block.into_iter().all(|stmt| {
        let zero = |atom: &Atom| atom.is_zero() || atom.var().is_some_and(|it| zeros.contains(&it));
        match stmt {
            Stmt::Let(var, Expr::Op(op, args)) => {
                let is_zero = match op {
                    Op::Scale { either } => zero(&args[0]) || *either && zero(&args[1]),
                    Op::Add | Op::Sub | Op::Neg => args.iter().all(zero),
                    Op::Splat | Op::Pin | Op::Sum | Op::Lane(_) => zero(&args[0]),
                    Op::Select => args[1..].iter().all(zero),
                    _ => false,
                };
                zeros.extend(is_zero.then_some(*var));
                true
            }
            Stmt::Add(_, value, Order::Free) => zero(value),
            Stmt::For(_) | Stmt::If(..) => is_idle(Vec::from_iter(stmt.blocks().flatten()), zeros),
            _ => matches!(stmt, Stmt::Let(..) | Stmt::Bound(..)),
        }
    })
}
