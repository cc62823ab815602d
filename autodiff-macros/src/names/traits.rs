//! Which traits are in scope.

use super::resolve::Target;
use super::tree::{DefId, DefKind, ScopeId};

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
            is_certain &= !scope.contents(|it| it.has_unseen) && scope != def.data().scope.holder();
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

    /// Whether a trait may be in scope here and not in `other`.
    pub fn has_more_traits_than(self, other: ScopeId) -> bool {
        let (around, globs) = (other.lexical(), other.module().glob_sources());
        let is_shared = |scope: &ScopeId| {
            around.contains(scope)
                || other.ancestors().any(|it| it == *scope)
                    && globs.contains(&Target::Module(*scope))
        };
        let mut own = self.lexical().into_iter().filter(|it| !is_shared(it));
        own.any(ScopeId::may_bring_traits)
    }

    fn may_bring_traits(self) -> bool {
        self.expand_calls(&|word| word == "trait");
        let is_trait = |def: &DefId| def.data().kind == DefKind::Trait;
        let is_other = |target: &Target| {
            matches!(target, Target::Module(_)) || target.def().is_some_and(|it| !is_trait(&it))
        };
        self.own_imports().iter().any(|it| !is_other(&it.1.target))
            || !self.glob_sources().is_empty()
            || self.contents(|it| it.has_unseen || it.defs.values().flatten().any(is_trait))
    }
}
