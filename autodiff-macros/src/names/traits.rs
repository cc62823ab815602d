//! Which traits are in scope.

use super::resolve::{Namespace, Path, Target};
use super::tree::{DefId, DefKind, Owner, ScopeId};
use crate::syntax::{is_capitalised, is_standard_crate, is_upper_case, runtime};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Sight {
    pub traits: BTreeSet<DefId>,
    /// The imports from crates that are not read, any of which may be a trait.
    pub outside: BTreeSet<Vec<String>>,
    pub outside_globs: BTreeSet<Vec<String>>,
}

impl ScopeId {
    /// Whether code here can call the trait's methods. `None` if that cannot be told.
    pub fn sees_trait(self, def: DefId) -> Option<bool> {
        let (name, wanted) = (def.data().name.clone(), Target::Def(def));
        if self.type_at(name.as_str()) == wanted {
            return Some(true);
        }
        let (mut seen, mut pending) = (self.lexical(), self.lexical());
        let mut is_certain = self.is_placed();
        while let Some(scope) = pending.pop() {
            for (local, answer) in scope.own_imports() {
                if answer.target == wanted && self.sees(answer.reach) {
                    // A glob does not bring a trait whose name is taken.
                    let is_brought = local == "_" || self.type_at(local.as_str()) == wanted;
                    return (is_brought || self.lexical().contains(&scope)).then_some(true);
                }
                is_certain &= answer.target != Target::Unknown;
            }
            is_certain &= !scope.contents(|it| it.has_unseen || it.has_derives)
                && scope != def.data().scope.holder();
            for source in scope.glob_sources() {
                match source {
                    Target::Module(module) if !seen.contains(&module) => {
                        seen.push(module);
                        pending.push(module);
                    }
                    other => is_certain &= other != Target::Unknown,
                }
            }
        }
        is_certain.then_some(false)
    }

    /// The traits that may be in scope here, and the globs from outside that may bring more.
    pub fn traits_in_sight(self) -> Sight {
        self.traits_in(self.lexical())
    }

    /// Those that code here sees in these scopes, or through a glob of each.
    pub fn traits_in(self, mut pending: Vec<ScopeId>) -> Sight {
        let (mut sight, mut seen) = (Sight::default(), pending.clone());
        while let Some(scope) = pending.pop() {
            scope.expand_calls(&|word| word == "trait");
            let own = scope.contents(|it| Vec::from_iter(it.defs.values().flatten().copied()));
            let own = own.into_iter().map(|it| (Target::Def(it), it.data().reach));
            let imported = scope
                .own_imports()
                .into_iter()
                .map(|(_, it)| (it.target, it.reach));
            for (target, _) in own.chain(imported).filter(|it| self.sees(it.1)) {
                match target {
                    Target::Def(def) if def.data().kind == DefKind::Trait => {
                        _ = sight.traits.insert(def)
                    }
                    Target::Outside(path)
                        if path
                            .last()
                            .is_some_and(|it| is_capitalised(it) && !is_upper_case(it)) =>
                    {
                        sight.outside.insert(path);
                    }
                    _ => {}
                }
            }
            for source in scope.glob_sources_seen_from(self) {
                match source {
                    Target::Module(module) if !seen.contains(&module) => {
                        seen.push(module);
                        pending.push(module);
                    }
                    Target::Outside(path) => _ = sight.outside_globs.insert(path),
                    _ => {}
                }
            }
        }
        sight
    }

    /// What code in `other` must import to see the traits that may give it these members here.
    /// `None` if there is one that it cannot import.
    pub fn traits_to_bring(self, other: ScopeId, members: &[String]) -> Option<Vec<Path>> {
        let (around, globs) = (other.lexical(), other.module().glob_sources());
        let is_shared = |scope: &ScopeId| {
            around.contains(scope)
                || other.ancestors().any(|it| it == *scope)
                    && globs.contains(&Target::Module(*scope))
        };
        let mut pending = Vec::from_iter(self.lexical().into_iter().filter(|it| !is_shared(it)));
        if pending.is_empty() || self.krate().data().is_model {
            return Some(Vec::new());
        }
        let (mut paths, mut seen) = (Vec::new(), pending.clone());
        let may_name =
            |path: &[String]| self.krate() == other.krate() || is_standard_crate(&path[0]);
        while let Some(scope) = pending.pop() {
            scope.expand_calls(&|word| word == "trait");
            (!scope.contents(|it| it.has_unseen || it.has_derives)).then_some(())?;
            for (_, answer) in scope.own_imports() {
                match answer.target {
                    Target::Outside(path) if !path.last()?.starts_with(char::is_uppercase) => {}
                    Target::Outside(path) if may_name(&path) => paths.push(Path::global(path)),
                    Target::Outside(_) | Target::Unknown => return None,
                    Target::Def(def) if def.data().kind == DefKind::Trait && !def.is_followed() => {
                        paths.push(other.path_to(def, Namespace::Types)?);
                    }
                    _ => {}
                }
            }
            for source in scope.glob_sources() {
                match source {
                    Target::Module(it) if seen.contains(&it) || is_shared(&it) => {}
                    Target::Module(it) => {
                        seen.push(it);
                        pending.push(it);
                    }
                    Target::Outside(path)
                        if path[0] == runtime::name() || path.last()? == "consts" => {}
                    Target::Def(_) => {}
                    _ => return None,
                }
            }
        }
        for member in members
            .iter()
            .flat_map(|name| super::definitions_named(name))
        {
            if let Owner::Def(owner) = member.data().owner
                && owner.data().kind == DefKind::Trait
                && self.sees_trait(owner) != Some(false)
                && other.sees_trait(owner) != Some(true)
            {
                self.sees_trait(owner)?;
                paths.push(other.path_to(owner, Namespace::Types)?);
            }
        }
        Some(paths)
    }
}
