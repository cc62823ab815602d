//! Which code is compiled once for each instruction set. That triples the time to build it.

use super::Emitter;
use super::parts::is_long;
use crate::ir::{Program, Stmt, Symbols};
use proc_macro2::TokenStream;
use quote::quote;

/// Whether a statement passes the test, at any depth outside functions.
fn any(block: &[Stmt], test: &impl Fn(&Stmt) -> bool) -> bool {
    let mut own = block.iter().filter(|it| !matches!(it, Stmt::Function(_)));
    own.any(|stmt| test(stmt) || stmt.blocks().any(|inner| any(inner, test)))
}

/// A measure of the work that the block gives LLVM, outside its functions.
pub fn size(symbols: &Symbols, block: &[Stmt]) -> usize {
    const LOOP: usize = 10;
    let size = |stmt: &Stmt| match stmt {
        Stmt::Function(_) => 0,
        Stmt::For(it) => LOOP + size(symbols, &it.body),
        Stmt::Let(var, _) if symbols.ty(*var).is_wide() => 2,
        _ => 1 + stmt.blocks().map(|it| size(symbols, it)).sum::<usize>(),
    };
    block.iter().map(size).sum()
}

pub fn has_long_vectors(symbols: &Symbols, block: &[Stmt]) -> bool {
    any(
        block,
        &|stmt| matches!(stmt, Stmt::Let(var, _) if symbols.ty(*var).needs_long_vectors()),
    )
}

/// Choosing an instruction set costs a few nanoseconds, which straight-line code cannot repay.
/// Long code chooses in those of its parts that gain.
pub fn is_worthwhile(Program { symbols, body }: &Program) -> bool {
    let gains = any(body, &Stmt::is_loop) || has_long_vectors(symbols, body);
    gains && !is_long(symbols, body)
}

/// Whether it is short and straight, so that a caller's constant seeds and shadows can simplify it.
pub fn is_inlinable(Program { symbols, body }: &Program) -> bool {
    let has_loop = body.iter().any(|stmt| stmt.any(&Stmt::is_loop));
    !has_loop && !has_long_vectors(symbols, body) && !is_long(symbols, body)
}

impl Emitter<'_> {
    pub(super) fn dispatched(&self, code: TokenStream) -> TokenStream {
        let private = &self.private;
        quote!(#private::compiled::dispatch(#[inline(always)] || #code))
    }

    /// The code of a function, which does not inherit its caller's instruction set.
    pub(super) fn dispatched_if_wide(&self, block: &[Stmt], code: TokenStream) -> TokenStream {
        match has_long_vectors(self.symbols, block) && !is_long(self.symbols, block) {
            true => self.dispatched(code),
            false => code,
        }
    }
}
