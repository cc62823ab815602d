//! Gives a loop its own copy of a scratch buffer that each iteration overwrites before reading.
//!
//! People allocate scratch space once, outside the loop. Seen that way the iterations seem to pass
//! values on, and could not each run their own reverse sweep.
//!
//! Precondition: the memory has one length, and an inner loop stores every element before anything
//! reads it. Nothing after the loop reads what it leaves there.

use crate::ir::{
    Access, Atom, Block, Definitions, Mem, Program, Stmt, Storage, Symbols, replace_mem,
    statements, visit,
};

pub fn run(Program { symbols, body }: &mut Program) {
    block(symbols, body);
}

fn block(symbols: &mut Symbols, stmts: &mut Block) {
    for position in 0..stmts.len() {
        if let Stmt::Declare(mem) = stmts[position]
            && let Some(scratch) = Scratch::of(symbols, stmts, mem)
        {
            scratch.divide(symbols, &mut stmts[position + 1..]);
        }
    }
    for inner in stmts.iter_mut().flat_map(Stmt::blocks_mut) {
        block(symbols, inner);
    }
}

#[derive(Clone, Copy)]
struct Scratch {
    mem: Mem,
    len: Atom,
}

impl Scratch {
    /// The memory, if its length is set once, in the block that declares it.
    fn of(symbols: &Symbols, block: &[Stmt], mem: Mem) -> Option<Scratch> {
        let len = match symbols[mem].storage {
            Storage::Array(len) => Atom::usize(len),
            Storage::Buffer => block.iter().find_map(|stmt| match *stmt {
                Stmt::Reserve(it, len) if it == mem => Some(len),
                _ => None,
            })?,
            _ => return None,
        };
        let is_plain = statements(block).all(|stmt| match stmt {
            Stmt::Reserve(it, other) => *it != mem || *other == len,
            Stmt::Call(_) => false,
            Stmt::Differentiate(region) => region.mems().all(|it| it != mem),
            _ => true,
        });
        is_plain.then_some(Scratch { mem, len })
    }

    fn is_used(self, symbols: &Symbols, stmt: &Stmt) -> bool {
        let accesses = symbols.accesses_to([stmt], self.mem);
        accesses.iter().any(|it| it.1 != Access::Grow)
    }

    /// Whether it is a loop that stores each element before anything else touches that element.
    fn is_overwritten(self, symbols: &Symbols, stmt: &Stmt) -> bool {
        let Stmt::For(it) = stmt else { return false };
        let mut users = it.body.iter().filter(|inner| self.is_used(symbols, inner));
        let mut own_element = matches!(users.next(), Some(Stmt::Store(..)));
        visit(&it.body, &mut |inner| {
            inner.places(|place| {
                own_element &= place.mem != self.mem || place.indices == [it.index.into()]
            });
            own_element &= !matches!(inner, Stmt::Foreign(_)) || !self.is_used(symbols, inner);
        });
        own_element && it.count == self.len
    }

    /// Whether no run of the statement's blocks reads what the memory held before that run.
    fn starts_afresh(self, symbols: &Symbols, stmt: &Stmt) -> bool {
        let is_container = matches!(
            stmt,
            Stmt::For(_) | Stmt::Repeat(..) | Stmt::If(..) | Stmt::Differentiate(_)
        );
        let is_fresh = |inner: &Block| self.scan(symbols, inner, true, |_| {});
        is_container && stmt.blocks().all(is_fresh)
    }

    /// Goes back through a block, reporting the statements that could have their own copy. Takes
    /// whether the contents are `unneeded` after the block, and gives whether they are before it.
    fn scan(
        self,
        symbols: &Symbols,
        block: &[Stmt],
        mut unneeded: bool,
        mut independent: impl FnMut(usize),
    ) -> bool {
        for (position, stmt) in block.iter().enumerate().rev() {
            if !self.is_used(symbols, stmt) {
                continue;
            }
            if self.is_overwritten(symbols, stmt) {
                unneeded = true;
            } else if unneeded && self.starts_afresh(symbols, stmt) {
                independent(position);
            } else {
                unneeded = false;
            }
        }
        unneeded
    }

    fn divide(self, symbols: &mut Symbols, block: &mut [Stmt]) {
        let mut independent = Vec::new();
        // A buffer keeps its contents for the block's next run, and a shadow relies on that.
        let unneeded = !symbols[self.mem].is_pooled() || self.scan(symbols, block, true, |_| {});
        self.scan(symbols, block, unneeded, |position| {
            independent.push(position)
        });
        for position in independent {
            if Definitions::of(symbols, &block[position..]).defines(self.len) {
                continue;
            }
            for inner in block[position].blocks_mut() {
                let own = symbols.mem_like(self.mem);
                replace_mem(inner, self.mem, own);
                let reserve = Stmt::Reserve(own, self.len);
                let reserved = symbols[own].is_pooled().then_some(reserve);
                inner.splice(0..0, [Stmt::Declare(own)].into_iter().chain(reserved));
            }
        }
    }
}
