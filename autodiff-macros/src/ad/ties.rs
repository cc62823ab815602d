//! Says which operand leads where `max` or `min` meets a tie. The runtime's `scalar/ties.rs` has the rule.
//!
//! The slopes of both take their first operand as the leader, so this pass rewrites the calls that
//! have another. It runs once, so that every order of derivative takes the same side.

use super::activity::Activity;
use crate::ir::{Behaviour, Expr, Op, Program, Stmt, rewrite};

pub fn choose_leaders(program: &mut Program) {
    let varied = Activity::varied(program);
    let Program { symbols, body } = program;
    rewrite(symbols, body, &mut |symbols, mut stmt, block| {
        if let Stmt::Let(var, Expr::Op(op @ Op::Method(_), args)) = &mut stmt
            && let (Op::Method(choice), &[a, b]) = (&*op, &args[..])
            && choice.behaviour == Behaviour::Choice
            && varied.atom(*var)
            && !varied.atom(a)
        {
            let out = &mut symbols.append(block);
            // The value keeps its own order of operands, which may decide the sign of a zero.
            *args = vec![out.op(op.clone(), &[a, b]), out.op(op.clone(), &[b, a])];
            *op = Op::Graft;
        }
        block.push(stmt);
    });
}
