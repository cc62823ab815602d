//! Changes the paths in tokens that would lead elsewhere from inside a copy.

use super::uses::{path_at, root_alias};
use crate::names::{Path, ScopeId};
use crate::syntax::{self, is_punct, regrouped};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;

/// `replace` is asked about each path. It may give new tokens for so many of its first names.
pub fn paths(
    tokens: TokenStream,
    scope: ScopeId,
    replace: &impl Fn(&Path) -> Option<(usize, TokenStream)>,
) -> TokenStream {
    let (trees, mut at, mut rewritten) = (Vec::from_iter(tokens), 0, TokenStream::new());
    while at < trees.len() {
        let follows = |sign: char| at > 0 && is_punct(&trees[at - 1], sign);
        let is_field = follows('.') && !(at > 1 && is_punct(&trees[at - 2], '.'));
        let Some((mut path, length)) = path_at(&trees, at, scope).filter(|_| {
            !is_field && !follows('$') && !follows(':') || is_after_label(&trees[..at])
        }) else {
            rewritten.extend([match &trees[at] {
                TokenTree::Group(group) => regrouped(group, paths(group.stream(), scope, replace)),
                other => other.clone(),
            }]);
            at += 1;
            continue;
        };
        let (colons, is_import) = (
            2 * usize::from(path.is_global),
            matches!(&trees[..at], [.., TokenTree::Ident(it)] if it == "use"),
        );
        path.is_global |= is_import
            && scope.krate().data().is_2015
            && !matches!(path.first(), "self" | "super" | "crate");
        // A lone `crate` is a visibility.
        let (kept, new) = match replace(&path).filter(|_| at + 1 < trees.len()) {
            Some((names, new)) => (at + colons + 3 * names - 2, new),
            None => (at, quote!()),
        };
        rewritten.extend(new);
        rewritten.extend(trees[kept..at + length].iter().cloned());
        at += length;
    }
    rewritten
}

/// Whether the trees end in one colon, and not in two.
fn is_after_label(trees: &[TokenTree]) -> bool {
    matches!(trees, [.., first, colon] if is_punct(colon, ':') && !is_punct(first, ':'))
}

/// The tokens of a copy, whose `crate` and `::` lead to mirrors. The mirror of a block is one module deeper.
pub fn rerooted(tokens: TokenStream, scope: ScopeId) -> TokenStream {
    paths(tokens, scope, &|path| {
        match path.first() {
            "self" if scope.is_in_block() && path.names.len() > 1 => {
                return Some((1, quote!(super)));
            }
            "super" if scope.is_in_block() => return Some((1, quote!(super::super))),
            _ => {}
        }
        let alias = syntax::identifier(&root_alias(path)?, Span::call_site());
        Some((1, quote!(self::#alias)))
    })
}

/// Tokens that were read from a file, with this span. It decides their edition, and where errors point.
pub fn spanned(tokens: TokenStream, span: Span) -> TokenStream {
    let each = tokens.into_iter().map(|token| {
        let mut token = match token {
            TokenTree::Group(group) => regrouped(&group, spanned(group.stream(), span)),
            // It is a keyword since the 2024 edition.
            TokenTree::Ident(name) if name == "gen" => syntax::identifier("gen", span).into(),
            other => other,
        };
        token.set_span(span);
        token
    });
    each.collect()
}
