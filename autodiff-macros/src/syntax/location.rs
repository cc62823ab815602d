//! Where the user wrote something, as data.
//!
//! Generated code never gets a file or a line from `line!()`, since tokens that were read from a file have
//! no spans of their own. Those get theirs from an [`Excerpt`](super::excerpt::Excerpt).

use proc_macro2::Span;
use std::fmt::{self, Display};

#[derive(Clone, PartialEq, Eq)]
pub struct Location {
    pub file: String,
    pub line: usize,
}

impl Location {
    pub fn of(span: Span) -> Location {
        Location {
            file: span.file(),
            line: span.start().line,
        }
    }
}

impl Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
