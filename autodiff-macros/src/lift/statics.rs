//! Refuses a `static` that can change and is still inside a body, of which the twin is a copy.

use super::spelling::has_word;
use crate::front::parse::statics::declared;
use crate::syntax;
use crate::syntax::report::Raise;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Item, Stmt};

/// An error for each such static among these statements. `items` may define its type.
pub fn errors(statements: &[Stmt], items: &[Item]) -> TokenStream {
    let changing = ["Atomic", "Cell", "Mutex", "RwLock", "Once"];
    let changes = |word: &str| changing.iter().any(|part| word.contains(part));
    let mut errors = TokenStream::new();
    let declarations = statements.iter().filter_map(declared);
    for item in declarations.flat_map(|(statics, _)| statics) {
        let mut types = items.iter().filter(|other| match other {
            Item::Struct(it) => syntax::mentions(&item.ty, |word| it.ident == word),
            Item::Type(it) => syntax::mentions(&item.ty, |word| it.ident == word),
            _ => false,
        });
        if item.mutability != syn::StaticMutability::None
            || syntax::mentions(&item.ty, changes)
            || types.any(|it| syntax::mentions(it, changes))
        {
            let message = format!(
                "derivatives would have a `{}` of their own; declare it outside the function",
                item.ident
            );
            errors.extend(syn::Error::new_spanned(&item.ident, message).raised());
        }
    }
    errors
}

/// The same for the functions among items that rustc compiles as they are written.
pub fn errors_within(items: &impl ToTokens) -> TokenStream {
    struct Blocks(TokenStream);
    impl Visit<'_> for Blocks {
        fn visit_block(&mut self, block: &syn::Block) {
            self.0.extend(errors(&block.stmts, &[]));
            visit::visit_block(self, block);
        }
    }
    let mut blocks = Blocks(TokenStream::new());
    if has_word(items, "static")
        && let Ok(file) = syn::parse2(items.to_token_stream())
    {
        blocks.visit_file(&file);
    }
    blocks.0
}
