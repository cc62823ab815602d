//! Has each statement of a twin tell the engine where it stands, for `check_derivative!`.
//!
//! The runtime's `observer` module has the format. Expressions stay as they are, since a wrapper could
//! change their types or their temporaries. A statement lists the lines of its operations instead.

use super::{Body, Lifted, Position};
use crate::lift::spelling::{has_word, names_engine};
use crate::syntax::location::Location;
use crate::syntax::{local, push_if_new};
use proc_macro2::{Span, TokenStream};
use quote::quote;

#[derive(Default)]
pub(super) struct Sites {
    /// The name of the function, and nothing for the closure of a call-site macro.
    pub function: String,
    /// Those of the statement that is being lifted, outside its blocks and closures.
    operations: Vec<(String, Span)>,
}

impl Body {
    /// Notes an operator, a method or a function that may be given lifted numbers.
    pub(super) fn note_operation(&mut self, name: String, span: Span) {
        self.sites.operations.push((name, span));
    }

    /// Runs `lift`, and gives the site of the operations that it met, if there are any.
    pub(super) fn with_site<T>(
        &mut self,
        lift: impl FnOnce(&mut Body) -> T,
    ) -> (T, Option<String>) {
        let outer = std::mem::take(&mut self.sites.operations);
        let lifted = lift(self);
        let own = std::mem::replace(&mut self.sites.operations, outer);
        (lifted, self.site(own))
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
            let location = Location::of(span);
            if *file.get_or_insert_with(|| location.file.clone()) == location.file {
                push_if_new(&mut entries, (location.line, name));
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
    pub(super) fn announced(&mut self, lift: impl FnOnce(&mut Body) -> Lifted) -> Lifted {
        match self.with_site(lift) {
            // At the start of a statement, `if a { b } else { c } + d` would end early.
            (value, Some(site)) => {
                (value.with_tokens(quote!((#value)))).after(self.announce(&site, true))
            }
            (value, None) => value,
        }
    }
}
