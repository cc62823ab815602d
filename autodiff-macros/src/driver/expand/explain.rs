//! `AUTODIFF_EXPLAIN='*' cargo build` says of each derivative what is not compiled, and why. A derivative's
//! name in place of the `*` adds its storage and its code.

use crate::driver::compile::Compiled;
use crate::front::model::Engine;
use crate::ir::Decline;
use crate::syntax::location::Location;
use crate::syntax::pretty;
use crate::syntax::report::Raise;
use proc_macro2::{Span, TokenStream};
use quote::quote;

const VARIABLE: &str = "AUTODIFF_EXPLAIN";

/// Which engine wrote a derivative, and why.
pub struct Explanation {
    /// `compiled` or `lifted`.
    pub engine: &'static str,
    calls_twins: bool,
    /// What follows the derivative's name. It is absent unless the variable is set.
    summary: Option<String>,
    /// What the compiled engine stores.
    notes: String,
    /// Where the derivative was asked for.
    span: Span,
}

fn summary(attempt: Option<&Result<Compiled, Decline>>, span: Span) -> String {
    let parts = match attempt {
        None => return "uses the lifted engine: it has `engine = lifted`".to_owned(),
        Some(Err(decline)) => {
            return format!(
                "uses the lifted engine: the compiled engine declined {}",
                decline.describe(span)
            );
        }
        Some(Ok(compiled)) => &compiled.parts,
    };
    let extent = if parts.iter().any(|it| it.is_in_twin) {
        " only in part"
    } else {
        ""
    };
    let lines = parts.iter().map(|it| format!("\n  {}", it.describe(span)));
    format!(
        "uses the compiled engine{extent}{}",
        String::from_iter(lines)
    )
}

/// The errors for what `engine` insists on and the compiled engine's attempt does not give.
pub fn refusal(
    engine: Engine,
    attempt: &Result<Compiled, Decline>,
    span: Span,
) -> Option<TokenStream> {
    let option = Engine::NAMES
        .iter()
        .find(|it| it.1 == engine && engine.is_compiled())?
        .0;
    let error = |cause: Option<&Decline>, what: String| {
        let message = format!(
            "{what}\nrewrite that, or remove `engine = {option}` to let the lifted engine take it"
        );
        syn::Error::new(cause.and_then(|it| it.span).unwrap_or(span), message).raised()
    };
    let errors = match attempt {
        Err(decline) => vec![error(
            Some(decline),
            format!("the compiled engine declines {}", decline.describe(span)),
        )],
        Ok(compiled) => {
            let parts = compiled
                .parts
                .iter()
                .filter(|it| it.is_in_twin && engine == Engine::FullyCompiled);
            Vec::from_iter(parts.map(|it| error(it.cause.as_ref(), it.describe(span))))
        }
    };
    let (last, others) = errors.split_last()?;
    Some(quote!({ #(#others;)* #last }))
}

impl Explanation {
    /// From the compiled engine's attempt, if it was allowed one.
    pub fn of(attempt: Option<&Result<Compiled, Decline>>, span: Span) -> Self {
        let compiled = attempt.and_then(|it| it.as_ref().ok());
        Explanation {
            engine: compiled.map_or("lifted", |_| "compiled"),
            calls_twins: compiled.is_some_and(|it| it.calls_twins),
            summary: std::env::var_os(VARIABLE).map(|_| summary(attempt, span)),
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
        let entry = if self.calls_twins {
            "mixed"
        } else {
            self.engine
        };
        super::ledger::enter(name, self.span, entry, code);
        let asked = std::env::var(VARIABLE).unwrap_or_default();
        let asks_for = |word| asked.split(',').any(|it| it.trim() == word);
        if let Some(summary) = self
            .summary
            .as_ref()
            .filter(|_| asks_for(name) || asks_for("*"))
        {
            eprintln!("autodiff: `{name}` ({}) {summary}", Location::of(self.span));
        }
        if asks_for(name) {
            let notes = String::from_iter(self.notes.lines().map(|line| format!("  {line}\n")));
            eprintln!("{notes}\n{}", pretty::items(code.clone()));
        }
    }
}
