//! Cuts long code into parts that are compiled apart.
//!
//! Several of LLVM's passes take time in the square of a function's length, and a debug build
//! gives every value of a function its own place on the stack. A part is a closure that runs at
//! once and is never inlined. It returns, as a tuple, the values that later code reads.

use super::dispatch::{has_long_vectors, size};
use super::scopes::Line;
use super::{Emitted, Emitter, local};
use crate::ir::{Decline, Effects, Mem, Stmt, Symbols, Uses, Var};
use proc_macro2::Literal;
use quote::quote;

/// Code up to this size stays in one piece.
const LONGEST_WHOLE: usize = 4000;
const LONGEST_PART: usize = 500;
const SHORTEST_PART: usize = 32;

pub fn is_long(symbols: &Symbols, block: &[Stmt]) -> bool {
    size(symbols, block) > LONGEST_WHOLE
}

impl Emitter<'_> {
    /// The statements of the program itself, or of a function.
    pub(super) fn unit(&mut self, block: &[Stmt]) -> Emitted {
        let in_loop = std::mem::take(&mut self.in_loop);
        let code = self.cutting(is_long(self.symbols, block), |this| this.block(block));
        self.in_loop = in_loop;
        code
    }

    fn cutting<T>(&mut self, cuts: bool, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.cuts, cuts);
        let code = emit(self);
        self.cuts = outer;
        code
    }

    pub(super) fn lines_in_parts(&mut self, block: &[Stmt]) -> Result<Vec<Line>, Decline> {
        let (mut lines, mut start, mut length) = (Vec::new(), 0, 0);
        for (position, stmt) in block.iter().enumerate() {
            let alone = std::slice::from_ref(stmt);
            let own = size(self.symbols, alone);
            // What these define could not be handed out of a closure.
            let defines = match stmt {
                Stmt::Foreign(it) => it.binds(),
                _ => matches!(stmt, Stmt::Function(_)),
            };
            if defines || length + own > LONGEST_PART {
                lines.extend(self.part(&block[start..position], length)?);
                (start, length) = (position, 0);
            }
            if defines || own > LONGEST_PART {
                lines.extend(self.lines(alone)?);
                start += 1;
            } else {
                length += own;
            }
        }
        lines.extend(self.part(&block[start..], length)?);
        Ok(lines)
    }

    fn part(&mut self, stmts: &[Stmt], size: usize) -> Result<Vec<Line>, Decline> {
        let is_wide = |stmt: &Stmt| {
            let runs_often = self.in_loop || stmt.any(&Stmt::is_loop);
            runs_often && has_long_vectors(self.symbols, std::slice::from_ref(stmt))
        };
        let is_wide = stmts.iter().any(is_wide);
        if size < SHORTEST_PART && !is_wide {
            return self.cutting(false, |this| this.lines(stmts));
        }
        let inside = Uses::of(self.symbols, stmts);
        let results = stmts.iter().flat_map(Stmt::results).copied();
        let is_read_later = |var: &Var| self.uses.vars.get(var) != inside.vars.get(var);
        let results = Vec::from_iter(results.filter(is_read_later));
        let lasts = |stmt: &Stmt| matches!(stmt, Stmt::Declare(mem) if self.uses.mems.get(mem) != inside.mems.get(mem));
        let (declarations, stmts): (Vec<_>, Vec<_>) = stmts.iter().cloned().partition(lasts);

        // Behind a reference, a cell might overlap any slice as far as LLVM knows.
        let effects = Effects::of(self.symbols, &stmts);
        let is_cell = |&mem: &Mem| self.symbols[mem].is_cell() && !self.state.holds(mem);
        let cells = Vec::from_iter(
            effects
                .escaping_writes()
                .filter(is_cell)
                .map(|it| self.mem(it)),
        );

        let mut lines = self.lines(&declarations)?;
        let body = self.cutting(false, |this| this.block(&stmts))?;
        let values = results.iter().map(|&var| self.var(var));
        let mut body =
            quote!({ let (#(mut #cells,)*) = (#(#cells,)*); #body (#(#cells,)* #(#values,)*) });
        if is_wide {
            body = self.dispatched(body);
        }
        self.parts += 1;
        let (private, name) = (&self.private, local(&format!("part{}", self.parts)));
        let mut fields = (0..).map(Literal::usize_unsuffixed);
        let updates =
            (cells.iter().zip(&mut fields)).map(|(cell, field)| quote!(#cell = #name.#field;));
        // A later part then captures one reference, and not each field that it reads.
        let (tuple, run) = (
            local(&format!("results{}", self.parts)),
            quote!(#private::compiled::apart(#[inline(always)] || #body)),
        );
        lines.extend([
            Line::define(tuple.clone(), false, quote!(_), run),
            Line::define(name.clone(), false, quote!(&_), quote!(&#tuple)),
            Line::Other(updates.collect()),
        ]);
        let places = fields.map(|field| quote!(#name.#field));
        self.handed_out.extend(results.into_iter().zip(places));
        Ok(lines)
    }
}
