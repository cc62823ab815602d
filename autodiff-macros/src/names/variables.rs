//! The variables and generic parameters that are in scope at a macro call, and hide items of their names.

use super::lexer::Tree;
use super::macros::Macro;
use super::scan::angle_depths;
use super::tree::ScopeId;
use crate::syntax::word_set;
use std::collections::HashSet;

#[derive(Default)]
pub struct Locals {
    pub variables: HashSet<String>,
    pub parameters: HashSet<String>,
    pub bindings: super::Bindings,
}

impl Locals {
    /// Notes what these trees bind for the tree after them, with which they share their brackets.
    pub fn note(&mut self, before: &[Tree], scope: ScopeId) {
        let semicolon = before.iter().rposition(|it| it.is(";"));
        let statement = semicolon.map_or(0, |at| at + 1);
        // An arm or a statement may end in braces.
        let goes_on = |it: &Tree| it.is_any(&["=", "in", "if", "|", ":"]);
        let ends_part =
            |&at: &usize| before[at].opens_with('{') && !before.get(at + 1).is_some_and(goes_on);
        let braces = (statement..before.len()).rfind(ends_part);
        let part = braces.map_or(statement, |at| at + 1);
        for (at, tree) in before.iter().enumerate() {
            let previous = at.checked_sub(1).map_or("", |it| before[it].as_str());
            let rest = &before[at + 1..];
            let until = |ends: &[&str]| Some(&rest[..rest.iter().position(|it| it.is_any(ends))?]);
            let is_condition = matches!(previous, "if" | "while" | "&");
            let opens_closure =
                at == 0 || word_set!(", = : > ; & mut move return").contains(previous);
            let pattern = match tree.as_str() {
                "let" if is_condition && at >= part => until(&["=", ";"]),
                "let" if !is_condition && at < statement => until(&["=", ";"]),
                "for" if at >= part => until(&["in"]),
                "|" if at >= part && opens_closure => until(&["|"]),
                ">" if at >= part && previous == "=" => before[part..at]
                    .rsplit(|it| it.is(","))
                    .next()
                    .and_then(|arm| arm.split(|it| it.is("if")).next()),
                "fn" if at >= part => {
                    self.note_parameters(&before[at..]);
                    let mut trees = rest.iter().zip(angle_depths(rest));
                    let list = trees.find(|it| it.0.opens_with('(') && it.1 == 0);
                    list.map(|it| std::slice::from_ref(it.0))
                }
                "!" if at < part && binds_its_input(scope, previous) => rest.get(..1),
                _ => None,
            };
            let mut bound = Locals::default();
            bound.note_pattern(pattern.unwrap_or_default(), true);
            self.bindings.note(&bound.variables, before, at, scope);
            self.variables.extend(bound.variables);
        }
    }

    /// The parameters of the `fn name<..>`, `impl<..>` or `trait Name<..>` that the trees start with.
    pub fn note_parameters(&mut self, head: &[Tree]) {
        let start = head.iter().take(3).position(|it| it.is("<"));
        let start = start.filter(|&at| at == 1 || !head[0].is("impl"));
        let list = start.map_or(&[][..], |start| &head[start..]);
        let pairs = list.windows(2).zip(angle_depths(list));
        for (pair, depth) in pairs.take_while(|it| it.1 > 0) {
            if depth == 1 && pair[0].is_any(&["<", ",", "const"]) {
                self.parameters.extend(pair[1].word().map(str::to_owned));
            }
        }
    }

    /// `has_types` says that a colon here is followed by a type, and not by a field's pattern.
    fn note_pattern(&mut self, pattern: &[Tree], has_types: bool) {
        let (mut is_type, depths) = (false, angle_depths(pattern));
        for (at, tree) in pattern.iter().enumerate() {
            let is = |at: usize, sign: &str| pattern.get(at).is_some_and(|it| it.is(sign));
            let is_in_path =
                is(at + 1, ":") && is(at + 2, ":") || at >= 2 && is(at - 1, ":") && is(at - 2, ":");
            let is_constructor = pattern.get(at + 1).is_some_and(|it| it.is_group());
            let is_single_colon = tree.is(":") && !is(at + 1, ":") && (at == 0 || !is(at - 1, ":"));
            is_type =
                has_types && (is_type || is_single_colon) && !(tree.is(",") && depths[at] == 0);
            match tree.word() {
                _ if is_type => {}
                None => self.note_pattern(&tree.children(), tree.opens_with('(')),
                Some("mut" | "ref") => {}
                Some(_) if is_in_path || is_constructor || !has_types && is(at + 1, ":") => {}
                // In a pattern that can fail, a capital name is more likely a constant or a variant.
                Some(name)
                    if name.starts_with(char::is_uppercase)
                        && pattern.len() > 1
                        && !is(at + 1, ":") => {}
                Some(name) => drop(self.variables.insert(name.to_owned())),
            }
        }
    }
}

/// Hygiene keeps a macro's own variables from its caller, but not those that the caller names.
fn binds_its_input(scope: ScopeId, name: &str) -> bool {
    let Macro::Rules(def) = scope.find_macro(&name.into()) else {
        return false;
    };
    let text = &def.data().text;
    let trees = Vec::from_iter(text.flat().filter(|it| !it.is("mut")));
    let mut pairs = trees.windows(2);
    pairs.any(|it| it[0].is("let") && it[1].as_str().contains('$'))
}
