//! Finds definitions and members by their name alone, since a method call does not say its type.

use super::lexer::Text;
use super::macros::{Macro, called_macros};
use super::resolve::Target;
use super::scan;
use super::tree::{CrateId, DefId, DefKind, ImplId, Index, Owner, ScopeId};
use super::units::opened;
use crate::syntax::extend_with_new;

#[derive(Clone)]
struct Declares(bool);

/// Reads the index of each crate and block whose members marked code may call.
fn search<T>(read: impl Fn(&Index) -> Vec<T>) -> Vec<T> {
    let (blocks, opened) = opened();
    let mut crates = [vec![CrateId::own()], CrateId::marked_dependencies()].concat();
    extend_with_new(&mut crates, opened);
    crates.iter().for_each(|it| it.read_all());
    for block in &blocks {
        block.expand_calls(&|word| ["impl", "struct", "trait"].contains(&word));
    }
    let in_blocks = blocks.iter().map(|it| it.contents(|it| read(&it.index)));
    let in_crates = crates.iter().map(|it| read(&it.data().index.borrow()));
    in_blocks.chain(in_crates).flatten().collect()
}

/// Every item, member and field of this name.
pub fn definitions_named(name: &str) -> Vec<DefId> {
    let name = name.trim_start_matches("r#");
    let mut found = search(|index| index.definitions(name));
    found.retain(|it| !matches!(it.data().owner, Owner::Impl(block) if block.has_been_met()));
    found
}

/// The members of this name and kind.
pub fn members_named(name: &str, kind: DefKind) -> Vec<DefId> {
    let mut found = definitions_named(name);
    found.retain(|it| it.data().kind == kind && it.data().is_member());
    found
}

pub fn impls() -> Vec<ImplId> {
    let mut found = search(|index| index.impls.clone());
    found.retain(|it| !it.has_been_met());
    found
}

/// Whether a macro that cannot be expanded is given this name, and so may make a member of it.
pub fn is_unseen_member(name: &str) -> bool {
    let inputs = search(|index| index.unseen.clone());
    inputs.iter().any(|it| it.mentions(|word| word == name))
}

impl ScopeId {
    /// Whether a macro that cannot be expanded is given the definition of an item of this name, and may put it here.
    pub fn may_make(self, name: &str) -> bool {
        let defines = |text: &super::lexer::Text| {
            let words = Vec::from_iter(text.words());
            words
                .windows(2)
                .any(|it| it[1] == name && super::scan::starts_item(it[0]))
        };
        self.contents(|it| it.has_unseen)
            && self
                .krate()
                .data()
                .index
                .borrow()
                .unseen
                .iter()
                .any(defines)
    }

    /// The items and members of this name in the crate and in the blocks around this scope.
    pub fn definitions_in_reach(self, name: &str) -> Vec<DefId> {
        let blocks = self.ancestors().filter(|it| it.is_local());
        let local = blocks.flat_map(|it| it.contents(|it| it.index.definitions(name)));
        local.chain(self.krate().named(name)).collect()
    }

    /// The `impl` blocks whose types are declared in the blocks around this scope.
    pub fn local_impls(self) -> Vec<ImplId> {
        let blocks = self.ancestors().filter(|it| it.is_local());
        Vec::from_iter(blocks.flat_map(|it| it.contents(|it| it.index.impls.clone())))
    }
}

impl CrateId {
    /// Its `impl` blocks, as far as they are read. If it `searches`, those for the type of this name are among them.
    pub fn impls_for(self, name: &str, searches: bool) -> Vec<ImplId> {
        match self.is_followed() {
            true => self.read_all(),
            false if searches => self.read_impls_for(name),
            false => {}
        }
        self.data().index.borrow().impls.clone()
    }

    /// The names of its marked structs and enums.
    pub fn type_names(self) -> Vec<String> {
        let (krate, is_it) = (self.data(), |it: &DefId| {
            it.data().is_data() && it.data().item.is_in_marked_code()
        });
        let index = krate.index.borrow();
        Vec::from_iter(
            index
                .named
                .iter()
                .filter(|it| it.1.iter().any(is_it))
                .map(|it| it.0.clone()),
        )
    }
}

impl DefId {
    /// The members of this trait, or the fields of this struct or enum, that have this name.
    pub fn members(self, name: &str) -> Vec<DefId> {
        let mut named = self.data().scope.index(|it| it.definitions(name));
        named.retain(|it| it.data().owner == Owner::Def(self));
        named
    }

    /// Whether a macro among the members of this trait may make more.
    pub fn may_make_members(self) -> bool {
        #[derive(Clone)]
        struct HasCalls(bool);
        let work_out = |def: DefId| {
            let text = def.data().text.clone();
            let members = text
                .trees()
                .last()
                .map(|it| it.children())
                .unwrap_or_default();
            HasCalls(
                scan::items(&members)
                    .iter()
                    .any(|it| it.macro_call().is_some()),
            )
        };
        self.remembered(work_out).0
    }
}

impl ImplId {
    /// Whether it was read from the body of a marked function, where an engine has now met it as marked code.
    fn has_been_met(self) -> bool {
        let block = self.data();
        let is_it = |other: &ImplId| *other != self && other.data().header == block.header;
        let has_it = |body: &ScopeId| {
            body.is_in_body() && body.contents(|it| it.index.impls.iter().any(is_it))
        };
        block.item.is_inside_marked_item()
            && !block.scope.is_in_body()
            && opened().0.iter().any(has_it)
    }

    /// Whether this name stands in its header.
    pub fn mentions(self, name: &str) -> bool {
        self.data().header.iter().any(|it| it == name)
    }

    pub fn functions(self) -> Vec<DefId> {
        let mut members = self.data().members.borrow().clone();
        members.retain(|it| it.data().kind == DefKind::Function);
        members
    }

    /// Whether it may have a member whose name passes the test. A macro among them may make any.
    pub fn may_have(self, test: impl Fn(&str) -> bool) -> bool {
        let block = self.data();
        let declares_derivatives =
            |it: &DefId| it.data().text.mentions(|word| word.starts_with("autodiff"));
        let mut members = block.members.borrow().clone().into_iter();
        !block.calls.is_empty()
            || members.any(|it| {
                test(&it.data().name)
                    || !block.item.is_in_marked_code()
                        && it.remembered(|it| Declares(declares_derivatives(&it))).0
            })
    }

    pub fn trait_target(self) -> Option<Target> {
        Some(self.data().scope.type_at(self.data().trait_.clone()?))
    }

    pub fn subject_target(self) -> Option<Target> {
        Some(self.data().scope.type_at(self.data().subject.clone()?))
    }

    /// Whether a macro call among its members may make one of this name.
    pub fn may_make(self, name: &str) -> bool {
        let block = self.data();
        let has_name = |text: &Text| text.mentions(|word| word == name);
        let may_make = |text: &Text| has_name(text) || !called_macros(text).is_empty();
        block.calls.iter().any(|call| {
            let called = block.scope.find_macro(&scan::path(&call.trees()).0);
            has_name(call) || !matches!(called, Macro::Rules(def) if !may_make(&def.data().text))
        })
    }
}

/// Whether this word stands in a marked item or in a macro, in any crate that may have marked code.
pub fn source_mentions(word: &'static str) -> bool {
    let crates = CrateId::marked_dependencies();
    crates.iter().any(|it| it.mentions(word)) || CrateId::own().mentions(word)
}
