//! Finds the `macro_rules!` that a call means.

use super::Scope;
use crate::syntax;
use std::rc::Rc;

impl Scope {
    /// The rules of a macro that is called here to make items. Other modules may have their own.
    pub fn item_macro_rules(&self, path: &syn::Path) -> Option<String> {
        let name = syntax::last_name(path);
        let own = path
            .get_ident()
            .and_then(|_| self.names().macros.get(&name)?.clone());
        own.or_else(|| self.macro_rules(path))
    }

    /// The rules of the `macro_rules!` that a call means, if that is certain.
    pub fn macro_rules(&self, path: &syn::Path) -> Option<String> {
        let mut definitions = self.macro_definitions(path);
        definitions.pop().filter(|_| definitions.is_empty())
    }

    /// The different rules in this crate that a call may mean.
    pub fn macro_definitions(&self, path: &syn::Path) -> Vec<String> {
        let name = syntax::last_name(path);
        let is_bare = path.get_ident().is_some();
        let line = syntax::path_span(path).start().line;
        let mut rules = match self.enclosing_rules(&name, line).filter(|_| is_bare) {
            Some(rules) => rules,
            None if self.leads_out_of_crate(path) => Vec::new(),
            None => self.rules_anywhere(&name),
        };
        // rustc and a file's text space one definition differently.
        let squeezed = |text: &String| String::from_iter(text.split_whitespace());
        rules.sort_by_key(squeezed);
        rules.dedup_by_key(|text| squeezed(text));
        rules
    }

    /// The nearest outline's definitions, if a block or a module around the call holds one of them.
    fn enclosing_rules(&self, name: &str, line: usize) -> Option<Vec<String>> {
        let mut scopes = std::iter::successors(Some(self.clone()), Scope::outer);
        let nearest = scopes.find(|it| it.outline.macros.contains_key(name))?;
        let outline = &nearest.outline;
        // Before the unit's first definition, one from outside it is in force.
        let is_later = outline.macro_lines.get(name).is_some_and(|it| *it > line);
        let defines =
            |it: Scope| it.is_body() || matches!(it.names().macros.get(name), Some(Some(_)));
        let encloses = std::iter::once(nearest.clone())
            .chain(scopes)
            .take_while(|it| Rc::ptr_eq(&it.outline, outline))
            .any(defines);
        (encloses && !is_later).then(|| outline.macros[name].clone())
    }

    fn leads_out_of_crate(&self, path: &syn::Path) -> bool {
        let names = syntax::names(path);
        // A crate's macro often has the crate's name, which is then no path.
        (names.len() > 1 || self.imports(&names[0])) && self.dependency_of(&names).is_some()
    }

    /// `#[macro_use]` or a path may bring in any of these.
    fn rules_anywhere(&self, name: &str) -> Vec<String> {
        let nearest = self.first_with(|outline| outline.macros.get(name).cloned());
        let files = self.neighbours().iter().chain(self.file());
        let in_files = files
            .filter(|file| file.may_define("macro_rules", name))
            .filter_map(|file| file.outline().macros.get(name).cloned());
        nearest.into_iter().chain(in_files).flatten().collect()
    }
}
