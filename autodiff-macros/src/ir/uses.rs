//! How often each variable is read, and each memory touched.
//!
//! Where the counts for some code fall short of those for the program, it is used elsewhere too.

use super::{Mem, Stmt, Symbols, Var, visit};
use std::collections::HashMap;

#[derive(Default)]
pub struct Uses {
    pub vars: HashMap<Var, usize>,
    pub mems: HashMap<Mem, usize>,
}

impl Uses {
    pub fn of(symbols: &Symbols, block: &[Stmt]) -> Uses {
        let mut uses = Uses::default();
        visit(block, &mut |stmt| {
            stmt.vars(|var| *uses.vars.entry(var).or_default() += 1);
            stmt.accesses(symbols, |mem, _| *uses.mems.entry(mem).or_default() += 1);
        });
        uses
    }
}
