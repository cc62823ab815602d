//! What a piece of code names, from its tokens.
//!
//! A variable that has an item's name counts as a use of the item. That errs on the safe side.

use super::obstacles::Obstacle;
use crate::names::{Certainty, DefId, DefKind, Macro, Namespace, Path, ScopeId, Target};
use crate::syntax::{self, is_punct, word_set};
use crate::{builtins, names};
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use std::collections::{BTreeSet, HashSet};
use syn::UseTree;
use syn::ext::IdentExt;

#[derive(Default)]
pub struct Uses {
    pub defs: BTreeSet<DefId>,
    /// The traits that it has objects of.
    pub objects: BTreeSet<DefId>,
    /// The traits that its own glob imports bring.
    pub imported_traits: BTreeSet<DefId>,
    /// The names of the methods and associated items.
    pub members: BTreeSet<String>,
    /// Any index counts as `0`.
    pub fields: BTreeSet<String>,
    /// Every word, and `?`.
    pub words: HashSet<String>,
    /// The paths into crates that are not read, with their imports spelt out.
    pub outside: BTreeSet<Vec<String>>,
    /// The names that a copy needs in the mirrors of modules.
    pub bindings: Vec<Binding>,
    pub obstacle: Option<Obstacle>,
}

#[derive(Clone, PartialEq)]
pub struct Binding {
    /// A module or a block.
    pub module: ScopeId,
    pub name: String,
    /// It is unknown if a procedural macro makes the item.
    pub target: Target,
    pub namespace: Namespace,
}

/// The names that the `use` statements of a body give, or `None` for a glob, with their paths.
pub type Imports = Vec<(Option<String>, Path)>;

/// What a copy calls the root of a path that starts with `crate` or `::`, if that would lead elsewhere.
pub fn root_alias(path: &Path) -> Option<String> {
    match path.first() {
        "crate" => Some("__crate".to_owned()),
        name if path.is_global && name != "std" && name != syntax::runtime::name() => {
            Some(format!("__root_{name}"))
        }
        _ => None,
    }
}

impl Uses {
    pub fn of(tokens: TokenStream, scope: ScopeId) -> Uses {
        let mut scan = Scan::new(scope);
        scan.tokens(tokens);
        let Scan {
            mut uses,
            imports,
            paths,
            ..
        } = scan;
        for (path, kind) in paths {
            for path in spellings(&path, &imports, scope) {
                uses.path(&path, kind, scope);
            }
        }
        let globs = imports.iter().filter(|it| it.0.is_none());
        uses.imported_traits = traits_behind(
            globs.flat_map(|it| spellings(&it.1, &imports, scope)),
            scope,
        );
        for (_, path) in &imports {
            // The front end has moved it out of the body, which it has not done to the real one.
            if syntax::is_upper_case(path.first()) && scope.value_at(path.clone()).is_bare() {
                uses.obstacle = Some(Obstacle::OwnStatic);
            }
            for path in spellings(path, &imports, scope) {
                uses.path(&path, Kind::Import, scope);
            }
        }
        uses
    }

    fn path(&mut self, path: &Path, kind: Kind, scope: ScopeId) {
        let mut module = scope.holder();
        for (at, name) in path.names.iter().enumerate() {
            let is_last = at + 1 == path.names.len();
            let prefix = Path {
                is_global: path.is_global,
                names: path.names[..=at].to_vec(),
            };
            let namespaces: &[Namespace] = match kind {
                Kind::Macro if is_last => return self.macro_call(path, module, scope),
                Kind::Import if is_last => {
                    &[Namespace::Values, Namespace::Macros, Namespace::Types]
                }
                _ if is_last => &[Namespace::Values, Namespace::Types],
                _ => &[Namespace::Types],
            };
            let name = root_alias(&prefix)
                .filter(|_| at == 0)
                .unwrap_or(name.clone());
            // Only an import can end in a module. Elsewhere the word is a variable or a function.
            let is_meant = |it: &&Namespace| {
                !is_last
                    || kind == Kind::Import
                    || !matches!(scope.resolve(&prefix, **it).target, Target::Module(_))
            };
            let targets = namespaces
                .iter()
                .filter(is_meant)
                .map(|it| self.step(&prefix, &name, *it, module, scope));
            match Vec::from_iter(targets).pop() {
                Some(Target::Module(inner)) => module = inner,
                Some(Target::Outside(start)) => {
                    let rest = &path.names[at + 1..];
                    self.members.extend(rest.last().cloned());
                    return self.leads_outside(
                        [&start[..], rest].concat(),
                        !rest.is_empty(),
                        scope,
                    );
                }
                Some(Target::Def(def)) if kind == Kind::Object && is_last => {
                    _ = self.objects.insert(def)
                }
                _ => return self.members.extend(path.names[at + 1..].iter().cloned()),
            }
        }
    }

    /// Notes what the last name of `path` means, which `module` must bind.
    fn step(
        &mut self,
        path: &Path,
        name: &str,
        namespace: Namespace,
        module: ScopeId,
        scope: ScopeId,
    ) -> Target {
        let answer = scope.resolve_past_derives(path, namespace);
        let target = answer.target;
        let is_read = matches!(
            target,
            Target::Def(_) | Target::Variant(..) | Target::Module(_)
        );
        let is_lost = target == Target::Unknown
            && namespace == Namespace::Types
            && !scope.krate().is_own()
            && syntax::is_capitalised(name)
            && module.imports_name(name);
        if is_lost || is_read && answer.certainty != Certainty::Certain {
            self.obstacle
                .get_or_insert(Obstacle::Uncertain(path.last().to_owned()));
        }
        if let Target::Def(def) | Target::Variant(def, _) = target
            && namespace != Namespace::Macros
        {
            self.defs.insert(def);
        }
        let is_crate =
            |name: &str| syntax::is_standard_crate(name) || scope.krate().depends_on(name);
        let is_made = (target == Target::Unknown || target.is_bare())
            && scope.krate().is_own()
            && module.may_make(name);
        let is_bound = match &target {
            _ if is_made => true,
            _ if matches!(name, "self" | "super") => false,
            Target::Outside(path) => {
                path.len() > 1 || namespace == Namespace::Types && is_crate(&path[0])
            }

            _ => is_read,
        };
        if is_bound {
            let binding = Binding {
                module,
                name: name.to_owned(),
                target: if is_made {
                    Target::Unknown
                } else {
                    target.clone()
                },
                namespace,
            };
            syntax::push_if_new(&mut self.bindings, binding);
        }
        target
    }

    fn leads_outside(&mut self, path: Vec<String>, has_more: bool, scope: ScopeId) {
        let (first, krate) = (path[0].as_str(), scope.krate());
        let is_type = syntax::is_capitalised(first)
            || builtins::is_float(first)
            || builtins::is_primitive(first);
        if is_type || path.len() == 1 && !has_more {
            return;
        }
        if outside_path(&path, krate).is_none() && krate.depends_on(first) {
            self.obstacle
                .get_or_insert(Obstacle::OtherCrate(first.to_owned()));
        }
        self.outside.insert(path);
    }

    fn macro_call(&mut self, path: &Path, module: ScopeId, scope: ScopeId) {
        let (name, is_own) = (path.last(), scope.krate().is_own());
        let reads_files = name.starts_with("include") || !is_own && name.ends_with("env");
        let is_possible = match scope.find_macro(path) {
            Macro::BuiltIn if name == "thread_local" => {
                return self.obstacle = Some(Obstacle::OwnStatic);
            }
            Macro::BuiltIn => !reads_files,
            Macro::Rules(def) => {
                !def.is_followed()
                    && !def.krate().data().is_indirect
                    && def.krate() != scope.krate()
            }
            Macro::Unseen if lent_macro(path, scope).is_some() => true,
            Macro::Unseen => is_own || !scope.resolve(path, Namespace::Macros).target.is_bare(),
        };
        if !is_possible {
            self.obstacle
                .get_or_insert(Obstacle::Macro(name.to_owned()));
        }
        if let Target::Outside(path) = self.step(path, name, Namespace::Macros, module, scope) {
            self.leads_outside(path, false, scope);
        }
    }
}

/// The traits that globs of these paths bring.
pub fn traits_behind(globs: impl Iterator<Item = Path>, scope: ScopeId) -> BTreeSet<DefId> {
    let modules = globs.filter_map(|path| match scope.type_at(path) {
        Target::Module(module) => Some(module),
        _ => None,
    });
    scope.traits_in(modules.collect()).traits
}

/// The path by which our own crate can name what `krate` names by this one, which leads to a crate that is not read.
pub fn outside_path(path: &[String], krate: names::CrateId) -> Option<Path> {
    let first = match path[0].as_str() {
        // Our crate may not have declared it.
        "alloc" if !krate.is_own() => "std",
        name if krate.is_own() || syntax::is_standard_crate(name) => name,
        name => krate
            .own_name_for(name)
            .or(names::lender(name).map(|_| name))?,
    };
    Some(Path::global([&[first.to_owned()], &path[1..]].concat()))
}

/// What a path in a body may stand for in the body's module, the likeliest first.
pub fn spellings(path: &Path, imports: &Imports, scope: ScopeId) -> Vec<Path> {
    let through = |start: &Path, skipped: usize| Path {
        is_global: start.is_global,
        names: [&start.names[..], &path.names[skipped..]].concat(),
    };
    let has_it = |source: &Path| {
        let first = Path {
            is_global: source.is_global,
            names: [&source.names[..], &path.names[..1]].concat(),
        };
        let is_read =
            |it: Target| matches!(it, Target::Def(_) | Target::Module(_) | Target::Variant(..));
        is_read(scope.type_at(first.clone())) || is_read(scope.value_at(first))
    };
    let each = imports
        .iter()
        .filter(|it| it.1 != *path && !path.is_global && !path.names.is_empty())
        .filter_map(|(name, source)| match name {
            Some(name) => (name == path.first()).then(|| through(source, 1)),
            None => has_it(source).then(|| through(source, 0)),
        });
    each.chain([path.clone()]).collect()
}

pub fn note_imports(tree: &UseTree, mut prefix: Path, imports: &mut Imports) {
    let (own, name) = match tree {
        UseTree::Path(it) => {
            prefix.names.push(it.ident.unraw().to_string());
            return note_imports(&it.tree, prefix, imports);
        }
        UseTree::Group(it) => {
            return it
                .items
                .iter()
                .for_each(|it| note_imports(it, prefix.clone(), imports));
        }
        UseTree::Glob(_) => return imports.push((None, prefix)),
        UseTree::Name(it) => (&it.ident, None),
        UseTree::Rename(it) => (&it.ident, Some(it.rename.unraw().to_string())),
    };
    if own != "self" {
        prefix.names.push(own.unraw().to_string());
    }
    imports.push((name.or(prefix.names.last().cloned()), prefix));
}

/// The imports of one `use` statement. Before the 2018 edition, their paths start at the crate's root.
pub fn imports_of(import: &syn::ItemUse, scope: ScopeId) -> Imports {
    let mut imports = Imports::new();
    note_imports(&import.tree, Path::default(), &mut imports);
    for (_, path) in &mut imports {
        let is_relative = matches!(path.first(), "self" | "super" | "crate");
        path.is_global =
            import.leading_colon.is_some() || scope.krate().data().is_2015 && !is_relative;
    }
    imports.retain(|it| !it.1.names.is_empty());
    imports
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Plain,
    Import,
    Macro,
    /// The trait after `dyn`.
    Object,
}

struct Scan {
    scope: ScopeId,
    uses: Uses,
    imports: Imports,
    paths: Vec<(Path, Kind)>,
    seen: HashSet<(Path, Kind)>,
    /// The macros that the code itself defines.
    macros: Vec<String>,
}

impl Scan {
    fn new(scope: ScopeId) -> Scan {
        Scan {
            scope,
            uses: Uses::default(),
            imports: Imports::new(),
            paths: Vec::new(),
            seen: HashSet::new(),
            macros: Vec::new(),
        }
    }

    fn tokens(&mut self, tokens: TokenStream) {
        let (trees, mut at) = (Vec::from_iter(tokens), 0);
        while at < trees.len() {
            at += self.tree(&trees, at);
        }
    }

    /// Gives the number of trees that it has dealt with.
    fn tree(&mut self, trees: &[TokenTree], at: usize) -> usize {
        let (before, after) = (&trees[..at], &trees[at + 1..]);
        let follows_dot = matches!(before, [.., dot] if is_punct(dot, '.'))
            && !matches!(before, [.., dot, _] if is_punct(dot, '.'));
        match &trees[at] {
            TokenTree::Group(it) if before.last().is_some_and(|it| is_punct(it, '#')) => {
                self.attribute(it.stream())
            }
            TokenTree::Group(it) => self.tokens(it.stream()),
            TokenTree::Literal(_) if follows_dot => _ = self.uses.fields.insert("0".to_owned()),
            TokenTree::Literal(it) => self.format_string(&it.to_string()),
            TokenTree::Punct(it) if it.as_char() == '?' => {
                _ = self.uses.words.insert("?".to_owned())
            }
            TokenTree::Punct(it) if matches!(it.as_char(), '\'' | '$') => return 2,
            TokenTree::Ident(name) if follows_dot => {
                let is_call = matches!(after, [TokenTree::Group(it), ..] if it.delimiter() == Delimiter::Parenthesis)
                    || starts_with_colons(after);
                let names = if is_call {
                    &mut self.uses.members
                } else {
                    &mut self.uses.fields
                };
                names.insert(name.unraw().to_string());
                self.uses.words.insert(name.unraw().to_string());
            }
            TokenTree::Ident(word) if word == "use" => return self.import(&trees[at..]),
            _ => return self.path(trees, at).max(1),
        }
        1
    }

    fn attribute(&mut self, contents: TokenStream) {
        match &syntax::words(contents)[..] {
            [first, names @ ..] if first == "derive" => {
                self.uses.words.extend(names.iter().cloned())
            }
            [first, ..] if first == "cfg" => self.uses.obstacle = Some(Obstacle::Condition),
            _ => {}
        }
    }

    /// It may capture a constant.
    fn format_string(&mut self, literal: &str) {
        for rest in literal
            .split(['{', '.', ':'])
            .skip(1)
            .filter(|_| literal.contains('{'))
        {
            let name = rest
                .split(|it: char| !it.is_alphanumeric() && it != '_')
                .next();
            if let Some(name) = name.filter(|it| syntax::is_upper_case(it)) {
                self.note(name.into(), Kind::Plain);
            }
        }
    }

    fn import(&mut self, trees: &[TokenTree]) -> usize {
        let Some((import, length)) = use_statement(trees) else {
            return 1;
        };
        let imports = imports_of(&import, self.scope);
        self.uses
            .words
            .extend(imports.iter().flat_map(|it| it.1.names.clone()));
        self.imports.extend(imports);
        length
    }

    fn path(&mut self, trees: &[TokenTree], at: usize) -> usize {
        let Some((path, length)) = path_at(trees, at, self.scope) else {
            return match &trees[at..] {
                // As in `<T>::name`.
                [_, _, TokenTree::Ident(name), ..] if starts_with_colons(&trees[at..]) => {
                    self.uses.members.insert(name.unraw().to_string());
                    self.uses.words.insert(name.unraw().to_string());
                    3
                }
                [TokenTree::Ident(keyword), ..] => {
                    usize::from(self.uses.words.insert(keyword.to_string()))
                }
                _ => 0,
            };
        };
        self.uses.words.extend(path.names.iter().cloned());
        let follows = |word: &str| matches!(&trees[..at], [.., TokenTree::Ident(it)] if it == word);
        match &trees[at + length..] {
            _ if follows("fn")
                || follows("let")
                    && path.names.len() == 1
                    && !syntax::is_capitalised(path.first())
                    && !self
                        .scope
                        .value_at(path.clone())
                        .def()
                        .is_some_and(|it| it.data().kind == DefKind::Constant) => {}
            [_, TokenTree::Ident(name), ..] if path.first() == "macro_rules" => {
                self.macros.push(name.to_string())
            }
            [bang, TokenTree::Group(_), ..] if is_punct(bang, '!') => {
                if !self.macros.iter().any(|it| it == path.first()) {
                    self.note(path, Kind::Macro);
                }
            }
            rest @ [colon, ..]
                if is_punct(colon, ':')
                    && !starts_with_colons(rest)
                    && !syntax::is_capitalised(path.last())
                    && !builtins::is_float(path.last()) =>
            {
                self.uses.fields.insert(path.last().to_owned());
            }
            _ => self.note(
                path,
                if follows("dyn") {
                    Kind::Object
                } else {
                    Kind::Plain
                },
            ),
        }
        length
    }

    fn note(&mut self, path: Path, kind: Kind) {
        if self.seen.insert((path.clone(), kind)) {
            self.paths.push((path, kind));
        }
    }
}

/// The `use` statement that the trees start with, and its length.
pub fn use_statement(trees: &[TokenTree]) -> Option<(syn::ItemUse, usize)> {
    let length = 1 + trees.iter().position(|it| is_punct(it, ';'))?;
    Some((
        syn::parse2(trees[..length].iter().cloned().collect()).ok()?,
        length,
    ))
}

fn starts_with_colons(trees: &[TokenTree]) -> bool {
    matches!(trees, [TokenTree::Punct(first), second, ..]
        if first.as_char() == ':' && first.spacing() == Spacing::Joint && is_punct(second, ':'))
}

/// The path that starts at this tree, up to any generic arguments, and how many trees it has.
pub fn path_at(trees: &[TokenTree], at: usize, scope: ScopeId) -> Option<(Path, usize)> {
    let keywords = word_set!(
        "as break const continue dyn else enum extern false fn for if impl in let loop match mod move mut pub ref \
         return static struct trait true type unsafe where while _"
    );
    let (mut path, mut end) = (Path::default(), at);
    path.is_global = starts_with_colons(&trees[at..]);
    loop {
        let start = end + if end == at && !path.is_global { 0 } else { 2 };
        match trees.get(start) {
            Some(TokenTree::Ident(name)) if start == end || starts_with_colons(&trees[end..]) => {
                let name = name.to_string();
                if keywords.contains(&name) {
                    break;
                }
                path.names.push(name.trim_start_matches("r#").to_owned());
                end = start + 1;
            }
            _ => break,
        }
    }
    // After `>`, only the name of a crate tells a new path from the rest of one.
    let continues = path.is_global
        && trees[..at].last().is_some_and(|it| {
            is_punct(it, '>')
                || matches!(it, TokenTree::Group(it) if it.delimiter() == Delimiter::None)
        });
    let is_crate =
        syntax::is_standard_crate(path.first()) || scope.krate().depends_on(path.first());
    (!path.names.is_empty() && (!continues || is_crate && path.names.len() > 1))
        .then_some((path, end - at))
}

/// The path for our own crate of a macro of `approx` that another crate calls, if our runtime knows those.
pub fn lent_macro(path: &Path, scope: ScopeId) -> Option<Path> {
    let name = path.last();
    let kind = name
        .trim_start_matches("assert_")
        .strip_suffix("_eq")
        .or(name.strip_suffix("_ne"))?;
    let is_it = matches!(
        kind.trim_start_matches("assert_"),
        "abs_diff" | "relative" | "ulps"
    ) && cfg!(feature = "approx")
        && !scope.krate().is_own()
        && scope.krate().depends_on("approx")
        && scope.find_macro(path) == Macro::Unseen;

    is_it.then(|| Path::global(vec!["approx".to_owned(), name.to_owned()]))
}
