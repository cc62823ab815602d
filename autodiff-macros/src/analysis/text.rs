//! Finds the functions that both write text and parse it.
//!
//! Text takes many routes that [`Leaks`](super::Leaks) cannot follow, and most of it is only shown.
//! So the twin of such a function notes each active number that is written, and refuses to parse it.

use super::calls;
use crate::names::{self, DefId, ScopeId};
use crate::syntax::{self, word_set};
use syn::Stmt;

const PARSERS: [&str; 2] = ["parse", "from_str"];

/// What some code does itself, apart from what it calls.
#[derive(Clone, Default)]
struct TextUse {
    writes: bool,
    parses: bool,
    callees: Vec<DefId>,
}

pub fn writes_and_parses(scope: ScopeId, statements: &[Stmt]) -> bool {
    let is_own = syntax::mentions(quote::quote!(#(#statements)*), parses);
    if !is_own && !PARSERS.into_iter().any(names::source_mentions) {
        return false;
    }
    let (mut all, mut next) = (TextUse::of(scope, statements), 0);
    while let Some(def) = all.callees.get(next) {
        let own = def.remembered(|def| match calls::code(def).and_then(|it| it.body) {
            Some(body) => TextUse::of(def.data().scope, &body.stmts),
            None => TextUse::default(),
        });
        (all.writes, all.parses) = (all.writes || own.writes, all.parses || own.parses);
        syntax::extend_with_new(&mut all.callees, own.callees);
        next += 1;
    }
    all.writes && all.parses
}

pub(super) fn writes(word: &str) -> bool {
    word_set!("format to_string write write_fmt writeln").contains(word)
}

pub(super) fn parses(word: &str) -> bool {
    PARSERS.contains(&word)
}

impl TextUse {
    fn of(scope: ScopeId, statements: &[Stmt]) -> TextUse {
        let (writes, callees) = calls::survey(scope, statements, &writes);
        let (parses, _) = calls::survey(scope, statements, &parses);
        TextUse {
            writes,
            parses,
            callees,
        }
    }
}
