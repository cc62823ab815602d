//! Cuts a list of tokens into items without parsing them, so that only what is used gets parsed.

use crate::front::parse::ATTRIBUTES;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::collections::HashSet;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Visibility};

/// An item, or a statement of a block.
pub struct Piece {
    pub tokens: Vec<TokenTree>,
    pub kind: Kind,
    /// Whether it carries one of our attributes.
    pub marked: bool,
    /// Every name that it may define, and some more.
    pub names: HashSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Module(String),
    /// An `impl` or a trait.
    Members,
    Import,
    /// An `autodiff!` block or an `extern` block.
    Group,
    OtherItem,
    MacroDefinition,
    Macro(String),
    Statement,
}

pub fn cut(tokens: TokenStream) -> Vec<Piece> {
    let (mut pieces, mut current) = (Vec::new(), Vec::new());
    for token in tokens {
        let ends = match &token {
            TokenTree::Punct(punct) => punct.as_char() == ';',
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                !needs_semicolon(&current)
            }
            // An inner attribute belongs to what is around it.
            TokenTree::Group(_) => matches!(&current[..], [a, b] if is(a, "#") && is(b, "!")),
            _ => false,
        };
        current.push(token);
        if ends {
            pieces.push(Piece::new(std::mem::take(&mut current)));
        }
    }
    pieces.extend((!current.is_empty()).then(|| Piece::new(current)));
    pieces
}

pub fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(ident) => ident == text,
        TokenTree::Punct(punct) => text.chars().eq([punct.as_char()]),
        _ => false,
    }
}

/// The tokens after the attributes, the visibility and qualifiers such as `unsafe`.
fn head(mut tokens: &[TokenTree]) -> &[TokenTree] {
    loop {
        tokens = match tokens {
            [first, TokenTree::Group(_), rest @ ..] if is(first, "#") || is(first, "pub") => rest,
            [first, rest @ ..] if ["pub", "unsafe", "async"].iter().any(|it| is(first, it)) => rest,
            [first, second, ..]
                if is(first, "const")
                    && ["fn", "unsafe", "extern"].iter().any(|it| is(second, it)) =>
            {
                &tokens[1..]
            }
            [first, TokenTree::Literal(_), TokenTree::Ident(_), ..] if is(first, "extern") => {
                &tokens[2..]
            }
            _ => return tokens,
        };
    }
}

fn needs_semicolon(tokens: &[TokenTree]) -> bool {
    let keywords = ["const", "static", "type", "use", "let"];
    head(tokens)
        .first()
        .is_some_and(|first| keywords.iter().any(|it| is(first, it)))
}

fn idents(tokens: impl IntoIterator<Item = TokenTree>, found: &mut HashSet<String>) {
    for token in tokens {
        match token {
            TokenTree::Group(group) => idents(group.stream(), found),
            TokenTree::Literal(_) => {}
            other => drop(found.insert(other.to_string())),
        }
    }
}

impl Piece {
    fn new(tokens: Vec<TokenTree>) -> Piece {
        let head = head(&tokens);
        let mut names = HashSet::new();
        for token in &tokens[..tokens.len() - head.len()] {
            if let TokenTree::Group(attribute) = token
                && !attribute
                    .stream()
                    .into_iter()
                    .next()
                    .is_some_and(|it| is(&it, "doc"))
            {
                idents(attribute.stream(), &mut names);
            }
        }
        let marked = ATTRIBUTES.iter().any(|&name| names.contains(name));
        let word = |position: usize| match head.get(position) {
            Some(TokenTree::Ident(ident)) => ident.to_string(),
            _ => String::new(),
        };
        let is_path = |token: &&TokenTree| matches!(token, TokenTree::Ident(_)) || is(token, ":");
        let path = head.iter().take_while(is_path).count();
        let kind = match word(0).as_str() {
            "mod" => Kind::Module(word(1)),
            "impl" | "trait" => Kind::Members,
            "use" => Kind::Import,
            "extern" => Kind::Group,
            "fn" | "struct" | "enum" | "union" | "type" | "const" | "static" => Kind::OtherItem,
            "macro_rules" => Kind::MacroDefinition,
            "if" | "while" | "return" | "match" | "let" => Kind::Statement,
            _ if path > 0 && head.get(path).is_some_and(|it| is(it, "!")) => match word(path - 1) {
                name if name == "autodiff" => Kind::Group,
                name => Kind::Macro(name),
            },
            _ => Kind::Statement,
        };
        match kind {
            Kind::Import => idents(head.iter().cloned(), &mut names),
            Kind::Statement | Kind::Macro(_) | Kind::MacroDefinition => {}
            _ => {
                let (first, second) = (word(1), word(2));
                let made =
                    ["d_{}", "{}_augmented", "{}_with_tape"].map(|it| it.replace("{}", &first));
                names.extend(made.into_iter().chain([first, second]));
                // `extern crate a as b;`
                names.extend((kind == Kind::Group).then(|| word(4)));
            }
        }
        let mut piece = Piece {
            tokens,
            kind,
            marked,
            names,
        };
        if matches!(piece.kind, Kind::Members | Kind::Group)
            || piece.marked && matches!(piece.kind, Kind::Module(_))
        {
            let inner = piece.contents().map(|group| cut(group.stream()));
            piece
                .names
                .extend(inner.into_iter().flatten().flat_map(|it| it.names));
        }
        piece
    }

    /// Gives an item of a marked module the attribute that it would have by itself.
    pub fn mark(&mut self) {
        let is_item = match self.kind {
            Kind::Module(_) => self.contents().is_some(),
            Kind::Members | Kind::OtherItem => true,
            Kind::Group => self
                .tokens
                .iter()
                .any(|it| it.to_string() == "\"autodiff\""),
            _ => false,
        };
        if is_item && !self.marked && !self.names.contains("test") {
            self.tokens.splice(..0, quote::quote!(#[autodiff]));
            self.marked = true;
        }
    }

    /// Its outer attributes and its visibility.
    pub fn header(&self) -> Option<(Vec<Attribute>, Visibility)> {
        let before = &self.tokens[..self.tokens.len() - head(&self.tokens).len()];
        let parts = |input: ParseStream| Ok((input.call(Attribute::parse_outer)?, input.parse()?));
        parts.parse2(before.iter().cloned().collect()).ok()
    }

    pub fn is_inner_cfg(&self) -> bool {
        let [_, bang, TokenTree::Group(attribute)] = &self.tokens[..] else {
            return false;
        };
        is(bang, "!")
            && attribute
                .stream()
                .into_iter()
                .next()
                .is_some_and(|it| is(&it, "cfg"))
    }

    /// The braces or brackets that it ends with.
    pub fn contents(&self) -> Option<&Group> {
        match self.tokens.iter().rfind(|token| !is(token, ";"))? {
            TokenTree::Group(group) => Some(group),
            _ => None,
        }
    }
}
