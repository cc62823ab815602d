//! Tokens and syntax: small helpers, `cfg`s, `macro_rules!` expansion, error reports and pretty-printing.

pub mod cfg;
pub mod compiler;
pub mod excerpt;
pub mod invisible;
pub mod location;
pub mod macro_rules;
pub mod pretty;
pub mod report;
pub mod runtime;
pub mod stack;
mod standard;
mod word_set;

pub use standard::*;
pub use word_set::WordSet;
pub(crate) use word_set::word_set;

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, BinOp, Expr, Path, Signature, Token, Type};

/// A span that points at the user's token, while lints see generated code.
pub fn generated_at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// The tokens of a path, moved to the user's token so that errors underline that alone.
pub fn located(path: &TokenStream, span: Span) -> TokenStream {
    let moved = path.clone().into_iter().map(|mut token| {
        token.set_span(token.span().located_at(span));
        token
    });
    moved.collect()
}

/// Hides a twin from the docs and from lints: the original gets every warning that is due.
pub fn quiet() -> TokenStream {
    quote!(#[allow(warnings, unused, nonstandard_style, unreachable_patterns, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)])
}

pub fn push_if_new<T: PartialEq>(list: &mut Vec<T>, entry: T) {
    if !list.contains(&entry) {
        list.push(entry);
    }
}

pub fn extend_with_new<T: PartialEq>(list: &mut Vec<T>, entries: impl IntoIterator<Item = T>) {
    entries.into_iter().for_each(|it| push_if_new(list, it));
}

pub fn text(syntax: impl ToTokens) -> String {
    syntax.into_token_stream().to_string()
}

pub fn is_punct(token: &TokenTree, sign: char) -> bool {
    matches!(token, TokenTree::Punct(it) if it.as_char() == sign)
}

/// Whether it is no keyword.
pub fn is_name(word: &Ident) -> bool {
    syn::parse2::<Ident>(word.to_token_stream()).is_ok()
}

/// The expression without the invisible group that a `macro_rules` puts around it.
pub fn ungrouped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => ungrouped(&group.expr),
        other => other,
    }
}

pub fn is_unique_borrow(expr: &Expr) -> bool {
    matches!(expr, Expr::Reference(it) if it.mutability.is_some())
}

/// Whether it is `+=` or one of its kin.
pub fn assigns(operator: BinOp) -> bool {
    use BinOp::{Eq, Ge, Le, Ne};
    !matches!(operator, Eq(_) | Ne(_) | Le(_) | Ge(_)) && text(operator).ends_with('=')
}

/// The receiver, and then the arguments.
pub fn operands(call: &syn::ExprMethodCall) -> Vec<&Expr> {
    [&*call.receiver].into_iter().chain(&call.args).collect()
}

/// The arguments of a macro, if they are expressions between commas.
pub fn listed_arguments(call: &syn::Macro) -> Option<Punctuated<Expr, Token![,]>> {
    call.parse_body_with(Punctuated::parse_terminated).ok()
}

pub fn attributes(item: &syn::Item) -> &[Attribute] {
    macro_rules! of {
        ($($kind:ident)*) => { match item { $(syn::Item::$kind(it) => &it.attrs,)* _ => &[] } };
    }
    of!(Const Enum Fn ForeignMod Impl Macro Mod Static Struct Trait Type Use)
}

/// Whether naming the function leaves something for inference to find.
pub fn is_generic(signature: &Signature) -> bool {
    signature.generics.params.len() > signature.generics.lifetimes().count()
        || mentions(signature.inputs.to_token_stream(), |word| word == "impl")
}

pub fn last_name(path: &Path) -> String {
    names(path).pop().unwrap_or_default()
}

pub fn names(path: &Path) -> Vec<String> {
    Vec::from_iter(path.segments.iter().map(|it| it.ident.to_string()))
}

pub fn path_from(names: &[String], span: Span) -> Path {
    let segments = names.iter().map(|name| identifier(name, span));
    Path {
        leading_colon: None,
        segments: segments.map(syn::PathSegment::from).collect(),
    }
}

pub fn path_span(path: &Path) -> Span {
    let last = path.segments.last();
    last.map_or_else(Span::call_site, |it| it.ident.span())
}

/// The types among the arguments of the path's last segment.
pub fn type_arguments(path: &Path) -> impl Iterator<Item = &Type> {
    let list = path.segments.last().and_then(|last| match &last.arguments {
        syn::PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    });
    let arguments = list.into_iter().flatten();
    arguments.filter_map(|argument| match argument {
        syn::GenericArgument::Type(ty) => Some(ty),
        _ => None,
    })
}

/// The path without its last segment.
pub fn parent(path: &Path) -> Path {
    let segments = path.segments.iter().rev().skip(1).rev();
    Path {
        leading_colon: path.leading_colon,
        segments: segments.cloned().collect(),
    }
}

/// Whether a name is spelt as a type's, a variant's or a constant's.
pub fn is_capitalised(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase)
}

/// Whether a name is spelt as a constant's.
pub fn is_upper_case(name: &str) -> bool {
    is_capitalised(name) && !name.contains(char::is_lowercase)
}

/// Every identifier and lifetime in the tokens.
pub fn words(tokens: TokenStream) -> Vec<String> {
    let (mut words, mut pending, mut tick) = (Vec::new(), vec![tokens], false);
    while let Some(tokens) = pending.pop() {
        for token in tokens {
            match &token {
                TokenTree::Ident(ident) if tick => words.push(format!("'{ident}")),
                TokenTree::Ident(ident) => words.push(ident.to_string()),
                TokenTree::Group(group) => pending.push(group.stream()),
                _ => {}
            }
            tick = is_punct(&token, '\'');
        }
    }
    words
}

pub fn mentions(tokens: impl ToTokens, test: impl Fn(&str) -> bool) -> bool {
    words(tokens.into_token_stream()).iter().any(|it| test(it))
}

/// Replaces identifiers, and lifetimes (which are asked about with their tick).
pub fn replace_words(
    tokens: TokenStream,
    replacement: &impl Fn(&str) -> Option<TokenStream>,
) -> TokenStream {
    let (mut replaced, mut tokens) = (TokenStream::new(), tokens.into_iter());
    while let Some(token) = tokens.next() {
        replaced.extend(match &token {
            TokenTree::Punct(tick) if tick.as_char() == '\'' => {
                let name = tokens.next();
                let new = name.as_ref().and_then(|it| replacement(&format!("'{it}")));
                new.unwrap_or_else(|| quote!(#token #name))
            }
            TokenTree::Ident(ident) => {
                replacement(&ident.to_string()).unwrap_or_else(|| token.into())
            }
            TokenTree::Group(group) => {
                regrouped(group, replace_words(group.stream(), replacement)).into()
            }
            _ => token.into(),
        });
    }
    replaced
}

/// Writes `own` for each `Self`, if there is an `own`.
pub fn replace_self(tokens: impl ToTokens, own: Option<impl ToTokens>) -> TokenStream {
    let spelt = |word: &str| Some(own.as_ref().filter(|_| word == "Self")?.to_token_stream());
    replace_words(tokens.into_token_stream(), &spelt)
}

/// The last name of each path in a type, leaving out array lengths. `T::Item` counts as `T`.
pub fn type_names(ty: &Type) -> Vec<String> {
    struct Names(Vec<String>);
    impl Visit<'_> for Names {
        fn visit_path(&mut self, path: &Path) {
            let names = names(path);
            let owner = names.iter().find(|name| is_capitalised(name));
            self.0.extend(owner.or(names.last()).cloned());
            visit::visit_path(self, path);
        }
        fn visit_expr(&mut self, _: &Expr) {}
    }
    let mut names = Names(Vec::new());
    names.visit_type(ty);
    names.0
}

/// The name as an identifier, which is raw if it has to be.
pub fn identifier(name: &str, span: Span) -> Ident {
    let plain = Ident::new(name.trim_start_matches("r#"), span);
    let is_reserved = name == "gen" || !is_name(&plain);
    match name {
        "_" | "Self" | "crate" | "self" | "super" => plain,
        _ if is_reserved || name.starts_with("r#") => Ident::new_raw(&plain.to_string(), span),
        _ => plain,
    }
}

/// rustc's lexer is many times faster than an unoptimised one of ours.
pub fn lex(text: &str) -> Option<TokenStream> {
    match proc_macro::is_available() {
        true => text.parse::<proc_macro::TokenStream>().ok().map(Into::into),
        false => text.parse().ok(),
    }
}

pub fn regrouped(group: &Group, contents: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), contents);
    new.set_span(group.span());
    new.into()
}

/// An identifier that no identifier of the user's can be confused with.
pub fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}
