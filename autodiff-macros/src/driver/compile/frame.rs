//! Refuses a derivative whose values would overflow the stack.
//!
//! Everything is inlined into one function, and a debug build gives each value several slots of
//! its own. The lifted engine keeps the user's functions apart, and its tape on the heap.

use crate::ir::{Decline, Program, Stmt, Storage, Ty, visit};

/// A debug build then needs under 2 MB, which is what a new thread has.
const MOST_BYTES: usize = 400_000;

pub fn check(Program { symbols, body }: &Program) -> Result<(), Decline> {
    let size = |ty: Ty| 8 * ty.width();
    let mut bytes = 0;
    visit(body, &mut |stmt| {
        bytes += match *stmt {
            Stmt::Let(var, _) => size(symbols.ty(var)),
            Stmt::Declare(mem) => match symbols[mem].storage {
                Storage::Array(len) => len * size(symbols[mem].ty),
                _ => size(symbols[mem].ty),
            },
            _ => 0,
        }
    });
    if bytes > MOST_BYTES {
        let reason = format!("its values would take {} kB of stack", bytes / 1000);
        return Err(Decline::whole(&reason));
    }
    Ok(())
}
