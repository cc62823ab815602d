//! Turns `break`, `continue` and `return` into flags, so that every block runs to its end.
//!
//! Precondition: only a jump ends a `Repeat` that has one, since the flags overwrite its condition.
//! Lowering writes every such loop that way.

use super::hoist::when_entered;
use crate::ir::{Atom, Block, Comparison, Expr, For, Label, Mem, Op, Program, Stmt, Symbols};
use std::collections::HashMap;

pub fn remove_jumps(program: &mut Program) {
    super::rotate::run(program);
    let Program { symbols, body } = program;
    let flags = HashMap::new();
    Jumps { symbols, flags }.block(body);
}

struct Jumps<'a> {
    symbols: &'a mut Symbols,
    /// For each scope, the cell that says it has been left.
    flags: HashMap<Label, Mem>,
}

/// Adds the scopes outside the statement that it may leave.
fn exits(stmt: &Stmt, found: &mut Vec<Label>) {
    for inner in stmt.blocks().flatten() {
        exits(inner, found);
    }
    match stmt {
        Stmt::Exit(label) if !found.contains(label) => found.push(*label),
        Stmt::Scope(label, _) => found.retain(|it| it != label),
        _ => {}
    }
}

fn always_exits(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match stmt {
        Stmt::Exit(_) => true,
        Stmt::If(_, then, otherwise) => always_exits(then) && always_exits(otherwise),
        _ => false,
    })
}

impl Jumps<'_> {
    fn block(&mut self, block: &mut Block) {
        let mut pending = std::mem::take(block).into_iter();
        while let Some(mut stmt) = pending.next() {
            let (mut labels, mut rest) = (Vec::new(), Block::new());
            exits(&stmt, &mut labels);
            if !labels.is_empty() && !always_exits(std::slice::from_ref(&stmt)) {
                rest.extend(&mut pending);
            }
            // What follows `if c { return }` is its `else`, and needs no flag.
            if let Stmt::If(_, then, otherwise) = &mut stmt {
                if always_exits(then) {
                    otherwise.append(&mut rest);
                } else if always_exits(otherwise) {
                    then.append(&mut rest);
                }
            }
            self.stmt(stmt, &labels, block);
            if !rest.is_empty() {
                self.block(&mut rest);
                let going = self.none_left(block, &labels);
                block.push(Stmt::If(going, rest, Block::new()));
            }
            if !labels.is_empty() {
                return;
            }
        }
    }

    fn stmt(&mut self, mut stmt: Stmt, labels: &[Label], block: &mut Block) {
        if let Stmt::Scope(label, _) = stmt {
            (self.flags).insert(label, self.symbols.append(block).cell("left", Atom::FALSE));
        }
        stmt.blocks_mut().for_each(|inner| self.block(inner));
        match stmt {
            Stmt::Scope(_, body) => block.extend(body),
            Stmt::Exit(label) => self
                .symbols
                .append(block)
                .set(self.flags[&label], Atom::TRUE),
            Stmt::For(it) if !labels.is_empty() => self.interruptible(it, labels, block),
            Stmt::Repeat(mut body, again) if !labels.is_empty() => {
                let going = self.none_left(&mut body, labels);
                self.symbols.append(&mut body).set(again, going);
                block.push(Stmt::Repeat(body, again));
            }
            _ => block.push(stmt),
        }
    }

    fn none_left(&mut self, block: &mut Block, labels: &[Label]) -> Atom {
        let mut out = self.symbols.append(block);
        let left = labels.iter().fold(Atom::FALSE, |any, label| {
            let flag = out.get(self.flags[label]);
            out.op(Op::Or, &[any, flag])
        });
        out.not(left)
    }

    fn interruptible(&mut self, mut it: For, labels: &[Label], block: &mut Block) {
        let (mut start, mut body) = (Block::new(), Block::new());
        let mut out = self.symbols.append(&mut start);
        let counter = out.cell("index", Atom::usize(0));
        let again = out.cell("again", Atom::TRUE);
        let mut out = self.symbols.append(&mut body);
        let (mut index, next) = out.advance(counter, Atom::usize(1));
        if it.descending {
            index = out.sub(it.count, next);
        }
        body.push(Stmt::Let(it.index, Expr::copy(index)));
        body.append(&mut it.body);
        let going = self.none_left(&mut body, labels);
        let mut out = self.symbols.append(&mut body);
        let more = out.compare(Comparison::Lt, next, it.count);
        let both = out.op(Op::And, &[going, more]);
        out.set(again, both);
        start.push(Stmt::Repeat(body, again));
        when_entered(&mut self.symbols.append(block), it.count, start);
    }
}
