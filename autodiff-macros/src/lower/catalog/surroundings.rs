//! Reads the scopes around the macro call from its source file.
//!
//! A macro is handed one item, yet most people mark their functions one by one. Reading the
//! neighbours lets those be specialised and inlined like the functions of one marked module.
//! Whatever is in doubt here is left unread, and then the lifted engine takes the derivative.

use super::pieces::{Kind, Piece, cut, is};
use crate::source::{self, File};
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use std::collections::HashSet;

/// Marks the macro call in the copy of the file that is read.
const HERE: &str = "__autodiff_call_site";

/// Macros that leave the scope of their arguments as it is.
pub const TRANSPARENT_MACROS: [&str; 12] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "dbg",
    "eprintln",
    "format",
    "print",
    "println",
    "vec",
];

/// One module or block around the macro call.
#[derive(Default)]
pub struct Level {
    pub module: Option<String>,
    pub pieces: Vec<Piece>,
    /// Names that may be local variables at the call.
    pub variables: HashSet<String>,
    pub generics: HashSet<String>,
}

/// The file's own level comes first. The item that is being expanded is left out.
pub fn surroundings(file: &File) -> Option<Vec<Level>> {
    let (call, text) = (Span::call_site(), &file.text);
    let start = call.start();
    let lines = text.split_inclusive('\n').take(start.line.checked_sub(1)?);
    let line: usize = lines.map(str::len).sum();
    let offset = line + text[line..].char_indices().nth(start.column)?.0;
    // An editor's buffer may be ahead of the file.
    let first_line = call.source_text()?.lines().next()?.to_owned();
    text[offset..].starts_with(&first_line).then_some(())?;
    let marked = format!("{} {HERE} {}", &text[..offset], &text[offset..]);
    let mut levels = Vec::new();
    descend(
        source::lex(&marked)?,
        Some(String::new()),
        false,
        &mut levels,
    )?;
    Some(levels)
}

fn holds_call(token: &TokenTree) -> bool {
    match token {
        // One string from rustc is quicker than a walk across the bridge.
        TokenTree::Group(group) => group.to_string().contains(HERE),
        _ => is(token, HERE),
    }
}

/// With `is_marked`, the tokens are those of a marked module.
fn descend(
    tokens: TokenStream,
    module: Option<String>,
    is_marked: bool,
    levels: &mut Vec<Level>,
) -> Option<()> {
    let mut pieces = cut(tokens);
    let has_call = |piece: &Piece| piece.tokens.iter().any(|token| is(token, HERE));
    let position = (pieces.iter().position(has_call)).or_else(|| {
        pieces
            .iter()
            .position(|piece| piece.tokens.iter().any(holds_call))
    })?;
    let own = pieces.remove(position);
    let mut level = Level {
        module,
        ..Level::default()
    };
    for statement in pieces[..position]
        .iter()
        .filter(|it| it.kind == Kind::Statement)
    {
        note_variables(&statement.tokens, &mut level.variables);
    }
    pieces
        .iter_mut()
        .filter(|_| is_marked)
        .for_each(Piece::mark);
    level.pieces = pieces;
    levels.push(level);
    match (&own.kind, has_call(&own)) {
        (Kind::MacroDefinition, _) => None,
        (Kind::Module(name), false) => {
            // An attribute macro on the module may have changed all that is in it.
            let (attrs, _) = own.header()?;
            (own.marked || super::is_as_written(&attrs)).then_some(())?;
            let is_marked = crate::lift::is_marked(&attrs, is_marked);
            descend(
                own.contents()?.stream(),
                Some(name.clone()),
                is_marked,
                levels,
            )
        }
        (Kind::Members, false) => {
            let mut header = Level::default();
            note_generics(&own.tokens, &mut header.generics);
            levels.push(header);
            enter(&Vec::from_iter(own.contents()?.stream()), levels)
        }
        _ => enter(&own.tokens, levels),
    }
}

/// Follows the call down through one item or statement.
fn enter(tokens: &[TokenTree], levels: &mut Vec<Level>) -> Option<()> {
    let position = tokens.iter().position(holds_call)?;
    let before = &tokens[..position];
    let TokenTree::Group(group) = &tokens[position] else {
        let is_item = tokens.get(position + 1).is_some_and(|it| is(it, "#"));
        if !is_item {
            note_variables(before, &mut levels.last_mut()?.variables);
        }
        return Some(());
    };
    if let [.., name, bang] = before
        && is(bang, "!")
        && !TRANSPARENT_MACROS.iter().any(|it| is(name, it))
    {
        return None;
    }
    let mut level = Level::default();
    note_variables(before, &mut level.variables);
    note_generics(before, &mut level.generics);
    levels.push(level);
    match group.delimiter() {
        Delimiter::Brace => descend(group.stream(), None, false, levels),
        _ => enter(&Vec::from_iter(group.stream()), levels),
    }
}

/// Every identifier that could be binding a variable.
fn note_variables(tokens: &[TokenTree], variables: &mut HashSet<String>) {
    for (position, token) in tokens.iter().enumerate() {
        match (token, tokens.get(position + 1)) {
            (TokenTree::Group(group), _) => {
                note_variables(&Vec::from_iter(group.stream()), variables)
            }
            (TokenTree::Ident(_), Some(TokenTree::Group(next)))
                if next.delimiter() == Delimiter::Parenthesis => {}
            (TokenTree::Ident(ident), next) => {
                let name = ident.to_string();
                let is_declared = position > 0 && is(&tokens[position - 1], "let");
                if is_declared && next.is_some_and(|it| is(it, "="))
                    || !name.starts_with(char::is_uppercase)
                {
                    variables.insert(name);
                }
            }
            _ => {}
        }
    }
}

/// The parameters in each `impl<..>`, `trait Name<..>` and `fn name<..>`.
fn note_generics(tokens: &[TokenTree], generics: &mut HashSet<String>) {
    let follows = |at: usize, back: usize, words: &[&str]| {
        at >= back && words.iter().any(|it| is(&tokens[at - back], it))
    };
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        let opens = depth > 0 || follows(at, 1, &["impl"]) || follows(at, 2, &["fn", "trait"]);
        match token {
            _ if is(token, "<") && opens => depth += 1,
            _ if is(token, ">") && depth > 0 && !follows(at, 1, &["-"]) => depth -= 1,
            TokenTree::Ident(name) if depth == 1 && follows(at, 1, &["<", ",", "const"]) => {
                generics.insert(name.to_string());
            }
            _ => {}
        }
    }
}
