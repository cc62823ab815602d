//! Mistakes, gathered so that one compile shows them all.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use std::fmt::Display;

#[derive(Default)]
pub struct Report {
    errors: Vec<syn::Error>,
}

impl Report {
    pub fn push(&mut self, error: syn::Error) {
        self.errors.push(error);
    }

    /// Reports an error that underlines `tokens`.
    pub fn on(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn at(&mut self, span: Span, message: impl Display) {
        self.push(syn::Error::new(span, message));
    }

    /// Reports the error, if there is one, and carries on without a value.
    pub fn accept<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn len(&self) -> usize {
        self.errors.len()
    }

    pub fn is_empty(&self) -> bool {
        self.errors.is_empty()
    }
}

impl ToTokens for Report {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.errors.iter().map(Raise::raised));
    }
}

pub trait Raise {
    /// The code that makes rustc report it.
    fn raised(&self) -> TokenStream;
}

impl Raise for syn::Error {
    fn raised(&self) -> TokenStream {
        // The tokens have the user's edition, and in that of 2015 no path starts with `::core`.
        let each = self.into_iter().flat_map(|error| {
            let call = Vec::from_iter(error.into_compile_error());
            call[call.len() - 3..].to_vec()
        });
        each.collect()
    }
}

/// Joins names as prose: "`a`", "`a` and `b`", "`a`, `b` and `c`".
pub fn listed(names: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let mut names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    match names.pop() {
        Some(last) if !names.is_empty() => format!("{} {conjunction} {last}", names.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// "1 parameter", "2 parameters".
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
