//! What the derivative's own code may name, and by which path.

use super::{Catalog, Meaning, Namespace, ScopeId, declared};
use crate::front::model::Item;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Visibility;

impl Catalog {
    /// Whether code in `from` may name something that has this visibility in `home`.
    pub fn is_visible(&self, visibility: &Visibility, home: ScopeId, from: ScopeId) -> bool {
        let home = self.module(home);
        let reach = match visibility {
            Visibility::Public(_) => return true,
            Visibility::Restricted(it) if it.path.is_ident("crate") => {
                return self.dependency_of(home) == self.dependency_of(from);
            }
            Visibility::Restricted(it) if it.path.is_ident("super") => self.scopes[home.0]
                .parent
                .map_or(home, |it| self.module(it)),
            _ => home,
        };
        self.ancestors(from).any(|it| it == reach)
    }

    pub fn is_item_visible(&self, item: &Item, home: ScopeId, from: ScopeId) -> bool {
        declared(item, Namespace::Values).is_some_and(|it| self.is_visible(it.1, home, from))
    }

    /// Whether a field or method that code in `home` uses may be closed to code in `from`.
    pub fn may_be_private(&mut self, member: &str, home: ScopeId, from: ScopeId) -> bool {
        let is_index = member.starts_with(|c: char| c.is_ascii_digit());
        !self.is_visible(&Visibility::Inherited, home, from)
            && (is_index
                || (self.files_in_reach().iter()).any(|it| it.survey.private.contains(member)))
    }

    /// A path by which code in `from` can name an item of `home`.
    pub fn path_to(
        &mut self,
        name: &Ident,
        namespace: Namespace,
        home: ScopeId,
        from: ScopeId,
    ) -> Option<TokenStream> {
        match self.resolve(from, &[name.to_string()], namespace) {
            found if found.is_item(name, home) => Some(quote!(#name)),
            _ => self.full_path_to(name, namespace, home, from),
        }
    }

    /// As [`Catalog::path_to`], but by way of modules, so that no local name can hide it.
    pub fn full_path_to(
        &mut self,
        name: &Ident,
        namespace: Namespace,
        home: ScopeId,
        from: ScopeId,
    ) -> Option<TokenStream> {
        self.route(name, namespace, home, from, &|it| it.is_item(name, home))
    }

    /// Tries the module that defines the name, then those around it, which may export it again.
    fn route(
        &mut self,
        name: &Ident,
        namespace: Namespace,
        home: ScopeId,
        from: ScopeId,
        is_it: &dyn Fn(&Meaning) -> bool,
    ) -> Option<TokenStream> {
        self.read_file();
        let mut module = self.module(home);
        loop {
            let found = self.in_scope(module, &name.to_string(), namespace, &[from], 0);
            if found.is_some_and(|it| is_it(&it))
                && let Some(path) = self.module_path(module, from)
            {
                return Some(quote!(#path::#name));
            }
            module = self.parent_module(module)?;
        }
    }

    fn module_path(&mut self, module: ScopeId, from: ScopeId) -> Option<TokenStream> {
        let ident = |name: &Option<String>| syn::parse_str::<Ident>(name.as_ref()?).ok();
        if let Some(name) = ident(&self.scopes[module.0].dependency) {
            return Some(quote!(::#name));
        }
        let (mut path, mut here) = (quote!(self), self.module(from));
        // A unit that was not found in its file may stand in a block.
        if here == module && self.scopes[module.0].module.is_none() {
            return None;
        }
        if self.ancestors(from).any(|it| it == module) {
            while here != module {
                (path, here) = (quote!(#path::super), self.parent_module(here)?);
            }
            return Some(path);
        }
        let (name, parent) = (
            ident(&self.scopes[module.0].module)?,
            self.scopes[module.0].parent?,
        );
        let is_it = |it: &Meaning| matches!(it, Meaning::Module(it) if *it == module);
        if self.scopes[parent.0].module.is_some() || self.module(from) != self.module(parent) {
            return self.route(&name, Namespace::Types, parent, from, &is_it);
        }
        // A module in a block has no path but its name.
        is_it(&self.resolve(from, &[name.to_string()], Namespace::Types)).then(|| quote!(#name))
    }
}
