//! Has each statement of a twin tell the engine where it stands, for `check_derivative!`.
//!
//! The runtime's `observer` module has the format. Expressions stay as they are, since a wrapper could
//! change their types or their temporaries. A statement lists the lines of its operations instead.

use super::{Body, Lifted, Position};
use crate::lift::spelling::{has_word, names_engine};
use crate::syntax::excerpt::Excerpt;
use crate::syntax::location::Location;
use crate::syntax::{local, push_if_new};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

#[derive(Default)]
pub(super) struct Sites {
    /// The name of the function, and nothing for the closure of a call-site macro.
    pub function: String,
    /// Those of the statement that is being lifted, outside its blocks and closures.
    operations: Vec<(String, Span)>,
    /// Where tokens have no spans: the source of that statement, and of the last one inside it.
    pub excerpt: Option<Excerpt>,
    previous: Option<Excerpt>,
}

impl Sites {
    /// Where the token at `span`, which may be spelt `name`, stands in the statement.
    pub fn locations(&self, name: &str, span: Span) -> Vec<Location> {
        let Some(excerpt) = &self.excerpt else {
            return vec![Location::of(span)];
        };
        let found = Some(excerpt.locations_of(name)).filter(|it| !it.is_empty());
        found.unwrap_or_else(|| vec![excerpt.location()])
    }
}

impl Body {
    /// Notes an operator, a method or a function that may be given lifted numbers.
    pub(super) fn note_operation(&mut self, name: String, span: Span) {
        self.sites.operations.push((name, span));
    }

    /// Runs `lift` on `code`, and gives the site of the operations that it met, if there are any.
    pub(super) fn with_site<T>(
        &mut self,
        code: &impl ToTokens,
        lift: impl FnOnce(&mut Body) -> T,
    ) -> (T, Option<String>) {
        let (around, previous) = (self.sites.excerpt.clone(), self.sites.previous.take());
        let found = around
            .as_ref()
            .and_then(|it| it.find(code, previous.as_ref()));
        self.sites.excerpt = found.clone().or(around.clone());
        let outer = std::mem::take(&mut self.sites.operations);
        let lifted = lift(self);
        let own = std::mem::replace(&mut self.sites.operations, outer);
        let site = self.site(own);
        (self.sites.excerpt, self.sites.previous) = (around, found.or(previous));
        (lifted, site)
    }

    /// The closure of `gradient!` and its kin is lifted for one engine, which ignores sites.
    fn may_be_watched(&self) -> bool {
        let engine = &self.context.engine;
        self.position == Position::Function && (names_engine(engine) || has_word(engine, "Watch"))
    }

    fn site(&self, operations: Vec<(String, Span)>) -> Option<String> {
        (!operations.is_empty() && self.may_be_watched()).then_some(())?;
        let (mut file, mut entries) = (None, Vec::new());
        // The last is the outermost, and so the likeliest not to come from a macro in another file.
        for (name, span) in operations.into_iter().rev() {
            for location in self.sites.locations(&name, span) {
                if *file.get_or_insert_with(|| location.file.clone()) == location.file {
                    push_if_new(&mut entries, (location.line, name.clone()));
                }
            }
        }
        entries.sort_by_key(|it| it.0);
        let entries = Vec::from_iter(entries.iter().map(|(line, name)| format!("{name}:{line}")));
        Some(format!(
            "{}\t{}\t{}",
            file?,
            self.sites.function,
            entries.join(" ")
        ))
    }

    /// The statement that announces a site. The first in a block lasts to the block's end.
    pub(super) fn announce(&self, site: &str, is_first: bool) -> TokenStream {
        let ((private, engine), block) = (self.context.runtime(), local("_block"));
        match is_first {
            true => quote!(let #block = #private::enter::<#engine>(#site);),
            false => quote!(#private::reach::<#engine>(#site);),
        }
    }

    /// Lifts the body of a closure or of an arm, which has a site of its own.
    pub(super) fn announced(
        &mut self,
        code: &impl ToTokens,
        lift: impl FnOnce(&mut Body) -> Lifted,
    ) -> Lifted {
        match self.with_site(code, lift) {
            // At the start of a statement, `if a { b } else { c } + d` would end early.
            (value, Some(site)) => {
                (value.with_tokens(quote!((#value)))).after(self.announce(&site, true))
            }
            (value, None) => value,
        }
    }
}
