//! Lists of known names. Each becomes a set when it is first searched.

use std::collections::HashSet;
use std::sync::OnceLock;

/// A `&'static WordSet` that needs no name.
macro_rules! word_set {
    ($list:literal) => {{
        static SET: $crate::syntax::WordSet = $crate::syntax::WordSet::new($list);
        &SET
    }};
}
pub(crate) use word_set;

pub struct WordSet(&'static str, OnceLock<HashSet<&'static str>>);

impl WordSet {
    pub const fn new(list: &'static str) -> WordSet {
        WordSet(list, OnceLock::new())
    }

    pub fn words(&self) -> impl Iterator<Item = &'static str> {
        self.0.split_ascii_whitespace()
    }

    pub fn contains(&self, word: &str) -> bool {
        self.1.get_or_init(|| self.words().collect()).contains(word)
    }
}
