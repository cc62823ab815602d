//! Makes a panic of the runtime give the line of the user's code that led to it.
//!
//! `#[track_caller]` reports a call with a generated span at the macro's attribute. So a call that may
//! refuse is written with the user's own span, or is told its place as data.

use super::Body;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};

impl Body {
    /// A span that rustc takes for the user's own, at the place of this one.
    pub(super) fn written_at(&self, span: Span) -> Span {
        self.source
            .written
            .map_or(span, |written| written.located_at(span))
    }

    /// `function(arguments)`, as if the user had written it there. The path keeps its own edition.
    pub(super) fn blamed(
        &self,
        span: Span,
        function: TokenStream,
        arguments: impl ToTokens,
    ) -> TokenStream {
        quote_spanned!(self.written_at(span)=> (#function)(#arguments))
    }

    /// Describes what is given a value, for the panic if that is active.
    pub(super) fn recipient_at(&self, description: &str, span: Span) -> String {
        let callee = description.split('`').nth(1).unwrap_or(description);
        format!("{description}, at {}", self.place_of(callee, span))
    }

    /// The file and line of the token at `span`, which may be spelt `name`.
    pub(super) fn place_of(&self, name: &str, span: Span) -> String {
        self.sites.locations(name, span)[0].to_string()
    }
}
