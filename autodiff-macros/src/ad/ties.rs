//! Says which operand leads where `max` or `min` meets a tie. The runtime's `scalar/ties.rs` has the rule.
//!
//! The slopes of both take their first operand as the leader, so this pass rewrites the calls that
//! have another. It runs once, so that every order of derivative takes the same side.

use super::activity::Activity;
use crate::builtins::is_kink;
use crate::ir::{
    Atom, Behaviour, Builder, Comparison, Expr, Op, Primitive, Program, Stmt, rewrite, visit,
};
use std::collections::{HashMap, HashSet};

pub fn choose_leaders(program: &mut Program) {
    let (varied, differences) = (Activity::varied(program), differences_at_kinks(program));
    rewrite(
        &mut program.symbols,
        &mut program.body,
        &mut |symbols, mut stmt, block| {
            if let Stmt::Let(var, Expr::Op(op @ Op::Method(_), args)) = &mut stmt
                && let (Op::Method(choice), &[a, b]) = (&*op, &args[..])
                && choice.behaviour == Behaviour::Choice
                && varied.atom(*var)
            {
                let out = &mut symbols.append(block);
                let source = match [[a, b], [b, a]].map(|it| differences.contains(&it)) {
                    [true, false] => Some(by_difference(out, choice, a, b)),
                    [false, true] => Some(by_difference(out, choice, b, a)),
                    _ => (!varied.atom(a)).then(|| out.op(op.clone(), &[b, a])),
                };
                // The value keeps its own order of operands, which may decide the sign of a zero.
                if let Some(source) = source {
                    *args = vec![out.op(op.clone(), &[a, b]), source];
                    *op = Op::Graft;
                }
            }
            block.push(stmt);
        },
    );
}

/// The choice between `p` and `q`, with a tie decided by the sign of `p - q`.
fn by_difference(out: &mut Builder, choice: &'static Primitive, p: Atom, q: Atom) -> Atom {
    let (difference, one) = (out.sub(p, q), Atom::float(out.symbols.ty(p), 1.0));
    let sign = out.op(Op::Method(Primitive::SIGNUM), &[difference]);
    let p_is_larger = out.compare(Comparison::Eq, sign, one);
    let at_tie = match choice == Primitive::MAX {
        true => out.select(p_is_larger, p, q),
        false => out.select(p_is_larger, q, p),
    };
    let (is_tie, elsewhere) = (
        out.compare(Comparison::Eq, difference, Atom::zero(out.symbols.ty(p))),
        out.op(Op::Method(choice), &[p, q]),
    );
    out.select(is_tie, at_tie, elsewhere)
}

/// The operands of each subtraction whose result meets a kink.
fn differences_at_kinks(program: &Program) -> HashSet<[Atom; 2]> {
    let (mut differences, mut found) = (HashMap::new(), HashSet::new());
    visit(&program.body, &mut |stmt| match stmt {
        Stmt::Let(var, Expr::Op(Op::Sub, args)) => {
            differences.insert(Atom::from(*var), [args[0], args[1]]);
        }
        Stmt::Let(_, Expr::Op(Op::Method(it), args)) if is_kink(it.name) => {
            found.extend(args.iter().filter_map(|arg| differences.get(arg)));
        }
        _ => {}
    });
    found
}
