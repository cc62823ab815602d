//! Respells the paths in code from another module or crate, so that the derivative can use them.

use super::mentions::Mentions;
use crate::lower::lookup::{full_path, is_bare};
use crate::lower::{Lowered, Lowerer};
use crate::names::{Namespace, Path, Target};
use crate::syntax::{is_standard_crate, parent};
use proc_macro2::{Ident, Span};
use quote::quote;
use std::collections::HashSet;
use syn::Expr;
use syn::visit_mut::{self, VisitMut};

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

struct Rerouter<'a> {
    lowerer: &'a Lowerer,
    /// The variables that the expression makes itself.
    bound: HashSet<Ident>,
}

impl VisitMut for Rerouter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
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
