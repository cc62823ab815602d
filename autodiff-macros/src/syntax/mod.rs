//! Small questions about syntax, and the names that twins use.

pub mod invisible;
pub mod macro_rules;
pub mod pretty;
pub mod report;
pub mod runtime;

use crate::front::model::types;
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Attribute, Path, Signature, Type};

/// The parameter over which every twin is generic.
pub fn engine() -> Ident {
    Ident::new("__E", Span::call_site())
}

/// The name of a type's or a trait's twin. It shows in error messages.
pub fn twin_name(name: &Ident) -> Ident {
    format_ident!("__Marked{}", name.unraw(), span = name.span())
}

/// The name of a function's carrier where the function's own would clash with a module's.
pub fn renamed_carrier(name: &Ident) -> Ident {
    format_ident!("__{}", name.unraw(), span = name.span())
}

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

pub fn cfgs(attrs: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attrs.iter().filter(|attr| attr.path().is_ident("cfg"))
}

pub fn cfg_tokens(attrs: &[Attribute]) -> TokenStream {
    crate::lift::conditions::of(attrs).map_or_else(TokenStream::new, |it| quote!(#[cfg(#it)]))
}

pub fn attributes(item: &syn::Item) -> &[Attribute] {
    macro_rules! of {
        ($($kind:ident)*) => { match item { $(syn::Item::$kind(it) => &it.attrs,)* _ => &[] } };
    }
    of!(Const Enum Fn ForeignMod Impl Macro Mod Static Struct Trait Type Use)
}

/// A type whose `Display` and `From` come from a derive has no twin: it could not have them.
pub fn derives_error(attrs: &[Attribute]) -> bool {
    let mut lists = attrs.iter().filter(|attr| attr.path().is_ident("derive"));
    lists.any(|attr| mentions(attr.meta.to_token_stream(), |word| word == "Error"))
}

pub fn is_autodiff_abi(abi: Option<&syn::Abi>) -> bool {
    abi.and_then(|abi| abi.name.as_ref())
        .is_some_and(|name| name.value() == "autodiff")
}

/// Whether naming the function leaves something for inference to find.
pub fn is_generic(signature: &Signature) -> bool {
    signature.generics.params.len() > signature.generics.lifetimes().count()
        || mentions(signature.inputs.to_token_stream(), |word| word == "impl")
}

/// Whether a trait that has this method can still have objects.
pub fn is_dispatchable(signature: &Signature) -> bool {
    let mut types = signature
        .inputs
        .iter()
        .skip(1)
        .map(types::of_param)
        .chain(types::of_result(signature).cloned());
    mentions(&signature.generics.where_clause, |word| word == "Sized")
        || (signature.receiver().is_some()
            && signature.asyncness.is_none()
            && !is_generic(signature)
            && !types.any(|ty| mentions(ty, |word| word == "Self" || word == "impl")))
}

/// Whether a struct is generic over lifetimes alone, and has them only in fields that are a `&`.
pub fn borrows_directly<'a>(
    generics: &syn::Generics,
    mut fields: impl Iterator<Item = &'a syn::Field>,
) -> bool {
    let borrows = |ty: &Type| mentions(ty, |word| word.starts_with('\'') && word != "'static");
    generics.lifetimes().count() == generics.params.len()
        && !generics.params.is_empty()
        && fields.all(|field| {
            cfgs(&field.attrs).next().is_none()
                && match types::reference(&field.ty) {
                    Some(reference) => reference.mutability.is_none() && !borrows(&reference.elem),
                    None => !borrows(&field.ty),
                }
        })
}

pub fn last_name(path: &Path) -> String {
    path.segments
        .last()
        .map_or_else(String::new, |last| last.ident.to_string())
}

pub fn names(path: &Path) -> Vec<String> {
    path.segments
        .iter()
        .map(|segment| segment.ident.to_string())
        .collect()
}

pub fn path_from(names: &[String], span: Span) -> Path {
    let segments = names.iter().map(|name| match name.strip_prefix("r#") {
        Some(raw) => Ident::new_raw(raw, span),
        None => Ident::new(name, span),
    });
    Path {
        leading_colon: None,
        segments: segments.map(syn::PathSegment::from).collect(),
    }
}

pub fn path_span(path: &Path) -> Span {
    path.segments
        .last()
        .map_or_else(Span::call_site, |last| last.ident.span())
}

/// The types among the arguments of the path's last segment.
pub fn type_arguments(path: &Path) -> impl Iterator<Item = &Type> {
    let list = path.segments.last().and_then(|last| match &last.arguments {
        syn::PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    });
    list.into_iter()
        .flatten()
        .filter_map(|argument| match argument {
            syn::GenericArgument::Type(ty) => Some(ty),
            _ => None,
        })
}

/// The path without its last segment.
pub fn parent(path: &Path) -> Path {
    let segments = path
        .segments
        .iter()
        .take(path.segments.len().saturating_sub(1));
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
            tick = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        }
    }
    words
}

pub fn mentions(tokens: impl ToTokens, test: impl Fn(&str) -> bool) -> bool {
    words(tokens.into_token_stream())
        .iter()
        .any(|word| test(word))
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
                name.as_ref()
                    .and_then(|name| replacement(&format!("'{name}")))
                    .unwrap_or_else(|| quote!(#token #name))
            }
            TokenTree::Ident(ident) => {
                replacement(&ident.to_string()).unwrap_or_else(|| token.into())
            }
            TokenTree::Group(group) => {
                let mut inner = Group::new(
                    group.delimiter(),
                    replace_words(group.stream(), replacement),
                );
                inner.set_span(group.span());
                TokenTree::Group(inner).into()
            }
            _ => token.into(),
        });
    }
    replaced
}

/// The last name of each path in a type, leaving out array lengths. `T::Item` counts as `T`.
pub fn type_names(ty: &Type) -> Vec<String> {
    struct Names(Vec<String>);
    impl Visit<'_> for Names {
        fn visit_path(&mut self, path: &Path) {
            let names = names(path);
            let owner = names
                .iter()
                .find(|name| is_capitalised(name))
                .or(names.last());
            self.0.extend(owner.cloned());
            visit::visit_path(self, path);
        }
        fn visit_expr(&mut self, _: &syn::Expr) {}
    }
    let mut names = Names(Vec::new());
    names.visit_type(ty);
    names.0
}
