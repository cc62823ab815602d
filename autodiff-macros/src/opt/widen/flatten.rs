//! Turns small branches into selections, so that lanes that disagree can run together.
//!
//! Precondition: both arms are short, cheap and cannot panic, and write only cells that hold no
//! integer.

use crate::ir::{Atom, Block, Builder, Expr, Stmt, Symbols, rewrite};

const MOST_STATEMENTS: usize = 40;

pub fn run(symbols: &mut Symbols, body: &mut Block) {
    rewrite(symbols, body, &mut |symbols, stmt, out| match stmt {
        Stmt::If(condition, then, otherwise)
            if then.len() + otherwise.len() <= MOST_STATEMENTS
                && are_harmless(symbols, &then)
                && are_harmless(symbols, &otherwise) =>
        {
            let mut out = symbols.append(out);
            for (taken, block) in [(true, then), (false, otherwise)] {
                block
                    .into_iter()
                    .for_each(|stmt| predicate(&mut out, condition, taken, stmt));
            }
        }
        _ => out.push(stmt),
    });
}

fn are_harmless(symbols: &Symbols, block: &[Stmt]) -> bool {
    block.iter().all(|stmt| match stmt {
        Stmt::Let(_, expr) => {
            !expr.may_panic(symbols) && !matches!(expr, Expr::Op(op, _) if op.is_costly())
        }
        Stmt::Store(place, _) | Stmt::Add(place, ..) => {
            symbols[place.mem].is_cell() && !symbols[place.mem].ty.is_int()
        }
        _ => matches!(stmt, Stmt::Declare(_)),
    })
}

fn predicate(out: &mut Builder, condition: Atom, taken: bool, mut stmt: Stmt) {
    let (idle, value) = match &mut stmt {
        Stmt::Store(place, value) => (out.load(place.clone()), value),
        Stmt::Add(_, value, _) => (Atom::empty_sum(out.symbols.ty(*value)), value),
        _ => return out.push(stmt),
    };
    *value = match taken {
        true => out.select(condition, *value, idle),
        false => out.select(condition, idle, *value),
    };
    out.push(stmt);
}
