//! `AUTODIFF_EXPLAIN=name cargo build` shows how a derivative was made.

use crate::pretty;
use proc_macro2::{Span, TokenStream};
use quote::quote;

const VARIABLE: &str = "AUTODIFF_EXPLAIN";

/// Which engine wrote a derivative, and why.
pub struct Explanation {
    pub engine: &'static str,
    pub reason: String,
    /// What the compiled engine stores and what it optimised.
    pub notes: String,
}

impl Explanation {
    /// A statement that makes cargo expand the macro again when the variable changes.
    pub fn dependency() -> TokenStream {
        quote!(let _ = ::core::option_env!(#VARIABLE);)
    }

    /// Prints it if the variable, a list with commas or `*`, asks for `name`.
    pub fn print_if_asked(&self, name: &str, span: Span, code: &TokenStream) {
        let asked = std::env::var(VARIABLE).unwrap_or_default();
        if asked
            .split(',')
            .any(|wanted| wanted.trim() == name || wanted.trim() == "*")
        {
            let Explanation {
                engine,
                reason,
                notes,
            } = self;
            let (place, code) = (location(span), pretty::items(code.clone()));
            let notes = String::from_iter(notes.lines().map(|line| format!("{line}\n")));
            eprintln!(
                "autodiff: `{name}` ({place}) uses the {engine} engine: {reason}\n{notes}\n{code}"
            );
        }
    }
}

pub fn location(span: Span) -> String {
    format!("{}:{}", span.file(), span.start().line)
}
