//! Syntax as a person would write it, for messages.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Signature;

/// Formats items. What the formatter cannot read is left as it is.
pub fn items(tokens: TokenStream) -> String {
    let unformatted = tokens.to_string();
    // Parsing the text drops the invisible groups, which the formatter does not expect everywhere.
    match syn::parse_file(&unformatted) {
        Ok(file) if !has_verbatim(&file) => prettyplease::unparse(&file),
        _ => unformatted,
    }
}

/// The formatter panics on much of the syntax that syn keeps as bare tokens.
fn has_verbatim(file: &syn::File) -> bool {
    use syn::visit::{self, Visit};
    struct Search(bool);
    macro_rules! search {
        ($($method:ident: $node:ident,)*) => {$(
            fn $method(&mut self, node: &syn::$node) {
                self.0 |= matches!(node, syn::$node::Verbatim(_));
                visit::$method(self, node);
            }
        )*};
    }
    impl Visit<'_> for Search {
        search! {
            visit_expr: Expr,
            visit_foreign_item: ForeignItem,
            visit_impl_item: ImplItem,
            visit_item: Item,
            visit_pat: Pat,
            visit_trait_item: TraitItem,
            visit_type: Type,
            visit_type_param_bound: TypeParamBound,
        }
    }
    let mut search = Search(false);
    search.visit_file(file);
    search.0
}

pub fn signature(signature: &Signature) -> String {
    let text = one_line(&items(quote!(#signature {})));
    text.trim_end_matches(['{', '}', ' ', ',']).to_owned()
}

pub fn ty(ty: &impl ToTokens) -> String {
    let text = one_line(&items(quote!(type T = #ty;)));
    let text = text.strip_prefix("type T = ").unwrap_or(&text);
    text.trim_end_matches([';', ' ']).to_owned()
}

pub fn expr(expr: &impl ToTokens) -> String {
    let text = one_line(&items(quote!(const E: T = #expr;)));
    let text = text.strip_prefix("const E: T = ").unwrap_or(&text);
    text.trim_end_matches([';', ' ']).to_owned()
}

fn one_line(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    (words.join(" ").replace("( ", "(").replace(", )", ")"))
        .replace("< ", "<")
        .replace(", >", ">")
}
