//! Finds definitions and members by their name alone, since a method call does not say its type.

use super::lexer::Text;
use super::macros::{Macro, called_macros};
use super::resolve::Target;
use super::scan;
use super::tree::{CrateId, DefId, DefKind, ImplId, Index, Owner, ScopeId};
use super::units::opened;

/// Reads the index of each crate and block whose members marked code may call.
fn search<T>(read: impl Fn(&Index) -> Vec<T>) -> Vec<T> {
    let (blocks, opened) = opened();
    let mut crates = [vec![CrateId::own()], CrateId::marked_dependencies()].concat();
    crates.extend(opened.into_iter().filter(|it| !it.data().uses_runtime));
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
        self.data().functions.borrow().clone()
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
