//! Keeps the scopes of generated code shallow.
//!
//! Each `let` opens a scope in the debug information, inside that of the `let` before it. LLVM
//! walks them recursively, and overflows its stack at about 3,000. So a long block declares many
//! variables in one `let`, and assigns them later.

use crate::ir::Decline;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

/// A block with more statements than this shares its `let`s. Shorter ones stay easy to read.
const LONGEST_PLAIN: usize = 48;
const VARIABLES_PER_LET: usize = 128;
const DEEPEST: usize = 1500;

/// The code for one statement of the IR.
pub enum Line {
    /// A variable and its value.
    Definition(Variable, TokenStream),
    Other(TokenStream),
}

pub struct Variable {
    name: Ident,
    /// The name, with its `mut` if it has one.
    pattern: TokenStream,
    ty: TokenStream,
}

pub fn block(lines: &[Line]) -> TokenStream {
    if lines.len() <= LONGEST_PLAIN {
        return lines.iter().map(Line::declared).collect();
    }
    lines.chunks(VARIABLES_PER_LET).map(under_one_let).collect()
}

fn under_one_let(lines: &[Line]) -> TokenStream {
    let definitions = lines.iter().filter_map(|line| match line {
        Line::Definition(it, _) => Some((&it.pattern, &it.ty)),
        Line::Other(_) => None,
    });
    let (patterns, types): (Vec<_>, Vec<_>) = definitions.unzip();
    let assignments = lines.iter().map(Line::assigned);
    quote!(let (#(#patterns,)*): (#(#types,)*); #(#assignments)*)
}

impl Line {
    pub fn define(name: Ident, is_mutable: bool, ty: TokenStream, value: TokenStream) -> Line {
        let mutability = is_mutable.then(|| quote!(mut));
        let pattern = quote!(#mutability #name);
        Line::Definition(Variable { name, pattern, ty }, value)
    }

    fn declared(&self) -> TokenStream {
        match self {
            Line::Definition(Variable { pattern, ty, .. }, value) => {
                quote!(let #pattern: #ty = #value;)
            }
            Line::Other(code) => code.clone(),
        }
    }

    fn assigned(&self) -> TokenStream {
        match self {
            Line::Definition(Variable { name, .. }, value) => quote!(#name = #value;),
            Line::Other(code) => code.clone(),
        }
    }
}

/// The `let`s of code that is passed through cannot be shared, and inlining can multiply them.
pub fn check_depth(code: TokenStream) -> Result<(), Decline> {
    match depth(code) {
        ..=DEEPEST => Ok(()),
        depth => Err(Decline::whole(&format!(
            "it would have {depth} variables of other types in scope at once"
        ))),
    }
}

fn depth(code: TokenStream) -> usize {
    let (mut open, mut deepest) = (0, 0);
    for token in code {
        match token {
            TokenTree::Ident(word) if word == "let" => open += 1,
            TokenTree::Group(group) => deepest = deepest.max(open + depth(group.stream())),
            _ => {}
        }
    }
    deepest.max(open)
}
