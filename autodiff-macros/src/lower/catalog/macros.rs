//! Finds the `macro_rules!` that a call means.

use super::pieces::{self, Kind, Piece};
use super::{Catalog, Meaning, Namespace, ScopeId};
use crate::front::model::Item;
use crate::lower::standard;
use proc_macro2::TokenStream;

impl Catalog {
    /// The definitions of this name around the scope, and whether one that is out of sight may be meant.
    pub fn macros(&mut self, scope: ScopeId, name: &str) -> (Vec<syn::ItemMacro>, bool) {
        let files = self.files_in_reach();
        let everywhere = files.iter().flat_map(|it| &it.survey.macros);
        let everywhere = everywhere.filter(|it| *it == name).count();
        let sees_root = everywhere > 0 && self.crate_root(scope).is_some();
        let found = self.macros_around(scope, name);
        let is_imported = match self.resolve(scope, &[name.to_owned()], Namespace::Values) {
            Meaning::Outside(path) => standard(&path).is_none(),
            _ => self.is_imported(scope, name),
        };
        let may_travel = |text: &str| text.contains("macro_use]") || text.contains("[macro_export");
        let has_rival = everywhere > found.len()
            && (!sees_root && found.is_empty() || files.iter().any(|it| may_travel(&it.text)));
        let is_doubtful = has_rival || is_imported && found.is_empty();
        (found, is_doubtful)
    }

    fn macros_around(&self, scope: ScopeId, name: &str) -> Vec<syn::ItemMacro> {
        let of_item = |item: &Item| match item {
            Item::Other(it) => match &it.syntax {
                syn::Item::Macro(it) if it.ident.as_ref()? == name => Some(it.clone()),
                _ => None,
            },
            _ => None,
        };
        let of_piece = |piece: &Piece| {
            let is_named = piece.tokens.iter().any(|it| pieces::is(it, name));
            let tokens =
                (piece.kind == Kind::MacroDefinition && is_named).then(|| piece.tokens.clone())?;
            syn::parse2(TokenStream::from_iter(tokens)).ok()
        };
        let scopes = self.ancestors(scope).map(|it| &self.scopes[it.0]);
        let found = scopes.flat_map(|it| {
            it.items
                .iter()
                .filter_map(of_item)
                .chain(it.unparsed.iter().filter_map(of_piece))
        });
        found.collect()
    }
}
