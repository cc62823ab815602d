//! Where a function is defined: just before its first call, in the innermost block that has them all.
//!
//! Every call passes it the same variables and memories to capture, so they are in scope there.

use crate::ir::{Block, Definitions, Effects, Function, Label, Stmt, Symbols, statements};
use std::collections::BTreeSet;

pub struct Definition {
    /// Declares the memories that arguments and results are copied through.
    pub homes: Block,
    pub function: Function,
}

/// Puts the definitions, which are listed callees first, into the block that calls them.
pub fn place(block: &mut Block, definitions: Vec<Definition>) {
    if definitions.is_empty() {
        return;
    }
    let mut calls = Vec::from_iter(block.iter().map(called_by));
    for definition in definitions.into_iter().rev() {
        insert(block, &mut calls, definition);
    }
}

/// `calls` has the functions that each statement calls, and is kept in step.
fn insert(block: &mut Block, calls: &mut Vec<BTreeSet<Label>>, definition: Definition) {
    let label = definition.function.label;
    let mut callers = (0..block.len()).filter(|&it| calls[it].contains(&label));
    // Its calls may all have been in code that was lowered again.
    let Some(first) = callers.next() else { return };
    if callers.next().is_none() && !matches!(block[first], Stmt::Function(_)) {
        let has_call = |it: &&mut Block| it.iter().any(|stmt| called_by(stmt).contains(&label));
        if let [inner] = &mut Vec::from_iter(block[first].blocks_mut().filter(has_call))[..] {
            calls[first].extend(definition.function.body.iter().flat_map(called_by));
            return place(inner, vec![definition]);
        }
    }
    let function = Stmt::Function(definition.function.into());
    calls.insert(first, called_by(&function));
    block.insert(first, function);
    // A call fills the homes in the statements before it.
    calls.splice(0..0, definition.homes.iter().map(called_by));
    block.splice(0..0, definition.homes);
}

fn called_by(stmt: &Stmt) -> BTreeSet<Label> {
    let mut labels = BTreeSet::new();
    stmt.visit(|inner| {
        if let Stmt::Call(call) = inner {
            labels.insert(call.label);
        }
    });
    labels
}

/// For each definition, listed callees first, whether it uses or calls anything of the function's.
pub fn dependents(symbols: &Symbols, outer: &Function, inner: &[&Definition]) -> Vec<bool> {
    let (vars, mems) = (
        Definitions::of(symbols, &outer.body),
        Effects::of(symbols, &outer.body).declares,
    );
    let root = |mem| Some(symbols.roots[symbols[mem].native()?.root].to_string());
    let mut words = BTreeSet::new();
    for stmt in statements(&outer.body) {
        if let Stmt::Foreign(it) = stmt {
            words.extend(it.variables(symbols));
        }
    }
    let mut labels = BTreeSet::from([outer.label]);
    let depends = |definition: &&Definition| {
        let free = definition.function.free(symbols);
        let depends =
            free.vars
                .iter()
                .any(|&it| vars.defines(it.into()) || outer.params.contains(&it))
                || free.mems.iter().any(|&it| {
                    mems.contains(&it) || root(it).is_some_and(|it| words.contains(&it))
                })
                || !free.words.is_disjoint(&words)
                || !free.functions.is_disjoint(&labels);
        labels.extend(depends.then_some(definition.function.label));
        depends
    };
    inner.iter().map(depends).collect()
}
