//! Lists of known names. Each is built once, since they are searched often.

use std::collections::HashSet;

/// A `&'static WordSet` of the words in a string.
macro_rules! word_set {
    ($list:literal) => {{
        static SET: std::sync::LazyLock<$crate::syntax::WordSet> =
            std::sync::LazyLock::new(|| $crate::syntax::WordSet::new($list));
        &*SET
    }};
}
pub(crate) use word_set;

pub struct WordSet(HashSet<&'static str>);

impl WordSet {
    pub fn new(list: &'static str) -> WordSet {
        WordSet(list.split_ascii_whitespace().collect())
    }

    pub fn contains(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    pub fn has_part_of(&self, name: &str) -> bool {
        self.0.iter().any(|word| name.contains(word))
    }
}
