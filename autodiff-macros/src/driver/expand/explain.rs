//! `AUTODIFF_EXPLAIN=name cargo build` shows how a derivative was made.

use crate::driver::compile::Compiled;
use crate::ir::Decline;
use crate::syntax::pretty;
use proc_macro2::{Span, TokenStream};
use quote::quote;

const VARIABLE: &str = "AUTODIFF_EXPLAIN";

/// Which engine wrote a derivative, and why.
pub struct Explanation {
    /// `compiled` or `lifted`.
    pub engine: &'static str,
    calls_twins: bool,
    reason: String,
    /// What the compiled engine stores and what it optimised.
    notes: String,
    /// Where the derivative was asked for.
    span: Span,
}

impl Explanation {
    /// From the compiled engine's attempt, if it was allowed one.
    pub fn of(attempt: Option<&Result<Compiled, Decline>>, span: Span) -> Self {
        let reason = match attempt {
            None => "it has `engine = lifted`".to_owned(),
            Some(Ok(_)) => "all of its code is in the numeric core".to_owned(),
            Some(Err(decline)) => {
                let (place, reason) = (location(decline.span.unwrap_or(span)), &decline.reason);
                format!("the compiled engine declined at {place}: {reason}")
            }
        };
        let compiled = attempt.and_then(|it| it.as_ref().ok());
        Explanation {
            engine: compiled.map_or("lifted", |_| "compiled"),
            calls_twins: compiled.is_some_and(|it| it.calls_twins),
            reason,
            notes: compiled.map(|it| it.notes.clone()).unwrap_or_default(),
            span,
        }
    }

    /// A statement that makes cargo expand the macro again when the variable changes.
    pub fn dependency() -> TokenStream {
        quote!(let _ = ::core::option_env!(#VARIABLE);)
    }

    /// Enters it in the ledger, and prints it if the variable, a list with commas or `*`, asks for `name`.
    pub fn report(&self, name: &str, code: &TokenStream) {
        let (engine, reason, span) = (self.engine, &self.reason, self.span);
        let entry = if self.calls_twins { "mixed" } else { engine };
        super::ledger::enter(name, span, entry, code);
        let asked = std::env::var(VARIABLE).unwrap_or_default();
        if asked.split(',').any(|it| [name, "*"].contains(&it.trim())) {
            let (place, code) = (location(span), pretty::items(code.clone()));
            let notes = String::from_iter(self.notes.lines().map(|line| format!("{line}\n")));
            eprintln!(
                "autodiff: `{name}` ({place}) uses the {engine} engine: {reason}\n{notes}\n{code}"
            );
        }
    }
}

fn location(span: Span) -> String {
    format!("{}:{}", span.file(), span.start().line)
}
