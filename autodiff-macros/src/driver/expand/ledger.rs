//! `AUTODIFF_LEDGER=folder` lists each derivative of a crate in `folder/CRATE.txt`, with its engine
//! and its size. The tests hold that against a record, since a fall to the tape gives right answers.

use proc_macro2::{Span, TokenStream, TokenTree};
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::LazyLock;

/// `engine` is `compiled`, `lifted`, or `mixed` for compiled code that calls twins.
pub fn enter(name: &str, span: Span, engine: &str, code: &TokenStream) {
    static LEDGER: LazyLock<Option<File>> = LazyLock::new(|| File::create(file("txt")?).ok());
    if let Some(mut ledger) = LEDGER.as_ref() {
        let (file, size) = (span.file(), size(code.clone()));
        let _ = writeln!(ledger, "{file} {name} {engine} {size}");
    }
}

/// The crate's file with this extension, if a ledger is kept.
pub fn file(extension: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("AUTODIFF_LEDGER")?;
    let name = std::env::var("CARGO_CRATE_NAME").ok()?;
    Some(PathBuf::from(folder).join(format!("{name}.{extension}")))
}

fn size(code: TokenStream) -> usize {
    let each = code.into_iter().map(|token| match token {
        TokenTree::Group(group) => 1 + size(group.stream()),
        _ => 1,
    });
    each.sum()
}
