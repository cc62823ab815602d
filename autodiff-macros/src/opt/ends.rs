//! Pins lanes where they are packed and where they are taken apart.
//!
//! LLVM builds vectors outward from contiguous stores. A Jacobian's directions and columns each lie in
//! a value of their own, so without these it leaves most of the arithmetic between them scalar.
//!
//! Precondition: no pass follows that would remove a pin.

use crate::ir::{Atom, Block, Expr, Op, Program, Stmt, Symbols, Var, statements};
use std::collections::HashMap;

/// With less arithmetic on lanes, a pin costs more than it saves.
const FEWEST_OPERATIONS: usize = 64;

pub fn pin_ends(Program { symbols, body }: &mut Program) {
    let is_wide =
        |stmt: &&Stmt| matches!(stmt, Stmt::Let(var, Expr::Op(..)) if symbols.ty(*var).is_wide());
    if statements(body).filter(is_wide).count() >= FEWEST_OPERATIONS {
        pin_outside_loops(symbols, body);
    }
}

fn pin_outside_loops(symbols: &mut Symbols, block: &mut Block) {
    let mut pinned: HashMap<Atom, Atom> = HashMap::new();
    for mut stmt in std::mem::take(block) {
        match &mut stmt {
            Stmt::Let(var, expr @ Expr::Op(Op::Pack, _)) => {
                let packed: Var = symbols.var(symbols.ty(*var));
                let pin = Expr::Op(Op::Pin, vec![packed.into()]);
                block.push(Stmt::Let(packed, std::mem::replace(expr, pin)));
            }
            Stmt::Let(_, Expr::Op(Op::Lane(_), args)) => {
                let lanes = args[0];
                args[0] = *pinned
                    .entry(lanes)
                    .or_insert_with(|| symbols.append(block).op(Op::Pin, &[lanes]));
            }
            other if !other.is_loop() => other
                .blocks_mut()
                .for_each(|it| pin_outside_loops(symbols, it)),
            _ => {}
        }
        block.push(stmt);
    }
}
