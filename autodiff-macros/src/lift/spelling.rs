//! What can be told of a type, a path or a bound from its spelling alone.

use crate::front::model::types::peel;
use crate::syntax;
use quote::ToTokens;
use syn::{Expr, Generics, Path, PathArguments, Type, TypeParamBound, WherePredicate};

pub fn has_word(tokens: impl ToTokens, word: &str) -> bool {
    syntax::mentions(tokens, |it| it == word)
}

/// Whether lifted tokens depend on the engine, and so differ from the original.
pub fn names_engine(tokens: impl ToTokens) -> bool {
    has_word(tokens, "__E")
}

/// Whether the word is a lifetime other than `'static`.
pub fn is_short_lifetime(word: &str) -> bool {
    word.starts_with('\'') && word != "'static"
}

/// The path that a type is, unless it starts with `<T>`.
pub fn type_path(ty: &Type) -> Option<&Path> {
    match peel(ty) {
        Type::Path(it) if it.qself.is_none() => Some(&it.path),
        _ => None,
    }
}

/// The path that an expression is, unless it starts with `<T>`.
pub fn expr_path(expr: &Expr) -> Option<&Path> {
    match expr {
        Expr::Path(it) if it.qself.is_none() => Some(&it.path),
        _ => None,
    }
}

/// The name of the outermost type: `Vec` for `&Vec<f64>`.
pub fn outer_name(ty: &Type) -> Option<String> {
    syntax::type_names(ty).into_iter().next()
}

pub fn has_arguments(path: &Path) -> bool {
    path.segments.iter().any(|it| !it.arguments.is_none())
}

/// The names of a path, without its generic arguments.
pub fn bare_path(path: &Path) -> Path {
    syntax::path_from(&syntax::names(path), syntax::path_span(path))
}

pub fn trait_of_bound(bound: &TypeParamBound) -> Option<&Path> {
    match bound {
        TypeParamBound::Trait(bound) => Some(&bound.path),
        _ => None,
    }
}

/// The parameters and the result of a bound such as `Fn(f64) -> f64`.
pub fn call_signature(bound: &TypeParamBound) -> Option<&syn::ParenthesizedGenericArguments> {
    match &trait_of_bound(bound)?.segments.last()?.arguments {
        PathArguments::Parenthesized(signature) => Some(signature),
        _ => None,
    }
}

/// The `where` predicates that bound types.
pub fn type_predicates(generics: &Generics) -> impl Iterator<Item = &syn::PredicateType> {
    let all = generics.where_clause.iter().flat_map(|it| &it.predicates);
    all.filter_map(|predicate| match predicate {
        WherePredicate::Type(it) => Some(it),
        _ => None,
    })
}
