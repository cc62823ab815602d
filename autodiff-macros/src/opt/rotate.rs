//! Moves the test of a `while` loop to its end, with a copy before the loop.
//!
//! Otherwise the failing test is one more iteration, and reverse mode must record for each
//! iteration whether it was that one.
//!
//! Precondition: the test is short, comes first and has no effect. Only a jump ends the loop, as is
//! so of every `Repeat` that lowering writes.

use crate::ir::{Block, Effects, Program, Renaming, Stmt, Symbols, rewrite, statements};

const MOST_STATEMENTS: usize = 60;

pub fn run(Program { symbols, body }: &mut Program) {
    rewrite(symbols, body, &mut |symbols, mut stmt, out| {
        if let Stmt::Repeat(body, _) = &mut stmt
            && let Some(exit) = leading_test(symbols, body)
        {
            let [first, next] = [(); 2].map(|()| Renaming::default().copy(symbols, &body[..=exit]));
            out.extend(first);
            body.remove(exit);
            body.extend(next);
        }
        out.push(stmt);
    });
}

/// The position of `if condition { exit }`, if all before it only computes values.
fn leading_test(symbols: &Symbols, body: &Block) -> Option<usize> {
    let is_exit = |stmt: &Stmt| match stmt {
        Stmt::If(_, then, otherwise) => matches!(then[..], [Stmt::Exit(_)]) && otherwise.is_empty(),
        _ => false,
    };
    let exit = body.iter().position(is_exit)?;
    let test = &body[..exit];
    let is_plain = |stmt: &Stmt| match stmt {
        Stmt::Store(..) | Stmt::Declare(_) => true,
        _ => matches!(stmt, Stmt::Let(..) | Stmt::Bound(..) | Stmt::If(..)),
    };
    let is_short = statements(test).count() <= MOST_STATEMENTS;
    let writes_outside = Effects::of(symbols, test).escaping_writes().count() > 0;
    (is_short && !writes_outside && statements(test).all(is_plain)).then_some(exit)
}
