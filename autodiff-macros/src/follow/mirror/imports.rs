//! Gives each name in a copy the meaning that it has in the real code.

use super::{Builder, names_of, path_of_copy, spelt, supers, visibility};
use crate::follow::copies::real_path;
use crate::follow::node::Node;
use crate::follow::plan::Kind;
use crate::follow::uses::{Binding, Uses, outside_path};
use crate::names::{DefId, Path, ScopeId, Target};
use crate::syntax::{self, identifier, push_if_new};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

/// A path that holds in the derivative's module, as the mirror of this module writes it.
fn from_mirror(real: &Path, module: ScopeId) -> syn::Path {
    match real.first() {
        "self" => spelt(&[&supers(names_of(module).len() + 1), &real.names[1..]].concat()),
        _ => real.to_syntax(Span::call_site()),
    }
}

impl Builder<'_> {
    /// The path of an item or its copy, from the mirror of this module.
    fn path(&mut self, def: DefId, from: ScopeId) -> Option<syn::Path> {
        let depth = names_of(from).len();
        if self.is_copied(def) {
            return Some(spelt(
                &[
                    supers(depth),
                    names_of(def.data().scope),
                    vec![def.data().name.clone()],
                ]
                .concat(),
            ));
        }
        Some(from_mirror(&real_path(self.plan.root.home, def)?, from))
    }

    pub(super) fn bind(&mut self, binding: &Binding) {
        let (module, name) = (binding.module, identifier(&binding.name, Span::call_site()));
        let source = match &binding.target {
            Target::Module(target) => {
                self.module(*target);
                if target.parent_module() == Some(module)
                    && target.module_name().as_ref() == Some(&binding.name)
                {
                    return;
                }
                let path = spelt(&[supers(names_of(module).len()), names_of(*target)].concat());
                return self.import(module, quote!(#path::{self as #name}));
            }
            Target::Def(def)
                if self.is_copied(*def)
                    && def.data().scope.holder() == module
                    && def.data().name == binding.name =>
            {
                return;
            }
            Target::Def(def) => self.path(*def, module).into_token_stream(),
            Target::Variant(def, own) => {
                let own = identifier(own, Span::call_site());
                self.path(*def, module)
                    .map(|it| quote!(#it::#own))
                    .unwrap_or_default()
            }
            Target::Outside(path)
                if path.len() == 1
                    && path[0] == binding.name
                    && (module.krate().is_own() || matches!(&*path[0], "std" | "core")) =>
            {
                return;
            }
            Target::Outside(path) => outside_path(path, module.krate())
                .map(|it| it.to_syntax(Span::call_site()))
                .into_token_stream(),
            Target::Unknown => {
                let real = self
                    .plan
                    .root
                    .home
                    .module_path(module)
                    .map(|it| from_mirror(&it, module));
                real.map(|it| quote!(#it::#name)).unwrap_or_default()
            }
            Target::Local => return,
        };
        if !source.is_empty() {
            self.import(module, quote!(#source as #name));
        }
    }

    fn import(&mut self, module: ScopeId, tree: TokenStream) {
        let vis = visibility(module);
        push_if_new(
            &mut self.module(module).imports,
            syntax::text(quote!(#vis use #tree;)),
        );
    }

    /// The traits whose methods the copy may call.
    pub(super) fn bring_traits(&mut self, node: &Node) {
        let (scope, module) = (node.scope(), node.scope().holder());
        for def in self
            .plan
            .copies
            .reach
            .implied_traits
            .get(node)
            .into_iter()
            .flatten()
        {
            if let Some(path) = self
                .path(*def, module)
                .filter(|_| !self.is_copied(*def) || def.data().scope.holder() != module)
            {
                self.import(module, quote!(#path as _));
            }
        }
        let sight = self.plan.code.sight(scope);
        let nameable = |path: &Vec<String>| {
            Some(outside_path(path, scope.krate())?.to_syntax(Span::call_site()))
        };
        let may_be_trait = |path: &&Vec<String>| {
            crate::names::is_generic_crate(&path[0]) || path[0] == syntax::runtime::name()
        };
        for path in sight
            .outside
            .iter()
            .filter(may_be_trait)
            .filter_map(nameable)
        {
            self.import(module, quote!(#path as _));
        }
        for path in sight.outside_globs.iter().filter_map(nameable) {
            self.import(module, quote!(#path::*));
        }
    }

    /// For a closure, the imports of the copies that it names by one word, and of their traits.
    pub(super) fn imports_of_closure(&mut self) -> TokenStream {
        let Kind::Closure(closure, _) = &self.plan.root.kind else {
            return quote!();
        };
        let home = self.plan.root.home;
        let (uses, quiet, mut imports) = (
            Uses::of(closure.to_token_stream(), home),
            syntax::quiet(),
            Vec::new(),
        );
        for binding in uses.bindings.iter().filter(|it| it.module == home.holder()) {
            let name = identifier(&binding.name, self.span);
            match binding.target {
                _ if home
                    .resolve(&binding.name.as_str().into(), binding.namespace)
                    .target
                    != binding.target => {}
                Target::Def(def) if self.is_copied(def) => {
                    push_if_new(&mut imports, (path_of_copy(def), name))
                }
                Target::Variant(def, ref own) if self.is_copied(def) => {
                    let (owner, own) = (path_of_copy(def), identifier(own, self.span));
                    push_if_new(&mut imports, (syn::parse_quote!(#owner::#own), name));
                }
                _ => {}
            }
        }
        let traits = self
            .plan
            .code
            .sight(home)
            .traits
            .clone()
            .into_iter()
            .chain(uses.imported_traits.iter().copied())
            .filter(|it| self.is_copied(*it));
        imports.extend(traits.map(|it| (path_of_copy(it), identifier("_", self.span))));
        imports
            .iter()
            .map(|(path, name)| quote!(#quiet use #path as #name;))
            .collect()
    }
}
