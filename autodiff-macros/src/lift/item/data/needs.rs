//! The bounds that a generic type's containers need to be copied, and that its definition may leave out.

use crate::lift::definitions::Definition;
use crate::lift::spelling::is_short_lifetime;
use crate::lift::types::{Context, Named};
use crate::syntax;
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit::{self, Visit};
use syn::{Path, Type};

/// Each generic part of these types that needs a bound, such as the key of a map, with that bound.
pub(super) fn needs<'a>(
    context: &Context,
    types: impl Iterator<Item = &'a Type>,
) -> Vec<(Type, TokenStream)> {
    let mut search = Search {
        context,
        entered: Vec::new(),
        found: Vec::new(),
    };
    types.for_each(|ty| search.visit_type(ty));
    search.found
}

struct Search<'a> {
    context: &'a Context,
    /// The definitions that are being searched, since types may be recursive.
    entered: Vec<String>,
    found: Vec<(Type, TokenStream)>,
}

impl Search<'_> {
    /// Searches the `parts` of the definition that `path` names.
    fn inside(&mut self, path: &Path, parts: impl IntoIterator<Item = Type>) {
        let name = syntax::last_name(path);
        if !self.entered.contains(&name) {
            self.entered.push(name);
            for part in parts {
                self.visit_type(&part);
            }
            self.entered.pop();
        }
    }

    fn container(&mut self, path: &Path) {
        let bound = match syntax::last_name(path).as_str() {
            "HashMap" => quote!(::core::hash::Hash + ::core::cmp::Eq),
            "BTreeMap" => quote!(::core::cmp::Ord),
            "Cell" => quote!(::core::marker::Copy),
            _ => return,
        };
        let first = syntax::type_arguments(path).next();
        if let Some(part) = first
            .filter(|it| self.context.mentions_type_param(it) && self.context.form(it).is_some())
            && !syntax::mentions(part, is_short_lifetime)
        {
            self.found.push((part.clone(), bound));
        }
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_path(&mut self, path: &Path) {
        if syntax::type_arguments(path).all(|it| !self.context.mentions_type_param(it)) {
            return;
        }
        match self.context.classify(path) {
            Named::Generic => self.container(path),
            Named::Expanded(target) => self.inside(path, [*target]),
            named => match named.traced().map(|found| &found.definition) {
                Some(Definition::Data(it)) => {
                    let fields = it.generic_fields.iter();
                    let types = fields.filter_map(|ty| it.generics.substitute(ty, path));
                    self.inside(path, types);
                }
                Some(Definition::Alias(it)) => {
                    self.inside(path, it.generics.substitute(&it.target, path))
                }
                _ => {}
            },
        }
        visit::visit_path(self, path);
    }
}
