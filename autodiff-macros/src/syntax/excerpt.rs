//! The lines of code that was read from a file, whose tokens have no spans. They are found by their text.

use super::location::Location;
use quote::ToTokens;
use std::ops::Range;
use std::rc::Rc;

/// Code is compared without white space and these signs, which printing and parsing may add or drop.
fn squeezed(text: &str) -> impl Iterator<Item = char> {
    text.chars()
        .filter(|it| !it.is_whitespace() && !")]},;".contains(*it))
}

/// A token, of which a group has only its opening bracket.
pub struct Token<'a> {
    pub text: &'a str,
    pub line: usize,
    /// How many braces are around it.
    pub depth: usize,
}

struct Source {
    file: String,
    text: String,
    /// The offset in `text` of each token, with its line and its depth.
    starts: Vec<(usize, usize, usize)>,
}

/// A part of a file.
#[derive(Clone)]
pub struct Excerpt {
    source: Rc<Source>,
    range: Range<usize>,
}

impl Excerpt {
    pub fn new<'a>(file: String, tokens: impl Iterator<Item = Token<'a>>) -> Excerpt {
        let (mut text, mut starts) = (String::new(), Vec::new());
        for token in tokens.filter(|it| squeezed(it.text).next().is_some()) {
            starts.push((text.len(), token.line, token.depth));
            text.extend(squeezed(token.text));
        }
        let (range, source) = (0..text.len(), Rc::new(Source { file, text, starts }));
        Excerpt { source, range }
    }

    fn tokens(&self) -> &[(usize, usize, usize)] {
        let starts = &self.source.starts;
        let index = |offset: usize| starts.partition_point(|it| it.0 < offset);
        &starts[index(self.range.start)..index(self.range.end)]
    }

    fn at_line(&self, line: usize) -> Location {
        let file = self.source.file.clone();
        Location { file, line }
    }

    /// Where it starts.
    pub fn location(&self) -> Location {
        self.at_line(self.tokens().first().map_or(0, |it| it.1))
    }

    /// The first part that is this code, by preference after `earlier`.
    ///
    /// Macros may have been expanded in the code since it was read, so its beginning alone may have to do.
    pub fn find(&self, code: &impl ToTokens, earlier: Option<&Excerpt>) -> Option<Excerpt> {
        const SHORTEST: usize = 4;
        let code = String::from_iter(squeezed(&code.to_token_stream().to_string()));
        let (text, Range { start, end }) = (&self.source.text, self.range.clone());
        let resumed = earlier.map_or(start, |it| (it.range.start + 1).clamp(start, end));
        let is_token = |at: &usize| {
            self.source
                .starts
                .binary_search_by_key(at, |it| it.0)
                .is_ok()
        };
        let search = |needle: &str, from: usize| {
            let found = text
                .get(from..)?
                .match_indices(needle)
                .map(|it| from + it.0);
            found.take_while(|at| *at < end).find(is_token)
        };
        let lengths = std::iter::successors(Some(code.len()), |it| {
            Some(it / 2).filter(|it| *it >= SHORTEST)
        });
        let mut needles = lengths.filter_map(|length| code.get(..length));
        let start = needles.find_map(|it| search(it, resumed).or_else(|| search(it, start)))?;
        let (source, range) = (
            self.source.clone(),
            start..(start + code.len()).min(text.len()),
        );
        Some(Excerpt { source, range })
    }

    /// Where it has this word or sign outside its blocks or, failing that, anywhere.
    pub fn locations_of(&self, name: &str) -> Vec<Location> {
        let (tokens, is_word) = (self.tokens(), name.starts_with(char::is_alphabetic));
        let ends = tokens.iter().skip(1).map(|it| it.0).chain([self.range.end]);
        let is_it = |(token, end): &(&(usize, usize, usize), usize)| match is_word {
            true => self.source.text.get(token.0..*end) == Some(name),
            false => self.source.text[token.0..].starts_with(name),
        };
        let mut found = Vec::from_iter(tokens.iter().zip(ends).filter(is_it).map(|it| it.0));
        let least = found.iter().map(|it| it.2).min();
        found.retain(|it| Some(it.2) == least);
        Vec::from_iter(found.iter().map(|it| self.at_line(it.1)))
    }
}
