//! What a `macro_rules!` leaves unseen in the tokens that it hands on: groups, and hygiene.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use std::collections::HashMap;
use syn::Expr;

/// Puts brackets around each `$fragment` that an operator beside it would otherwise tear apart.
///
/// rustc ignores an invisible group in a macro's output, so `x * $sum` would become `x * a + b`.
pub fn bracket_fragments(tokens: TokenStream) -> TokenStream {
    bracketed(tokens.clone()).unwrap_or(tokens)
}

/// Gives nothing if nothing changes, which keeps the tokens as rustc made them.
fn bracketed(tokens: TokenStream) -> Option<TokenStream> {
    let (trees, mut out, mut changed) = (Vec::from_iter(tokens), Vec::new(), false);
    for (at, tree) in trees.iter().enumerate() {
        let TokenTree::Group(group) = tree else {
            out.push(tree.clone());
            continue;
        };
        let inner = bracketed(group.stream());
        let is_fragment = group.delimiter() == Delimiter::None;
        let rebuilt = |delimiter: Delimiter, span: Span| {
            let mut group = Group::new(delimiter, inner.clone().unwrap_or_else(|| group.stream()));
            group.set_span(span);
            group
        };
        if is_fragment && is_let(group) {
            out.extend(rebuilt(Delimiter::None, group.span()).stream());
        } else if is_fragment && would_tear(&trees[..at], group, trees.get(at + 1)) {
            let quiet = group.span().resolved_at(Span::mixed_site());
            out.push(rebuilt(Delimiter::Parenthesis, quiet).into());
        } else if inner.is_some() {
            out.push(rebuilt(group.delimiter(), group.span()).into());
        } else {
            out.push(tree.clone());
            continue;
        }
        changed = true;
    }
    changed.then(|| out.into_iter().collect())
}

/// In its group, a `let` statement would be parsed as an expression.
fn is_let(fragment: &Group) -> bool {
    matches!(fragment.stream().into_iter().next(), Some(TokenTree::Ident(it)) if it == "let")
}

fn would_tear(before: &[TokenTree], fragment: &Group, after: Option<&TokenTree>) -> bool {
    let mark = |token: Option<&TokenTree>| match token {
        Some(TokenTree::Punct(it)) => it.as_char(),
        Some(TokenTree::Group(it)) if it.delimiter() != Delimiter::Brace => '(',
        Some(TokenTree::Ident(it)) if it == "as" || it == "mut" => '*',
        _ => ' ',
    };
    let (last, earlier) = (mark(before.last()), mark(before.iter().nth_back(1)));
    let binds_left = match last {
        '=' => "=!<>".contains(earlier),
        '>' => earlier != '=',
        _ => "+-*/%&|^<!.".contains(last),
    };
    let (next, is_operand) = (mark(after), fragment.stream().into_iter().nth(1).is_none());
    let is_postfix = "(.?".contains(next);
    if is_operand || !binds_left && !is_postfix && !"+-*/%&|^<>=!".contains(next) {
        return false;
    }
    match syn::parse2(fragment.stream()) {
        Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Closure(_)) => true,
        // A negative number before `..` may be in a pattern, which takes no brackets there.
        Ok(Expr::Unary(_) | Expr::Reference(_)) => is_postfix && !starts_range(after),
        _ => false,
    }
}

fn starts_range(token: Option<&TokenTree>) -> bool {
    matches!(token, Some(TokenTree::Punct(it)) if it.as_char() == '.' && it.spacing() == proc_macro2::Spacing::Joint)
}

/// A name that may stand for two variables, because a macro wrote one use and its caller another.
pub fn namesake(tokens: TokenStream) -> Option<Ident> {
    let mut origins = HashMap::new();
    variables(tokens).into_iter().find(|name| {
        // Spans cannot be compared, but they print their hygiene.
        let origin = format!("{:?}", Span::call_site().resolved_at(name.span()));
        *origins.entry(name.clone()).or_insert(origin.clone()) != origin
    })
}

/// The identifiers that could be variables or labels.
fn variables(tokens: TokenStream) -> Vec<Ident> {
    let (trees, mut found) = (Vec::from_iter(tokens), Vec::new());
    for (at, tree) in trees.iter().enumerate() {
        match tree {
            TokenTree::Group(group) => found.extend(variables(group.stream())),
            TokenTree::Ident(name)
                if stands_alone(&trees, at) && may_be_variable(&name.to_string()) =>
            {
                found.push(name.clone())
            }
            _ => {}
        }
    }
    found
}

pub fn is_sign(trees: &[TokenTree], at: usize, sign: char) -> bool {
    matches!(trees.get(at), Some(TokenTree::Punct(it)) if it.as_char() == sign)
}

/// Whether the name at this place is no member, no macro's, and no part of a longer path.
pub fn stands_alone(trees: &[TokenTree], at: usize) -> bool {
    let is = |offset: isize, sign: char| is_sign(trees, at.wrapping_add_signed(offset), sign);
    let is_member = is(-1, '.') && !is(-2, '.');
    let is_in_path = is(-1, ':') && is(-2, ':') || is(1, ':') && is(2, ':');
    let is_macro = is(1, '!') && !is(2, '=');
    !is_member && !is_in_path && !is_macro
}

fn may_be_variable(word: &str) -> bool {
    let others = super::word_set!(
        "_ as break const continue else false fn for if impl in let loop match move mut \
        ref return true while bool f32 f64 i32 i64 isize u8 u32 u64 usize"
    );
    !word.starts_with(char::is_uppercase) && !others.contains(word)
}
