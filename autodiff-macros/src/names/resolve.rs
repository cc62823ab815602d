//! Follows a path through scopes, modules and imports, as rustc does.

use super::outside;
use super::tree::{DefId, DefKind, Import, Reach, ScopeId, ScopeKind};
use crate::syntax::compiler::Compiler;
use crate::syntax::{is_standard_crate, is_standard_macro, runtime};
use std::collections::HashMap;
use std::rc::Rc;
use syn::ext::IdentExt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Types,
    Values,
    Macros,
}

/// A path without generic arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path {
    /// Whether it starts with `::`.
    pub is_global: bool,
    pub names: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Def(DefId),
    Module(ScopeId),
    /// A variant of this enum, by its own name.
    Variant(DefId, String),
    /// What is not read, with its imports spelt out: `std::f64::consts::PI`. A name that no scope has is
    /// a crate's or the prelude's, and is a path by itself.
    Outside(Vec<String>),
    /// A local variable or a generic parameter around the macro call.
    Local,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Something unseen may hide the target, or it may not be compiled. It is only a hint.
    Doubtful,
    /// Something unseen may hide the target. rustc can be made to confirm that nothing does.
    Likely,
    Certain,
}

#[derive(Clone)]
pub struct Answer {
    pub target: Target,
    pub certainty: Certainty,
    /// The path of the first unmarked `use` on the way. The target's twin does not come through that.
    pub plain_import: Option<Path>,
    /// Whether a `#[autodiff(passive)] use` on the way says that the target has no twin.
    pub is_passive: bool,
    pub(super) reach: Reach,
}

impl Path {
    pub fn global(names: Vec<String>) -> Path {
        let is_global = true;
        Path { is_global, names }
    }

    /// Its first name, which is empty if it has none.
    pub fn first(&self) -> &str {
        self.names.first().map_or("", String::as_str)
    }

    pub fn last(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }
}

impl Target {
    /// Whether no scope has the name, so that it can only be a crate's or the prelude's.
    pub fn is_bare(&self) -> bool {
        matches!(self, Target::Outside(path) if path.len() == 1)
    }

    pub fn def(&self) -> Option<DefId> {
        match self {
            Target::Def(def) => Some(*def),
            _ => None,
        }
    }
}

impl Answer {
    fn certain(target: Target) -> Answer {
        Answer {
            target,
            certainty: Certainty::Certain,
            plain_import: None,
            is_passive: false,
            reach: Reach::Everywhere,
        }
    }

    fn unknown() -> Answer {
        Answer::certain(Target::Unknown).at_most(Certainty::Doubtful)
    }

    fn at_most(mut self, certainty: Certainty) -> Answer {
        self.certainty = self.certainty.min(certainty);
        self
    }

    fn if_reliable(self, is_reliable: bool) -> Answer {
        match is_reliable {
            true => self,
            false => self.at_most(Certainty::Doubtful),
        }
    }

    /// rustc can confirm only a name as it stands in a scope, and not one inside a path or renamed.
    fn unconfirmed(self) -> Answer {
        let is_certain = self.certainty == Certainty::Certain;
        self.if_reliable(is_certain)
    }
}

/// What one scope says of a name.
#[derive(Clone)]
enum Lookup {
    Found(Answer),
    /// With the certainty that is left for what other scopes say.
    Absent(Certainty),
}

impl Lookup {
    const ABSENT: Lookup = Lookup::Absent(Certainty::Certain);
    const UNSEEN: Lookup = Lookup::Absent(Certainty::Likely);
}

impl ScopeId {
    pub fn resolve(self, path: &Path, namespace: Namespace) -> Answer {
        let key = (path.clone(), namespace);
        if let Some(known) = self.contents(|it| it.answers.get(&key).cloned()) {
            return known;
        }
        let answer = Search::default().path(self, path, namespace);
        // Macros are looked for while a scope is still being read.
        if namespace != Namespace::Macros {
            self.contents(|it| it.answers.insert(key, answer.clone()));
        }
        answer
    }

    /// The same, if no derive defines a name that a glob or the prelude has too.
    pub fn resolve_past_derives(self, path: &Path, namespace: Namespace) -> Answer {
        let answer = self.resolve(path, namespace);
        let mut search = Search {
            trusts_derives: true,
            ..Search::default()
        };
        match answer.certainty == Certainty::Certain || answer.target.is_bare() {
            true => answer,
            false => search.path(self, path, namespace),
        }
    }

    /// What the path most likely names as a type, a trait or a module.
    pub fn type_at(self, path: impl Into<Path>) -> Target {
        self.resolve(&path.into(), Namespace::Types).target
    }

    pub fn value_at(self, path: impl Into<Path>) -> Target {
        self.resolve(&path.into(), Namespace::Values).target
    }

    /// What this module defines or imports under a name, if code in `viewer` may name it.
    pub(super) fn export(
        self,
        name: &str,
        namespace: Namespace,
        viewer: ScopeId,
    ) -> Option<Answer> {
        match Search::default().inside(self, name, namespace) {
            Lookup::Found(answer) => viewer.sees(answer.reach).then_some(answer),
            Lookup::Absent(_) => None,
        }
    }

    /// What this scope itself defines or imports by name.
    pub fn own_name(self, name: &str, namespace: Namespace) -> Option<Answer> {
        Search::default().explicit(self.holder(), name, namespace)
    }

    /// The name and the target of each `use` that code here sees, other than globs.
    pub fn imports(self) -> Vec<(String, Answer)> {
        Vec::from_iter(self.lexical().iter().flat_map(|it| it.own_imports()))
    }

    pub(super) fn own_imports(self) -> Vec<(String, Answer)> {
        let named = self.all_imports().into_iter().filter_map(|import| {
            let name = import.name.clone()?;
            Some((name, Search::default().imported(&import, Namespace::Types)?))
        });
        named.collect()
    }

    /// Whether a `use` that code here sees names this.
    pub fn imports_name(self, name: &str) -> bool {
        let mut imports = self.lexical().into_iter().flat_map(|it| it.all_imports());
        imports.any(|it| it.name.as_deref() == Some(name))
    }

    /// What the globs of this scope import from.
    pub fn glob_sources(self) -> Vec<Target> {
        self.glob_sources_seen_from(self)
    }

    pub(super) fn glob_sources_seen_from(self, viewer: ScopeId) -> Vec<Target> {
        self.expand_calls(&|word| word == "use");
        let globs = self
            .imports_as(None)
            .into_iter()
            .filter(|it| viewer.sees(it.reach));
        Vec::from_iter(globs.map(|glob| Search::default().source(&glob).target))
    }

    /// The imports that have been read under this name. Globs have none.
    fn imports_as(self, name: Option<&str>) -> Vec<Rc<Import>> {
        let is_it = |it: &&Rc<Import>| it.name.as_deref() == name;
        self.contents(|it| it.imports.iter().filter(is_it).cloned().collect())
    }

    fn all_imports(self) -> Vec<Rc<Import>> {
        self.expand_calls(&|word| word == "use");
        self.contents(|it| it.imports.clone())
    }

    /// What is left of an answer from further out, if this scope may hold an unseen name.
    fn doubt(self, has_unseen: bool) -> Certainty {
        match self.data().kind {
            ScopeKind::Unplaced => Certainty::Doubtful,
            _ if !has_unseen => Certainty::Certain,
            // Confirmations stand beside a marked item, and not in its body.
            ScopeKind::Body => Certainty::Doubtful,
            _ => Certainty::Likely,
        }
    }
}

/// One question, with the others that it leads to.
#[derive(Default)]
struct Search {
    /// The imports that are being followed. None can depend on itself.
    open: Vec<Rc<Import>>,
    /// What each scope has said. One that has yet to answer counts as having no such name.
    asked: HashMap<(ScopeId, String, Namespace), Lookup>,
    trusts_derives: bool,
}

impl Search {
    fn path(&mut self, scope: ScopeId, path: &Path, namespace: Namespace) -> Answer {
        let namespace_at = |at: usize| match at + 1 == path.names.len() {
            true => namespace,
            false => Namespace::Types,
        };
        let module = |found: Option<ScopeId>| {
            found.map_or_else(Answer::unknown, |it| Answer::certain(Target::Module(it)))
        };
        let mut answer = match path.first() {
            "" | "crate" => module(Some(scope.krate().root())),
            "self" if namespace_at(0) == Namespace::Types => module(Some(scope.module())),
            "super" => module(scope.parent_module()),
            name if path.is_global => self.global(scope, name, namespace_at(0)),
            name => self.lexical(scope, name, namespace_at(0)),
        };
        for (at, name) in path.names.iter().enumerate().skip(1) {
            let inner = self.step(&answer, name, namespace_at(at));
            answer = inner.unwrap_or_else(Answer::unknown);
        }
        answer
    }

    /// What `name` is inside what `outer` names. `None` if it is certainly nothing.
    fn step(&mut self, outer: &Answer, name: &str, namespace: Namespace) -> Option<Answer> {
        let inner = match &outer.target {
            _ if name == "self" => return (namespace == Namespace::Types).then(|| outer.clone()),
            Target::Module(module) if name == "super" => {
                Answer::certain(Target::Module(module.parent_module()?))
            }
            Target::Module(module) => match self.inside(*module, name, namespace) {
                Lookup::Found(answer) => answer,
                Lookup::Absent(Certainty::Certain) => return None,
                Lookup::Absent(_) => Answer::unknown(),
            },
            Target::Def(def) => match &def.data().kind {
                DefKind::Enum(variants) if variants.iter().any(|it| it == name) => {
                    Answer::certain(Target::Variant(*def, name.to_owned()))
                }
                _ => Answer::unknown(),
            },
            Target::Outside(start) if outside::holds_lent_crates(start) => outside(name),
            Target::Outside(start) => {
                Answer::certain(Target::Outside([&start[..], &[name.to_owned()]].concat()))
            }
            _ => Answer::unknown(),
        };
        Some(inner.unconfirmed().at_most(outer.certainty))
    }

    /// Before the 2018 edition, `::` leads to the crate's root.
    fn global(&mut self, scope: ScopeId, name: &str, namespace: Namespace) -> Answer {
        let krate = scope.krate();
        if krate.data().is_2015
            && let Lookup::Found(answer) = self.inside(krate.root(), name, namespace)
        {
            return answer;
        }
        other_crate(scope, name)
    }

    fn lexical(&mut self, scope: ScopeId, name: &str, namespace: Namespace) -> Answer {
        if namespace == Namespace::Macros
            && let Some(def) = scope.textual_macro(name)
        {
            return Answer::certain(Target::Def(def)).if_reliable(def.data().is_reliable);
        }
        let is_crate = namespace == Namespace::Types && is_crate_name(scope, name);
        let (is_import, mut certainty) = (!self.open.is_empty(), Certainty::Certain);
        for scope in scope.lexical() {
            let is_local = scope.contents(|it| {
                it.parameters.contains(name)
                    || namespace == Namespace::Values && it.variables.contains(name)
            });
            let lookup = match is_import && is_crate {
                _ if is_local && namespace != Namespace::Macros => {
                    return Answer::certain(Target::Local);
                }
                // A glob cannot hide a crate from an import: rustc calls that ambiguous.
                true => self
                    .explicit(scope, name, namespace)
                    .map_or(Lookup::Absent(certainty), Lookup::Found),
                false => self.inside(scope, name, namespace),
            };
            match lookup {
                // Nor can what a macro makes hide anything from one.
                Lookup::Found(mut answer) if is_import && answer.certainty == Certainty::Likely => {
                    answer.certainty = Certainty::Certain;
                    return answer;
                }
                Lookup::Found(answer) if is_import => return answer,
                Lookup::Found(answer) => return answer.at_most(certainty),
                Lookup::Absent(left) => certainty = certainty.min(left),
            }
        }
        match namespace {
            Namespace::Types if is_crate => other_crate(scope, name),
            Namespace::Macros => self
                .macro_of_crates(scope, name)
                .if_reliable(scope.is_placed()),
            _ => outside(name).at_most(certainty),
        }
    }

    /// The macro of this name that a `#[macro_use] extern crate` brings.
    fn macro_of_crates(&mut self, scope: ScopeId, name: &str) -> Answer {
        scope.krate().root().read();
        let crates = scope.krate().data().macro_crates.borrow().clone();
        let crates = crates.iter().map(|it| other_crate(scope, it.first()));
        let mut answers = crates.filter_map(|it| self.step(&it, name, Namespace::Macros));
        let found = answers.find(|it| it.target.def().is_some());
        found.unwrap_or_else(|| outside(name))
    }

    fn inside(&mut self, scope: ScopeId, name: &str, namespace: Namespace) -> Lookup {
        if let Some(answer) = self.explicit(scope, name, namespace) {
            return Lookup::Found(answer);
        }
        let key = (scope, name.to_owned(), namespace);
        if let Some(known) = self.asked.get(&key) {
            return known.clone();
        }
        self.asked.insert(key.clone(), Lookup::ABSENT);
        let lookup = self.through_globs(scope, name, namespace);
        self.asked.insert(key, lookup.clone());
        lookup
    }

    /// A definition or a named import, which nothing in the same scope can hide.
    fn explicit(&mut self, scope: ScopeId, name: &str, namespace: Namespace) -> Option<Answer> {
        scope.read();
        let is_macro = namespace == Namespace::Macros;
        if is_macro && scope == scope.krate().root() && !is_standard_macro(name) {
            scope.krate().read_modules();
        }
        let written = self.written(scope, name, namespace);
        if written.is_some() || is_macro {
            return written;
        }
        scope.expand_calls(&|word| word == name || word == "use");
        self.written(scope, name, namespace)
    }

    fn written(&mut self, scope: ScopeId, name: &str, namespace: Namespace) -> Option<Answer> {
        let mut defs = scope.contents(|it| it.defs.get(name).cloned().unwrap_or_default());
        defs.retain(|it| it.data().kind.is_in(namespace));
        let Some(&def) = defs.first() else {
            let imports = scope.imports_as(Some(name));
            return imports.iter().find_map(|it| self.imported(it, namespace));
        };
        let data = def.data();
        let target = match data.kind {
            DefKind::Module(module) => Target::Module(module),
            _ => Target::Def(def),
        };
        let mut answer = Answer::certain(target);
        answer.reach = data.reach;
        Some(answer.if_reliable(data.is_reliable && defs.len() == 1))
    }

    /// What a named import brings in this namespace.
    fn imported(&mut self, import: &Rc<Import>, namespace: Namespace) -> Option<Answer> {
        let (name, prefix) = import.path.names.split_last()?;
        let mut answer = self.following(import, |search| match prefix {
            [] => Some(search.path(import.scope, &import.path, namespace)),
            _ => {
                let prefix = import.path.clone().parent();
                let outer = search.path(import.scope, &prefix, Namespace::Types);
                search.step(&outer, name, namespace)
            }
        })??;
        // A crate is no value or macro, and `use name;` brings only what has that name.
        let is_bare = answer.target.is_bare();
        let is_module = matches!(answer.target, Target::Module(_));
        if (is_bare || is_module) && namespace != Namespace::Types
            || is_bare && !is_crate_name(import.scope, import.path.first())
        {
            return None;
        }
        if !import.is_marked {
            let mut path = import.path.clone();
            path.names.pop_if(|it| it == "self" && !prefix.is_empty());
            answer.plain_import = Some(path);
        }
        answer.is_passive |= import.is_passive;
        answer.reach = import.reach;
        Some(answer.if_reliable(import.is_reliable))
    }

    fn following<T>(&mut self, import: &Rc<Import>, ask: impl Fn(&mut Self) -> T) -> Option<T> {
        if self.open.iter().any(|it| Rc::ptr_eq(it, import)) {
            return None;
        }
        self.open.push(import.clone());
        let found = ask(self);
        self.open.pop();
        Some(found)
    }

    fn source(&mut self, glob: &Rc<Import>) -> Answer {
        if let Some(known) = glob
            .source
            .get()
            .filter(|it| !self.trusts_derives || it.certainty == Certainty::Certain)
        {
            return known.clone();
        }
        let follow = |search: &mut Search| search.path(glob.scope, &glob.path, Namespace::Types);
        let source = self.following(glob, follow);
        let source = source.unwrap_or_else(|| Answer::certain(Target::Local));
        // With another import left open, a miss says nothing.
        let is_final =
            self.open.is_empty() || matches!(source.target, Target::Module(_) | Target::Def(_));
        if is_final && !self.trusts_derives {
            let _ = glob.source.set(source.clone());
        }
        source
    }

    fn through_globs(&mut self, scope: ScopeId, name: &str, namespace: Namespace) -> Lookup {
        let has_unseen =
            scope.contents(|it| it.has_unseen || it.has_derives && !self.trusts_derives);
        let mut may_be_exported = false;
        for glob in scope.imports_as(None) {
            let source = self.source(&glob);
            match self.exported(&source, name, namespace) {
                // Two globs cannot both bring the name, so the others do not matter.
                Lookup::Found(mut answer) if scope.sees(answer.reach) => {
                    answer.reach = answer.reach.narrowed_to(glob.reach);
                    let certainty = source.certainty.min(scope.doubt(has_unseen));
                    return Lookup::Found(answer.at_most(certainty).if_reliable(glob.is_reliable));
                }
                Lookup::Found(_) => {}
                Lookup::Absent(certainty) => may_be_exported |= certainty != Certainty::Certain,
            }
        }
        Lookup::Absent(scope.doubt(has_unseen || may_be_exported))
    }

    /// What a glob from `source` has under this name, whatever its visibility.
    fn exported(&mut self, source: &Answer, name: &str, namespace: Namespace) -> Lookup {
        let is_listed = match &source.target {
            Target::Module(module) => return self.inside(*module, name, namespace),
            Target::Outside(path)
                if namespace == Namespace::Macros && outside::exports_macro(path, name) =>
            {
                Some(true)
            }
            Target::Outside(path) => outside::exports(path, name).map(|is_listed| {
                let is_constant = is_standard_crate(&path[0]) && !name.contains(char::is_lowercase);
                is_listed && (namespace == Namespace::Values || !is_constant)
            }),
            Target::Def(_) => Some(true),
            // The glob is itself being followed.
            Target::Local => Some(false),
            _ => None,
        };
        match (is_listed, self.step(source, name, namespace)) {
            (None, _) => Lookup::UNSEEN,
            (Some(true), Some(answer)) if answer.target != Target::Unknown => Lookup::Found(answer),
            _ => Lookup::ABSENT,
        }
    }
}

impl Reach {
    fn narrowed_to(self, other: Reach) -> Reach {
        match self {
            Reach::Within(own) if other == Reach::Everywhere || own.sees(other) => self,
            _ => other,
        }
    }
}

fn outside(name: &str) -> Answer {
    Answer::certain(Target::Outside(vec![name.to_owned()]))
}

fn is_crate_name(scope: ScopeId, name: &str) -> bool {
    let krate = scope.krate();
    krate.root().read();
    // Outside Cargo a dependency's own dependencies are not known, and most have the names that ours have.
    is_standard_crate(name)
        || krate.depends_on(name)
        || name == runtime::name()
        || krate.data().renamed_crates.borrow().contains_key(name)
        || Compiler::get().is_some_and(|it| it.libraries.contains_key(name))
}

fn other_crate(scope: ScopeId, name: &str) -> Answer {
    let krate = scope.krate();
    let renamed = krate.data().renamed_crates.borrow().get(name).cloned();
    let name = renamed.as_deref().unwrap_or(name);
    let found = (name == "crate").then_some(krate);
    match found.or_else(|| krate.dependency(name)) {
        Some(found) => Answer::certain(Target::Module(found.root())),
        None => outside(name),
    }
}

impl DefKind {
    pub fn is_in(&self, namespace: Namespace) -> bool {
        match self {
            DefKind::Struct { has_constructor } if *has_constructor => {
                namespace != Namespace::Macros
            }
            DefKind::Function | DefKind::Constant => namespace == Namespace::Values,
            DefKind::Macro => namespace == Namespace::Macros,
            _ => namespace == Namespace::Types,
        }
    }
}

impl From<&syn::Path> for Path {
    fn from(path: &syn::Path) -> Path {
        let names = Vec::from_iter(path.segments.iter().map(|it| it.ident.unraw().to_string()));
        // The path of `<Type>::name` starts with `::` too.
        let is_global = path.leading_colon.is_some() && names.len() > 1;
        Path { is_global, names }
    }
}

impl From<&str> for Path {
    fn from(name: &str) -> Path {
        Path::from(&[name.to_owned()][..])
    }
}

impl From<&syn::Ident> for Path {
    fn from(name: &syn::Ident) -> Path {
        name.to_string().as_str().into()
    }
}

impl From<&[String]> for Path {
    fn from(names: &[String]) -> Path {
        let names = names.iter().map(|it| it.trim_start_matches("r#"));
        let (is_global, names) = (false, names.map(str::to_owned).collect());
        Path { is_global, names }
    }
}
