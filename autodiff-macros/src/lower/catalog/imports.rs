//! Follows a path through scopes, modules and `use` declarations.

use super::{Catalog, Meaning, Namespace, ScopeId, also_defines, declared, is_conditional};
use crate::front::model::Item;
use syn::{UseTree, Visibility};

/// Imports can form a cycle.
const LONGEST_CHAIN: usize = 10;

/// One name that a `use` brings in, or a glob, whose name is `*`.
struct Import {
    path: Vec<String>,
    is_certain: bool,
    visibility: Visibility,
}

impl Import {
    /// Whether it leads to our own prelude.
    fn is_ours(&self) -> bool {
        self.path == [crate::syntax::runtime::name(), "prelude".to_owned()]
    }
}

/// Whether this module of the standard library has a value of this name, if that is known.
fn standard_exports(module: &str, name: &str) -> Option<bool> {
    const CONSTANTS: [&str; 19] = [
        "E",
        "FRAC_1_PI",
        "FRAC_1_SQRT_2",
        "FRAC_2_PI",
        "FRAC_2_SQRT_PI",
        "FRAC_PI_2",
        "FRAC_PI_3",
        "FRAC_PI_4",
        "FRAC_PI_6",
        "FRAC_PI_8",
        "LN_10",
        "LN_2",
        "LOG10_2",
        "LOG10_E",
        "LOG2_10",
        "LOG2_E",
        "PI",
        "SQRT_2",
        "TAU",
    ];
    let is_constant = !name.contains(char::is_lowercase);
    match module {
        "consts" if CONSTANTS.contains(&name) => Some(true),
        // Later versions add more.
        "consts" if is_constant && name.len() > 2 => None,
        "consts" | "ops" | "Ordering" => Some(false),
        _ => None,
    }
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
                (_, _) if position == 0 => match name.strip_prefix("::") {
                    Some(name) => self.outside(scope, name, namespace),
                    None => (self.in_lexical_scope(scope, name, namespace, depth))
                        .unwrap_or_else(|| self.outside(scope, name, namespace)),
                },
                (Meaning::Module(it), "super") => module(self.parent_module(it)),
                (Meaning::Module(it), _) => self
                    .in_scope(it, name, namespace, &[], depth)
                    .unwrap_or(Meaning::Unknown),
                (Meaning::Outside(start), _) => {
                    Meaning::Outside([&start[..], &path[position..=position]].concat())
                }
                _ => Meaning::Unknown,
            };
        }
        meaning
    }

    /// A name that no scope has is a crate's, or is in the prelude.
    fn outside(&mut self, scope: ScopeId, name: &str, namespace: Namespace) -> Meaning {
        let may_be_crate = namespace == Namespace::Types && name.starts_with(char::is_lowercase);
        match may_be_crate
            .then(|| self.open_dependency(scope, name))
            .flatten()
        {
            Some(root) => Meaning::Module(root),
            None => Meaning::Outside(vec![name.to_owned()]),
        }
    }

    /// Whether a macro in the scope may define the name, for all that the crate's text shows.
    fn may_be_made(&mut self, scope: ScopeId, name: &str) -> bool {
        self.scopes[scope.0].has_macros
            && (self.files_in_reach().iter()).any(|it| it.survey.made.contains(name))
    }

    fn in_lexical_scope(
        &mut self,
        mut scope: ScopeId,
        name: &str,
        namespace: Namespace,
        depth: usize,
    ) -> Option<Meaning> {
        loop {
            if let Some(found) = self.in_scope(scope, name, namespace, &[], depth) {
                return Some(found);
            }
            if self.may_be_made(scope, name) {
                return Some(Meaning::Unknown);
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

    /// What the scope itself defines or imports under the name, and all the `viewers` may see.
    /// Those are the scopes whose globs have led here.
    pub fn in_scope(
        &mut self,
        scope: ScopeId,
        name: &str,
        namespace: Namespace,
        viewers: &[ScopeId],
        depth: usize,
    ) -> Option<Meaning> {
        let is_named = |item: &Item| declared(item, namespace).is_some_and(|it| it.0 == name);
        if scope == Catalog::UNIT && !self.scopes[0].items.iter().any(is_named) {
            self.read_file();
        }
        self.parse(scope, name);
        let here = &self.scopes[scope.0];
        let is_other_value =
            || here.variables.contains(name) || here.items.iter().any(|it| also_defines(it, name));
        if here.generics.contains(name) || namespace == Namespace::Values && is_other_value() {
            return Some(Meaning::Unknown);
        }
        if let Some(module) = (namespace == Namespace::Types)
            .then(|| self.child(scope, name))
            .flatten()
        {
            if self.is_doubtful(module) {
                return Some(Meaning::Unknown);
            }
            let visibility = self.scopes[module.0].visibility.as_ref();
            let is_visible = visibility.is_none_or(|it| self.is_visible_to(it, scope, viewers));
            return is_visible.then_some(Meaning::Module(module));
        }
        let items = self.scopes[scope.0].items.iter().filter(|it| is_named(it));
        match &Vec::from_iter(items)[..] {
            [] => {}
            [item] => {
                let (_, visibility, attrs) = declared(item, namespace)?;
                if is_conditional(attrs) {
                    return Some(Meaning::Unknown);
                }
                let is_visible = self.is_visible_to(visibility, scope, viewers);
                return is_visible.then(|| Meaning::Item((*item).clone(), scope));
            }
            _ => return Some(Meaning::Unknown),
        }
        match &self.imports(scope, name)[..] {
            [] => self.through_globs(scope, name, namespace, viewers, depth),
            [import] if !self.is_visible_to(&import.visibility, scope, viewers) => None,
            [import] if import.path == [name] => Some(self.outside(scope, name, namespace)),
            [import] if import.is_certain => {
                Some(self.follow(scope, &import.path, namespace, depth + 1))
            }
            _ => Some(Meaning::Unknown),
        }
    }

    fn is_visible_to(&self, visibility: &Visibility, home: ScopeId, viewers: &[ScopeId]) -> bool {
        viewers
            .iter()
            .all(|&it| self.is_visible(visibility, home, it))
    }

    /// The scope, and those around it up to its module.
    pub fn lexical_scopes(&self, scope: ScopeId) -> Vec<ScopeId> {
        let module = self.module(scope);
        let blocks = self.ancestors(scope).take_while(|&it| it != module);
        blocks.chain([module]).collect()
    }

    /// Whether a `use` around the scope names this.
    pub fn is_imported(&mut self, scope: ScopeId, name: &str) -> bool {
        (self.lexical_scopes(scope).into_iter()).any(|it| !self.imports(it, name).is_empty())
    }

    /// Whether a glob around the scope leads somewhere in this crate that cannot be read.
    pub fn has_unread_globs(&mut self, scope: ScopeId) -> bool {
        self.lexical_scopes(scope).into_iter().any(|scope| {
            let globs = self.imports(scope, "*");
            let mut sources = globs
                .iter()
                .map(|it| self.resolve(scope, &it.path, Namespace::Types));
            sources.any(|it| matches!(it, Meaning::Unknown))
        })
    }

    /// What each `use .. as _` around the scope brings in.
    pub fn unnamed_imports(&mut self, scope: ScopeId) -> Vec<Meaning> {
        let mut found = Vec::new();
        for scope in self.lexical_scopes(scope) {
            for import in self.imports(scope, "_").iter().filter(|it| it.is_certain) {
                found.push(self.resolve(scope, &import.path, Namespace::Types));
            }
        }
        found
    }

    fn imports(&mut self, scope: ScopeId, name: &str) -> Vec<Import> {
        self.parse(scope, name);
        let mut imports = Vec::new();
        for item in &self.scopes[scope.0].items {
            if let Item::Other(other) = item
                && let syn::Item::Use(it) = &other.syntax
            {
                let (mut found, is_certain) = (Vec::new(), !is_conditional(&it.attrs));
                flatten(&it.tree, Vec::new(), &mut found);
                for (_, mut path) in found.into_iter().filter(|it| it.0 == name) {
                    super::mark_global(&mut path, it.leading_colon.is_some());
                    imports.push(Import {
                        path,
                        is_certain,
                        visibility: it.vis.clone(),
                    });
                }
            }
        }
        imports
    }

    fn through_globs(
        &mut self,
        scope: ScopeId,
        name: &str,
        namespace: Namespace,
        viewers: &[ScopeId],
        depth: usize,
    ) -> Option<Meaning> {
        let mut is_in_doubt = false;
        for glob in self.imports(scope, "*") {
            let is_own_start = glob.path.first().is_some_and(|first| first == name);
            if is_own_start || !self.is_visible_to(&glob.visibility, scope, viewers) {
                continue;
            }
            if depth >= LONGEST_CHAIN / 2 {
                is_in_doubt = true;
                continue;
            }
            let source = match glob.path.first().map(String::as_str) {
                Some("std" | "core") => Meaning::Outside(glob.path.clone()),
                _ if glob.is_ours() => continue,
                _ => self.follow(scope, &glob.path, Namespace::Types, depth + 1),
            };
            match source {
                Meaning::Module(module) => {
                    let viewers = [viewers, &[scope]].concat();
                    if let Some(found) = self.in_scope(module, name, namespace, &viewers, depth + 1)
                    {
                        let is_certain = glob.is_certain && !self.scopes[scope.0].has_macros;
                        let is_harmless = matches!(found, Meaning::Outside(_));
                        return Some(if is_certain || is_harmless {
                            found
                        } else {
                            Meaning::Unknown
                        });
                    }
                    if self.may_be_made(module, name) {
                        return Some(Meaning::Unknown);
                    }
                    is_in_doubt |= self.may_export_unseen(module, scope);
                }
                Meaning::Outside(path) if path[0] == "std" || path[0] == "core" => {
                    match standard_exports(&path[path.len() - 1], name) {
                        Some(true) if namespace == Namespace::Types => {}
                        Some(true) if glob.is_certain && !self.may_be_made(scope, name) => {
                            return Some(Meaning::Outside([path, vec![name.to_owned()]].concat()));
                        }
                        Some(false) => {}
                        _ => is_in_doubt = true,
                    }
                }
                _ => is_in_doubt = true,
            }
        }
        // In a block, a glob that we cannot read may shadow anything further out.
        (is_in_doubt && self.scopes[scope.0].module.is_none()).then_some(Meaning::Unknown)
    }

    /// Whether a glob of the module may bring `viewer` names that a search of it does not find.
    fn may_export_unseen(&mut self, module: ScopeId, viewer: ScopeId) -> bool {
        let globs = self.imports(module, "*");
        let passes_on =
            |it: &Import| !it.is_ours() && self.is_visible(&it.visibility, module, viewer);
        self.scopes[module.0].has_macros || globs.iter().any(passes_on)
    }
}
