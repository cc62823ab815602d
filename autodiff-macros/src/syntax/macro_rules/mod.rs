//! Expands a call to a `macro_rules!` macro, so that the code in its body can be lifted.

mod hygiene;

pub use hygiene::{Expansion, as_written};

use super::invisible;
use crate::syntax::{self, word_set};
use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::HashMap;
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
    Repetition(Repetition),
}

struct Repetition {
    body: Vec<Piece>,
    separator: Vec<TokenTree>,
    operator: char,
}

#[derive(Clone)]
enum Captured {
    One(TokenStream),
    Many(Rc<[Captured]>),
}

type Captures = HashMap<String, Captured>;

/// Whether lifting the arguments of a call could change which of these rules it takes.
pub fn looks_into_expressions(rules: &str) -> bool {
    let sides = sides(rules.parse().unwrap_or_default());
    let is_opaque = |matcher: &TokenStream| {
        let matcher = pieces(matcher.clone(), true);
        variables(&matcher).iter().all(|it| it.1 == "expr")
    };
    sides.len() > 2 && !sides.iter().step_by(2).all(is_opaque)
}

/// The left and the right side of each rule in turn.
fn sides(rules: TokenStream) -> Vec<TokenStream> {
    let sides = rules.into_iter().filter_map(|token| match token {
        TokenTree::Group(side) => Some(side.stream()),
        _ => None,
    });
    sides.collect()
}

pub struct Invocation {
    pub arguments: TokenStream,
    pub span: Span,
    /// What `$crate` stands for.
    pub own_crate: TokenStream,
    /// Tells this expansion's own variables from all others, as hygiene would. It is 0 for items.
    pub serial: usize,
}

/// The expansion of `call` by these `rules`, or `None` if none matches.
pub fn expansion(rules: TokenStream, call: &Invocation) -> Option<Expansion> {
    let at = syntax::generated_at(call.span);
    let sides = sides(rules);
    let mut matching = sides.chunks_exact(2).filter_map(|rule| {
        let (matcher, mut captures) = (pieces(rule[0].clone(), true), Captures::new());
        (|input: ParseStream| match_pieces(&matcher, input, true, &mut captures))
            .parse2(call.arguments.clone())
            .ok()?;
        Some((matcher, captures, &rule[1]))
    });
    let (matcher, mut captures, right) = matching.next()?;
    // rustc remembers whether a forwarded name was a type or an expression, and its group does not.
    if has_forwarded_name(&call.arguments)
        && matching.any(|it| swap_type_and_value(&matcher, &it.0))
    {
        return None;
    }
    captures.insert("crate".to_owned(), Captured::One(call.own_crate.clone()));
    let tokens = transcribe(&pieces(right.clone(), false), &captures, at)?;
    let tokens = opened(invisible::bracket_fragments(tokens));
    Some(hygiene::resolve(tokens, &call.arguments, call.serial))
}

/// Whether one of two matchers takes a type where the other takes an expression.
fn swap_type_and_value(first: &[Piece], second: &[Piece]) -> bool {
    let surplus = |kind: &str| {
        let count = |pieces| variables(pieces).iter().filter(|it| it.1 == kind).count() as isize;
        count(first) - count(second)
    };
    surplus("ty") * surplus("expr") < 0
}

fn has_forwarded_name(tokens: &TokenStream) -> bool {
    tokens.clone().into_iter().any(|token| match token {
        TokenTree::Group(it) if it.delimiter() == Delimiter::None => {
            syn::parse2::<syn::Type>(it.stream()).is_ok()
                && syn::parse2::<syn::Expr>(it.stream()).is_ok()
        }
        TokenTree::Group(it) => has_forwarded_name(&it.stream()),
        _ => false,
    })
}

/// Takes fragments out of their invisible groups, except those that go on to another macro.
fn opened(tokens: TokenStream) -> TokenStream {
    let (trees, mut all) = (Vec::from_iter(tokens), TokenStream::new());
    for (index, tree) in trees.iter().enumerate() {
        let is_forwarded = matches!(&trees[..index], [.., TokenTree::Ident(name), TokenTree::Punct(bang)]
            if bang.as_char() == '!' && syntax::is_name(name) && !syntax::is_standard_macro(as_written(&name.to_string())));
        match tree {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                all.extend(opened(group.stream()))
            }
            TokenTree::Group(group) if !is_forwarded => {
                all.extend([syntax::regrouped(group, opened(group.stream()))])
            }
            _ => all.extend([tree.clone()]),
        }
    }
    all
}

fn pieces(tokens: TokenStream, is_matcher: bool) -> Vec<Piece> {
    let (mut all, mut tokens) = (Vec::new(), tokens.into_iter());
    while let Some(token) = tokens.next() {
        all.push(match token {
            TokenTree::Punct(dollar) if dollar.as_char() == '$' => match tokens.next() {
                Some(TokenTree::Ident(name)) => {
                    let kind = if is_matcher { tokens.nth(1) } else { None };
                    Piece::Variable(name.to_string(), kind.into_token_stream().to_string())
                }
                Some(TokenTree::Group(body)) => {
                    Piece::Repetition(repetition(pieces(body.stream(), is_matcher), &mut tokens))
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

fn repetition(body: Vec<Piece>, tokens: &mut proc_macro2::token_stream::IntoIter) -> Repetition {
    let operator_of = |token: &TokenTree| match token {
        TokenTree::Punct(punct) => Some(punct.as_char()).filter(|it| "*+?".contains(*it)),
        _ => None,
    };
    let (mut separator, mut operator) = (Vec::new(), None);
    while operator.is_none()
        && let Some(token) = tokens.next()
    {
        // In `$(..)+*` the first sign separates.
        let following = || tokens.clone().next().and_then(|it| operator_of(&it));
        let is_separator = separator.is_empty() && is_joint(&token) && following().is_some();
        operator = operator_of(&token).filter(|_| !is_separator);
        separator.extend(operator.is_none().then_some(token));
    }
    Repetition {
        body,
        separator,
        operator: operator.unwrap_or('*'),
    }
}

fn is_joint(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Punct(it) if it.spacing() == Spacing::Joint)
}

/// Matches a start of `input`, or all of it if `is_whole`.
fn match_pieces(
    pieces: &[Piece],
    input: ParseStream,
    is_whole: bool,
    captures: &mut Captures,
) -> syn::Result<()> {
    let token = |piece: &Piece| match piece {
        Piece::Token(token) => Some(token.clone()),
        _ => None,
    };
    let mut rest = pieces;
    for run in pieces.chunk_by(|a, b| token(a).and(token(b)).is_some()) {
        rest = &rest[run.len()..];
        match &run[0] {
            Piece::Token(_) => match_tokens(run.iter().filter_map(token).collect(), input)?,
            Piece::Group(delimiter, inner) => match input.parse()? {
                TokenTree::Group(group) if group.delimiter() == *delimiter => {
                    (|input: ParseStream| match_pieces(inner, input, true, captures))
                        .parse2(group.stream())?;
                }
                _ => return Err(input.error("expected a group")),
            },
            Piece::Variable(name, kind) => {
                captures.insert(name.clone(), Captured::One(fragment(kind, input)?));
            }
            Piece::Repetition(repetition) => {
                return repetition.match_before(rest, input, is_whole, captures);
            }
        }
    }
    match is_whole && !input.is_empty() {
        true => Err(input.error("expected no more")),
        false => Ok(()),
    }
}

impl Repetition {
    /// Writes the body once for each round of the variables in it.
    fn transcribe(&self, captures: &Captures, at: Span) -> Option<TokenStream> {
        let rounds_of = |(name, _)| match captures.get_key_value(name) {
            Some((name, Captured::Many(each))) => Some((name, each)),
            _ => None,
        };
        let repeated = Vec::from_iter(variables(&self.body).into_iter().filter_map(rounds_of));
        let mut tokens = TokenStream::new();
        for round in 0..repeated.first()?.1.len() {
            let mut captures = captures.clone();
            for &(name, each) in &repeated {
                captures.insert(name.clone(), each.get(round)?.clone());
            }
            tokens.extend(self.separator.iter().filter(|_| round > 0).map(alone));
            tokens.extend(transcribe(&self.body, &captures, at)?);
        }
        Some(tokens)
    }

    /// Matches the most rounds after which the `rest` of the pieces match too.
    fn match_before(
        &self,
        rest: &[Piece],
        input: ParseStream,
        is_whole: bool,
        captures: &mut Captures,
    ) -> syn::Result<()> {
        // `ends[n]` is what follows `n` rounds.
        let (mut rounds, mut ends) = (Vec::new(), vec![input.fork()]);
        while self.operator != '?' || rounds.is_empty() {
            let start = &ends[rounds.len()];
            let (end, mut round) = (start.fork(), Captures::new());
            let is_separated = rounds.is_empty()
                || match_tokens(self.separator.iter().cloned().collect(), &end).is_ok();
            if start.is_empty()
                || !is_separated
                || match_pieces(&self.body, &end, false, &mut round).is_err()
                || end.cursor() == start.cursor()
            {
                break;
            }
            rounds.push(round);
            ends.push(end);
        }
        let mut counts = usize::from(self.operator == '+')..ends.len();
        let count = counts
            .rfind(|count| match_pieces(rest, &ends[*count], is_whole, captures).is_ok())
            .ok_or_else(|| input.error("expected a repetition"))?;
        input.advance_to(&ends[count]);
        for (name, _) in variables(&self.body) {
            let each = rounds[..count].iter_mut().filter_map(|it| it.remove(name));
            captures.insert(name.to_owned(), Captured::Many(each.collect()));
        }
        Ok(())
    }
}

fn match_tokens(tokens: TokenStream, input: ParseStream) -> syn::Result<()> {
    let next = |input: ParseStream| {
        let parts = token_tree(input)?.into_iter().map(|part| match part {
            TokenTree::Ident(name) => as_written(&name.to_string()).to_owned(),
            // A fragment equals no token.
            TokenTree::Group(_) => String::new(),
            other => other.to_string(),
        });
        syn::Result::Ok(String::from_iter(parts))
    };
    let matches = |wanted: ParseStream| {
        while !wanted.is_empty() {
            if next(wanted)? != next(input)? {
                return Err(input.error("expected another token"));
            }
        }
        Ok(())
    };
    matches.parse2(tokens)
}

/// Most kinds of fragment are put in an invisible group, which another macro cannot take apart.
fn fragment(kind: &str, input: ParseStream) -> syn::Result<TokenStream> {
    let is_grouped = input.cursor().group(Delimiter::None).is_some();
    match kind {
        "ident" if is_grouped || input.peek(syn::Token![_]) => Err(input.error("expected a name")),
        "ident" | "lifetime" | "tt" | "vis" => contents(kind, input),
        _ => Ok(Group::new(Delimiter::None, contents(kind, input)?).into_token_stream()),
    }
}

fn contents(kind: &str, input: ParseStream) -> syn::Result<TokenStream> {
    fn parsed<T: Parse + ToTokens>(input: ParseStream) -> syn::Result<TokenStream> {
        Ok(input.parse::<T>()?.into_token_stream())
    }
    match kind {
        "expr" | "expr_2021" => Ok(match syntax::ungrouped(&input.parse()?) {
            simple @ (syn::Expr::Lit(_) | syn::Expr::Path(_) | syn::Expr::Paren(_)) => {
                quote!(#simple)
            }
            // It may go on to match a `literal`.
            syn::Expr::Unary(negative) if matches!(*negative.expr, syn::Expr::Lit(_)) => {
                quote!(#negative)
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
    let operators =
        word_set!("+= -= *= /= %= ^= &= |= == != <= >= && || << >> -> => :: .. ..= <<= >>=");
    if input.peek(syn::Lifetime) {
        return Ok(input.parse::<syn::Lifetime>()?.into_token_stream());
    }
    let first: TokenTree = input.parse()?;
    let (mut text, mut tokens) = (first.to_string(), vec![first]);
    while tokens.last().is_some_and(is_joint)
        && let Some((next, _)) = input.cursor().punct()
        && operators.contains(&format!("{text}{next}"))
    {
        text.push(next.as_char());
        tokens.push(input.parse()?);
    }
    Ok(tokens.into_iter().collect())
}

/// The name and the kind of each variable.
fn variables(pieces: &[Piece]) -> Vec<(&str, &str)> {
    let each = pieces.iter().flat_map(|piece| match piece {
        Piece::Token(_) => Vec::new(),
        Piece::Variable(name, kind) => vec![(name.as_str(), kind.as_str())],
        Piece::Group(_, body) | Piece::Repetition(Repetition { body, .. }) => variables(body),
    });
    each.collect()
}

fn transcribe(pieces: &[Piece], captures: &Captures, at: Span) -> Option<TokenStream> {
    let mut tokens = TokenStream::new();
    for piece in pieces {
        match piece {
            Piece::Token(TokenTree::Ident(name)) => hygiene::own(name, at).to_tokens(&mut tokens),
            Piece::Token(token) => {
                let mut token = token.clone();
                token.set_span(at);
                tokens.extend([token]);
            }
            Piece::Group(delimiter, inner) => {
                Group::new(*delimiter, transcribe(inner, captures, at)?).to_tokens(&mut tokens)
            }
            Piece::Variable(name, _) => match captures.get(name) {
                Some(Captured::One(fragment)) => tokens.extend(fragment.clone()),
                Some(Captured::Many(_)) => return None,
                // It belongs to a macro that this one defines.
                None => tokens.extend([
                    Punct::new('$', Spacing::Alone).into(),
                    TokenTree::from(syntax::identifier(name, at)),
                ]),
            },
            Piece::Repetition(it) => tokens.extend(it.transcribe(captures, at)?),
        }
    }
    Some(tokens)
}

/// A separator was joined to the operator after it in the rule, and must not be to what follows here.
fn alone(token: &TokenTree) -> TokenTree {
    match token {
        TokenTree::Punct(punct) if "+-*/,;".contains(punct.as_char()) => {
            Punct::new(punct.as_char(), Spacing::Alone).into()
        }
        _ => token.clone(),
    }
}
