//! Follows a path through scopes, modules and `use` declarations.

use super::{Catalog, Meaning, Namespace, ScopeId, declared, is_conditional};
use crate::model::Item;
use syn::UseTree;

/// Imports can form a cycle.
const LONGEST_CHAIN: usize = 8;

/// One name that a `use` brings in; `*` for a glob.
struct Import {
    name: String,
    path: Vec<String>,
    is_certain: bool,
}

fn flatten(tree: &UseTree, mut path: Vec<String>, found: &mut Vec<(String, Vec<String>)>) {
    let (ident, name) = match tree {
        UseTree::Path(it) => {
            path.push(it.ident.to_string());
            return flatten(&it.tree, path, found);
        }
        UseTree::Group(it) => {
            return it
                .items
                .iter()
                .for_each(|it| flatten(it, path.clone(), found));
        }
        UseTree::Glob(_) => return found.push(("*".into(), path)),
        UseTree::Name(it) => (&it.ident, None),
        UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
    };
    path.extend((ident != "self").then(|| ident.to_string()));
    found.extend(name.or(path.last().cloned()).map(|name| (name, path)));
}

impl Catalog {
    pub fn resolve(&mut self, scope: ScopeId, path: &[String], namespace: Namespace) -> Meaning {
        self.follow(scope, path, namespace, 0)
    }

    fn follow(
        &mut self,
        scope: ScopeId,
        path: &[String],
        namespace: Namespace,
        depth: usize,
    ) -> Meaning {
        let mut meaning = Meaning::Unknown;
        for (position, name) in path.iter().enumerate().filter(|_| depth < LONGEST_CHAIN) {
            let namespace = if position + 1 == path.len() {
                namespace
            } else {
                Namespace::Types
            };
            let module = |found: Option<ScopeId>| found.map_or(Meaning::Unknown, Meaning::Module);
            meaning = match (meaning, name.as_str()) {
                (_, "self") if position == 0 => Meaning::Module(self.module(scope)),
                (_, "super") if position == 0 => module(self.parent_module(scope)),
                (_, "crate") if position == 0 => module(self.crate_root(scope)),
                (_, _) if position == 0 => {
                    let found = self.in_lexical_scope(scope, name, namespace, depth);
                    found.unwrap_or(Meaning::Outside(vec![name.clone()]))
                }
                (Meaning::Module(it), "super") => module(self.parent_module(it)),
                (Meaning::Module(it), _) => self
                    .in_scope(it, name, namespace, None, depth)
                    .unwrap_or(Meaning::Unknown),
                (Meaning::Outside(start), _) => {
                    Meaning::Outside([&start[..], &path[position..=position]].concat())
                }
                _ => Meaning::Unknown,
            };
        }
        meaning
    }

    fn in_lexical_scope(
        &mut self,
        mut scope: ScopeId,
        name: &str,
        namespace: Namespace,
        depth: usize,
    ) -> Option<Meaning> {
        loop {
            if let Some(found) = self.in_scope(scope, name, namespace, None, depth) {
                return Some(found);
            }
            let here = &self.scopes[scope.0];
            if here.module.is_some() {
                return None;
            }
            let (is_in_doubt, parent) = (here.has_macros, here.parent?);
            if is_in_doubt {
                return self.in_lexical_scope(parent, name, namespace, depth).map(
                    |found| match found {
                        Meaning::Outside(_) => found,
                        _ => Meaning::Unknown,
                    },
                );
            }
            scope = parent;
        }
    }

    /// What the scope itself defines or imports under the name. A glob in `importer` sees only
    /// what is visible from there.
    fn in_scope(
        &mut self,
        scope: ScopeId,
        name: &str,
        namespace: Namespace,
        importer: Option<ScopeId>,
        depth: usize,
    ) -> Option<Meaning> {
        let is_named = |item: &Item| declared(item, namespace).is_some_and(|it| it.0 == name);
        if scope == Catalog::UNIT && !self.scopes[0].items.iter().any(is_named) {
            self.read_file();
        }
        self.parse(scope, name);
        let is_variable = namespace == Namespace::Values || name.len() == 1;
        if is_variable && self.scopes[scope.0].variables.contains(name) {
            return Some(Meaning::Unknown);
        }
        if let Some(module) = (namespace == Namespace::Types)
            .then(|| self.child(scope, name))
            .flatten()
        {
            return Some(Meaning::Module(module));
        }
        let items = self.scopes[scope.0].items.iter().filter(|it| is_named(it));
        match &Vec::from_iter(items)[..] {
            [] => {}
            [item] => {
                let (_, visibility, attrs) = declared(item, namespace)?;
                let is_visible =
                    importer.is_none_or(|from| self.is_visible(visibility, scope, from));
                let meaning = match is_conditional(attrs) {
                    true => Meaning::Unknown,
                    false => Meaning::Item((*item).clone(), scope),
                };
                return is_visible.then_some(meaning);
            }
            _ => return Some(Meaning::Unknown),
        }
        match &self.imports(scope, name, importer)[..] {
            [] => self.through_globs(scope, name, namespace, importer, depth),
            [import] if import.path == [name] => Some(Meaning::Outside(import.path.clone())),
            [import] if import.is_certain => {
                Some(self.follow(scope, &import.path, namespace, depth + 1))
            }
            _ => Some(Meaning::Unknown),
        }
    }

    fn imports(&mut self, scope: ScopeId, name: &str, importer: Option<ScopeId>) -> Vec<Import> {
        self.parse(scope, name);
        let mut imports = Vec::new();
        for item in &self.scopes[scope.0].items {
            if let Item::Other(other) = item
                && let syn::Item::Use(it) = &other.syntax
                && importer.is_none_or(|from| self.is_visible(&it.vis, scope, from))
            {
                let (mut found, is_certain) = (Vec::new(), !is_conditional(&it.attrs));
                flatten(&it.tree, Vec::new(), &mut found);
                imports.extend(found.into_iter().map(|(name, path)| Import {
                    name,
                    path,
                    is_certain,
                }));
            }
        }
        imports.retain(|import| import.name == name);
        imports
    }

    fn through_globs(
        &mut self,
        scope: ScopeId,
        name: &str,
        namespace: Namespace,
        importer: Option<ScopeId>,
        depth: usize,
    ) -> Option<Meaning> {
        let mut is_in_doubt = false;
        for glob in self.imports(scope, "*", importer) {
            // The name is the start of this glob's own path.
            if glob.path.first().is_some_and(|first| first == name) || depth >= LONGEST_CHAIN / 2 {
                continue;
            }
            let is_ours = |path: &[String]| {
                path.last().is_some_and(|it| it == "prelude") && path[0] == crate::runtime::name()
            };
            let source = match glob.path.first().map(String::as_str) {
                Some("std" | "core") => Meaning::Outside(glob.path.clone()),
                _ if is_ours(&glob.path) => continue,
                _ => self.follow(scope, &glob.path, Namespace::Types, depth + 1),
            };
            match source {
                Meaning::Module(module) => {
                    if let Some(found) =
                        self.in_scope(module, name, namespace, Some(scope), depth + 1)
                    {
                        let is_certain = glob.is_certain && !self.scopes[scope.0].has_macros;
                        let is_harmless = matches!(found, Meaning::Outside(_));
                        return Some(if is_certain || is_harmless {
                            found
                        } else {
                            Meaning::Unknown
                        });
                    }
                }
                Meaning::Outside(path) if path[0] == "std" || path[0] == "core" => {}
                _ => is_in_doubt = true,
            }
        }
        // In a block, a glob that we cannot read may shadow anything further out.
        (is_in_doubt && self.scopes[scope.0].module.is_none()).then_some(Meaning::Unknown)
    }
}
