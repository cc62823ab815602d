//! Expands a call to a `macro_rules!` macro, so that the code in its body can be lifted.

use super::syntax;
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};

/// How deep calls that make items are followed.
pub const MAX_ITEM_DEPTH: usize = 32;

/// One piece of a rule's left or right side.
enum Piece {
    Token(TokenTree),
    Group(Delimiter, Vec<Piece>),
    /// A name, and on the left side its kind of fragment.
    Variable(String, String),
    Repetition {
        body: Vec<Piece>,
        separator: Vec<TokenTree>,
        operator: char,
    },
}

#[derive(Clone)]
enum Captured {
    One(TokenStream),
    Many(Rc<[Captured]>),
}

type Captures = HashMap<String, Captured>;

/// The names that the right sides of these rules take from where the macro is defined.
pub fn free_names(rules: &str) -> HashSet<String> {
    fn collect(pieces: &[Piece], names: &mut HashSet<String>) {
        for (index, piece) in pieces.iter().enumerate() {
            let is_label = matches!(pieces.get(index + 1), Some(Piece::Token(TokenTree::Punct(it))) if matches!(it.as_char(), ':' | '!') && !is_comparison(it, pieces.get(index + 2)));
            match piece {
                Piece::Token(TokenTree::Ident(name))
                    if names_variable(pieces, index) && !is_label =>
                {
                    names.extend([name.to_string()])
                }
                Piece::Group(_, body) | Piece::Repetition { body, .. } => collect(body, names),
                _ => {}
            }
        }
    }
    fn is_comparison(sign: &proc_macro2::Punct, next: Option<&Piece>) -> bool {
        sign.as_char() == '!'
            && matches!(next, Some(Piece::Token(TokenTree::Punct(it))) if it.as_char() == '=')
    }
    let mut names = HashSet::new();
    for right in sides(rules).into_iter().skip(1).step_by(2) {
        collect(&pieces(right, false), &mut names);
    }
    names
}

/// The left and the right side of each rule in turn.
fn sides(rules: &str) -> Vec<TokenStream> {
    let tokens = rules.parse::<TokenStream>().unwrap_or_default().into_iter();
    let sides = tokens.filter_map(|token| match token {
        TokenTree::Group(side) => Some(side.stream()),
        _ => None,
    });
    sides.collect()
}

/// The expansion of `call` by these `rules`, or `None` if none matches. `serial` tells this
/// expansion's own variables from all others, as hygiene would.
pub fn expand(rules: &str, call: &syn::Macro, serial: usize) -> Option<TokenStream> {
    let at = syntax::generated_at(syntax::path_span(&call.path));
    let mut sides = sides(rules).into_iter();
    while let (Some(left), Some(right)) = (sides.next(), sides.next()) {
        let (matcher, mut captures) = (pieces(left, true), Captures::new());
        if (|input: ParseStream| match_pieces(&matcher, input, &mut captures))
            .parse2(call.tokens.clone())
            .is_ok()
        {
            let transcriber = pieces(right, false);
            let own = Own {
                variables: own_variables(&transcriber, &captures),
                serial,
                at,
            };
            return transcribe(&transcriber, &captures, &own);
        }
    }
    None
}

fn pieces(tokens: TokenStream, is_matcher: bool) -> Vec<Piece> {
    let (mut all, mut tokens) = (Vec::new(), tokens.into_iter());
    while let Some(token) = tokens.next() {
        all.push(match token {
            TokenTree::Punct(dollar) if dollar.as_char() == '$' => match tokens.next() {
                Some(TokenTree::Ident(name)) if name == "crate" => Piece::Token(name.into()),
                Some(TokenTree::Ident(name)) => {
                    let kind = if is_matcher { tokens.nth(1) } else { None };
                    Piece::Variable(
                        name.to_string(),
                        kind.map(|kind| kind.to_string()).unwrap_or_default(),
                    )
                }
                Some(TokenTree::Group(body)) => {
                    repetition(pieces(body.stream(), is_matcher), &mut tokens)
                }
                _ => Piece::Token(dollar.into()),
            },
            TokenTree::Group(group) => {
                Piece::Group(group.delimiter(), pieces(group.stream(), is_matcher))
            }
            token => Piece::Token(token),
        });
    }
    all
}

fn repetition(body: Vec<Piece>, tokens: &mut proc_macro2::token_stream::IntoIter) -> Piece {
    let operator_of = |token: &TokenTree| match token {
        TokenTree::Punct(punct) => Some(punct.as_char()).filter(|it| "*+?".contains(*it)),
        _ => None,
    };
    let mut separator = Vec::new();
    while let Some(token) = tokens.next() {
        // In `$(..)+*` the first sign separates.
        let is_separator = separator.is_empty()
            && matches!(&token, TokenTree::Punct(punct) if punct.spacing() == proc_macro2::Spacing::Joint)
            && tokens
                .clone()
                .next()
                .as_ref()
                .and_then(operator_of)
                .is_some();
        match operator_of(&token) {
            Some(operator) if !is_separator => {
                return Piece::Repetition {
                    body,
                    separator,
                    operator,
                };
            }
            _ => separator.push(token),
        }
    }
    Piece::Repetition {
        body,
        separator,
        operator: '*',
    }
}

fn match_pieces(pieces: &[Piece], input: ParseStream, captures: &mut Captures) -> syn::Result<()> {
    for piece in pieces {
        match piece {
            Piece::Token(token) => match_token(token, input)?,
            Piece::Group(delimiter, inner) => match input.parse()? {
                TokenTree::Group(group) if group.delimiter() == *delimiter => {
                    (|input: ParseStream| match_pieces(inner, input, captures))
                        .parse2(group.stream())?;
                }
                _ => return Err(input.error("expected a group")),
            },
            Piece::Variable(name, kind) => {
                captures.insert(name.clone(), Captured::One(fragment(kind, input)?));
            }
            Piece::Repetition {
                body,
                separator,
                operator,
            } => {
                let mut rounds: Vec<Captures> = Vec::new();
                while !input.is_empty() && (*operator != '?' || rounds.is_empty()) {
                    let (ahead, mut round) = (input.fork(), Captures::new());
                    let separated = rounds.is_empty()
                        || separator
                            .iter()
                            .all(|token| match_token(token, &ahead).is_ok());
                    if !separated
                        || match_pieces(body, &ahead, &mut round).is_err()
                        || ahead.cursor() == input.cursor()
                    {
                        break;
                    }
                    input.advance_to(&ahead);
                    rounds.push(round);
                }
                if *operator == '+' && rounds.is_empty() {
                    return Err(input.error("expected a repetition"));
                }
                for name in variables(body) {
                    let each = rounds.iter_mut().filter_map(|round| round.remove(name));
                    captures.insert(name.to_owned(), Captured::Many(each.collect()));
                }
            }
        }
    }
    Ok(())
}

fn match_token(token: &TokenTree, input: ParseStream) -> syn::Result<()> {
    match input.parse::<TokenTree>()?.to_string() == token.to_string() {
        true => Ok(()),
        false => Err(input.error("expected another token")),
    }
}

fn fragment(kind: &str, input: ParseStream) -> syn::Result<TokenStream> {
    fn parsed<T: Parse + ToTokens>(input: ParseStream) -> syn::Result<TokenStream> {
        Ok(input.parse::<T>()?.into_token_stream())
    }
    match kind {
        "expr" | "expr_2021" => Ok(match input.parse()? {
            simple @ (syn::Expr::Lit(_) | syn::Expr::Path(_) | syn::Expr::Paren(_)) => {
                quote!(#simple)
            }
            compound => quote!((#compound)),
        }),
        "ident" => Ok(Ident::parse_any(input)?.into_token_stream()),
        "ty" => parsed::<syn::Type>(input),
        "path" => parsed::<syn::Path>(input),
        "literal" => parsed::<syn::Lit>(input),
        "block" => parsed::<syn::Block>(input),
        "item" => parsed::<syn::Item>(input),
        "meta" => parsed::<syn::Meta>(input),
        "vis" => parsed::<syn::Visibility>(input),
        "lifetime" => parsed::<syn::Lifetime>(input),
        "pat" => Ok(syn::Pat::parse_multi_with_leading_vert(input)?.into_token_stream()),
        "pat_param" => Ok(syn::Pat::parse_single(input)?.into_token_stream()),
        "stmt" if input.peek(syn::Token![let]) => {
            let mut tokens = TokenStream::new();
            while !(input.is_empty() || input.peek(syn::Token![;])) {
                tokens.extend([input.parse::<TokenTree>()?]);
            }
            Ok(quote!(#tokens;))
        }
        "stmt" => parsed::<syn::Expr>(input),
        _ => token_tree(input),
    }
}

/// To rustc `+=` and `'a` are each one token.
fn token_tree(input: ParseStream) -> syn::Result<TokenStream> {
    const OPERATORS: &str =
        "+= -= *= /= %= ^= &= |= == != <= >= && || << >> -> => :: .. ..= <<= >>=";
    if input.peek(syn::Lifetime) {
        return Ok(input.parse::<syn::Lifetime>()?.into_token_stream());
    }
    let first: TokenTree = input.parse()?;
    let (mut text, mut tokens) = (first.to_string(), vec![first]);
    while matches!(tokens.last(), Some(TokenTree::Punct(last)) if last.spacing() == proc_macro2::Spacing::Joint)
        && let Some((next, _)) = input.cursor().punct()
        && OPERATORS
            .split(' ')
            .any(|operator| operator == format!("{text}{next}"))
    {
        text.push(next.as_char());
        tokens.push(input.parse()?);
    }
    Ok(tokens.into_iter().collect())
}

fn variables(pieces: &[Piece]) -> Vec<&str> {
    let each = pieces.iter().flat_map(|piece| match piece {
        Piece::Token(_) => Vec::new(),
        Piece::Variable(name, _) => vec![name.as_str()],
        Piece::Group(_, body) | Piece::Repetition { body, .. } => variables(body),
    });
    each.collect()
}

/// The variables that a macro's body declares, and how to keep them apart from its caller's.
struct Own {
    variables: HashSet<String>,
    serial: usize,
    at: Span,
}

/// Finds them in a trial expansion, in which the macro's own names carry a mark.
fn own_variables(transcriber: &[Piece], captures: &Captures) -> HashSet<String> {
    struct Bindings(HashSet<String>);
    impl syn::visit::Visit<'_> for Bindings {
        fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
            self.0.insert(binding.ident.to_string());
            syn::visit::visit_pat_ident(self, binding);
        }
        fn visit_item(&mut self, _: &syn::Item) {}
    }
    let unmarked = Own {
        variables: HashSet::new(),
        serial: 0,
        at: Span::call_site(),
    };
    let trial = transcribe(transcriber, captures, &unmarked)
        .and_then(|tokens| syn::Block::parse_within.parse2(tokens).ok());
    let mut bindings = Bindings(HashSet::new());
    trial
        .iter()
        .flatten()
        .for_each(|statement| syn::visit::Visit::visit_stmt(&mut bindings, statement));
    bindings.0.retain(|name| !syntax::is_capitalised(name));
    bindings.0
}

fn transcribe(pieces: &[Piece], captures: &Captures, own: &Own) -> Option<TokenStream> {
    let mut tokens = TokenStream::new();
    for (index, piece) in pieces.iter().enumerate() {
        match piece {
            Piece::Token(TokenTree::Ident(name))
                if own.variables.contains(&name.to_string()) && names_variable(pieces, index) =>
            {
                tokens.extend([TokenTree::from(Ident::new(
                    &format!("{}__{}", name.unraw(), own.serial),
                    own.at,
                ))]);
            }
            Piece::Token(token) => {
                let mut token = token.clone();
                token.set_span(own.at);
                tokens.extend([token]);
            }
            Piece::Group(delimiter, inner) => tokens.extend([TokenTree::from(Group::new(
                *delimiter,
                transcribe(inner, captures, own)?,
            ))]),
            Piece::Variable(name, _) => match captures.get(name)? {
                Captured::One(fragment) => tokens.extend(fragment.clone()),
                Captured::Many(_) => return None,
            },
            Piece::Repetition {
                body, separator, ..
            } => {
                let repeated =
                    variables(body)
                        .into_iter()
                        .filter_map(|name| match captures.get(name) {
                            Some(Captured::Many(each)) => Some((name, each)),
                            _ => None,
                        });
                let repeated = Vec::from_iter(repeated);
                for round in 0..repeated.first()?.1.len() {
                    let mut captures = captures.clone();
                    for (name, each) in &repeated {
                        captures.insert((*name).to_owned(), each.get(round)?.clone());
                    }
                    tokens.extend(separator.iter().filter(|_| round > 0).map(alone));
                    tokens.extend(transcribe(body, &captures, own)?);
                }
            }
        }
    }
    Some(tokens)
}

/// Whether the name at `index` is not a field's or a method's, as in `p.x`.
fn names_variable(pieces: &[Piece], index: usize) -> bool {
    let is_dot = |back: usize| matches!(index.checked_sub(back).map(|at| &pieces[at]), Some(Piece::Token(TokenTree::Punct(it))) if it.as_char() == '.');
    !is_dot(1) || is_dot(2)
}

/// A separator was joined to the operator after it in the rule, and must not be to what follows here.
fn alone(token: &TokenTree) -> TokenTree {
    match token {
        TokenTree::Punct(punct) if "+-*/,;".contains(punct.as_char()) => {
            proc_macro2::Punct::new(punct.as_char(), proc_macro2::Spacing::Alone).into()
        }
        _ => token.clone(),
    }
}
