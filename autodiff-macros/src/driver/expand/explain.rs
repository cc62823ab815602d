//! `AUTODIFF_EXPLAIN=name cargo build` shows how a derivative was made.

use crate::driver::compile::Compiled;
use crate::ir::Decline;
use crate::syntax::pretty;
use proc_macro2::{Span, TokenStream};
use quote::quote;

const VARIABLE: &str = "AUTODIFF_EXPLAIN";

/// Which engine wrote a derivative, and why.
pub struct Explanation {
    engine: &'static str,
    calls_twins: bool,
    reason: String,
    /// What the compiled engine stores and what it optimised.
    notes: String,
}

impl Explanation {
    /// From the compiled engine's attempt, if it was allowed one.
    pub fn of(attempt: Option<&Result<Compiled, Decline>>, span: Span) -> Self {
        let (engine, reason, notes) = match attempt {
            None => ("lifted", "it has `engine = lifted`".to_owned(), ""),
            Some(Ok(compiled)) => (
                "compiled",
                "all of its code is in the numeric core".to_owned(),
                &*compiled.notes,
            ),
            Some(Err(Decline {
                span: at, reason, ..
            })) => {
                let place = location(at.unwrap_or(span));
                (
                    "lifted",
                    format!("the compiled engine declined at {place}: {reason}"),
                    "",
                )
            }
        };
        Explanation {
            engine,
            calls_twins: matches!(attempt, Some(Ok(it)) if it.calls_twins),
            reason,
            notes: notes.to_owned(),
        }
    }

    /// A statement that makes cargo expand the macro again when the variable changes.
    pub fn dependency() -> TokenStream {
        quote!(let _ = ::core::option_env!(#VARIABLE);)
    }

    /// Enters it in the ledger, and prints it if the variable, a list with commas or `*`, asks for `name`.
    pub fn report(&self, name: &str, span: Span, code: &TokenStream) {
        let engine = if self.calls_twins {
            "mixed"
        } else {
            self.engine
        };
        super::ledger::enter(name, span, engine, code);
        let asked = std::env::var(VARIABLE).unwrap_or_default();
        if asked
            .split(',')
            .any(|wanted| wanted.trim() == name || wanted.trim() == "*")
        {
            let Explanation {
                engine,
                reason,
                notes,
                ..
            } = self;
            let (place, code) = (location(span), pretty::items(code.clone()));
            let notes = String::from_iter(notes.lines().map(|line| format!("{line}\n")));
            eprintln!(
                "autodiff: `{name}` ({place}) uses the {engine} engine: {reason}\n{notes}\n{code}"
            );
        }
    }
}

fn location(span: Span) -> String {
    format!("{}:{}", span.file(), span.start().line)
}
