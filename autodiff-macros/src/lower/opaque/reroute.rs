//! Respells the paths in code from another module or crate, so that the derivative can use them.

use super::mentions::{Mentions, first_names};
use super::scope::is_non_exhaustive;
use crate::lower::expr::pattern::with_bindings;
use crate::lower::lookup::{full_path, is_bare};
use crate::lower::{Lowered, Lowerer};
use crate::names::{DefKind, Namespace, Path, Target};
use crate::syntax::{is_standard_crate, parent};
use proc_macro2::{Ident, Span};
use quote::quote;
use std::collections::HashSet;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat};

impl Lowerer {
    /// Replaces each path to a function, constant or static that would mean something else.
    pub fn reroute(&mut self, expr: &mut Expr) -> Lowered<()> {
        if self.frame.context.scope != self.home {
            let bound = Mentions::of(expr)?.bound;
            let lowerer = &*self;
            Rerouter { lowerer, bound }.visit_expr_mut(expr);
        }
        Ok(())
    }

    /// The path by which the derivative can name this value.
    pub fn routed(&self, path: &syn::Path) -> Option<syn::Path> {
        let scope = self.frame.context.scope;
        is_bare(path).then_some(())?;
        full_path(scope, path, self.home)
            .or_else(|| self.imported(path))
            .or_else(|| {
                // A member or a variant goes by way of its type.
                let owner = Some(parent(path)).filter(|it| !it.segments.is_empty())?;
                let def = scope.trusted(&(&owner).into(), Namespace::Types).def()?;
                let mut routed = self
                    .home
                    .full_path_to(def, Namespace::Types)?
                    .to_syntax(Span::call_site());
                routed.segments.push(path.segments.last()?.clone());
                Some(routed)
            })
    }

    /// The pattern, with each variant of an enum from elsewhere under a path that the derivative can use.
    pub fn rerouted_pattern(&self, pattern: &Pat) -> Option<Pat> {
        let (mut routed, mut unchanged) = (pattern.clone(), pattern.clone());
        EachVariant(|path: &mut syn::Path| {
            if let Some(new) = self.routed_variant(path) {
                *path = new;
            }
        })
        .visit_pat_mut(&mut routed);
        EachVariant(|path: &mut syn::Path| {
            if self.routed_variant(path).is_some() {
                *path = syn::parse_quote!(None);
            }
        })
        .visit_pat_mut(&mut unchanged);
        let plain = with_bindings(&unchanged, |it| *it = syn::parse_quote!(_));
        first_names(&plain)
            .iter()
            .all(|name| self.can_name(name))
            .then_some(routed)
    }

    /// That of a struct literal, if the derivative can see all of its fields.
    fn routed_struct(&self, path: &syn::Path) -> Option<syn::Path> {
        (is_bare(path) && !self.can_name(path)).then_some(())?;
        let Some(def) = self
            .frame
            .context
            .scope
            .trusted(&path.into(), Namespace::Types)
            .def()
        else {
            return self.routed_variant(path);
        };
        let item = def.item().filter(|it| !is_non_exhaustive(it))?;
        let syn::Item::Struct(syntax) = item.syntax()? else {
            return None;
        };
        let is_open = syntax
            .fields
            .iter()
            .all(|it| self.home.may_name(&it.vis, def.data().scope));
        let routed = self
            .home
            .full_path_to(def, Namespace::Types)
            .filter(|_| is_open)?;
        Some(routed.to_syntax(Span::call_site()))
    }

    fn routed_variant(&self, path: &syn::Path) -> Option<syn::Path> {
        let owner =
            Some(parent(path)).filter(|it| !it.segments.is_empty() && !self.can_name(it))?;
        let def = self
            .frame
            .context
            .scope
            .trusted(&(&owner).into(), Namespace::Types)
            .def()?;
        let is_open =
            matches!(def.data().kind, DefKind::Enum(_)) && !is_non_exhaustive(&def.item()?);
        is_open.then(|| self.routed(path))?
    }

    /// A path into the standard library or a dependency, with its imports spelt out.
    fn imported(&self, path: &syn::Path) -> Option<syn::Path> {
        let scope = self.frame.context.scope;
        let Target::Outside(names) = scope.trusted(&path.into(), Namespace::Values) else {
            return None;
        };
        let is_imported = names.len() > path.segments.len() || path.segments[0].ident != names[0];
        (is_imported && (scope.krate().is_own() || is_standard_crate(&names[0])))
            .then(|| Path::global(names).to_syntax(Span::call_site()))
    }
}

/// Shows a closure each path in a pattern that may name a variant.
struct EachVariant<F>(F);

impl<F: FnMut(&mut syn::Path)> VisitMut for EachVariant<F> {
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        if let Pat::Path(syn::ExprPath {
            path, qself: None, ..
        })
        | Pat::TupleStruct(syn::PatTupleStruct {
            path, qself: None, ..
        })
        | Pat::Struct(syn::PatStruct {
            path, qself: None, ..
        }) = pattern
        {
            self.0(path);
        }
        visit_mut::visit_pat_mut(self, pattern);
    }
}

struct Rerouter<'a> {
    lowerer: &'a Lowerer,
    /// The variables that the expression makes itself.
    bound: HashSet<Ident>,
}

impl VisitMut for Rerouter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Struct(it @ syn::ExprStruct { qself: None, .. }) = expr
            && let Some(routed) = self.lowerer.routed_struct(&it.path)
        {
            it.path = routed;
        }
        let Expr::Path(path @ syn::ExprPath { qself: None, .. }) = expr else {
            return visit_mut::visit_expr_mut(self, expr);
        };
        let (first, frame) = (&path.path.segments[0].ident, &self.lowerer.frame);
        let is_local = self.bound.contains(first)
            || frame.variable(first).is_some()
            || frame.context.generics.contains_key(&first.to_string());
        if !is_local
            && !self.lowerer.can_name(&*path)
            && let Some(routed) = self.lowerer.routed(&path.path)
        {
            *expr = Expr::Verbatim(quote!(#routed));
        }
    }

    /// A block's own items may hide a name.
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        if !(block.stmts.iter()).any(|it| matches!(it, syn::Stmt::Item(_))) {
            visit_mut::visit_block_mut(self, block);
        }
    }
}
