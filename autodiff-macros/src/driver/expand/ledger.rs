//! `AUTODIFF_LEDGER=folder` lists each derivative of a crate in `folder/CRATE.txt`, with its engine
//! and its size. The tests hold that against a record, since a fall to the tape gives right answers.

use proc_macro2::{Span, TokenStream, TokenTree};
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;

/// `engine` is `compiled`, `lifted`, or `mixed` for compiled code that calls twins.
pub fn enter(name: &str, span: Span, engine: &str, code: &TokenStream) {
    static LEDGER: LazyLock<Option<File>> = LazyLock::new(|| {
        let (folder, name) = (
            std::env::var_os("AUTODIFF_LEDGER")?,
            std::env::var("CARGO_CRATE_NAME").ok()?,
        );
        File::create(Path::new(&folder).join(format!("{name}.txt"))).ok()
    });
    if let Some(mut ledger) = LEDGER.as_ref() {
        let _ = writeln!(
            ledger,
            "{} {name} {engine} {}",
            span.file(),
            size(code.clone())
        );
    }
}

fn size(code: TokenStream) -> usize {
    let each = code.into_iter().map(|token| match token {
        TokenTree::Group(group) => 1 + size(group.stream()),
        _ => 1,
    });
    each.sum()
}
