//! Finds the functions that both write text and parse it.
//!
//! Text takes many routes that [`Leaks`](super::Leaks) cannot follow, and most of it is only shown.
//! So the twin of such a function notes each active number that is written, and refuses to parse it.

use super::calls;
use crate::names::{self, DefId, ScopeId};
use crate::syntax::{self, word_set};
use syn::Stmt;

const PARSERS: [&str; 2] = ["parse", "from_str"];

/// Whether some code itself writes text and whether it parses any, and what it calls.
fn text_use(scope: ScopeId, statements: &[Stmt]) -> (bool, bool, Vec<DefId>) {
    let (writes, callees) = calls::survey(scope, statements, &writes);
    (writes, calls::survey(scope, statements, &parses).0, callees)
}

pub fn writes_and_parses(scope: ScopeId, statements: &[Stmt]) -> bool {
    let is_own = syntax::mentions(quote::quote!(#(#statements)*), parses);
    if !is_own && !PARSERS.into_iter().any(names::source_mentions) {
        return false;
    }
    let (mut writes, mut parses, mut callees) = text_use(scope, statements);
    let mut next = 0;
    while let Some(def) = callees.get(next) {
        let (own_writes, own_parses, called) = def.remembered(|def| {
            let body = calls::code(def).and_then(|it| it.body);
            text_use(def.data().scope, body.as_ref().map_or(&[], |it| &it.stmts))
        });
        (writes, parses) = (writes || own_writes, parses || own_parses);
        syntax::extend_with_new(&mut callees, called);
        next += 1;
    }
    writes && parses
}

pub(super) fn writes(word: &str) -> bool {
    word_set!("format to_string write write_fmt writeln").contains(word)
}

pub(super) fn parses(word: &str) -> bool {
    PARSERS.contains(&word)
}
