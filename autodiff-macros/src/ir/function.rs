//! Functions, and what they use from outside.
//!
//! A function takes and returns scalars. Everything else it finds by lexical scope, so it is
//! specialised for the memories that it works on, and those still never overlap. Each activation
//! has its own variables, and its own copy of each memory that the function declares.

use super::{
    Atom, Block, Effects, Foreign, Hole, Label, Mem, Stmt, Symbols, Var, statements, visit,
};
use crate::syntax::local;
use proc_macro2::{Ident, TokenStream, TokenTree};
use std::collections::{BTreeSet, HashMap};

#[derive(Clone)]
pub struct Function {
    pub label: Label,
    pub params: Vec<Var>,
    pub body: Block,
    pub returned: Vec<Atom>,
    /// The foreign values from outside that it was given by `&mut`.
    pub lent: Vec<Lent>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Lent {
    /// A variable of foreign code.
    Variable(String),
    /// A part of a native value.
    Mem(Mem),
}

#[derive(Clone)]
pub struct Call {
    pub label: Label,
    pub args: Vec<Atom>,
    pub results: Vec<Var>,
}

/// The functions that are defined at any depth. Each follows those inside it and those before it,
/// so callees come before their callers unless they recur.
pub fn functions(block: &[Stmt]) -> Vec<&Function> {
    fn collect<'a>(block: &'a [Stmt], found: &mut Vec<&'a Function>) {
        for stmt in block {
            stmt.blocks().for_each(|inner| collect(inner, found));
            if let Stmt::Function(it) = stmt {
                found.push(it);
            }
        }
    }
    let mut found = Vec::new();
    collect(block, &mut found);
    found
}

/// What some code uses and does not define.
#[derive(Default)]
pub struct Free {
    pub vars: BTreeSet<Var>,
    pub mems: BTreeSet<Mem>,
    pub functions: BTreeSet<Label>,
    /// Every word of its foreign code that is not one of that code's own variables.
    pub words: BTreeSet<String>,
}

impl Function {
    pub fn free(&self, symbols: &Symbols) -> Free {
        let mut free = Free::default();
        free.vars
            .extend(self.returned.iter().filter_map(|it| it.var()));
        visit(&self.body, &mut |stmt| {
            stmt.vars(|var| _ = free.vars.insert(var));
            stmt.places(|place| _ = free.mems.insert(place.mem));
            stmt.accesses(symbols, |mem, _| _ = free.mems.insert(mem));
            match stmt {
                Stmt::Call(call) => _ = free.functions.insert(call.label),
                Stmt::Foreign(it) => free.words.extend(it.words()),
                Stmt::Function(it) => free
                    .vars
                    .extend(it.returned.iter().filter_map(|it| it.var())),
                _ => {}
            }
        });
        free.functions.remove(&self.label);
        self.params.iter().for_each(|var| _ = free.vars.remove(var));
        visit(&self.body, &mut |stmt| {
            (stmt.results().iter().chain(stmt.binders())).for_each(|var| _ = free.vars.remove(var));
            match stmt {
                Stmt::Declare(mem) => _ = free.mems.remove(mem),
                Stmt::Function(it) => _ = free.functions.remove(&it.label),
                Stmt::Foreign(it) => it
                    .variables(symbols)
                    .iter()
                    .for_each(|it| _ = free.words.remove(it)),
                _ => {}
            }
        });
        free
    }

    /// Whether it may run again before it has returned.
    pub fn is_recursive(&self) -> bool {
        statements(&self.body).any(|it| matches!(it, Stmt::Call(call) if call.label == self.label))
    }
}

/// Whether the variable joins a derivative to twins, so that every use changes it.
pub fn is_link(word: &str) -> bool {
    Foreign::journal() == word
        || word
            .strip_prefix("link")
            .is_some_and(|it| it.parse::<usize>().is_ok())
}

fn words(code: TokenStream, found: &mut BTreeSet<String>) {
    for token in code {
        match token {
            TokenTree::Ident(word) => _ = found.insert(word.to_string()),
            TokenTree::Group(group) => words(group.stream(), found),
            _ => {}
        }
    }
}

impl Foreign {
    /// The variable in which code that is run repeatedly finds its journal.
    pub fn journal() -> Ident {
        local("__journal")
    }

    pub fn words(&self) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        words(self.code.clone(), &mut found);
        found
    }

    /// Whether it has a `let` that the code after it can see.
    pub fn binds(&self) -> bool {
        let tokens = Vec::from_iter(self.code.clone());
        let is = |token: &TokenTree, word| matches!(token, TokenTree::Ident(it) if it == word);
        self.result.is_none()
            && tokens
                .windows(2)
                .any(|it| is(&it[0], "let") && !is(&it[1], "_"))
    }

    /// The variables that it binds for the foreign code after it. Their names are generated, as
    /// `value_7_` and `link7` are.
    pub fn variables(&self, symbols: &Symbols) -> BTreeSet<String> {
        let (mut found, mut in_pattern) = (BTreeSet::new(), false);
        for token in self
            .code
            .clone()
            .into_iter()
            .filter(|_| self.result.is_none())
        {
            match token {
                TokenTree::Ident(word) if word == "let" => in_pattern = true,
                TokenTree::Punct(it) if it.as_char() == '=' => in_pattern = false,
                _ if in_pattern => words(token.into(), &mut found),
                _ => {}
            }
        }
        for (number, hole) in self.holes.iter().enumerate() {
            if let Hole::Place { place, .. } = hole
                && let Some(native) = symbols[place.mem].native()
                && found.contains(&Hole::ident(number).to_string())
            {
                found.insert(symbols.roots[native.root].to_string());
            }
        }
        let is_numbered = |word: &str| word.ends_with(|it: char| it.is_ascii_digit());
        found.retain(|word| is_link(word) || word.strip_suffix('_').is_some_and(is_numbered));
        found
    }
}

/// What a call may do to memories, through any number of further calls.
#[derive(Default)]
pub struct Summaries(HashMap<Label, Effects>);

impl Summaries {
    /// For the functions that the block defines.
    pub fn of(symbols: &Symbols, block: &[Stmt]) -> Summaries {
        let own = |it: &&Function| {
            let mut effects = Effects::of(symbols, &it.body);
            let is_shared =
                |mem: &Mem| !effects.declares.contains(mem) || symbols[*mem].is_pooled();
            effects.reads.retain(is_shared);
            effects.writes.retain(is_shared);
            (it.label, effects)
        };
        let all = functions(block);
        let mut summaries = Summaries(all.iter().map(own).collect());
        let mut changed = !all.is_empty();
        while std::mem::take(&mut changed) {
            for Function { label, .. } in &all {
                let mut effects = summaries.0.remove(label).unwrap_or_default();
                let size = |it: &Effects| it.reads.len() + it.writes.len() + it.grows.len();
                let before = size(&effects);
                summaries.complete(&mut effects);
                changed |= size(&effects) > before;
                summaries.0.insert(*label, effects);
            }
        }
        summaries
    }

    /// The effects of the statement, with those of the functions that it calls.
    pub fn effects(&self, symbols: &Symbols, stmt: &Stmt) -> Effects {
        let mut effects = stmt.effects(symbols);
        self.complete(&mut effects);
        effects
    }

    fn complete(&self, effects: &mut Effects) {
        for callee in effects.calls.iter().filter_map(|it| self.0.get(it)) {
            effects.reads.extend(&callee.reads);
            effects.writes.extend(&callee.writes);
            effects.grows.extend(&callee.grows);
        }
    }
}
