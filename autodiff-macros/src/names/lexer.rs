//! Cuts source text into token trees that know where they stand.
//!
//! rustc's own lexer gives no positions for text that a macro hands it, and its tokens cannot be
//! kept. This one only has to find words and brackets: what is parsed goes through rustc's.

use crate::syntax::excerpt::{self, Excerpt};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;
use std::ops::Range;
use std::rc::Rc;

/// Text has no invisible groups, so a `macro_rules!` fragment is spelt as a call of this.
const FRAGMENT: &str = "__fragment";

struct Source {
    text: String,
    tokens: Vec<Token>,
}

struct Token {
    kind: Kind,
    /// A group's bytes include its brackets.
    bytes: Range<usize>,
    /// The index of the next token that is not inside this one.
    next: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Word,
    Punct,
    /// A literal or a lifetime.
    Other,
    Group,
}

/// A run of token trees.
#[derive(Clone)]
pub struct Text {
    source: Rc<Source>,
    range: Range<usize>,
}

/// A word, a literal, one character of punctuation, or a group in brackets.
#[derive(Clone, Copy)]
pub struct Tree<'a> {
    source: &'a Rc<Source>,
    index: usize,
}

impl Text {
    /// `None` if the brackets do not match.
    pub fn new(text: String) -> Option<Text> {
        let tokens = lex(text.as_bytes())?;
        let (range, source) = (0..tokens.len(), Rc::new(Source { text, tokens }));
        Some(Text { source, range })
    }

    pub fn of_tokens(tokens: TokenStream) -> Text {
        let mut text = tokens.to_string();
        if text.contains('!') {
            text = with_fragments_spelt(tokens, false).to_string();
        }
        Text::new(text).expect("the brackets of tokens match")
    }

    /// The trees must be neighbours, and there must be one.
    pub fn of_trees(trees: &[Tree]) -> Text {
        let (first, last) = (trees[0], trees[trees.len() - 1]);
        let (source, range) = (first.source.clone(), first.index..last.token().next);
        Text { source, range }
    }

    pub fn trees(&self) -> Vec<Tree<'_>> {
        trees_in(&self.source, self.range.clone())
    }

    /// Every token at any depth.
    pub fn flat(&self) -> impl Iterator<Item = Tree<'_>> {
        let source = &self.source;
        self.range.clone().map(move |index| Tree { source, index })
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.flat().filter_map(Tree::word)
    }

    pub fn mentions(&self, test: impl Fn(&str) -> bool) -> bool {
        self.words().any(test)
    }

    pub fn as_str(&self) -> &str {
        let trees = self.trees();
        match (trees.first(), trees.last()) {
            (Some(first), Some(last)) => &self.source.text[first.bytes().start..last.bytes().end],
            _ => "",
        }
    }

    /// The offset of a line, counted from 1, and a column of characters.
    pub fn offset(&self, line: usize, column: usize) -> Option<usize> {
        let text = &self.source.text;
        let lines = text.split_inclusive('\n');
        let start: usize = lines.take(line.checked_sub(1)?).map(str::len).sum();
        Some(start + text[start..].char_indices().nth(column)?.0)
    }

    /// The line and the column of the last of these words, each of which is looked for after the one before.
    pub fn position_of(&self, words: &[&str]) -> Option<[usize; 2]> {
        let (mut trees, mut last) = (self.flat(), self.flat().next()?);
        for word in words {
            last = trees.find(|it| it.word() == Some(word)).unwrap_or(last);
        }
        let before = &self.source.text[..last.bytes().start];
        let column = before.chars().rev().take_while(|it| *it != '\n').count();
        Some([1 + before.matches('\n').count(), 1 + column])
    }

    pub fn excerpt(&self, file: String) -> Excerpt {
        let (mut counted, mut line, mut braces) = (0, 1, Vec::new());
        let tokens = self.flat().map(|tree| {
            let start = tree.bytes().start;
            line += self.source.text[counted..start].matches('\n').count();
            counted = start;
            braces.retain(|end| *end > start);
            let depth = braces.len();
            braces.extend(tree.opens_with('{').then(|| tree.bytes().end));
            let text = if tree.is_group() {
                &tree.as_str()[..1]
            } else {
                tree.as_str()
            };
            excerpt::Token { text, line, depth }
        });
        Excerpt::new(file, tokens)
    }

    pub fn tokens(&self) -> TokenStream {
        let tokens = crate::syntax::lex(self.as_str()).unwrap_or_default();
        if self.as_str().contains(FRAGMENT) {
            with_fragments_restored(tokens)
        } else {
            tokens
        }
    }
}

impl<'a> Tree<'a> {
    fn token(self) -> &'a Token {
        &self.source.tokens[self.index]
    }

    pub fn bytes(self) -> Range<usize> {
        self.token().bytes.clone()
    }

    pub fn as_str(self) -> &'a str {
        &self.source.text[self.bytes()]
    }

    pub fn is(self, text: &str) -> bool {
        self.as_str() == text
    }

    pub fn is_any(self, texts: &[&str]) -> bool {
        texts.contains(&self.as_str())
    }

    /// An identifier without its `r#`, or a keyword.
    pub fn word(self) -> Option<&'a str> {
        (self.token().kind == Kind::Word).then(|| self.as_str().trim_start_matches("r#"))
    }

    pub fn is_group(self) -> bool {
        self.token().kind == Kind::Group
    }

    pub fn opens_with(self, bracket: char) -> bool {
        self.is_group() && self.as_str().starts_with(bracket)
    }

    /// What is inside a group, and nothing for another token.
    pub fn contents(self) -> Text {
        let (source, range) = (self.source.clone(), self.index + 1..self.token().next);
        Text { source, range }
    }

    pub fn children(self) -> Vec<Tree<'a>> {
        trees_in(self.source, self.index + 1..self.token().next)
    }
}

fn trees_in(source: &Rc<Source>, mut range: Range<usize>) -> Vec<Tree<'_>> {
    let mut trees = Vec::new();
    while range.start < range.end {
        let index = range.start;
        trees.push(Tree { source, index });
        range.start = source.tokens[index].next;
    }
    trees
}

fn lex(text: &[u8]) -> Option<Vec<Token>> {
    let (mut tokens, mut open, mut at) = (Vec::<Token>::new(), Vec::new(), 0);
    while at < text.len() {
        let (kind, end) = match &text[at..] {
            [b' ' | b'\t'..=b'\r', ..] => (None, at + 1),
            // The rest of Rust's white space: U+0085, U+200E, U+200F, U+2028 and U+2029.
            [0xC2, 0x85, ..] => (None, at + 2),
            [0xE2, 0x80, 0x8E | 0x8F | 0xA8 | 0xA9, ..] => (None, at + 3),
            [b'/', b'/', ..] => (None, end_of_run(text, at, |byte| byte != b'\n')),
            [b'/', b'*', ..] => (None, end_of_comment(text, at)?),
            [b'(' | b'[' | b'{', ..] => {
                open.push(tokens.len());
                (Some(Kind::Group), at + 1)
            }
            [b')' | b']' | b'}', ..] => {
                let next = tokens.len();
                let group = &mut tokens[open.pop()?];
                (group.bytes.end, group.next) = (at + 1, next);
                (None, at + 1)
            }
            [b'"', ..] | [b'\'', b'\\', ..] => (Some(Kind::Other), end_of_quote(text, at)?),
            [b'\'', ..] => {
                let end = end_of_run(text, at + 2, is_in_word);
                let is_char = text.get(end) == Some(&b'\'');
                (Some(Kind::Other), end + usize::from(is_char))
            }
            [b'0'..=b'9', ..] => (Some(Kind::Other), end_of_run(text, at, is_in_word)),
            [first, ..] if is_in_word(*first) => word_or_raw_string(text, at)?,
            _ => (Some(Kind::Punct), at + 1),
        };
        if let Some(kind) = kind {
            let (bytes, next) = (at..end.min(text.len()), tokens.len() + 1);
            tokens.push(Token { kind, bytes, next });
        }
        at = end;
    }
    open.is_empty().then_some(tokens)
}

fn is_in_word(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | 0x80..)
}

fn end_of_run(text: &[u8], mut at: usize, continues: fn(u8) -> bool) -> usize {
    while at < text.len() && continues(text[at]) {
        at += 1;
    }
    at
}

fn end_of_comment(text: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 0;
    loop {
        (depth, at) = match text.get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
}

fn end_of_quote(text: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    while *text.get(at)? != text[start] {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

fn word_or_raw_string(text: &[u8], start: usize) -> Option<(Option<Kind>, usize)> {
    let end = end_of_run(text, start, is_in_word);
    if !matches!(&text[start..end], b"r" | b"br" | b"cr") {
        return Some((Some(Kind::Word), end));
    }
    let quote = end_of_run(text, end, |byte| byte == b'#');
    if text.get(quote) != Some(&b'"') {
        return Some((Some(Kind::Word), end_of_run(text, quote, is_in_word)));
    }
    let close = [b"\"", &text[end..quote]].concat();
    let mut windows = text[quote + 1..].windows(close.len());
    let length = windows.position(|it| it == close)?;
    Some((Some(Kind::Other), quote + 1 + length + close.len()))
}

/// Only another macro can tell that a fragment is one.
fn with_fragments_spelt(tokens: TokenStream, is_macro_input: bool) -> TokenStream {
    let (mut spelt, mut follows_bang) = (TokenStream::new(), false);
    for token in tokens {
        let is_input = is_macro_input || follows_bang;
        follows_bang = crate::syntax::is_punct(&token, '!');
        let TokenTree::Group(group) = token else {
            spelt.extend([token]);
            continue;
        };
        let contents = with_fragments_spelt(group.stream(), is_input);
        spelt.extend(match group.delimiter() {
            Delimiter::None if is_macro_input => quote!(__fragment(#contents)),
            _ => crate::syntax::regrouped(&group, contents).into(),
        });
    }
    spelt
}

fn with_fragments_restored(tokens: TokenStream) -> TokenStream {
    let mut restored = Vec::new();
    for token in tokens {
        let TokenTree::Group(group) = token else {
            restored.push(token);
            continue;
        };
        let call = restored.pop_if(|it| matches!(it, TokenTree::Ident(it) if it == FRAGMENT));
        let delimiter = call.map_or(group.delimiter(), |_| Delimiter::None);
        restored.push(Group::new(delimiter, with_fragments_restored(group.stream())).into());
    }
    restored.into_iter().collect()
}

#[test]
fn brackets_in_comments_and_literals_are_no_groups() {
    let source = r###"r#fn /* ( /* " */ */ '(' '\'' 'é' 'a: "\")" br##"("#"## // )
        (b')', '\u{29}') last"###;
    let text = Text::new(source.to_owned()).unwrap();
    let trees = text.trees();
    let words = Vec::from_iter(trees.iter().filter_map(|it| it.word()));
    assert_eq!(words, ["fn", "last"]);
    assert_eq!(trees.iter().filter(|it| it.is_group()).count(), 1);
    assert!(Text::new("( {".to_owned()).is_none());
}

#[test]
fn a_form_feed_is_white_space() {
    let text = Text::new("\x0c\x0b\u{85}\u{2028}const K".to_owned()).unwrap();
    assert_eq!(
        Vec::from_iter(text.flat().map(Tree::as_str)),
        ["const", "K"]
    );
}
