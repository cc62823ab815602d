//! The way to a native memory, as Rust.

use crate::ir::{Mem, Step, Symbols};
use proc_macro2::TokenStream;
use quote::quote;

/// The first `steps` steps to a native memory, as far as the indices go.
pub fn native_path(
    symbols: &Symbols,
    mem: Mem,
    steps: usize,
    mut indices: impl Iterator<Item = TokenStream>,
) -> TokenStream {
    let Some(native) = symbols[mem].native() else {
        return TokenStream::new();
    };
    let (mut path, mut derefs) = (symbols.roots[native.root].clone(), 0);
    for step in native.path.iter().take(steps) {
        match step {
            Step::Deref => derefs += 1,
            // Fields and indexing see through references by themselves.
            Step::Field(member) => (path, derefs) = (quote!(#path.#member), 0),
            Step::Index => match indices.next() {
                Some(index) => (path, derefs) = (quote!(#path[#index]), 0),
                None => break,
            },
        }
    }
    (0..derefs).fold(path, |path, _| quote!((*#path)))
}
