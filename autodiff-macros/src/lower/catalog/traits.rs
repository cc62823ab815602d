//! Which traits are in scope.

use super::pieces::{self, Kind, Piece};
use super::{Catalog, Meaning, Member, Namespace, ScopeId, name_of};
use crate::front::model::Item;
use crate::lower::segments;
use proc_macro2::TokenStream;

impl Catalog {
    /// Whether the member's trait, if it has one, is certainly in scope.
    pub fn is_in_scope(&mut self, member: &Member, scope: ScopeId) -> bool {
        let Some((path, _)) = &member.block.trait_ else {
            return true;
        };
        let path = segments(path);
        let wanted = self.resolve(member.scope, &path, Namespace::Types);
        let name = match &wanted {
            Meaning::Item(item, _) => name_of(item).map(ToString::to_string),
            Meaning::Outside(path) => path.last().cloned(),
            _ => None,
        };
        let mut found = self.unnamed_imports(scope);
        found.extend(name.map(|name| self.resolve(scope, &[name], Namespace::Types)));
        found.iter().any(|found| match (found, &wanted) {
            (_, Meaning::Item(item, home)) => {
                name_of(item).is_some_and(|it| found.is_item(it, *home))
            }
            (Meaning::Outside(a), Meaning::Outside(b)) => a.last() == b.last(),
            _ => false,
        })
    }

    /// Whether the member's trait is one of the user's, whatever it is called.
    pub fn has_own_trait(&mut self, member: &Member) -> bool {
        let path = member.block.trait_.as_ref().map(|it| segments(&it.0));
        path.is_some_and(|it| {
            matches!(
                self.resolve(member.scope, &it, Namespace::Types),
                Meaning::Item(..)
            )
        })
    }

    /// Whether the member's trait is certainly not in scope.
    pub fn is_out_of_scope(&mut self, member: &Member, scope: ScopeId) -> bool {
        let Some(name) = member.trait_name().map(ToString::to_string) else {
            return false;
        };
        let files = self.files_in_reach();
        let surveys = || files.iter().map(|it| &it.survey);
        let is_located = self.scopes[self.module(scope).0].module.is_some();
        is_located
            && surveys().any(|it| it.traits.iter().any(|it| it.0 == name))
            && !surveys().any(|it| it.renamed.contains(&name) || it.given.contains(&name))
            && matches!(self.resolve(scope, &[name], Namespace::Types), Meaning::Outside(it) if it.len() == 1)
            && !self.has_unread_globs(scope)
    }

    /// Whether a trait may be in scope in `inner` and not in `outer`.
    pub fn has_other_traits(&self, inner: ScopeId, outer: ScopeId) -> bool {
        let brings_trait = |item: &Item| match item {
            Item::Other(it) => matches!(it.syntax, syn::Item::Use(_) | syn::Item::Trait(_)),
            _ => matches!(item, Item::Trait(_)),
        };
        let may_bring_trait = |piece: &Piece| {
            piece.kind == Kind::Import || piece.tokens.iter().any(|it| pieces::is(it, "trait"))
        };
        let is_shared = |scope: &ScopeId| match self.ancestors(outer).any(|it| it == *scope) {
            true => {
                self.lexical_scopes(outer).contains(scope)
                    || self.imports_all_of_parent(self.module(outer), *scope)
            }
            false => false,
        };
        let mut own = self
            .lexical_scopes(inner)
            .into_iter()
            .filter(|it| !is_shared(it))
            .map(|it| &self.scopes[it.0]);
        own.any(|it| it.items.iter().any(brings_trait) || it.unparsed.iter().any(may_bring_trait))
    }

    /// Whether the module is a child of `parent` and has `use super::*`.
    fn imports_all_of_parent(&self, module: ScopeId, parent: ScopeId) -> bool {
        let is_glob = |tokens: TokenStream| {
            tokens
                .to_string()
                .replace(' ', "")
                .ends_with("usesuper::*;")
        };
        let scope = &self.scopes[module.0];
        let in_items = scope.items.iter().any(|it| matches!(it, Item::Other(it) if matches!(&it.syntax, syn::Item::Use(it) if is_glob(quote::quote!(#it)))));
        let imports = scope.unparsed.iter().filter(|it| it.kind == Kind::Import);
        scope.parent == Some(parent)
            && (in_items
                || imports
                    .map(|it| it.tokens.iter().cloned().collect())
                    .any(is_glob))
    }
}
