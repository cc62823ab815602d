//! The variables, labels and local macros that are in scope in a body.

use super::Facts;
use std::mem::take;

#[derive(Default)]
pub(super) struct Variables {
    /// Innermost last. A label has its tick.
    all: Vec<(String, Facts)>,
    /// Each macro, with the number of variables that were in scope at its definition.
    macros: Vec<(String, usize)>,
}

/// What was in scope at some point.
pub(super) struct Mark(usize, usize);

/// The names that a block's items have taken from variables, by position.
pub(super) struct Hidden(Vec<(usize, String)>);

impl Variables {
    pub fn declare(&mut self, name: String, facts: Facts) {
        self.all.push((name, facts));
    }

    pub fn find(&mut self, name: &str) -> Option<&mut Facts> {
        let at = self.position(name)?;
        Some(&mut self.all[at].1)
    }

    pub fn has(&self, name: &str) -> bool {
        self.position(name).is_some()
    }

    fn position(&self, name: &str) -> Option<usize> {
        (self.all.iter())
            .rposition(|it| it.0.trim_start_matches("r#") == name.trim_start_matches("r#"))
    }

    pub fn declare_macro(&mut self, name: String) {
        self.macros.push((name, self.all.len()));
    }

    /// The names that have been declared since this macro was.
    pub fn after_macro(&self, name: &str) -> impl Iterator<Item = &String> {
        let definition = self.macros.iter().rfind(|it| it.0 == name);
        let earlier = definition.map_or(0, |it| it.1);
        self.all.iter().skip(earlier).map(|it| &it.0)
    }

    /// Which variables are certainly active.
    pub fn activity(&self) -> Vec<bool> {
        self.all.iter().map(|it| it.1.active).collect()
    }

    /// Starts another arm of a choice, which does not see what the arms before it assigned.
    pub fn limit_activity(&mut self, before: &[bool]) {
        for ((_, facts), was_active) in self.all.iter_mut().zip(before) {
            facts.active &= was_active;
        }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.all.len(), self.macros.len())
    }

    pub fn forget_since(&mut self, Mark(variables, macros): Mark) {
        self.all.truncate(variables);
        self.macros.truncate(macros);
    }

    pub fn hide_behind(&mut self, items: &[syn::Item]) -> Hidden {
        let hides = |name: &String| {
            items.iter().any(|item| match item {
                syn::Item::Fn(it) => it.sig.ident == name,
                syn::Item::Const(it) => it.ident == name,
                _ => false,
            })
        };
        let all = self.all.iter_mut().map(|it| &mut it.0).enumerate();
        let hidden = all.filter(|(_, name)| hides(name));
        Hidden(hidden.map(|(at, name)| (at, take(name))).collect())
    }

    pub fn show(&mut self, hidden: Hidden) {
        for (at, name) in hidden.0 {
            self.all[at].0 = name;
        }
    }
}
