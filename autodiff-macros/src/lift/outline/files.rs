//! What the lifted engine reads from a source file.

use super::{Definition, Outline};
pub use crate::source::File;
use std::rc::Rc;

impl File {
    pub fn outline(&self) -> &Rc<Outline> {
        self.outline.get_or_init(|| {
            let items = syn::parse_file(&self.text).map_or_else(|_| Vec::new(), |file| file.items);
            Rc::new(Outline::of_items(&items, false))
        })
    }

    /// Whether the text has `keyword name` anywhere, which is found out without parsing it.
    pub fn may_define(&self, keyword: &str, name: &str) -> bool {
        let pairs = self.word_pairs.get_or_init(|| {
            let in_word = |c: char| c.is_alphanumeric() || c == '_';
            let keywords = ["fn", "struct", "enum", "trait", "type", "macro_rules"];
            let places = keywords
                .into_iter()
                .flat_map(|keyword| self.text.match_indices(keyword));
            // In `fn(Kelvin)` the keyword defines nothing.
            let pairs = places.map(|(at, keyword)| {
                let rest = self.text[at + keyword.len()..]
                    .trim_start_matches(|c: char| c.is_whitespace() || c == '!');
                let rest = rest.strip_prefix("r#").unwrap_or(rest);
                format!(
                    "{keyword} {}",
                    &rest[..rest.find(|c| !in_word(c)).unwrap_or(rest.len())]
                )
            });
            pairs.collect()
        });
        pairs.contains(&format!("{keyword} {name}"))
    }

    /// The module in which the definition `keyword name` at `line` stands.
    pub fn module_of(&self, definition: &str, line: usize) -> Option<usize> {
        let modules = self.outline().places.get(definition)?;
        if modules.iter().all(|module| *module == modules[0]) {
            return Some(modules[0]);
        }
        // Tokens parsed from text have no lines, so definitions are matched with the text by rank.
        let lines = (1..).zip(self.text.lines());
        let code = lines.filter(|(_, text)| {
            !text.trim_start().starts_with("//") && has_phrase(text, definition)
        });
        let lines: Vec<usize> = code.map(|(number, _)| number).collect();
        let rank = lines.iter().position(|number| *number == line)?;
        (lines.len() == modules.len()).then(|| modules[rank])
    }
}

/// Whether `phrase` stands in `text` as whole words.
pub fn has_phrase(text: &str, phrase: &str) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(phrase).any(|(at, _)| {
        !text[..at].ends_with(in_word) && !text[at + phrase.len()..].starts_with(in_word)
    })
}

/// The one type, alias or trait of this name in these files.
pub fn only_definition(files: &[Rc<File>], name: &str) -> Option<Definition> {
    let likely = files.iter().filter(|file| {
        ["struct", "enum", "trait", "type"]
            .iter()
            .any(|keyword| file.may_define(keyword, name))
    });
    let mut definitions = likely
        .flat_map(|file| &file.outline().modules)
        .filter_map(|module| module.types.get(name));
    let first = definitions.next()?;
    definitions.next().is_none().then(|| first.clone())
}
